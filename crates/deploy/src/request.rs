//! Builds the admission requests that the API server would send.

use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::request::{
    AdmissionRequest, GroupVersionKind, GroupVersionResource, Operation, RawObject, RequestExt,
};
use field_guard_policy::names::is_its_own_namespace;
use k8s_openapi::api::authentication::v1::UserInfo;
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use serde_json::{Map, Value, json};

use crate::objects::Object;

/// The replica count that the API server shows a mutating policy for a custom resource that has none.
pub const UNSET_REPLICAS: i64 = i32::MIN as i64;

/// The `uid` of every request. A real one is random, but two runs must give the same output.
const UID: &str = "00000000-0000-0000-0000-000000000000";

/// The metadata that a Scale shares with its parent.
const SCALE_METADATA: [&str; 5] = [
    "name",
    "namespace",
    "uid",
    "resourceVersion",
    "creationTimestamp",
];

/// The request for a write to `target`, by an authenticated user with no name.
///
/// `stored` and `incoming` are as the API server would store them. The request is a CREATE if
/// `stored` is null, and a DELETE if `incoming` is.
pub fn for_write(
    target: &Object,
    stored: Value,
    incoming: Value,
    catalog: &Catalog,
) -> AdmissionRequest {
    let operation = match (&stored, &incoming) {
        (Value::Null, _) => Operation::Create,
        (_, Value::Null) => Operation::Delete,
        _ => Operation::Update,
    };
    let identity = &target.identity;
    let kind = GroupVersionKind::gvk(&identity.group, target.version(), &identity.kind);
    let resource = resource_of(&kind, catalog);
    // The API server treats a Namespace as being inside itself.
    let namespace = if identity.is_namespace() {
        &identity.name
    } else {
        &identity.namespace
    };
    AdmissionRequest {
        name: identity.name.clone(),
        namespace: Some(namespace.clone()),
        user_info: user_info("", &[]),
        old_object: RawObject::new(stored),
        object: RawObject::new(incoming),
        ..AdmissionRequest::new(operation, kind, resource)
    }
}

/// The request for a write to the `scale` subresource. `stored` is `parent` as the server has it.
pub fn for_scale(
    parent: &Object,
    stored: &Value,
    old_replicas: i64,
    new_replicas: i64,
    catalog: &Catalog,
) -> AdmissionRequest {
    let metadata: Map<String, Value> = SCALE_METADATA
        .into_iter()
        .filter_map(|key| Some((key.to_owned(), stored["metadata"].get(key)?.clone())))
        .collect();
    let scale = |replicas: i64| {
        json!({
            "apiVersion": "autoscaling/v1",
            "kind": "Scale",
            "metadata": metadata,
            // Go omits a zero.
            "spec": if replicas == 0 { json!({}) } else { json!({"replicas": replicas}) },
            "status": {"replicas": stored["status"]["replicas"].as_i64().unwrap_or(0)},
        })
    };
    AdmissionRequest {
        kind: GroupVersionKind::gvk("autoscaling", "v1", "Scale"),
        sub_resource: Some("scale".to_owned()),
        ..for_write(parent, scale(old_replicas), scale(new_replicas), catalog)
    }
}

/// Replaces [`UNSET_REPLICAS`] with 0, which is what a validating policy is shown.
pub(crate) fn clear_unset_replicas(request: &mut AdmissionRequest) {
    if request.subresource() == "scale"
        && request.old_object()["spec"]["replicas"] == UNSET_REPLICAS
        && let Some(scale) = &mut request.old_object
    {
        scale.json_mut()["spec"] = json!({});
    }
}

