//! A part of an object as a rule sees it, which its schema decides.

use std::sync::LazyLock;

use cel::common::types::{CelDouble, CelNull};
use serde_json::{Number, Value, json};

use super::map::Members;
use super::{Boxed, Format, List, Map, Opaque, boolean, integer, text};
use crate::cel::names::needs_escape;
use crate::kinds::structural::{ListType, Structural};

/// All that a rule can select in a resource's `metadata`.
static METADATA: LazyLock<Value> = LazyLock::new(|| {
    let text = json!({"type": "string"});
    json!({"type": "object", "properties": {"name": text, "generateName": text}})
});

/// The API server gives these to both objects of an update, whatever the manifest says.
const SERVER_METADATA: [&str; 5] = [
    "creationTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "uid",
];

pub fn from_json(value: &Value, schema: Option<Structural>) -> Boxed {
    let Some(schema) = schema else {
        return untyped(value);
    };
    let malformed = |wanted| Box::new(Opaque::Malformed { wanted }) as Boxed;
    let declared = match schema.keyword("type").as_str() {
        _ if schema.is_int_or_string() => "int-or-string",
        None if schema.is_resource() => "object",
        declared => declared.unwrap_or_default(),
    };
    match (declared, value) {
        (_, Value::Null) if schema.is_nullable() => Box::new(CelNull),
        ("object", Value::Object(members)) => Box::new(map(members, schema)),
        ("array", Value::Array(items)) => Box::new(list(items, schema)),
        ("boolean", Value::Bool(it)) => boolean(*it),
        ("number", Value::Number(it)) => Box::new(CelDouble::from(it.as_f64().unwrap_or_default())),
        ("integer" | "int-or-string", Value::Number(it)) => {
            whole(it).map_or_else(|| malformed("an integer"), integer)
        }
        ("int-or-string", Value::String(it)) => text(it),
        ("string", Value::String(it)) => match Format::of(schema.keyword("format")) {
            Some(format) => format
                .read(it)
                .unwrap_or_else(|| malformed(format.description())),
            None => text(it),
        },
        ("", _) => untyped(value),
        _ => malformed("of the type in the schema"),
    }
}

fn untyped(value: &Value) -> Boxed {
    Box::new(Opaque::Untyped(value.to_string().into()))
}

/// kubectl sends `1.0` as `1`.
fn whole(number: &Number) -> Option<i64> {
    let is_whole = |it: &f64| it.fract() == 0.0 && it.abs() < 2f64.powi(63);
    number
        .as_i64()
        .or_else(|| number.as_f64().filter(is_whole).map(|it| it as i64))
}

fn list(written: &[Value], schema: Structural) -> List {
    let items = written
        .iter()
        .map(|it| from_json(it, schema.items()))
        .collect();
    match schema.list_type() {
        ListType::Atomic => List::of(items),
        ListType::Set => List::set(items, written),
        ListType::Map(keys) => {
            // The API server looks for a key under its escaped name, and so never finds such a one.
            let found = keys.into_iter().filter(|it| !needs_escape(it));
            List::keyed(items, found.map(str::to_owned).collect())
        }
    }
}

fn map(written: &serde_json::Map<String, Value>, schema: Structural) -> Map {
    let mut members = Members {
        is_object: schema.map_values().is_none(),
        ..Members::default()
    };
    for (name, value) in written {
        let key = name.clone().into();
        let seen = match (name.as_str(), value, schema.member(name)) {
            ("apiVersion" | "kind", Value::String(it), _) if schema.is_resource() => text(it),
            ("metadata", Value::Object(it), _) if schema.is_resource() => metadata(it, schema),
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
        members.visible.insert(key, seen);
    }
    members.into()
}

/// A schema that declares all that a resource has anyway is taken at its word, and may declare more.
fn metadata(written: &serde_json::Map<String, Value>, resource: Structural) -> Boxed {
    let has =
        |schema: Structural, names: [&str; 2]| names.iter().all(|it| schema.property(it).is_some());
    let declared = resource.property("metadata");
    let declared = declared
        .filter(|it| has(resource, ["apiVersion", "kind"]) && has(*it, ["name", "generateName"]));
    let mut written = written.clone();
    written.retain(|name, _| !resource.is_root() || !SERVER_METADATA.contains(&name.as_str()));
    from_json(&written.into(), declared.or(Structural::inner(&METADATA)))
}
