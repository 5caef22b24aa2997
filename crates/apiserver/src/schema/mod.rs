//! The schema of a built-in or custom kind: its fields, their types, and how they merge.

mod go_types;
mod node;

use std::sync::LazyLock;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use schemars::JsonSchema;
use serde_json::Value;

use crate::json::ValueExt;
use node::{GoField, Node, Struct, UNTYPED};

pub(crate) use node::Encoding;
pub use node::{ListType, SchemaType};

/// The schema of any object's `metadata`, which CRDs leave out.
static OBJECT_META: LazyLock<OwnedSchema> = LazyLock::new(OwnedSchema::of_go_type::<ObjectMeta>);

/// The fields that every Kubernetes object has, whatever its schema declares.
const RESOURCE_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// The type of a JSON value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonType {
    /// `null`.
    Null,
    /// A string.
    String,
    /// An integer or any other number.
    Number,
    /// `true` or `false`.
    Boolean,
    /// A list.
    Array,
    /// A map or a struct.
    Object,
}

/// A parsed OpenAPI schema, which owns what its [`Schema`]s borrow.
pub struct OwnedSchema {
    root: Node,
    /// Nodes refer to these by index, because a Go type may contain itself.
    structs: Vec<Struct>,
}

impl OwnedSchema {
    /// Parses a structural schema, such as a CRD's `openAPIV3Schema`. Null allows anything.
    pub fn new(openapi: Value) -> Self {
        let mut structs = Vec::new();
        let root = Node::parse(openapi, &mut structs).unwrap_or_default();
        OwnedSchema { root, structs }
    }

    /// The schema of a k8s-openapi type, with what Kubernetes' Go type adds to it.
    pub(crate) fn of_go_type<T: JsonSchema>() -> Self {
        let (root, structs) = go_types::parse(&schemars::schema_for!(T).into());
        OwnedSchema { root, structs }
    }

    /// The schema of a whole object, which also has `apiVersion`, `kind` and `metadata`.
    pub fn root(&self) -> Schema<'_> {
        Schema {
            is_root: true,
            ..self.root_of_value()
        }
    }

    /// The schema of a value that is not a whole object.
    pub fn root_of_value(&self) -> Schema<'_> {
        Schema {
            node: &self.root,
            structs: &self.structs,
            is_root: false,
            is_pruned: false,
        }
    }
}

/// The schema of an object, or of one value in it.
///
/// [`property`](Self::property), [`items`](Self::items) and their like give what the schema
/// declares. [`field`](Self::field), [`possible_items`](Self::possible_items) and their like give
/// what an object may hold, which includes its metadata and any free-form JSON.
#[derive(Clone, Copy)]
pub struct Schema<'s> {
    node: &'s Node,
    structs: &'s [Struct],
    is_root: bool,
    /// Whether an object that declares no fields keeps none. Otherwise it counts as free-form.
    is_pruned: bool,
}

/// What the schema declares.
impl<'s> Schema<'s> {
    /// The `type`, or `x-kubernetes-int-or-string`.
    pub fn declared_type(self) -> SchemaType {
        self.node.declared_type
    }

