//! Objects that SOPS has encrypted. Their keys and their other values can still be judged.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use field_guard_policy::quote::quoted;
use serde_json::Value;

use field_guard_apiserver::stored::Update;
use field_guard_manifests::input::Document;

const MOST_PATHS_NAMED: usize = 5;

pub fn is_encrypted(document: &Document) -> bool {
    let has = |key: &&str| document.at(&["sops", key]).is_some();
    ["mac", "lastmodified", "version"].iter().any(has)
}

/// With no `encrypted_regex`, SOPS encrypts every value.
pub(super) fn hides_its_identity(document: &Document) -> bool {
    let places: [&[&str]; 4] = [
        &["apiVersion"],
        &["kind"],
        &["metadata", "name"],
        &["metadata", "namespace"],
    ];
    let mut values = places.iter().filter_map(|it| document.at(it));
    is_encrypted(document) && values.any(|it| it.tree.scalar().is_some_and(is_ciphertext))
}

fn is_ciphertext(value: &Value) -> bool {
    (value.as_str()).is_some_and(|it| it.starts_with("ENC[") && it.ends_with(']'))
}

/// Takes out what decrypting would: SOPS's key, and the comments that it made items of lists.
pub(super) fn take_out_its_own(object: &mut Value) {
    if let Some(members) = object.as_object_mut() {
        members.remove("sops");
    }
    take_out_comments(object);
}

fn take_out_comments(value: &mut Value) {
    let is_comment = |it: &Value| {
        is_ciphertext(it) && it.as_str().is_some_and(|it| it.ends_with(",type:comment]"))
    };
    match value {
        Value::Array(items) => {
            items.retain(|it| !is_comment(it));
            items.iter_mut().for_each(take_out_comments);
        }
        Value::Object(members) => members.values_mut().for_each(take_out_comments),
        _ => {}
    }
}

/// Makes the sides equal wherever both have a value and one is encrypted, since the same value has
/// many ciphertexts. The note names the places that differed.
pub fn take_as_unchanged(update: &mut Update) -> Option<String> {
    let Update { stored, incoming } = update;
    if incoming["apiVersion"] == "v1" && incoming["kind"] == "Secret" {
        fold_string_data(stored);
        fold_string_data(incoming);
    }
    let mut paths = Vec::new();
    level(stored, incoming, "", &mut paths);
    let named = match paths.split_at_checked(MOST_PATHS_NAMED) {
        Some((first, more @ [_, ..])) => format!("{} and {} more", first.join(", "), more.len()),
        _ => paths.join(", "),
    };
    (!paths.is_empty()).then(|| {
        format!("values that are encrypted with SOPS cannot be compared, so these may have changed and are not judged: {named}")
    })
}

/// One side may have in `stringData` what the other has in `data`.
fn fold_string_data(secret: &mut Value) {
    let can_fold = secret["data"].is_null() || secret["data"].is_object();
    let written = secret.get_mut("stringData").filter(|_| can_fold);
    let Some(members) = written.and_then(Value::as_object_mut).map(std::mem::take) else {
        return;
    };
    for (key, value) in members {
        secret["data"][key] = match value.as_str() {
            Some(plain) if !is_ciphertext(&value) => BASE64_STANDARD.encode(plain).into(),
            _ => value,
        };
    }
}

fn level(stored: &mut Value, incoming: &mut Value, path: &str, paths: &mut Vec<String>) {
    let is_scalar = |it: &Value| it.is_string() || it.is_number() || it.is_boolean();
    match (stored, incoming) {
        (Value::Object(stored), Value::Object(incoming)) => {
            for (key, incoming) in incoming {
                if let Some(stored) = stored.get_mut(key) {
                    level(stored, incoming, &path_to(path, key), paths);
                }
            }
        }
        (Value::Array(stored), Value::Array(incoming)) => {
            for (index, partner) in partners(stored, incoming).into_iter().enumerate() {
                if let Some(stored) = partner.and_then(|it| stored.get_mut(it)) {
                    level(
                        stored,
                        &mut incoming[index],
                        &format!("{path}[{index}]"),
                        paths,
                    );
                }
            }
        }
        (stored, incoming) if stored == incoming => {}
        // A plain value has the type that a schema expects, so it is the one to keep.
        (kept, hidden) | (hidden, kept) if is_ciphertext(hidden) && is_scalar(kept) => {
            *hidden = kept.clone();
            paths.push(path.to_owned());
        }
        _ => {}
    }
}

/// For each incoming item, the stored one of the same plain `name`, or else of the same position.
fn partners(stored: &[Value], incoming: &[Value]) -> Vec<Option<usize>> {
    fn name_of(item: &Value) -> Option<&str> {
        item.get("name").filter(|it| !is_ciphertext(it))?.as_str()
    }
    let named = stored.iter().enumerate();
    let positions: BTreeMap<_, _> = named
        .filter_map(|(at, it)| Some((name_of(it)?, at)))
        .collect();
    let has_unique_names = positions.len() == stored.len();
    let partner = |(index, item)| match name_of(item) {
        Some(name) if has_unique_names => positions.get(name).copied(),
        _ => Some(index),
    };
    incoming.iter().enumerate().map(partner).collect()
}

fn path_to(parent: &str, key: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_".contains(it);
    match !key.is_empty() && key.chars().all(is_plain) {
        true if parent.is_empty() => key.to_owned(),
        true => format!("{parent}.{key}"),
        false => format!("{parent}[{}]", quoted(key)),
    }
}
