//! Predicts an update whose client is known: its field manager, and how it sends the manifest.

use field_guard_manifests::error::Result;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::update::{Update, created, updated};
use crate::apply::OnConflict;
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
    /// is the object that the client sends.
    pub merged: Value,
    /// What to redo if a mutating policy changes the object.
    pub post_mutation: PostMutationSteps,
    /// The fields that a server-side apply without force would take from other managers.
    pub conflicts: Vec<crate::apply::Conflict>,
    /// Other reasons why the write fails, or loses part of the manifest, before admission.
    pub refusals: Vec<ViolationMessage>,
}

/// Predicts the write of the manifest `inputs.incoming`. `inputs.stored` is a live object, or the
/// manifest that the same client created the object from, or null for a creation.
pub fn written(
    inputs: Update,
    _write: &Write<'_>,
    kind: Option<&Kind>,
    notes: &mut Vec<String>,
) -> Result<Prediction> {
    let manifest = inputs.stored.is_null().then(|| inputs.incoming.clone());
    let mut prediction = edited(inputs, kind, notes)?;
    prediction.merged = manifest.unwrap_or_else(|| prediction.update.incoming.clone());
    Ok(prediction)
}

/// Predicts the write of `inputs.incoming`, which is a live object that someone has edited.
pub fn edited(inputs: Update, kind: Option<&Kind>, notes: &mut Vec<String>) -> Result<Prediction> {
    let (update, post_mutation) = if inputs.stored.is_null() {
        let incoming = created(inputs.incoming, kind, notes)?;
        (Update { incoming, ..inputs }, PostMutationSteps::default())
    } else {
        let post_mutation = PostMutationSteps::of(&inputs, kind);
        (updated(inputs, kind, notes)?, post_mutation)
    };
    Ok(Prediction {
        merged: Value::Null,
        update,
        post_mutation,
        conflicts: Vec::new(),
        refusals: Vec::new(),
    })
}
