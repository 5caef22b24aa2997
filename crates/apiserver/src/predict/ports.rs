//! Finds ports that are valid in the manifest, and clash once it is merged with the stored object.
//!
//! Ports are merged by number, so one that someone else has renumbered stays, beside the manifest's
//! port of the same name. A server-side apply also adds a port again if its protocol is null or `""`.

use std::collections::HashSet;

use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::server_written::pod_spec_path;
use crate::field_path::{FieldPath, PathSegment};
use crate::json::ValueExt;
use crate::kinds::Kind;
use crate::server::refusal;

/// The refusals for the clashes that `incoming` has, unless the manifest has any by itself.
pub(super) fn clashes(
    incoming: &Value,
    manifest: &Value,
    kind: Option<&Kind>,
) -> Vec<ViolationMessage> {
    let Some(kind) = kind.filter(|kind| kind.is_built_in()) else {
        return Vec::new();
    };
    let paths = clashing_ports(incoming, kind);
    if paths.is_empty() || !clashing_ports(manifest, kind).is_empty() {
        return Vec::new();
    }
    let word = |path: FieldPath| {
        refusal(
            "merged-ports",
            path.to_string(),
            format!(
                "{path} clashes with another port once the manifest is merged with the stored ports: each needs a name and a number of its own"
            ),
            "Give the port the number and the protocol that it has in the stored object, or remove the stored port first. Do not leave protocol null or empty.",
        )
    };
    paths.into_iter().map(word).collect()
}

/// The first port in each list that the API server refuses because of another one.
fn clashing_ports(object: &Value, kind: &Kind) -> Vec<FieldPath> {
    let field = |name: &str| PathSegment::Field(name.to_owned());
    if kind.name == "Service" {
        let port = first_service_clash(object.items("spec.ports"));
        let key = port.and_then(|port| PathSegment::keyed(port, &["port"]));
        let path = key.map(|key| [field("spec"), field("ports"), key].into_iter().collect());
        return path.into_iter().collect();
    }
    let (spec_path, mut paths) = (pod_spec_path(kind), Vec::new());
    for list in ["initContainers", "containers"] {
        for container in object.at(spec_path).items(list) {
            let mut names = HashSet::new();
            let mut ports = container.items("ports").iter();
            if let Some(port) =
                ports.find(|port| name_of(port).is_some_and(|name| !names.insert(name)))
            {
                let mut path: FieldPath = spec_path.split('.').chain([list]).map(field).collect();
                path.push(PathSegment::keyed(container, &["name"]).unwrap_or(PathSegment::Any));
                path.push(field("ports"));
                path.push(PathSegment::keyed(port, &["containerPort"]).unwrap_or(PathSegment::Any));
                paths.push(path);
            }
        }
    }
    paths
}

/// The first of several ports that has no name, or repeats a name, or a number and its protocol.
fn first_service_clash(ports: &[Value]) -> Option<&Value> {
    if ports.len() < 2 {
        return None;
    }
    let (mut names, mut numbers) = (HashSet::new(), HashSet::new());
    ports.iter().find(|port| {
        let protocol = port["protocol"]
            .as_str()
            .filter(|protocol| !protocol.is_empty());
        name_of(port).is_none_or(|name| !names.insert(name))
            || !numbers.insert((&port["port"], protocol.unwrap_or("TCP")))
    })
}

fn name_of(port: &Value) -> Option<&str> {
    port["name"].as_str().filter(|name| !name.is_empty())
}
