//! The defaults of Pods and their templates.

use serde_json::{Value, json};

use crate::stored::builtin::quantity::Quantity;
use crate::stored::edit::Edit;

pub const CONTAINER_LISTS: [&str; 2] = ["containers", "initContainers"];

pub fn container(container: &mut Value) {
    container.fill("imagePullPolicy", pull_policy(&container["image"]));
}

/// An image with neither a tag nor a digest has the tag `latest`. One that is invalid has none.
pub fn pull_policy(image: &Value) -> &'static str {
    let image = image.as_str().unwrap_or_default();
    let (name, digest) = image.split_once('@').unzip();
    let name = name.unwrap_or(image);
    let (repository, tag) = match name.rsplit_once(':') {
        Some((repository, tag)) if !tag.contains('/') => (repository, Some(tag)),
        _ => (name, None),
    };
    let path = repository.split_once('/').map_or(repository, |it| it.1);
    let is_allowed = |it: char| matches!(it, 'a'..='z' | '0'..='9' | '.' | '_' | '-' | '/');
    let is_valid = !path.is_empty() && path.chars().all(is_allowed);
    match (tag, digest) {
        (Some("latest"), _) | (None, None) if is_valid => "Always",
        _ => "IfNotPresent",
    }
}

pub fn volume(volume: &mut Value) {
    if volume.as_object().is_some_and(|it| it.keys().eq(["name"])) {
        volume.set("emptyDir", json!({}));
    }
    if volume["image"].is_object() {
        volume.fill(
            "image.pullPolicy",
            pull_policy(volume.at("image.reference")),
        );
    }
}

/// `serviceAccount` is an older name of the same field, and gives way to the newer.
pub fn spec(spec: &mut Value) {
    spec.fill("serviceAccountName", spec["serviceAccount"].clone());
    spec.set("serviceAccount", spec["serviceAccountName"].clone());
}

/// What a Pod gets, and a template does not.
pub fn pod(pod: &mut Value) {
    let Some(spec) = pod.get_mut("spec") else {
        return;
    };
    spec.fill("enableServiceLinks", true);
    let grace_period = spec["terminationGracePeriodSeconds"].as_i64();
    if grace_period.is_some_and(i64::is_negative) {
        spec.set("terminationGracePeriodSeconds", 1);
    }
    let has_host_network = spec["hostNetwork"] == true;
    for list in CONTAINER_LISTS {
        for container in spec.items_mut(list) {
            let limits = container.at("resources.limits").clone();
            container.fill_members("resources.requests", limits);
            if has_host_network {
                for port in container.items_mut("ports") {
                    port.fill("hostPort", port["containerPort"].clone());
                }
            }
        }
    }
    if let Value::Object(limits) = spec.at("resources.limits").clone() {
        for resource in ["cpu", "memory"] {
            let needed = total_request(spec, resource).map(|it| it.to_string());
            spec.fill(&format!("resources.requests.{resource}"), needed);
        }
        spec.fill_members("resources.requests", limits.into());
    }
}

/// The most that the containers request at any one time. Sidecars run beside all that start later.
fn total_request(spec: &Value, resource: &str) -> Option<Quantity> {
    let request = |it: &Value| Quantity::of_resource(&it.at("resources.requests")[resource]);
    let (mut sidecars, mut peaks) = (Vec::new(), Vec::new());
    for container in spec.items("initContainers") {
        let running = request(container).into_iter().chain(sidecars.clone());
        let peak = running.reduce(Quantity::plus);
        peaks.extend(peak);
        if container["restartPolicy"] == "Always" {
            sidecars = Vec::from_iter(peak);
        }
    }
    let running = spec.items("containers").iter().filter_map(request);
    let steady = running.chain(sidecars).reduce(Quantity::plus);
    steady.into_iter().chain(peaks).reduce(Quantity::max)
}
