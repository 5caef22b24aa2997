//! Converts JSON to the CEL values that a CRD's rule sees, which depend on the schema.

use std::sync::LazyLock;

use cel::common::types::CelNull;
use serde_json::{Number, Value, json};

use super::{
    BoxedVal, List, ListItems, Map, MapEntries, Opaque, boolean, double, formats, integer, text,
};
use crate::cel::names::needs_escape;
use crate::{ListType, OwnedSchema, Schema, SchemaType};

/// The schema of what a rule can select in a resource's `metadata`.
static METADATA: LazyLock<OwnedSchema> = LazyLock::new(|| {
    let text = json!({"type": "string"});
    OwnedSchema::new(json!({"type": "object", "properties": {"name": text, "generateName": text}}))
});

/// The `metadata` fields that the API server sets in both objects of an update, whatever the
/// manifest says.
const SERVER_METADATA: [&str; 5] = [
    "creationTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "uid",
];

/// Converts a value. One that does not fit its schema becomes an error only if a rule reads it.
pub fn from_json(value: &Value, schema: Option<Schema>) -> BoxedVal {
    let Some(schema) = schema else {
        return untyped(value);
    };
    let malformed = |expected| Box::new(Opaque::Malformed { expected }) as BoxedVal;
    let declared = match schema.declared_type() {
        SchemaType::Unspecified if schema.is_resource() => SchemaType::Object,
        declared => declared,
    };
    match (declared, value) {
        (_, Value::Null) if schema.is_nullable() => Box::new(CelNull),
        (SchemaType::Object, Value::Object(members)) => Box::new(map(members, schema)),
        (SchemaType::Array, Value::Array(items)) => Box::new(list(items, schema)),
        (SchemaType::Boolean, Value::Bool(value)) => boolean(*value),
        (SchemaType::Number, Value::Number(number)) => double(number.as_f64().unwrap_or_default()),
        (SchemaType::Integer | SchemaType::IntOrString, Value::Number(number)) => {
            as_integer(number).map_or_else(|| malformed("an integer"), integer)
        }
        (SchemaType::IntOrString, Value::String(string)) => text(string),
        (SchemaType::String, Value::String(string)) => {
            let format = schema.keyword("format").as_str().unwrap_or_default();
            formats::from_string(string, format).unwrap_or_else(malformed)
        }
        (SchemaType::Unspecified, _) => untyped(value),
        _ => malformed("of the type in the schema"),
    }
}

/// A value that the schema does not describe, which a rule can only compare.
fn untyped(value: &Value) -> BoxedVal {
    Box::new(Opaque::Untyped(value.to_string().into()))
}

/// A number as an integer, if it is whole. kubectl sends `1.0` as `1`.
pub fn as_integer(number: &Number) -> Option<i64> {
    let is_whole = |float: &f64| float.fract() == 0.0 && float.abs() < 2f64.powi(63);
    number
        .as_i64()
        .or_else(|| number.as_f64().filter(is_whole).map(|float| float as i64))
}

/// Converts a list, and indexes it as its list type says.
fn list(written: &[Value], schema: Schema) -> List {
    let convert = |item| from_json(item, schema.items());
    let items = written.iter().map(convert).collect();
    List::new(match schema.list_type() {
        ListType::Atomic => ListItems::atomic(items),
        ListType::Set => ListItems::set(items, written),
        ListType::Map(keys) => {
            // The API server looks for a key under its escaped name, and so never finds such a one.
            let found = keys.iter().filter(|key| !needs_escape(key));
            ListItems::keyed(items, found.cloned().collect())
        }
    })
}

/// Converts a map, or an object with declared fields.
fn map(written: &serde_json::Map<String, Value>, schema: Schema) -> Map {
    let mut members = MapEntries {
        is_object: schema.additional_properties().is_none(),
        ..MapEntries::default()
    };
    for (name, value) in written {
        let key = name.clone().into();
        let converted = match (name.as_str(), value, schema.child(name)) {
            ("apiVersion" | "kind", Value::String(string), _) if schema.is_resource() => {
                text(string)
            }
            ("metadata", Value::Object(fields), _) if schema.is_resource() => {
                metadata(fields, schema)
            }
            (_, _, None) => {
                members.undeclared.insert(key, untyped(value));
                continue;
            }
            (_, Value::Null, _) if members.is_object => {
                members.null_fields.push(key);
                continue;
            }
            (_, _, declared) => from_json(value, declared),
        };
        members.visible.insert(key, converted);
    }
    Map::new(members)
}

/// Converts a resource's `metadata`. Its declared schema is used only if it declares everything
/// that a resource has anyway.
fn metadata(written: &serde_json::Map<String, Value>, resource: Schema) -> BoxedVal {
    let has =
        |schema: Schema, names: [&str; 2]| names.iter().all(|name| schema.property(name).is_some());
    let declared = resource.property("metadata");
    let declared = declared.filter(|metadata| {
        has(resource, ["apiVersion", "kind"]) && has(*metadata, ["name", "generateName"])
    });
    let mut written = written.clone();
    written.retain(|name, _| !resource.is_root() || !SERVER_METADATA.contains(&name.as_str()));
    from_json(&written.into(), declared.or(Some(METADATA.root_of_value())))
}
