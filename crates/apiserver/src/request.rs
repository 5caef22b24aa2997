//! The request that the API server sends to an admission webhook.

use std::borrow::Cow;
use std::cell::OnceCell;

use k8s_openapi::api::authentication::v1::UserInfo;
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use kube_core::{ApiResource, DynamicObject, DynamicResourceScope, ObjectMeta, Resource, TypeMeta};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use kube_core::admission::Operation;
pub use kube_core::{GroupVersionKind, GroupVersionResource};

/// An admission request whose objects are kept exactly as they were written.
///
/// [`RequestExt`] has its accessors. Use [`RequestExt::to_json_string`] to serialize it, since
/// kube-core adds a private field to each resource and writes absent fields as `null`.
pub type AdmissionRequest = kube_core::admission::AdmissionRequest<RawObject>;

/// An object in a request, as plain JSON.
///
/// kube-core's `DynamicObject` would reject invalid metadata and drop unknown metadata fields, but a
/// policy must see both.
#[derive(Clone, Debug)]
pub struct RawObject {
    json: Value,
    /// A parsed copy of the metadata, made only if someone calls [`Resource::meta`].
    metadata: OnceCell<Box<ObjectMeta>>,
}

impl RawObject {
    /// Wraps an object. Returns `None` for `null`, which is how a request says that it has none.
    pub fn new(json: Value) -> Option<RawObject> {
        let metadata = OnceCell::new();
        (!json.is_null()).then_some(RawObject { json, metadata })
    }

    /// The object, for editing.
    pub fn json_mut(&mut self) -> &mut Value {
        self.metadata.take();
        &mut self.json
    }
}

/// kube-core requires this of a request's objects. The metadata is a copy, which is empty if the
/// object's is invalid. To edit the object itself, use [`RawObject::json_mut`].
impl Resource for RawObject {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(resource: &ApiResource) -> Cow<'_, str> {
        DynamicObject::kind(resource)
    }

    fn group(resource: &ApiResource) -> Cow<'_, str> {
        DynamicObject::group(resource)
    }

    fn version(resource: &ApiResource) -> Cow<'_, str> {
        DynamicObject::version(resource)
    }

    fn plural(resource: &ApiResource) -> Cow<'_, str> {
        DynamicObject::plural(resource)
    }

    fn meta(&self) -> &ObjectMeta {
        self.metadata
            .get_or_init(|| Deserialize::deserialize(&self.json["metadata"]).unwrap_or_default())
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        self.meta();
        self.metadata.get_mut().expect("meta() has set it")
    }
}

/// The name of an operation in requests and webhook rules, such as `UPDATE`.
pub fn operation_name(operation: &Operation) -> &'static str {
    match operation {
        Operation::Create => "CREATE",
        Operation::Update => "UPDATE",
        Operation::Delete => "DELETE",
        Operation::Connect => "CONNECT",
    }
}

/// Constructors and accessors for [`AdmissionRequest`].
pub trait RequestExt: Sized {
    /// A request with no objects, name, namespace or user.
    fn new(operation: Operation, kind: GroupVersionKind, resource: GroupVersionResource) -> Self;

    /// Reads the `request` of an AdmissionReview, which may be written by hand. A field that is
    /// missing or has the wrong type is left empty. Returns `None` if the operation is unknown.
    fn from_json(json: Value) -> Option<Self>;

    /// The incoming object, or `null` if there is none.
    fn object(&self) -> &Value;

    /// The stored object, or `null` if there is none.
    fn old_object(&self) -> &Value;

    /// The subresource, or `""` for a write to the resource itself.
    fn subresource(&self) -> &str;

    /// The `namespace` field, or `""` if there is none. For a Namespace it is the object's own name.
    fn namespace(&self) -> &str;

    /// The request as a webhook receives it.
    fn to_json_string(&self) -> String;

    /// The request without its two objects, as the variable `request` of a matchCondition has it.
    fn attributes(&self) -> Value;
}

impl RequestExt for AdmissionRequest {
    fn new(operation: Operation, kind: GroupVersionKind, resource: GroupVersionResource) -> Self {
        AdmissionRequest {
            types: TypeMeta::default(),
            uid: String::new(),
            kind,
            resource,
            sub_resource: None,
            request_kind: None,
            request_resource: None,
            request_sub_resource: None,
            name: String::new(),
            namespace: None,
            operation,
            user_info: UserInfo::default(),
            object: None,
            old_object: None,
            dry_run: false,
            options: None,
        }
    }

    fn from_json(mut json: Value) -> Option<Self> {
        let operation = Operation::deserialize(&json["operation"]).ok()?;
        let [object, old_object, options] =
            ["object", "oldObject", "options"].map(|key| json[key].take());
        let string = |key: &str| json[key].as_str().map(str::to_owned);
        let map = |key: &str| json.get(key).filter(|value| value.is_object());
        Some(AdmissionRequest {
            types: TypeMeta::default(),
            uid: string("uid").unwrap_or_default(),
            kind: read_kind(&json["kind"]),
            resource: read_resource(&json["resource"]),
            sub_resource: string("subResource"),
            request_kind: map("requestKind").map(read_kind),
            request_resource: map("requestResource").map(read_resource),
            request_sub_resource: string("requestSubResource"),
            name: string("name").unwrap_or_default(),
            namespace: string("namespace"),
            operation,
            user_info: read_user_info(&json["userInfo"]),
            object: RawObject::new(object),
            old_object: RawObject::new(old_object),
            dry_run: json["dryRun"] == true,
            options: (!options.is_null()).then_some(RawExtension(options)),
        })
    }