    /// The value of a keyword that holds no nested schema, such as `format`. Null if it is not set.
    pub fn keyword(self, name: &str) -> &'s Value {
        &self.node.keywords[name]
    }

    /// The entries of `properties`, sorted by name.
    pub fn properties(self) -> impl Iterator<Item = (&'s str, Self)> {
        let properties = self.as_struct().into_iter().flat_map(|own| &own.properties);
        properties.map(move |(name, node)| (name.as_str(), self.nested(node)))
    }

    /// One entry of `properties`.
    pub fn property(self, name: &str) -> Option<Self> {
        Some(self.nested(self.as_struct()?.properties.get(name)?))
    }

    /// The schema of the values, if this is a map with keys of the user's choice.
    pub fn additional_properties(self) -> Option<Self> {
        Some(self.nested(self.node.additional_properties.as_ref()?))
    }

    /// Whether it has `additionalProperties: true`.
    pub fn allows_additional_properties(self) -> bool {
        self.keyword("additionalProperties") == true
    }

    /// The schema of the value under a key: its property, or else `additionalProperties`.
    pub fn child(self, key: &str) -> Option<Self> {
        self.property(key).or_else(|| self.additional_properties())
    }

    /// The schema of a list's items.
    pub fn items(self) -> Option<Self> {
        Some(self.nested(self.node.items.as_ref()?))
    }

    /// How a server-side apply identifies the items of a list.
    pub fn list_type(self) -> &'s ListType {
        &self.node.list_type
    }

    /// Whether this map or struct is owned and replaced as a whole.
    pub fn is_atomic_map(self) -> bool {
        self.node.is_atomic_map
    }

    /// The `default` in a CRD's schema. The schemas of built-in kinds declare none.
    pub fn default(self) -> Option<&'s Value> {
        Some(self.keyword("default")).filter(|default| !default.is_null())
    }

    /// Whether `null` is stored, rather than dropped or defaulted.
    pub fn is_nullable(self) -> bool {
        self.keyword("nullable") == true
    }

    /// Whether a field is listed under `required`.
    pub fn requires(self, field: &str) -> bool {
        let required = self.keyword("required").as_items();
        required.iter().any(|name| name == field)
    }

    /// Whether it has `x-kubernetes-preserve-unknown-fields`.
    pub fn preserves_unknown_fields(self) -> bool {
        self.keyword("x-kubernetes-preserve-unknown-fields") == true
    }

    /// Whether it has `x-kubernetes-embedded-resource`.
    pub fn is_embedded_resource(self) -> bool {
        self.node.is_embedded_resource
    }

    /// Whether this is the schema of the whole object.
    pub fn is_root(self) -> bool {
        self.is_root
    }

    /// Whether the value has `apiVersion`, `kind` and `metadata`, whatever the schema declares.
    pub fn is_resource(self) -> bool {
        self.is_root || self.is_embedded_resource()
    }

    /// Whether the value may be an integer or a string. That includes quantities.
    pub fn is_int_or_string(self) -> bool {
        self.declared_type() == SchemaType::IntOrString
    }

    /// Whether the value is a resource quantity. A CRD shows that only by its pattern or description.
    pub fn is_quantity(self) -> bool {
        let mentions = |keyword, part| {
            let value = self.keyword(keyword).as_str();
            value.is_some_and(|value| value.contains(part))
        };
        let encoding = self.go_field().map(|field| field.encoding);
        self.is_int_or_string()
            && (matches!(encoding, Some(Encoding::Quantity(_)))
                || mentions("description", "Quantity is a")
                || mentions("pattern", "KMGTPE"))
    }

    /// The declared `properties`, if there are any.
    fn as_struct(self) -> Option<&'s Struct> {
        self.structs.get(self.node.properties?)
    }

    /// The schema of a value inside this one.
    fn nested(self, node: &'s Node) -> Self {
        Schema {
            node,
            is_root: false,
            ..self
        }
    }
}

/// What an object may hold.
impl<'s> Schema<'s> {
    /// The named fields: the properties, and for a resource `apiVersion`, `kind` and `metadata`.
    pub fn fields(self) -> Vec<(&'s str, Self)> {
        let declared = self.properties();
        let declared = declared.filter(|(name, _)| self.resource_field(name).is_none());
        let implied = RESOURCE_FIELDS
            .into_iter()
            .filter_map(|name| Some((name, self.resource_field(name)?)));
        declared.chain(implied).collect()
    }

    /// One of the [`fields`](Self::fields).
    pub fn field(self, name: &str) -> Option<Self> {
        self.resource_field(name).or_else(|| self.property(name))
    }

    /// The schema of the values under all other keys, if there may be any.
    pub fn other_fields(self) -> Option<Self> {
        let is_bare_object =
            self.declared_type() == SchemaType::Object && self.node.properties.is_none();
        let is_free_form = self.is_untyped()
            || self.preserves_unknown_fields()
            || self.allows_additional_properties()
            || (is_bare_object && !self.is_pruned);
        let untyped = is_free_form.then(|| self.untyped());
        self.additional_properties().or(untyped)
    }

    /// The schema of the items, if the value may be a list.
    pub fn possible_items(self) -> Option<Self> {
        // A list that preserves unknown fields preserves those of its items.
        let keeps_anything = self.is_pruned && self.preserves_unknown_fields();
        let declared = self.items().filter(|_| !keeps_anything);
        let may_be_list = self.is_untyped() || self.declared_type() == SchemaType::Array;
        may_be_list.then(|| declared.unwrap_or(self.untyped()))
    }

    /// Whether the schema allows any value.
    pub fn is_untyped(self) -> bool {
        self.declared_type() == SchemaType::Unspecified && self.node.properties.is_none()
    }

    /// Whether the value is a string or a quantity.
    pub fn is_string(self) -> bool {
        self.declared_type() == SchemaType::String || self.is_quantity()
    }

    /// The type of the stored value, if it can have only one.
    pub fn json_type(self) -> Option<JsonType> {
        match self.declared_type() {
            SchemaType::String => Some(JsonType::String),
            SchemaType::Integer | SchemaType::Number => Some(JsonType::Number),
            SchemaType::Boolean => Some(JsonType::Boolean),
            SchemaType::Array => Some(JsonType::Array),
            // A CRD's quantity has a pattern, and is stored as it was written.
            SchemaType::IntOrString => (self.is_quantity() && self.keyword("pattern").is_null())
                .then_some(JsonType::String),
            // The built-in schemas call free-form JSON an object, and declare nothing in it.
            SchemaType::Object => {
                let declares_content = self.node.properties.is_some()
                    || self.node.additional_properties.is_some()
                    || !self.keyword("additionalProperties").is_null();
                declares_content.then_some(JsonType::Object)
            }
            SchemaType::Unspecified => None,
        }
    }