/// Fills in the fields that the API server sets in every request, where they are missing.
pub(crate) fn fill_defaults(request: &mut AdmissionRequest, catalog: &Catalog) {
    if request.uid.is_empty() {
        request.uid = UID.to_owned();
    }
    if request.resource == GroupVersionResource::gvr("", "", "") {
        request.resource = resource_of(&request.kind, catalog);
    }
    request.request_kind.get_or_insert(request.kind.clone());
    request
        .request_resource
        .get_or_insert(request.resource.clone());
    if request.request_sub_resource.is_none() {
        request.request_sub_resource = request.sub_resource.clone();
    }
    if request.options.is_none() {
        request.options = default_options(request);
    }
}

/// The resource that serves a kind. Its plural is a guess if the kind is unknown.
fn resource_of(kind: &GroupVersionKind, catalog: &Catalog) -> GroupVersionResource {
    let plural = catalog.plural(&kind.group, &kind.kind);
    GroupVersionResource::gvr(&kind.group, &kind.version, &plural.text)
}

/// The options of a client that sets only `dryRun`. A patch has those of the resulting operation.
fn default_options(request: &AdmissionRequest) -> Option<RawExtension> {
    let kind = match request.operation {
        Operation::Create => "CreateOptions",
        Operation::Update => "UpdateOptions",
        Operation::Delete => "DeleteOptions",
        Operation::Connect => return None,
    };
    let mut options = json!({"apiVersion": "meta.k8s.io/v1", "kind": kind});
    if request.dry_run {
        options["dryRun"] = json!(["All"]);
    }
    Some(RawExtension(options))
}

/// Sets whether the request is a dry run, both in `dryRun` and in its options.
pub fn set_dry_run(request: &mut AdmissionRequest, dry_run: bool) {
    request.dry_run = dry_run;
    if let Some(RawExtension(Value::Object(options))) = &mut request.options {
        if dry_run {
            options.insert("dryRun".to_owned(), json!(["All"]));
        } else {
            options.remove("dryRun");
        }
    }
}

/// Sets the field manager in the request's options. A DELETE has none, and is left unchanged.
pub fn set_field_manager(request: &mut AdmissionRequest, manager: &str) {
    if request.operation != Operation::Delete
        && let Some(mut options) = default_options(request)
    {
        options.0["fieldManager"] = manager.into();
        request.options = Some(options);
    }
}

/// Adds to the request's options.
pub fn add_options(request: &mut AdmissionRequest, more: &Map<String, Value>) {
    let options = request.options.take().or_else(|| default_options(request));
    request.options = options.map(|RawExtension(mut options)| {
        for (key, value) in more {
            options[key] = value.clone();
        }
        RawExtension(options)
    });
}

/// Changes the version of the request's resource. Its group and plural stay.
pub fn set_version_of_resource(request: &mut AdmissionRequest, version: &str) {
    let resource = &request.resource;
    request.resource = GroupVersionResource::gvr(&resource.group, version, &resource.resource);
}

/// Whether the request's object is a Namespace.
pub(crate) fn is_for_namespace(request: &AdmissionRequest) -> bool {
    is_its_own_namespace(&request.kind.group, &request.kind.kind)
}

/// The namespace of the request's object. It is empty for a cluster-scoped one, such as a Namespace.
pub(crate) fn object_namespace(request: &AdmissionRequest) -> &str {
    if is_for_namespace(request) {
        ""
    } else {
        request.namespace()
    }
}

/// An impersonated user, with the groups that the API server adds to the given ones.
pub fn user_info(username: &str, groups: &[String]) -> UserInfo {
    let mut groups = groups.to_vec();
    if groups.is_empty()
        && let Some(account) = username.strip_prefix("system:serviceaccount:")
        && let Some((namespace, _)) = account.split_once(':')
    {
        groups.push("system:serviceaccounts".to_owned());
        groups.push(format!("system:serviceaccounts:{namespace}"));
    }
    let implicit_group = match username {
        "system:anonymous" => "system:unauthenticated",
        _ => "system:authenticated",
    };
    groups.push(implicit_group.to_owned());
    UserInfo {
        username: Some(username.to_owned()),
        groups: Some(groups),
        ..UserInfo::default()
    }
}
