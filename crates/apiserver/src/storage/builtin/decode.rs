//! What becomes of JSON that the API server decodes into its Go types, defaults, and encodes again.

use base64::alphabet::STANDARD;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use base64::prelude::Engine;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, Time};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::defaults;
use crate::quantity;
use crate::schema::{Encoding, Schema, SchemaType};

/// Base64 as Go reads it, which ignores spare bits in the last character.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

/// Decodes and defaults a value. Unknown fields, and values of a wrong type, stay as they are.
pub(crate) fn decode(value: &mut Value, schema: Schema) {
    let schema = schema.go_variant();
    match value {
        Value::Object(_) if schema.is_go_struct() => decode_struct(value, schema),
        Value::Object(map) => decode_each(map.values_mut(), schema.additional_properties()),
        Value::Array(items) => decode_each(items.iter_mut(), schema.items()),
        _ => {
            if let Some(canonical) = canonical_scalar(value, schema) {
                *value = canonical;
            }
        }
    }
}

/// Decodes a list's items or a map's values. Null becomes the zero value.
fn decode_each<'v>(values: impl Iterator<Item = &'v mut Value>, schema: Option<Schema>) {
    let Some(schema) = schema else {
        return;
    };
    for value in values {
        if value.is_null() {
            *value = schema.go_zero();
        }
        decode(value, schema);
    }
}

/// Drops a struct's empty fields, decodes the others, and sets its defaults.
fn decode_struct(value: &mut Value, schema: Schema) {
    let Some(fields) = value.as_object_mut() else {
        return;
    };
    // The status is the cluster's, and no manifest says what it will be.
    let decoded_field = |name: &str| {
        let is_status = schema.is_root() && name == "status";
        schema.property(name).filter(|_| !is_status)
    };
    fields.retain(|name, value| match decoded_field(name) {
        Some(field) if is_empty(value, field) => false,
        Some(field) => {
            decode(value, field);
            true
        }
        None => true,
    });
    for (name, default) in schema.go_defaults() {
        if !fields.contains_key(name)
            && let Some(field) = decoded_field(name)
        {
            let mut default = default.clone();
            decode(&mut default, field);
            fields.insert(name.clone(), default);
        }
    }
    defaults::set_defaults(value, schema);
}

/// Whether Go cannot distinguish the value of a field from no value.
fn is_empty(value: &Value, field: Schema) -> bool {
    match (field.declared_type(), value) {
        (_, Value::Null) => true,
        (SchemaType::Array, Value::Array(items)) => items.is_empty(),
        (_, Value::Object(map)) => map.is_empty() && field.additional_properties().is_some(),
        _ if field.go_field().is_some_and(|field| field.is_pointer) => false,
        (SchemaType::String, Value::String(string)) => string.is_empty(),
        (SchemaType::Integer | SchemaType::Number, _) => value.as_f64() == Some(0.0),
        (SchemaType::Boolean, Value::Bool(is_true)) => !is_true,
        _ => false,
    }
}

/// A scalar as Go encodes it. `None` if it stays as it is written.
fn canonical_scalar(value: &Value, schema: Schema) -> Option<Value> {
    match schema.go_field()?.encoding {
        Encoding::Plain => None,
        Encoding::Bytes => {
            let bytes = BASE64.decode(value.as_str()?.replace(['\r', '\n'], ""));
            Some(BASE64.encode(bytes.ok()?).into())
        }
        Encoding::Quantity(precision) => quantity::canonical(value, precision).map(Value::from),
        Encoding::Time => round_trip::<Time>(value),
        Encoding::MicroTime => round_trip::<MicroTime>(value),
    }
}

fn round_trip<T: DeserializeOwned + Serialize>(value: &Value) -> Option<Value> {
    serde_json::to_value(T::deserialize(value).ok()?).ok()
}
