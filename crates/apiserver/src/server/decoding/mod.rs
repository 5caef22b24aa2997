//! What the API server refuses while it decodes a request's body, before any policy is called.
//!
//! This covers all of a built-in kind, and the `metadata` of any other.

mod other_versions;
mod scalars;
mod unknown;

use field_guard_policy::settings::Redaction;
use serde_json::{Map, Value};

use super::field_errors::{self, FieldError};
use super::verdict::ServerVerdict;
use crate::kinds::Kind;
use crate::schema::{Schema, SchemaType};
use crate::storage::is_live;
use crate::version::KubeVersion;
use unknown::{Ancestor, UnknownField};

pub(super) use scalars::base64_length;

/// The Go types of list items that validation refuses if they are empty.
const NEVER_EMPTY_ITEMS: [&str; 11] = [
    "Container",
    "ContainerPort",
    "EnvFromSource",
    "EnvVar",
    "HTTPIngressPath",
    "PolicyRule",
    "ServicePort",
    "Subject",
    "Toleration",
    "Volume",
    "VolumeMount",
];

/// How strictly the API server reads a request's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decoding {
    /// A server-side apply, which checks the manifest against the schema before it merges it.
    ServerSideApply,
    /// Any other write with `fieldValidation=Strict`, for which an unknown field is an error.
    Strict,
    /// Any other write with `fieldValidation=Warn`, which drops an unknown field with a warning.
    Warn,
}

/// Checks a manifest as it is written. `kind` is `None` if it is not known.
pub(super) fn validate(
    manifest: &Value,
    kind: Option<&Kind>,
    decoding: Decoding,
    given_version: Option<KubeVersion>,
    redactions: &[Redaction],
) -> ServerVerdict {
    let errors = decode(manifest, kind, decoding, given_version);
    let schema = Kind::schema_of(kind);
    let values = errors.iter().map(|error| error.value);
    let places = field_errors::locate(values, manifest, schema, redactions);
    let located = errors.into_iter().zip(&places);
    field_errors::verdict(located.map(|(error, place)| error.into_message(place)))
}

/// The paths of the fields that a built-in kind does not have.
pub fn unknown_fields(object: &Value, kind: &Kind) -> Vec<String> {
    let errors = decode(object, Some(kind), Decoding::Warn, None);
    let unknown = errors.iter().filter(|error| error.rule == unknown::RULE);
    let places = field_errors::locate(unknown.map(|error| error.value), object, kind.schema(), &[]);
    let paths = places.iter().map(|place| place.path().to_string());
    paths.collect()
}

/// Everything in a manifest that does not fit its Go type.
fn decode<'a>(
    manifest: &'a Value,
    kind: Option<&'a Kind>,
    decoding: Decoding,
    given_version: Option<KubeVersion>,
) -> Vec<FieldError<'a>> {
    let mut decoder = Decoder {
        decoding,
        given_version,
        is_exported: is_live(manifest),
        ancestors: Vec::new(),
        errors: Vec::new(),
    };
    match kind.filter(|kind| kind.is_built_in()) {
        Some(kind) => decoder.decode(manifest, kind.schema(), ""),
        None => decoder.decode(&manifest["metadata"], Schema::object_meta(), "metadata"),
    }
    decoder.check_managed_fields(&manifest["metadata"]["managedFields"]);
    decoder.errors
}

/// The state of checking one manifest.
struct Decoder<'a> {
    decoding: Decoding,
    given_version: Option<KubeVersion>,
    /// Whether the manifest was read from a cluster, which then wrote its status.
    is_exported: bool,
    /// The structs around the current value, from the outermost.
    ancestors: Vec<Ancestor<'a>>,
    errors: Vec<FieldError<'a>>,
}

