//! Every way to write to an object, as the API server's discovery lists them.

use field_guard_e2e::cluster::{Client, Reply};
use serde_json::{Value, json};

use super::frozen_fields::FrozenField;

/// One verb on one resource or subresource, in one version.
#[derive(Debug)]
pub struct Endpoint {
    /// The resource's group and version.
    pub api_version: String,
    /// The kind of the object that is written to.
    pub parent_kind: String,
    /// The path to which an object's name is added.
    pub collection: String,
    /// The subresource, or empty for the resource itself.
    pub subresource: String,
    /// The kind that is sent.
    kind: String,
    verb: String,
}

/// Every endpoint that can change an existing object.
pub fn all(client: &Client) -> Vec<Endpoint> {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut roots = vec![("/api", "v1".to_owned())];
    for group in list(&client.get("/apis").succeeds()["groups"]) {
        roots.extend(
            list(&group["versions"])
                .iter()
                .map(|version| ("/apis", text(&version["groupVersion"]))),
        );
    }

    let mut endpoints = Vec::new();
    for (root, api_version) in roots {
        let resources = list(&client.get(&format!("{root}/{api_version}")).succeeds()["resources"]);
        for resource in resources.iter().filter(|resource| !is_connect(resource)) {
            let name = text(&resource["name"]);
            let (plural, subresource) = name.split_once('/').unwrap_or((&name, ""));
            let parent = resources
                .iter()
                .find(|resource| resource["name"] == plural)
                .unwrap();
            let scope = if parent["namespaced"] == true {
                "/namespaces/dev"
            } else {
                ""
            };
            for verb in list(&resource["verbs"]).iter().map(text) {
                let changes_an_object = match verb.as_str() {
                    "get" | "list" | "watch" => false,
                    "create" | "delete" | "deletecollection" => !subresource.is_empty(),
                    _ => true,
                };
                endpoints.extend(changes_an_object.then(|| Endpoint {
                    api_version: api_version.clone(),
                    parent_kind: text(&parent["kind"]),
                    collection: format!("{root}/{api_version}{scope}/{plural}"),
                    subresource: subresource.to_owned(),
                    kind: text(&resource["kind"]),
                    verb,
                }));
            }
        }
    }
    endpoints
}

/// Whether a resource is `exec`, `proxy` or the like, which open a connection and store nothing.
/// Discovery gives them the kind of their options, such as `PodExecOptions`.
fn is_connect(resource: &Value) -> bool {
    resource["kind"]
        .as_str()
        .is_some_and(|kind| kind.ends_with("Options"))
}

impl Endpoint {
    /// Tries to give the field its new value in the named object, if this endpoint's kind has the
    /// field.
    pub fn try_to_change(&self, client: &Client, name: &str, field: &FrozenField) -> Reply {
        let object = format!("{}/{name}", self.collection);
        let path = format!("{object}/{}", self.subresource);
        let path = path.trim_end_matches('/');
        let current = match (self.kind.as_str(), self.verb.as_str()) {
            (kind, "update" | "patch") if kind == self.parent_kind => {
                client.get(&object).succeeds()
            }
            ("Scale", "update" | "patch") => client.get(path).succeeds(),
            ("Binding", "create") => {
                json!({"apiVersion": "v1", "kind": "Binding", "metadata": {"name": name}, "target": {"name": "node-1"}})
            }
            ("Eviction", "create") => {
                json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}})
            }
            ("TokenRequest", "create") => {
                json!({"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "metadata": {"name": name}, "spec": {}})
            }
            _ => panic!("the test does not know how to write to {self:?}"),
        };
        let mut changed = current.clone();
        let has_the_field = self.kind == self.parent_kind
            || field.path.starts_with("metadata.")
            || (self.kind == "Scale" && field.path == "spec.replicas");
        if has_the_field {
            *field.value_in(&mut changed) = field.new_value.clone();
        }
        match self.verb.as_str() {
            "create" => client.post(path, &changed),
            "update" => client.put(path, &changed),
            _ => client.json_patch(path, &json!(json_patch::diff(&current, &changed))),
        }
    }
}
