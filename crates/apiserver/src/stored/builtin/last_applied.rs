//! What a live object says of the manifest that it was made from.

use serde_json::Value;

use super::field_set::FieldSet;
use super::server_written;
use super::strategy::Applying;
use super::types::Types;
use crate::kinds::Kind;
use crate::stored::edit::Edit;
use crate::stored::{LAST_APPLIED, tool_marks};

/// These managers apply no manifests, although they may own a field that one names.
const CONTROL_PLANE: [&str; 3] = ["kube-controller-manager", "kube-scheduler", "kubelet"];

/// An entry of `managedFields`.
struct Manager {
    fields: FieldSet,
    /// A server-side apply owns just what it named. Any other write owns its defaults too.
    has_applied: bool,
}

/// The fields that were last applied, by kubectl's annotation and by `managedFields`. `None` if the
/// object has neither.
pub fn recorded(
    live: &Value,
    manifest: &Value,
    kind: &Kind,
    types: &Types,
) -> Option<(FieldSet, Applying)> {
    let annotated = (live.at("metadata.annotations")[LAST_APPLIED].as_str())
        .and_then(|it| serde_json::from_str(it).ok())
        .filter(Value::is_object)
        .map(|it| FieldSet::of_object(&it, types));
    let mut appliers = appliers(live, manifest, types);
    if annotated.is_some() {
        appliers.retain(|it| it.has_applied);
    }
    if appliers.is_empty() && annotated.is_none() {
        return None;
    }
    let applying = match appliers.iter().any(|it| it.has_applied) {
        true => Applying::ServerSide,
        false => Applying::AnyWay,
    };
    let all = FieldSet::of_object(live, types);
    let mut named = annotated.unwrap_or_default();
    for applier in appliers {
        let mut owned = all.owned_by(&applier.fields);
        if !applier.has_applied {
            server_written::forget_defaults(&mut owned, live, kind);
        }
        named.add(owned);
    }
    if kind.name == "Job" && live.at("spec.manualSelector") != true {
        // Whoever wrote an empty selector owns all that the server put in it.
        named.forget("spec", &["selector"]);
    }
    forget_tool_marks(&mut named, live);
    Some((named, applying))
}

/// With no record, the manifest is taken to have named all that the cluster is not known to write.
pub fn guessed(live: &Value, kind: &Kind, types: &Types) -> FieldSet {
    let mut named = FieldSet::of_object(live, types);
    server_written::forget_defaults(&mut named, live, kind);
    server_written::forget_additions(&mut named, live, kind);
    forget_tool_marks(&mut named, live);
    named
}

fn forget_tool_marks(named: &mut FieldSet, live: &Value) {
    named.forget("metadata.annotations", tool_marks::ANNOTATIONS);
    named.forget("metadata.labels", &tool_marks::labels_of(live));
}

/// Nothing says under which name the manifest is applied. So it may be any manager that owns one of
/// its values, and if none does, any at all.
fn appliers(live: &Value, manifest: &Value, types: &Types) -> Vec<Manager> {
    let may_apply = |entry: &&Value| {
        entry["subresource"].is_null() && !CONTROL_PLANE.iter().any(|it| entry["manager"] == *it)
    };
    let entries = live.items("metadata.managedFields").iter();
    let read = |entry: &Value| Manager {
        fields: FieldSet::of_manager(&entry["fieldsV1"]),
        has_applied: entry["operation"] == "Apply",
    };
    let mut managers: Vec<Manager> = entries.filter(may_apply).map(read).collect();
    if managers.len() > 1 {
        let named = FieldSet::of_object(manifest, types);
        if managers.iter().any(|it| named.has_value_of(&it.fields)) {
            managers.retain(|it| named.has_value_of(&it.fields));
        }
    }
    managers
}
