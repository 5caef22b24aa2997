//! Works out from a live object what was last applied to it, and how.

use field_guard_policy::names::LAST_APPLIED;
use serde_json::Value;

use super::{server_written, tracking};
use crate::apply::server_side::PriorOwnership;
use crate::apply::{last_applied, list_items, typed};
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

/// The note for a prediction that depends on [`guessed`].
pub(super) const NO_RECORD: &str = "the stored object does not say which fields were applied, so \
    those that the manifest omits are treated as removed; export it with --show-managed-fields";

/// What is known about the apply before this one. It decides which fields this one removes.
pub(super) enum PreviousApply {
    /// `managedFields` show a server-side apply, so the next one is assumed to be server-side too.
    ServerSide(PriorOwnership),
    /// The previous manifest is known, but the tool is not.
    Manifest(Value),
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
        (!client_side.is_empty()).then(|| owned_by(&client_side, live, Some(kind), schema))
    });
    let has_generated_selector = server_written::has_generated_selector(live, Some(kind));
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
    if !list_items::refused_by_apply(manifest, schema).is_empty() {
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

/// The manifest that Helm deployed last, as far as `managedFields` show it. `None` if they show no
/// write by Helm, whose field manager is `manager` or the name of a program that embeds it.
pub(super) fn of_helm(
    live: &Value,
    manager: &str,
    kind: Option<&Kind>,
    schema: Schema,
) -> Option<Value> {
    let managers = ManagedFields::of(live).unwrap_or_default();
    let is_helm = |entry: &&ManagedFieldsEntry| {
        let release = entry
            .fields
            .get(&["metadata", "annotations", tracking::HELM_RELEASE]);
        let embeds_helm = release.is_some() && !entry.manager.starts_with("kubectl");
        entry.subresource.is_empty() && (entry.manager == manager || embeds_helm)
    };
    let entries: Vec<_> = managers.entries().iter().filter(is_helm).collect();
    (!entries.is_empty()).then(|| owned_by(&entries, live, kind, schema))
}

/// The manifest that some managers wrote, which is what they own except for the defaults.
fn owned_by(
    entries: &[&ManagedFieldsEntry],
    live: &Value,
    kind: Option<&Kind>,
    schema: Schema,
) -> Value {
    let owned: FieldSet = entries.iter().map(|entry| &entry.fields).collect();
    let mut previous = typed::extract(live, &owned, schema);
    server_written::remove_defaults(&mut previous, live, kind);
    // Whoever wrote a Job's empty selector owns all that the API server put in it.
    if server_written::has_generated_selector(live, kind) {
        previous.unset("spec.selector");
    }
    server_written::remove_go_defaults(&mut previous, schema);
    previous
}

/// A guess at the previous manifest of an object with no record: it had all that the cluster is not
/// known to write.
pub(super) fn guessed(live: &Value, kind: Option<&Kind>) -> Value {
    let mut previous = live.clone();
    server_written::remove_defaults(&mut previous, live, kind);
    server_written::remove_additions(&mut previous, live, kind);
    let schema = Kind::schema_of(kind);
    server_written::remove_go_defaults(&mut previous, schema);
    previous
}

/// Corrects a guess where the manifest has an empty map, and the live object has only its defaults.
/// The previous manifest then most likely had that empty map too. `defaulted` is the manifest with
/// its defaults.
pub(super) fn keep_empty_maps(
    guess: &mut Value,
    manifest: &Value,
    defaulted: &Value,
    live: &Value,
) {
    for (name, written) in manifest
        .members()
        .filter(|(_, written)| written.is_object())
    {
        let Some(guessed) = guess.get_mut(name) else {
            continue;
        };
        let (defaulted, live) = (&defaulted[name], &live[name]);
        if written.members().next().is_none() && defaulted == live {
            guessed.clone_from(written);
        } else {
            keep_empty_maps(guessed, written, defaulted, live);
        }
    }
}

/// The field manager that most likely deploys a live object: the one that owns the most of the
/// manifest's values. `None` if its `managedFields` show none.
pub fn likely_deployer(
    live: &Value,
    manifest: &Value,
    kind: Option<&Kind>,
) -> Option<ManagedFieldsEntry> {
    let managers = ManagedFields::of(live).ok()?;
    let schema = Kind::schema_of(kind);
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
