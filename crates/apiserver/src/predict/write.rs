//! Predicts an update whose client is known: its field manager, and how it sends the manifest.

use field_guard_manifests::error::Result;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::stored;
use super::update::Update;
use super::writer::Writer;
use crate::apply::{Conflict, OnConflict, WriteResult};
use crate::kinds::Kind;
use crate::managed_fields::ManagedFieldsEntry;
use crate::storage::PostMutationSteps;

/// How a client sends a manifest for an object that exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteMethod {
    /// A server-side apply.
    ServerSideApply(OnConflict),
    /// The patch of a client-side `kubectl apply`, which keeps the previous manifest in an annotation.
    ClientSideApply,
    /// Helm's client-side patch. It is like kubectl's, but it writes no annotation, and for a custom
    /// resource it compares only the two manifests, and not the stored object.
    HelmPatch,
    /// A PUT of the manifest, as by `kubectl replace`.
    Replace,
}

/// The fields that a client takes over from other field managers when it applies server-side, so
/// that it removes what they had applied.
#[derive(Clone, Copy)]
pub struct Migration {
    /// Whether the fields of this entry are taken over.
    pub takes_over: fn(&ManagedFieldsEntry) -> bool,
    /// Whether that happens first. Otherwise an apply without it has to succeed first.
    pub is_before_apply: bool,
    /// Whether the client only warns if the API server refuses the apply that follows the first one.
    pub may_fail: bool,
}

/// One client's write of a manifest.
#[derive(Clone, Copy)]
pub struct Write<'a> {
    /// How the manifest is sent.
    pub method: WriteMethod,
    /// The client's field manager.
    pub manager: &'a str,
    /// What a server-side apply takes over from other managers.
    pub migration: Option<Migration>,
    /// The manifest that the client deployed last time, if the stored object is a live one and
    /// that manifest is known.
    pub previous: Option<&'a Value>,
}

/// What the API server makes of a [`Write`].
pub struct Prediction {
    /// The objects that admission sees. If the stored one has `managedFields`, those of the incoming
    /// one are updated. If the write fails, these are the objects of the nearest write that does
    /// not, such as a forced apply, so that policies can still be checked.
    pub update: Update,
    /// The stored object with the manifest merged into it, before it is decoded. For a creation, it
    /// is the object that the client sends. It is null if the stored object is only a manifest.
    pub merged: Value,
    /// The incoming object of the apply that has to succeed before a [`Migration`], if that is another
    /// object than the one in `update`.
    pub before_migration: Option<Value>,
    /// Notes on the fields that a CRD prunes, for a caller that does not validate the manifest.
    pub pruning_notes: Vec<String>,
    /// What to redo if a mutating policy changes the object.
    pub post_mutation: PostMutationSteps,
    /// The fields that a server-side apply without force would take from other managers.
    pub conflicts: Vec<Conflict>,
    /// Other reasons why the write fails, or loses part of the manifest, before admission.
    pub refusals: Vec<ViolationMessage>,
}

impl Prediction {
    /// The prediction that admission sees these objects, and that nothing fails before that.
    pub(super) fn of(update: Update) -> Self {
        Prediction {
            update,
            merged: Value::Null,
            before_migration: None,
            pruning_notes: Vec::new(),
            post_mutation: PostMutationSteps::default(),
            conflicts: Vec::new(),
            refusals: Vec::new(),
        }
    }

    /// The prediction for a write that changes nothing.
    pub(super) fn unchanged(stored: Value) -> Self {
        let incoming = stored.clone();
        Prediction::of(Update { stored, incoming })
    }

    /// The prediction for a write with this result, whose notes are added to `notes`.
    pub(super) fn of_result(stored: Value, result: WriteResult, notes: &mut Vec<String>) -> Self {
        notes.extend(result.notes);
        let incoming = result.object;
        Prediction {
            post_mutation: result.post_mutation,
            ..Prediction::of(Update { stored, incoming })
        }
    }
}

/// Predicts the write of the manifest `inputs.incoming`. `inputs.stored` is a live object, or the
/// manifest that the same client created the object from, or null for a creation.
pub fn written(
    inputs: Update,
    write: &Write<'_>,
    kind: Option<&Kind>,
    notes: &mut Vec<String>,
) -> Result<Prediction> {
    let Update {
        stored: mut old,
        incoming: manifest,
    } = inputs;
    let writer = Writer { write, kind };
    if old.is_null() {
        return writer.create(manifest);
    }
    let is_converted = stored::convert(&mut old, &manifest["apiVersion"], kind, notes);
    if stored::is_exported(&old, &manifest) {
        writer.update_live(old, manifest, is_converted, notes)
    } else {
        writer.update_after(old, manifest, notes)
    }
}
