//! The defaults of Pods and their templates.

use serde_json::{Value, json};

use crate::json::ValueExt;
use crate::quantity::Quantity;

/// The fields of a Pod's spec that list the containers which start with it.
pub(crate) const CONTAINER_LISTS: [&str; 2] = ["containers", "initContainers"];

/// Defaults a container.
pub(super) fn container(container: &mut Value) {
    container.set_default("imagePullPolicy", pull_policy(&container["image"]));
}

/// The default pull policy for an image. A valid image with no tag and no digest counts as `latest`.
pub(crate) fn pull_policy(image: &Value) -> &'static str {
    let image = image.as_str().unwrap_or_default();
    let (name, digest) = image.split_once('@').unzip();
    let name = name.unwrap_or(image);
    let (repository, tag) = match name.rsplit_once(':') {
        Some((repository, tag)) if !tag.contains('/') => (repository, Some(tag)),
        _ => (name, None),
    };
    let path = repository
        .split_once('/')
        .map_or(repository, |(_, path)| path);
    let is_allowed = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '.' | '_' | '-' | '/');
    let is_valid = !path.is_empty() && path.chars().all(is_allowed);
    match (tag, digest) {
        (Some("latest"), _) | (None, None) if is_valid => "Always",
        _ => "IfNotPresent",
    }
}

/// Defaults a volume. One without a source is an `emptyDir`.
pub(super) fn volume(volume: &mut Value) {
    if volume.members().map(|(key, _)| key).eq(["name"]) {
        volume.set("emptyDir", json!({}));
    }
    if volume["image"].is_object() {
        let policy = pull_policy(volume.at("image.reference"));
        volume.set_default("image.pullPolicy", policy);
    }
}

/// Keeps `serviceAccountName` and its deprecated alias in step. The former wins if they disagree.
pub(super) fn spec(spec: &mut Value) {
    spec.set_default("serviceAccountName", spec["serviceAccount"].clone());
    spec.set("serviceAccount", spec["serviceAccountName"].clone());
}

/// Sets the defaults that a Pod gets, and a template does not.
pub(super) fn pod(pod: &mut Value) {
    let Some(spec) = pod.get_mut("spec") else {
        return;
    };
    spec.set_default("enableServiceLinks", true);
    let grace_period = spec["terminationGracePeriodSeconds"].as_i64();
    if grace_period.is_some_and(i64::is_negative) {
        spec.set("terminationGracePeriodSeconds", 1);
    }
    let has_host_network = spec["hostNetwork"] == true;
    for list in CONTAINER_LISTS {
        for container in spec.items_mut(list) {
            let limits = container.at("resources.limits").clone();
            container.set_default_keys("resources.requests", limits);
            if has_host_network {
                for port in container.items_mut("ports") {
                    port.set_default("hostPort", port["containerPort"].clone());
                }
            }
        }
    }
    if let Value::Object(limits) = spec.at("resources.limits").clone() {
        for resource in ["cpu", "memory"] {
            let needed = total_request(spec, resource).map(|total| total.to_string());
            spec.set_default(&format!("resources.requests.{resource}"), needed);
        }
        spec.set_default_keys("resources.requests", limits.into());
    }
}

/// The most that the containers request at any one time. Sidecars run beside all that start later.
fn total_request(spec: &Value, resource: &str) -> Option<Quantity> {
    let request = |container: &Value| {
        let quantity = Quantity::parse(container.at("resources.requests")[resource].as_str()?);
        quantity.ok().filter(|quantity| quantity.signum() >= 0)
    };
    let add = |total: Quantity, more| total.checked_add(more).unwrap_or(total);
    let (mut sidecars, mut peaks) = (None, Vec::new());
    for container in spec.items("initContainers") {
        let running = request(container).into_iter().chain(sidecars);
        let peak = running.reduce(add);
        peaks.extend(peak);
        if container["restartPolicy"] == "Always" {
            sidecars = peak;
        }
    }
    let running = spec.items("containers").iter().filter_map(request);
    let steady = running.chain(sidecars).reduce(add);
    // Of equal quantities the first is kept, with its spelling.
    steady.into_iter().chain(peaks).rev().max()
}
