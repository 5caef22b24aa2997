//! A CRD's pruning and defaults.

mod managers;
mod metadata;

use field_guard_policy::names::split_api_version;
use field_guard_policy::quote::printable;
use serde_json::{Map, Value};

use super::{LAST_APPLIED, NO_RECORD, Update};
use crate::kinds::structural::{self, Structural, fill_in_defaults, is_live, with_status_of};
use crate::kinds::{Custom, Kind};
use field_guard_manifests::error::Result;
use managers::Managers;

/// An object's own metadata and status are not merged as its other fields are.
const OWN_RULES: [&str; 2] = ["metadata", "status"];

pub fn created(mut written: Value, kind: &Kind, notes: &mut Vec<String>) -> Result<Value> {
    let Some(custom) = kind.custom() else {
        return Ok(written);
    };
    prune_with_note(&mut written, custom, notes);
    fill_in_defaults(&mut written, custom)?;
    if custom.has_status && !is_live(&written) {
        return Ok(with_status_of(&Value::Null, written));
    }
    Ok(written)
}

pub fn updated(written: Update, kind: &Kind, notes: &mut Vec<String>) -> Result<Update> {
    let Some(custom) = kind.custom() else {
        return Ok(written);
    };
    let Update {
        mut stored,
        mut incoming,
    } = written;
    let keeps_status = custom.has_status || incoming.get("status") == stored.get("status");
    if keeps_status {
        // What is pruned from the stored status is no slip of the manifest's.
        incoming = with_status_of(&Value::Null, incoming);
    }
    let lost = structural::prune(&mut stored, custom).names();
    convert(&mut stored, &incoming, lost, custom, notes);
    let earlier_manifest = manifest_of(&stored);
    fill_in_defaults(&mut stored, custom)?;

    // An export that is written back is a PUT, and keeps nothing.
    if !(is_live(&stored) && is_live(&incoming)) {
        apply(
            &mut incoming,
            &stored,
            earlier_manifest.as_ref(),
            custom,
            notes,
        );
    }
    prune_with_note(&mut incoming, custom, notes);
    fill_in_defaults(&mut incoming, custom)?;
    if keeps_status {
        incoming = with_status_of(&stored, incoming);
    }
    Ok(Update { stored, incoming })
}

/// Adds to a manifest what an apply of it would leave in the stored object.
fn apply(
    manifest: &mut Value,
    stored: &Value,
    earlier: Option<&Value>,
    custom: &Custom,
    notes: &mut Vec<String>,
) {
    let managers = Managers::of(stored, manifest).filter(|_| is_live(stored));
    let schema = Structural::root(custom.schema());
    keep_unwritten(manifest, stored, schema, Writing::of(earlier));
    if !is_live(stored) {
        return;
    }
    match managers {
        Some(managers) if managers.is_server_side || earlier.is_none() => {
            managers.keep_what_stays(manifest, stored, Some(schema))
        }
        None if earlier.is_none() && lacks_a_field_of(stored, manifest) => {
            notes.push(NO_RECORD.to_owned())
        }
        _ => {}
    }
    metadata::keep_unwritten(manifest, stored, earlier);
}

fn lacks_a_field_of(stored: &Value, manifest: &Value) -> bool {
    fn lacks(stored: &Value, manifest: Option<&Value>) -> bool {
        let mut members = stored.as_object().into_iter().flatten();
        manifest.is_none_or(|it| members.any(|(key, inner)| lacks(inner, it.get(key))))
    }
    let members = stored.as_object().into_iter().flatten();
    let mut content = members.filter(|(key, _)| !OWN_RULES.contains(&key.as_str()));
    content.any(|(key, inner)| lacks(inner, manifest.get(key)))
}

fn prune_with_note(object: &mut Value, custom: &Custom, notes: &mut Vec<String>) {
    let pruned = structural::prune(object, custom).names();
    notes.extend(pruned.map(|names| {
        format!("the CRD does not declare {names}: the API server drops such fields, and kubectl refuses them")
    }));
}

/// Puts the stored object into the incoming one's version. `lost` names what pruning took from it.
fn convert(
    stored: &mut Value,
    incoming: &Value,
    lost: Option<String>,
    custom: &Custom,
    notes: &mut Vec<String>,
) {
    let version =
        |it: &Value| printable(split_api_version(it["apiVersion"].as_str().unwrap_or_default()).1);
    let (old, new) = (version(stored), version(incoming));
    if old == new {
        return;
    }
    stored["apiVersion"] = incoming["apiVersion"].clone();
    if custom.is_converted_by_webhook {
        notes.push(format!(
            "the stored object is in {old}, and only the CRD's webhook can convert it; its fields were read as those of {new}"
        ));
    } else if let Some(lost) = lost {
        notes.push(format!(
            "the stored object is in {old}, and was read as {new}, which lacks {lost}"
        ));
    }
}

/// What was last applied to get the stored object, if that is known.
fn manifest_of(stored: &Value) -> Option<Value> {
    if !is_live(stored) {
        return Some(stored.clone());
    }
    serde_json::from_str(stored["metadata"]["annotations"][LAST_APPLIED].as_str()?).ok()
}

/// How to tell, at one place, which stored fields an earlier manifest wrote.
#[derive(Clone, Copy)]
enum Writing<'v> {
    /// What that manifest has here.
    Known(&'v Value),
    /// It is taken to have written all but what a default of this place, or of one above, has here.
    Guessed { default: &'v Value },
}

impl<'v> Writing<'v> {
    fn of(manifest: Option<&'v Value>) -> Self {
        manifest.map_or(
            Writing::Guessed {
                default: &Value::Null,
            },
            Writing::Known,
        )
    }

    fn at(self, key: &str, schema: Structural<'v>) -> Self {
        match self {
            Writing::Known(manifest) => Writing::Known(&manifest[key]),
            Writing::Guessed { default } => Writing::Guessed {
                default: default
                    .get(key)
                    .or(schema.default())
                    .unwrap_or(&Value::Null),
            },
        }
    }

    fn has_written(self, key: &str, stored: &Value) -> bool {
        match self {
            Writing::Known(manifest) => manifest.get(key).is_some(),
            Writing::Guessed { default } => default.get(key) != Some(stored),
        }
    }
}

/// An apply removes only what an earlier one wrote. So a default stays, even where the API server
/// would not write it again: one that came with its parent's default, or that the CRD has changed.
fn keep_unwritten(incoming: &mut Value, stored: &Value, schema: Structural, writing: Writing) {
    let (Some(incoming), Some(stored)) = (incoming.as_object_mut(), stored.as_object()) else {
        return;
    };
    for (key, kept) in merged_members(stored, schema) {
        match (incoming.get_mut(key), schema.member(key)) {
            (Some(member), Some(inner)) => {
                keep_unwritten(member, kept, inner, writing.at(key, inner))
            }
            (None, _) if !writing.has_written(key, kept) => {
                incoming.insert(key.clone(), kept.clone());
            }
            _ => {}
        }
    }
}

fn merged_members<'v>(
    members: &'v Map<String, Value>,
    schema: Structural,
) -> impl Iterator<Item = (&'v String, &'v Value)> {
    let is_root = schema.is_root();
    members
        .iter()
        .filter(move |(key, _)| !is_root || !OWN_RULES.contains(&key.as_str()))
}
