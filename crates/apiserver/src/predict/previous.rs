//! Works out from a live object what was last applied to it, and how.

use field_guard_policy::names::LAST_APPLIED;
use serde_json::Value;

use super::server_written;
use crate::apply::server_side::PriorOwnership;
use crate::apply::{last_applied, typed};
use crate::json::ValueExt;
use crate::kinds::Kind;
use crate::managed_fields::{FieldSet, ManagedFields, ManagedFieldsEntry, PathElement};
use crate::schema::Schema;

/// The managers that apply no manifests, although they may own a field that one names.
const NEVER_APPLIERS: [&str; 9] = [
    "kube-controller-manager",
    "kube-scheduler",
    "kubectl-annotate",
    "kubectl-edit",
    "kubectl-label",
    "kubectl-patch",
    "kubectl-rollout",
    "kubectl-set",
    "kubelet",
];

/// What is known about the apply before this one. It decides which fields this one removes.
pub(super) enum PreviousApply {
    /// `managedFields` show a server-side apply, so the next one is assumed to be server-side too.
    ServerSide(PriorOwnership),
    /// The previous manifest is known, but the tool is not.
    Manifest(Value),
    /// Nothing is recorded, so the previous manifest is a guess.
    Guessed(Value),
}

/// What kubectl's annotation and `managedFields` record. `None` if the object has neither.
pub(super) fn recorded(live: &Value, manifest: &Value, kind: &Kind) -> Option<PreviousApply> {
    let schema = kind.schema();
    let managers = ManagedFields::of(live).unwrap_or_default();
    let appliers = likely_appliers(managers.entries(), manifest, schema);
    let (server_side, client_side): (Vec<&ManagedFieldsEntry>, Vec<_>) =
        appliers.iter().partition(|entry| entry.is_apply());

    // The annotation is exact. A client-side manager also owns the defaults that its writes got.
    let mut previous = last_applied::read(live).or_else(|| {
        let owned: FieldSet = client_side.iter().map(|entry| &entry.fields).collect();
        let mut previous =
            (!client_side.is_empty()).then(|| typed::extract(live, &owned, schema))?;
        server_written::remove_defaults(&mut previous, live, kind);
        Some(previous)
    });
    // Whoever wrote a Job's empty selector owns all that the API server put in it.
    let has_generated_selector = server_written::has_generated_selector(live, kind);
    if has_generated_selector && let Some(previous) = &mut previous {
        previous.unset("spec.selector");
    }
    if server_side.is_empty() {
        return previous.map(PreviousApply::Manifest);
    }
    let mut applied: FieldSet = server_side.iter().map(|entry| &entry.fields).collect();
    if let Some(previous) = &previous {
        applied.add(&typed::to_field_set(previous, schema));
    }
    if has_generated_selector {
        applied.remove_subtree(&["spec", "selector"]);
    }
    // A server-side apply refuses duplicate keys, so such a manifest is applied in some other way.
    if typed::find_duplicate_key(manifest, schema).is_some() {
        let previous = typed::extract(live, &applied, schema);
        return Some(PreviousApply::Manifest(previous));
    }
    // A tool that moves to server-side apply first takes over its own client-side fields.
    let is_other = |entry: &&ManagedFieldsEntry| {
        let annotation = entry.fields.get(&["metadata", "annotations", LAST_APPLIED]);
        let is_same = |applier: &&ManagedFieldsEntry| applier.is_same_manager(entry);
        annotation.is_none() && !appliers.iter().any(is_same)
    };
    let others = managers.entries().iter().filter(is_other);
    Some(PreviousApply::ServerSide(PriorOwnership {
        applier: applied,
        others: others.map(|entry| &entry.fields).collect(),
    }))
}

/// A guess for an object with no record: the manifest had all that the cluster is not known to write.
pub(super) fn guessed(live: &Value, kind: &Kind) -> PreviousApply {
    let mut previous = live.clone();
    server_written::remove_defaults(&mut previous, live, kind);
    server_written::remove_additions(&mut previous, live, kind);
    PreviousApply::Guessed(previous)
}

/// The field manager that most likely deploys a live object: the one that owns the most of the
/// manifest's values. `None` if its `managedFields` show none.
pub fn likely_deployer(
    live: &Value,
    manifest: &Value,
    kind: Option<&Kind>,
) -> Option<ManagedFieldsEntry> {
    let managers = ManagedFields::of(live).ok()?;
    let schema = kind.map_or(Schema::of_unknown_kind(), Kind::schema);
    let appliers = likely_appliers(managers.entries(), manifest, schema);
    let [_, _, ..] = appliers[..] else {
        return appliers.first().copied().cloned();
    };
    let named = typed::to_field_set(manifest, schema);
    let rank =
        |entry: &&ManagedFieldsEntry| (entry.is_apply(), count_owned_values(&entry.fields, &named));
    appliers.into_iter().rev().max_by_key(rank).cloned()
}

/// The managers under whose name the manifest may be applied.
///
/// Those are the server-side appliers that own any of its values, and whichever manager owns the most
/// of them. If nobody owns one, it may be any manager.
fn likely_appliers<'e>(
    entries: &'e [ManagedFieldsEntry],
    manifest: &Value,
    schema: Schema,
) -> Vec<&'e ManagedFieldsEntry> {
    let may_apply = |entry: &&ManagedFieldsEntry| {
        entry.subresource.is_empty() && !NEVER_APPLIERS.contains(&entry.manager.as_str())
    };
    let candidates: Vec<_> = entries.iter().filter(may_apply).collect();
    if candidates.len() <= 1 {
        return candidates;
    }
    let named = typed::to_field_set(manifest, schema);
    let count = |entry: &&ManagedFieldsEntry| count_owned_values(&entry.fields, &named);
    let counts: Vec<_> = candidates.iter().map(count).collect();
    let most = counts.iter().copied().max().unwrap_or_default();
    let counted = candidates.into_iter().zip(counts);
    counted
        .filter(|&(entry, count)| count == most || (count > 0 && entry.is_apply()))
        .map(|(entry, _)| entry)
        .collect()
}

/// How many of the values that a manager owns are named by a manifest. The key of a list item does
/// not count, because whoever applies any part of the item owns that too.
fn count_owned_values(owned: &FieldSet, named: &FieldSet) -> usize {
    let count_in = |(element, owned): (&PathElement, &FieldSet)| {
        let named = named.child(element)?;
        if owned.is_leaf() {
            return Some(1);
        }
        let keys = element.keys();
        let is_counted = |key: &&String| {
            let key = [key.as_str()];
            owned.get(&key).is_some_and(FieldSet::is_leaf) && named.get(&key).is_some()
        };
        Some(count_owned_values(owned, named) - keys.keys().filter(is_counted).count())
    };
    owned.children().filter_map(count_in).sum()
}
