//! The stored form of the built-in kinds.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::Update;
use crate::kinds::Kind;

pub fn created(mut written: Value, kind: &Kind, _notes: &mut Vec<String>) -> Value {
    if kind.group.is_empty() && kind.name == "Secret" {
        fold_string_data(&mut written);
    }
    written
}

pub fn updated(written: Update, kind: &Kind, notes: &mut Vec<String>) -> Update {
    Update {
        stored: created(written.stored, kind, notes),
        incoming: created(written.incoming, kind, notes),
    }
}

/// The API server moves a Secret's `stringData` into `data` before admission.
fn fold_string_data(secret: &mut Value) {
    let texts = secret
        .as_object_mut()
        .and_then(|it| it.remove("stringData"));
    for (key, text) in texts.iter().filter_map(Value::as_object).flatten() {
        if secret["data"].is_object() || secret["data"].is_null() {
            secret["data"][key] = text
                .as_str()
                .map_or(text.clone(), |it| BASE64_STANDARD.encode(it).into());
        }
    }
}