impl<'a> Decoder<'a> {
    /// Checks a value. `name` is the field that holds it, or holds its list or map.
    fn decode(&mut self, value: &'a Value, schema: Schema<'a>, name: &'a str) {
        if value.is_null() {
            return;
        }
        let variant = schema.go_variant();
        if variant.is_go_struct() && !schema.is_go_struct() {
            return self.decode_schema_union(value, variant, name);
        }
        match (value, schema.items(), schema.additional_properties()) {
            (Value::Object(fields), ..) if schema.is_go_struct() || self.is_empty_struct(name) => {
                self.decode_struct(fields, schema, name);
            }
            (Value::Object(map), _, Some(values)) => {
                for member in map.values() {
                    self.decode(member, values, name);
                }
            }
            (Value::Array(items), Some(item_schema), _) => {
                for item in items {
                    self.check_null_item(item, schema);
                    self.decode(item, item_schema, name);
                }
            }
            // This is free-form JSON, such as a schema's `default`.
            (_, _, None)
                if schema.declared_type() == SchemaType::Object && !schema.is_go_struct() => {}
            _ => self
                .errors
                .extend(scalars::check(value, schema, self.decoding)),
        }
    }

    fn decode_struct(&mut self, fields: &'a Map<String, Value>, schema: Schema<'a>, name: &'a str) {
        self.ancestors.push(Ancestor { name, schema });
        for (key, value) in fields {
            match schema.property(key) {
                _ if self.is_exported && schema.is_root() && key == "status" => {}
                Some(field) => self.decode(value, field, key),
                None => {
                    let field = UnknownField {
                        name: key,
                        value,
                        ancestors: &self.ancestors,
                    };
                    let error = field.error(self.decoding, self.given_version);
                    self.errors.extend(error);
                }
            }
        }
        self.ancestors.pop();
    }

    /// Whether a field is a CRD's `subresources.status`. It has no fields, so its schema looks
    /// like that of free-form JSON.
    fn is_empty_struct(&self, name: &str) -> bool {
        let parent = self.ancestors.last().filter(|_| name == "status");
        parent.is_some_and(|parent| parent.schema.is_go_type("CustomResourceSubresources"))
    }

    /// Checks a CRD's `items` or `additionalProperties`, which is a schema or something else.
    ///
    /// Go decodes these with code of its own, which ignores unknown fields at any depth.
    fn decode_schema_union(&mut self, value: &'a Value, variant: Schema<'a>, name: &'a str) {
        let is_alternative = value.is_boolean() || name != "additionalProperties";
        if !value.is_object() && is_alternative {
            return;
        }
        let earlier = self.errors.len();
        self.decode(value, variant, name);
        let mut added = self.errors.split_off(earlier);
        added.retain(|error| error.rule != unknown::RULE);
        self.errors.append(&mut added);
    }

    /// Refuses a null item that a server-side apply cannot identify, or that is invalid once it is
    /// decoded as an empty struct.
    fn check_null_item(&mut self, item: &'a Value, list: Schema) {
        if !item.is_null() {
            return;
        }
        let needs_key =
            self.decoding == Decoding::ServerSideApply && list.list_type().keys().is_some();
        let is_item_type = |name: &&str| list.items_or_untyped().is_go_type(name);
        if needs_key || (NEVER_EMPTY_ITEMS.iter().any(is_item_type) && self.validates_items()) {
            let remedy = "Remove the empty item from the list.";
            let error = FieldError::new(scalars::RULE, item, "is null", remedy);
            self.errors.push(error);
        }
    }

    /// Whether the API server validates those types here. It skipped a StatefulSet's until 1.34.
    fn validates_items(&self) -> bool {
        let root = self.ancestors.first();
        self.given_version.unwrap_or_default() >= KubeVersion::v1(34)
            || !root.is_some_and(|root| root.schema.is_go_type("StatefulSet"))
    }

    fn check_managed_fields(&mut self, managed_fields: &'a Value) {
        let is_applied = self.decoding == Decoding::ServerSideApply && !self.is_exported;
        if is_applied && managed_fields.is_array() {
            self.errors.push(FieldError::new(
                "invalid-metadata",
                managed_fields,
                "cannot be sent in a server-side apply",
                "Remove it from the manifest.",
            ));
        }
    }
}