    /// Whether a field is required or has a default.
    pub fn always_has(self, field: &str) -> bool {
        self.requires(field) || self.property(field).and_then(Schema::default).is_some()
    }

    /// This schema as pruning applies it: an object that declares no fields keeps none.
    pub(crate) fn pruned(self) -> Self {
        Schema {
            is_pruned: true,
            ..self
        }
    }

    /// The schema of the value under a key, which allows anything if the key is not declared.
    pub(crate) fn field_or_untyped(self, key: &str) -> Self {
        let declared = self.field(key).or_else(|| self.additional_properties());
        declared.unwrap_or(self.untyped())
    }

    /// The schema of the items, which allows anything if they are not declared.
    pub(crate) fn items_or_untyped(self) -> Self {
        self.items().unwrap_or(self.untyped())
    }

    /// The schema of an object whose kind is not known, which declares only its metadata.
    pub fn of_unknown_kind() -> Self {
        Schema {
            node: &UNTYPED,
            structs: &[],
            is_root: true,
            is_pruned: false,
        }
    }

    /// Whether a CRD has a schema here, even an empty one.
    pub(crate) fn is_declared(self) -> bool {
        self.node.keywords.is_object()
    }

    fn untyped(self) -> Self {
        self.nested(&UNTYPED)
    }

    /// The schema of `apiVersion`, `kind` or `metadata`, if this is a resource.
    fn resource_field(self, name: &str) -> Option<Self> {
        match name {
            _ if !self.is_resource() => None,
            "metadata" => Some(Schema::object_meta()),
            "apiVersion" | "kind" => Some(self.untyped()),
            _ => None,
        }
    }
}

/// What Kubernetes' Go types add for built-in kinds, and for any object's metadata.
impl<'s> Schema<'s> {
    /// The schema of any object's `metadata`.
    pub(crate) fn object_meta() -> Self {
        OBJECT_META.root_of_value()
    }

    /// How Go holds the value. `None` in a CRD's schema, and in free-form JSON.
    pub(crate) fn go_field(self) -> Option<&'s GoField> {
        self.node.go_field.as_ref()
    }

    /// Whether the value is a Go struct.
    pub(crate) fn is_go_struct(self) -> bool {
        self.node.go_field.is_some() && self.node.properties.is_some()
    }

    /// Whether the value is the Go struct whose name ends like this, as `Probe` or `rbac.v1.Subject`.
    pub(crate) fn is_go_type(self, name: &str) -> bool {
        let package = self.as_struct().and_then(|own| own.name.strip_suffix(name));
        package.is_some_and(|package| package.ends_with('.'))
    }

    /// The schema by which Go decodes an object here. It differs only for a union of several types.
    pub(crate) fn go_variant(self) -> Self {
        let variant = self.go_field().and_then(|field| field.variant.as_ref());
        variant.map_or(self, |node| self.nested(node))
    }

    /// The fields of a Go struct that get a value when they are unset: a default, or Go's zero value.
    pub(crate) fn go_defaults(self) -> &'s [(String, Value)] {
        self.as_struct().map_or(&[], |own| &own.defaults)
    }

    /// What Go encodes for a value that nobody has set. A struct's own fields are left out.
    pub(crate) fn go_zero(self) -> Value {
        self.node.go_zero()
    }

    /// The value that a field gets when it is unset, in a built-in or a custom kind.
    pub(crate) fn default_of(self, field: &str) -> Option<&'s Value> {
        let mut go_defaults = self.go_defaults().iter();
        let go_default = go_defaults.find_map(|(name, value)| (name == field).then_some(value));
        go_default.or_else(|| self.property(field)?.default())
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::apps::v1::Deployment;
    use serde_json::json;

    use super::*;

    fn at<'s>(root: Schema<'s>, path: &str) -> Schema<'s> {
        path.split('.').fold(root, |schema, name| {
            schema.items().unwrap_or(schema).field(name).unwrap()
        })
    }

    #[test]
    fn a_built_in_schema_has_list_types_and_atomic_structs() {
        let schema = OwnedSchema::of_go_type::<Deployment>();
        let ports = at(schema.root(), "spec.template.spec.containers.ports");
        let keys = vec!["containerPort".to_owned(), "protocol".to_owned()];
        assert_eq!(*ports.list_type(), ListType::Map(keys));
        assert!(at(schema.root(), "spec.selector").is_atomic_map());
        assert!(!at(schema.root(), "spec.strategy").is_atomic_map());
    }

    #[test]
    fn a_custom_schema_has_object_metadata_without_declaring_it() {
        let schema = OwnedSchema::new(json!({"type": "object", "properties": {}}));
        let finalizers = at(schema.root(), "metadata.finalizers");
        assert_eq!(*finalizers.list_type(), ListType::Set);
        assert!(schema.root().property("metadata").is_none());
        assert!(schema.root().other_fields().is_none());
    }
}
