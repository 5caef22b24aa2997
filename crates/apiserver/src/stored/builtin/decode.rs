//! What becomes of JSON that the API server reads into its Go types, defaults, and writes again.

use base64::alphabet::STANDARD;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use base64::prelude::Engine;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, Time};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::quantity;
use super::types::{Field, Struct, Type, Types};

/// Go does not mind spare bits in the last character.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

/// Unknown fields, and values of a wrong type, stay as they are.
pub fn decode(object: &mut Value, types: &Types) {
    decode_as(Types::KIND, object, types);
}

fn decode_as(of: &Type, value: &mut Value, types: &Types) {
    if let Some(declared) = types.as_struct(of) {
        return decode_struct(declared, value, types);
    }
    match (of, &mut *value) {
        (Type::List(of), Value::Array(items)) => decode_members(of, items.iter_mut(), types),
        (Type::Map(of), Value::Object(members)) => decode_members(of, members.values_mut(), types),
        _ => {
            if let Some(canonical) = canonical_scalar(of, value) {
                *value = canonical;
            }
        }
    }
}

fn decode_members<'v>(of: &Type, members: impl Iterator<Item = &'v mut Value>, types: &Types) {
    for member in members {
        if member.is_null() {
            *member = of.zero().unwrap_or_default();
        }
        decode_as(of, member, types);
    }
}

fn decode_struct(declared: &Struct, value: &mut Value, types: &Types) {
    let Some(members) = value.as_object_mut() else {
        return;
    };
    members.retain(|name, member| match declared.fields.get(name) {
        Some(field) if is_empty(field, member) => false,
        Some(field) => {
            decode_as(&field.of, member, types);
            true
        }
        None => true,
    });
    for (name, filling) in &declared.fillings {
        if !members.contains_key(name) {
            let mut filling = filling.clone();
            decode_as(&declared.fields[name].of, &mut filling, types);
            members.insert(name.clone(), filling);
        }
    }
    if let Some(defaulter) = declared.defaulter {
        defaulter(value);
    }
}

/// Whether Go cannot tell the value from none.
fn is_empty(field: &Field, value: &Value) -> bool {
    match (&field.of, value) {
        (_, Value::Null) => true,
        (Type::List(_), Value::Array(items)) => items.is_empty(),
        (Type::Map(_), Value::Object(members)) => Map::is_empty(members),
        _ if field.is_pointer => false,
        (Type::Text | Type::Bytes, Value::String(text)) => text.is_empty(),
        (Type::Number, Value::Number(number)) => number.as_f64() == Some(0.0),
        (Type::Boolean, Value::Bool(is_true)) => !is_true,
        _ => false,
    }
}

fn canonical_scalar(of: &Type, value: &Value) -> Option<Value> {
    match of {
        Type::Bytes => {
            let bytes = BASE64.decode(value.as_str()?.replace(['\r', '\n'], ""));
            Some(BASE64.encode(bytes.ok()?).into())
        }
        Type::Quantity => quantity::canonical(value, quantity::NANOS).map(Value::from),
        Type::Resource => quantity::canonical(value, quantity::THOUSANDTHS).map(Value::from),
        Type::Time => rewritten::<Time>(value),
        Type::MicroTime => rewritten::<MicroTime>(value),
        _ => None,
    }
}

fn rewritten<T: DeserializeOwned + Serialize>(value: &Value) -> Option<Value> {
    serde_json::to_value(<T as Deserialize>::deserialize(value).ok()?).ok()
}
