//! Objects that SOPS has encrypted. Their keys and their unencrypted values can still be checked.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use field_guard_apiserver::predict::Update;
use field_guard_manifests::input::Document;
use field_guard_policy::path::print::is_plain_key;
use field_guard_policy::quote::quoted;
use serde_json::Value;

const MAX_PATHS_IN_NOTE: usize = 5;

/// Whether a document has the metadata that SOPS adds when it encrypts.
pub(super) fn is_encrypted(document: &Document) -> bool {
    ["mac", "lastmodified", "version"]
        .into_iter()
        .any(|key| document.at(&["sops", key]).is_some())
}

/// Whether an object's type or name is encrypted. Without `encrypted_regex`, every value is.
pub(super) fn has_encrypted_identity(document: &Document) -> bool {
    let paths: [&[&str]; 4] = [
        &["apiVersion"],
        &["kind"],
        &["metadata", "name"],
        &["metadata", "namespace"],
    ];
    let mut values = paths.into_iter().filter_map(|path| document.at(path));
    is_encrypted(document) && values.any(|value| value.tree.scalar().is_some_and(is_ciphertext))
}

/// Whether a value is one that SOPS has encrypted.
fn is_ciphertext(value: &Value) -> bool {
    let string = value.as_str().unwrap_or_default();
    string.starts_with("ENC[") && string.ends_with(']')
}

/// Removes what decryption would: the `sops` field, and the comments that SOPS made into list items.
pub(super) fn strip_metadata(object: &mut Value) {
    if let Some(fields) = object.as_object_mut() {
        fields.remove("sops");
    }
    strip_comments(object);
}

fn strip_comments(value: &mut Value) {
    let is_comment = |item: &Value| {
        let text = item.as_str().unwrap_or_default();
        is_ciphertext(item) && text.ends_with(",type:comment]")
    };
    match value {
        Value::Array(items) => {
            items.retain(|item| !is_comment(item));
            items.iter_mut().for_each(strip_comments);
        }
        Value::Object(fields) => fields.values_mut().for_each(strip_comments),
        _ => {}
    }
}

/// Makes the two objects equal wherever both have a value and either is encrypted, since one value
/// has many ciphertexts. Returns a note that lists the fields that differed.
pub(crate) fn assume_unchanged(update: &mut Update) -> Option<String> {
    let Update { stored, incoming } = update;
    if incoming["apiVersion"] == "v1" && incoming["kind"] == "Secret" {
        merge_string_data(stored);
        merge_string_data(incoming);
    }
    let mut paths = Vec::new();
    equalize(stored, incoming, "", &mut paths);
    let listed = match paths.len() {
        0 => return None,
        1..=MAX_PATHS_IN_NOTE => paths.join(", "),
        count => {
            let first = paths[..MAX_PATHS_IN_NOTE].join(", ");
            format!("{first} and {} more", count - MAX_PATHS_IN_NOTE)
        }
    };
    Some(format!(
        "values that are encrypted with SOPS cannot be compared, so these may have changed, and are not checked: {listed}"
    ))
}

/// Moves a Secret's `stringData` into `data`, since the two objects may not use the same one.
fn merge_string_data(secret: &mut Value) {
    if !secret["data"].is_null() && !secret["data"].is_object() {
        return;
    }
    let Some(Value::Object(string_data)) = secret.get_mut("stringData") else {
        return;
    };
    for (key, value) in std::mem::take(string_data) {
        secret["data"][key] = match value.as_str() {
            Some(plain) if !is_ciphertext(&value) => BASE64_STANDARD.encode(plain).into(),
            _ => value,
        };
    }
}

/// Overwrites each ciphertext with the other object's value, and adds its path to `paths`.
fn equalize(stored: &mut Value, incoming: &mut Value, path: &str, paths: &mut Vec<String>) {
    let is_scalar = |value: &Value| value.is_string() || value.is_number() || value.is_boolean();
    match (stored, incoming) {
        (Value::Object(stored), Value::Object(incoming)) => {
            for (key, incoming) in incoming {
                if let Some(stored) = stored.get_mut(key) {
                    equalize(stored, incoming, &child_path(path, key), paths);
                }
            }
        }
        (Value::Array(stored), Value::Array(incoming)) => {
            for (index, stored_index) in pair_items(stored, incoming).into_iter().enumerate() {
                if let Some(stored) = stored_index.and_then(|index| stored.get_mut(index)) {
                    let path = format!("{path}[{index}]");
                    equalize(stored, &mut incoming[index], &path, paths);
                }
            }
        }
        (stored, incoming) if stored == incoming => {}
        // An unencrypted value has the type that the schema expects, so it is the one to keep.
        (kept, encrypted) | (encrypted, kept) if is_ciphertext(encrypted) && is_scalar(kept) => {
            *encrypted = kept.clone();
            paths.push(path.to_owned());
        }
        _ => {}
    }
}

/// For each incoming item, the index of the stored item with the same unencrypted `name`. Items
/// without unique names are paired by position.
fn pair_items(stored: &[Value], incoming: &[Value]) -> Vec<Option<usize>> {
    fn name_of(item: &Value) -> Option<&str> {
        item.get("name")
            .filter(|name| !is_ciphertext(name))?
            .as_str()
    }
    let index_by_name: BTreeMap<_, _> = stored
        .iter()
        .enumerate()
        .filter_map(|(index, item)| Some((name_of(item)?, index)))
        .collect();
    let has_unique_names = index_by_name.len() == stored.len();
    let stored_index = |(index, item)| match name_of(item) {
        Some(name) if has_unique_names => index_by_name.get(name).copied(),
        _ => Some(index),
    };
    incoming.iter().enumerate().map(stored_index).collect()
}

/// The path of a key in the map at `parent`.
fn child_path(parent: &str, key: &str) -> String {
    if !is_plain_key(key) {
        format!("{parent}[{}]", quoted(key))
    } else if parent.is_empty() {
        key.to_owned()
    } else {
        format!("{parent}.{key}")
    }
}
