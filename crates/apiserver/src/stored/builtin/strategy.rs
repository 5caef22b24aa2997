//! A workload that stops rolling must lose its `rollingUpdate`, and not every apply takes it out.
//!
//! A server-side apply removes only what a manifest has named, so a default stays and is refused.

use serde_json::Value;

use super::field_set::FieldSet;
use crate::kinds::Kind;
use crate::stored::Update;
use crate::stored::edit::Edit;

const MAY_STAY: &str = "unless a manifest has named the stored rollingUpdate, a server-side apply, as \
    by Flux or Helm 4, keeps it and is refused; apply it by name first, and then the new type without it";

/// What is known of the way in which the manifest is applied.
#[derive(Clone, Copy, PartialEq)]
pub enum Applying {
    ServerSide,
    /// What the manifest before it named is known, and the way is not.
    AnyWay,
    Unrecorded,
}

pub fn settle(
    update: &mut Update,
    kind: &Kind,
    named_before: &FieldSet,
    applying: Applying,
    notes: &mut Vec<String>,
) {
    let (field, not_rolling) = match kind.name.as_str() {
        "Deployment" => ("strategy", "Recreate"),
        "StatefulSet" => ("updateStrategy", "OnDelete"),
        _ => return,
    };
    let path = &format!("spec.{field}.rollingUpdate");
    let (stored, incoming) = (update.stored.at(path), update.incoming.at(path));
    let stops_rolling = update.incoming["spec"][field]["type"] == not_rolling;
    let was_named = applying != Applying::Unrecorded
        && (named_before.inside("spec").inside(field)).has("rollingUpdate");
    if !stops_rolling || stored.is_null() || was_named {
        return;
    }
    match (applying, incoming) {
        (Applying::ServerSide, _) => update.incoming.fill_from(&update.stored, path),
        (Applying::Unrecorded, _) | (Applying::AnyWay, Value::Null) => {
            update.incoming.unset(path);
            notes.push(MAY_STAY.to_owned());
        }
        (Applying::AnyWay, _) => {}
    }
}
