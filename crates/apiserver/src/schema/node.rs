//! The parsed form of a schema, and how a CRD's OpenAPI JSON is read into it.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

/// The type that a schema declares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SchemaType {
    /// `type: object`.
    Object,
    /// `type: array`.
    Array,
    /// `type: string`.
    String,
    /// `type: integer`.
    Integer,
    /// `type: number`.
    Number,
    /// `type: boolean`.
    Boolean,
    /// `x-kubernetes-int-or-string: true`.
    IntOrString,
    /// No type.
    #[default]
    Unspecified,
}

/// A list's `x-kubernetes-list-type`, which says how its items are identified.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ListType {
    /// They are not: the list is owned and replaced as a whole.
    #[default]
    Atomic,
    /// By their values.
    Set,
    /// By the values of these fields.
    Map(Vec<String>),
}

/// The schema of one value.
#[derive(Default)]
pub(super) struct Node {
    /// The `type`, or `x-kubernetes-int-or-string`.
    pub declared_type: SchemaType,
    /// The keywords that hold no nested schema.
    pub keywords: Value,
    /// The index of its [`Struct`], if it has `properties`.
    pub properties: Option<usize>,
    /// The schema of the values, if it is a map.
    pub additional_properties: Option<Box<Node>>,
    /// The schema of the items, if it is a list.
    pub items: Option<Box<Node>>,
    /// The `x-kubernetes-list-type`, with its keys.
    pub list_type: ListType,
    /// Whether it has `x-kubernetes-map-type: atomic`.
    pub is_atomic_map: bool,
    /// Whether it has `x-kubernetes-embedded-resource`.
    pub is_embedded_resource: bool,
    /// How Go holds the value. `None` in a CRD.
    pub go_field: Option<GoField>,
}

/// The schema that allows anything, at any depth.
pub(super) static UNTYPED: Node = Node {
    declared_type: SchemaType::Unspecified,
    keywords: Value::Null,
    properties: None,
    additional_properties: None,
    items: None,
    list_type: ListType::Atomic,
    is_atomic_map: false,
    is_embedded_resource: false,
    go_field: None,
};

/// The `properties` of an object.
#[derive(Default)]
pub(super) struct Struct {
    /// The name of its Go type, such as `io.k8s.api.core.v1.PodSpec`. Empty in a CRD.
    pub name: String,
    /// The schema of each field.
    pub properties: BTreeMap<String, Node>,
    /// The values that Go gives to unset fields.
    pub defaults: Vec<(String, Value)>,
}

/// What a Go type says about a value, and its OpenAPI schema does not.
#[derive(Default)]
pub(crate) struct GoField {
    /// How the value is re-encoded.
    pub encoding: Encoding,
    /// Whether `false`, `0` and `""` differ from no value.
    pub is_pointer: bool,
    /// Whether the value is an integer of 32 bits, rather than 64.
    pub is_int32: bool,
    /// Whether the field is encoded even when it is unset.
    pub is_always_encoded: bool,
    /// Whether a strategic merge patch merges this list, rather than replacing it.
    pub is_merged_by_patch: bool,
    /// Whether a strategic merge patch removes the keys that it does not name.
    pub has_retain_keys: bool,
    /// Whether a strategic merge patch replaces this struct, rather than merging it.
    pub is_replaced_by_patch: bool,
    /// The struct among the alternatives, if the type is a union such as `JSONSchemaPropsOrBool`.
    pub(super) variant: Option<Box<Node>>,
}

/// A Go type that is encoded in a canonical form, whichever form it was decoded from.
#[derive(Clone, Copy, Default)]
pub(crate) enum Encoding {
    /// The value is encoded as it was written.
    #[default]
    Plain,
    /// Base64.
    Bytes,
    /// A time in UTC, in seconds.
    Time,
    /// A time in UTC, in microseconds.
    MicroTime,
    /// A resource quantity, which is rounded away from zero to this power of ten.
    Quantity(i32),
}

impl SchemaType {
    /// Reads the type from a schema's keywords.
    pub(crate) fn of(schema: &Value) -> Self {
        match schema["type"].as_str() {
            _ if schema["x-kubernetes-int-or-string"] == true => SchemaType::IntOrString,
            Some("object") => SchemaType::Object,
            Some("array") => SchemaType::Array,
            Some("string") => SchemaType::String,
            Some("integer") => SchemaType::Integer,
            Some("number") => SchemaType::Number,
            Some("boolean") => SchemaType::Boolean,
            _ => SchemaType::Unspecified,
        }
    }
}

impl ListType {
    /// The fields that identify an item: none for a set. `None` for an atomic list.
    pub fn keys(&self) -> Option<&[String]> {
        match self {
            ListType::Atomic => None,
            ListType::Set => Some(&[]),
            ListType::Map(keys) => Some(keys),
        }
    }

    /// Reads the list type from a schema's keywords.
    fn of(schema: &Value) -> Self {
        let keys = schema["x-kubernetes-list-map-keys"].as_array();
        match (schema["x-kubernetes-list-type"].as_str(), keys) {
            (Some("set"), _) => ListType::Set,
            (Some("map"), Some(keys)) if !keys.is_empty() => {
                let names = keys.iter().filter_map(Value::as_str);
                ListType::Map(names.map(str::to_owned).collect())
            }
            _ => ListType::Atomic,
        }
    }
}

impl Node {
    /// Parses a structural schema, and adds its objects to `structs`. `None` if it is not a map.
    pub fn parse(mut schema: Value, structs: &mut Vec<Struct>) -> Option<Node> {
        let keywords = schema.as_object_mut()?;
        let mut take = |keyword| {
            keywords.get(keyword)?.as_object()?;
            keywords.remove(keyword)
        };
        let mut parse_nested = |nested| Node::parse(nested, structs).map(Box::new);
        let items = take("items").and_then(&mut parse_nested);
        let additional_properties = take("additionalProperties").and_then(&mut parse_nested);
        let properties = match take("properties") {
            Some(Value::Object(properties)) => Some(Struct::parse(properties, structs)),
            _ => None,
        };
        Some(Node {
            declared_type: SchemaType::of(&schema),
            properties,
            additional_properties,
            items,
            list_type: ListType::of(&schema),
            is_atomic_map: schema["x-kubernetes-map-type"] == "atomic",
            is_embedded_resource: schema["x-kubernetes-embedded-resource"] == true,
            go_field: None,
            keywords: schema,
        })
    }

    /// What Go encodes for a value that nobody has set. A struct's own fields are left out.
    pub fn go_zero(&self) -> Value {
        let Some(field) = &self.go_field else {
            return Value::Null;
        };
        match (self.declared_type, field.encoding) {
            (_, Encoding::Time | Encoding::MicroTime) => Value::Null,
            (_, Encoding::Quantity(_)) => "0".into(),
            (SchemaType::String, _) => "".into(),
            (SchemaType::Integer | SchemaType::Number | SchemaType::IntOrString, _) => 0.into(),
            (SchemaType::Boolean, _) => false.into(),
            _ if self.properties.is_some() || field.variant.is_some() => Map::new().into(),
            _ => Value::Null,
        }
    }
}

impl Struct {
    /// Parses `properties`, adds the result to `structs`, and returns its index.
    fn parse(properties: Map<String, Value>, structs: &mut Vec<Struct>) -> usize {
        let properties = properties
            .into_iter()
            .filter_map(|(name, schema)| Some((name, Node::parse(schema, structs)?)))
            .collect();
        structs.push(Struct {
            properties,
            ..Struct::default()
        });
        structs.len() - 1
    }
}