    fn object(&self) -> &Value {
        self.object.as_ref().map_or(&Value::Null, |raw| &raw.json)
    }

    fn old_object(&self) -> &Value {
        self.old_object
            .as_ref()
            .map_or(&Value::Null, |raw| &raw.json)
    }

    fn subresource(&self) -> &str {
        self.sub_resource.as_deref().unwrap_or_default()
    }

    fn namespace(&self) -> &str {
        self.namespace.as_deref().unwrap_or_default()
    }

    fn to_json_string(&self) -> String {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Body<'a> {
            #[serde(flatten)]
            attributes: Attributes<'a>,
            object: &'a Value,
            old_object: &'a Value,
        }

        let body = Body {
            attributes: Attributes::of(self),
            object: self.object(),
            old_object: self.old_object(),
        };
        serde_json::to_string(&body).expect("JSON values always serialize")
    }

    fn attributes(&self) -> Value {
        json!(Attributes::of(self))
    }
}

/// The wire form of a request without its objects. Like the API server, it omits empty fields.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Attributes<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    uid: &'a str,
    kind: &'a GroupVersionKind,
    resource: WireResource<'a>,
    #[serde(skip_serializing_if = "str::is_empty")]
    sub_resource: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    request_kind: Option<&'a GroupVersionKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request_resource: Option<WireResource<'a>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    request_sub_resource: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    name: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    namespace: &'a str,
    operation: &'a Operation,
    user_info: &'a UserInfo,
    dry_run: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    options: Option<&'a RawExtension>,
}

impl<'a> Attributes<'a> {
    fn of(request: &'a AdmissionRequest) -> Self {
        Attributes {
            uid: &request.uid,
            kind: &request.kind,
            resource: WireResource::of(&request.resource),
            sub_resource: request.subresource(),
            request_kind: request.request_kind.as_ref(),
            request_resource: request.request_resource.as_ref().map(WireResource::of),
            request_sub_resource: request.request_sub_resource.as_deref().unwrap_or_default(),
            name: &request.name,
            namespace: request.namespace(),
            operation: &request.operation,
            user_info: &request.user_info,
            dry_run: request.dry_run,
            options: request.options.as_ref(),
        }
    }
}

/// A [`GroupVersionResource`] without kube-core's private field.
#[derive(Serialize)]
struct WireResource<'a> {
    group: &'a str,
    version: &'a str,
    resource: &'a str,
}

impl<'a> WireResource<'a> {
    fn of(resource: &'a GroupVersionResource) -> Self {
        WireResource {
            group: &resource.group,
            version: &resource.version,
            resource: &resource.resource,
        }
    }
}

/// Reads a `userInfo`. A field or a group of the wrong type is left out.
pub fn read_user_info(json: &Value) -> UserInfo {
    let string = |value: &Value| value.as_str().map(str::to_owned);
    let groups = json["groups"].as_array();
    UserInfo {
        username: string(&json["username"]),
        uid: string(&json["uid"]),
        groups: groups.map(|groups| groups.iter().filter_map(string).collect()),
        extra: Deserialize::deserialize(&json["extra"]).unwrap_or_default(),
    }
}

fn read_kind(json: &Value) -> GroupVersionKind {
    let string = |key: &str| json[key].as_str().unwrap_or_default();
    GroupVersionKind::gvk(string("group"), string("version"), string("kind"))
}

fn read_resource(json: &Value) -> GroupVersionResource {
    let string = |key: &str| json[key].as_str().unwrap_or_default();
    GroupVersionResource::gvr(string("group"), string("version"), string("resource"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complete_request_survives_a_round_trip() {
        let kind = json!({"group": "", "version": "v1", "kind": "Pod"});
        let resource = json!({"group": "", "version": "v1", "resource": "pods"});
        let written = json!({
            "uid": "1", "operation": "UPDATE", "name": "web", "namespace": "shop", "dryRun": true,
            "kind": kind, "resource": resource, "subResource": "status",
            "requestKind": kind, "requestResource": resource, "requestSubResource": "status",
            "userInfo": {"username": "alice", "uid": "2", "groups": ["dev"], "extra": {"a": ["b"]}},
            "options": {"fieldManager": "helm"},
            "oldObject": {"metadata": {"labels": 5, "unknown": true}, "size": u64::MAX},
            "object": {"metadata": "invalid", "ratio": 0.1, "empty": null},
        });
        let request = AdmissionRequest::from_json(written.clone()).unwrap();
        assert_eq!(request.to_json_string().parse::<Value>().unwrap(), written);
    }

    #[test]
    fn only_the_operation_is_required() {
        let written = json!({"operation": "CREATE", "kind": {"kind": "Pod"}, "name": null});
        let request = AdmissionRequest::from_json(written).unwrap();
        assert_eq!(request.kind, GroupVersionKind::gvk("", "", "Pod"));
        assert_eq!(
            (request.name.as_str(), request.object()),
            ("", &Value::Null)
        );
        assert!(AdmissionRequest::from_json(json!({"operation": "PATCH"})).is_none());
    }
}
