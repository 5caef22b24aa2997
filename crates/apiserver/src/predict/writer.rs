//! The steps of a known client's write: what it sends, how that is merged, and what is stored.

use std::mem;

use field_guard_manifests::error::Result;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::preconditions::{self, RESOURCE_VERSION};
use super::{Prediction, Update, Write, WriteMethod, ports, refusals, stored};
use crate::apply::client_side::{self, Client};
use crate::apply::{Updater, last_applied, list_items, server_side, three_way};
use crate::json::ValueExt;
use crate::kinds::Kind;
use crate::managed_fields::MANAGED_FIELDS;
use crate::schema::Schema;
use crate::storage::{self, Nulls};

/// One client's write of an object of one kind.
#[derive(Clone, Copy)]
pub(super) struct Writer<'a> {
    /// The client, and how it writes.
    pub write: &'a Write<'a>,
    /// The object's kind, if it is known.
    pub kind: Option<&'a Kind>,
}

/// A stored object with a manifest merged into it.
#[derive(Default)]
pub(super) struct Merged {
    /// The result, which has yet to be decoded.
    pub object: Value,
    refusals: Vec<ViolationMessage>,
    notes: Vec<String>,
}

impl From<Value> for Merged {
    fn from(object: Value) -> Self {
        Merged {
            object,
            ..Merged::default()
        }
    }
}

impl Writer<'_> {
    /// Predicts the creation of an object.
    pub fn create(self, mut manifest: Value) -> Result<Prediction> {
        let mut refusals = self.prepare(&mut manifest, self.schema());
        let nulls = if self.is_server_side() {
            refusals.extend(preconditions::check_creation(&manifest));
            Nulls::Kept
        } else {
            Nulls::Pruned
        };
        if self.write.method == WriteMethod::ClientSideApply {
            client_side::remove_nulls(&mut manifest);
        }
        // The API server refuses to create an object that has a version, so clients take it out.
        manifest.unset(RESOURCE_VERSION);
        let mut object = manifest.clone();
        object.remove_keys("metadata", |key| matches!(key, "uid" | "creationTimestamp"));
        let mut pruning_notes = Vec::new();
        let incoming = stored::created(object, self.kind, nulls, &mut pruning_notes)?;
        let stored = Value::Null;
        Ok(Prediction {
            merged: manifest,
            pruning_notes,
            refusals,
            ..Prediction::of(Update { stored, incoming })
        })
    }

    /// Makes a manifest what the client sends, and returns why that is refused before any merge.
    pub fn prepare(self, manifest: &mut Value, schema: Schema) -> Vec<ViolationMessage> {
        if self.write.method == WriteMethod::ClientSideApply {
            last_applied::annotate(manifest);
        } else if self.write.method == WriteMethod::HelmPatch {
            // Helm reads these as strings when it adds its own, so a null deletes no key.
            for path in ["metadata.annotations", "metadata.labels"] {
                let entries = manifest.at_mut(path).and_then(Value::as_object_mut);
                for (_, value) in entries
                    .into_iter()
                    .flatten()
                    .filter(|(_, value)| value.is_null())
                {
                    *value = "".into();
                }
            }
        }
        if !self.is_server_side() {
            return Vec::new();
        }
        let managed_fields = preconditions::take_managed_fields(manifest);
        let items = list_items::refused_by_apply(manifest, schema).into_iter();
        managed_fields
            .into_iter()
            .chain(items.map(refusals::of_item))
            .collect()
    }

    /// Merges a manifest into an object whose owners do not matter, or are not known.
    pub fn merge(
        self,
        stored: &Value,
        previous: &Value,
        manifest: &Value,
        schema: Schema,
    ) -> Merged {
        let client = match self.write.method {
            WriteMethod::ServerSideApply(_) => {
                return server_side::merge_after(stored, previous, manifest, schema).into();
            }
            WriteMethod::Replace => return self.whole_manifest(stored, manifest).into(),
            WriteMethod::ClientSideApply => Client::Kubectl,
            WriteMethod::HelmPatch => Client::Helm,
        };
        match client_side::patch(stored, previous, manifest, schema, client) {
            Ok(patched) => {
                let mut merged = Merged::from(patched.object);
                for mistake in &patched.mistakes {
                    refusals::report_mistake(mistake, &mut merged.refusals, &mut merged.notes);
                }
                merged
            }
            Err(error) => Merged {
                refusals: vec![refusals::of_patch(&error)],
                ..three_way::merge(stored, previous, manifest, schema).into()
            },
        }
    }

    /// The manifest in place of the stored object. A client that sends a PUT fills in the version.
    pub fn whole_manifest(self, stored: &Value, manifest: &Value) -> Value {
        let mut object = manifest.clone();
        let is_omitted = manifest["metadata"].get("resourceVersion").is_none();
        let is_replace = self.write.method == WriteMethod::Replace;
        if is_omitted || (is_replace && !storage::has_metadata(manifest, "resourceVersion")) {
            object.copy_from(stored, RESOURCE_VERSION);
        }
        object
    }

    /// Takes a merged object through the API server's steps.
    pub fn store(
        self,
        stored: Value,
        merged: Merged,
        manifest: &Value,
        notes: &mut Vec<String>,
    ) -> Result<Prediction> {
        let Merged {
            mut object,
            mut refusals,
            ..
        } = merged;
        notes.extend(merged.notes);
        refusals.extend(preconditions::check_update(&mut object, &stored, self.kind));
        if stored::keeps_status(&stored, manifest, self.kind) {
            object.copy_from(&stored, "status");
        }
        let mut result = if self.is_server_side() {
            self.updater().store_applied(&stored, object)?
        } else if stored.items(MANAGED_FIELDS).is_empty() {
            self.updater().store_untracked(&stored, object)?
        } else {
            self.updater().replace(&stored, object)?
        };
        if refusals.is_empty() {
            refusals = ports::clashes(&result.object, manifest, self.kind);
        }
        Ok(Prediction {
            refusals,
            pruning_notes: mem::take(&mut result.notes),
            ..Prediction::of_result(stored, result, notes)
        })
    }

    /// Whether the write is a server-side apply.
    pub fn is_server_side(self) -> bool {
        matches!(self.write.method, WriteMethod::ServerSideApply(_))
    }

    /// The updater for the client's field manager.
    pub fn updater(&self) -> Updater<'_> {
        Updater::new(self.kind, self.write.manager)
    }

    /// The kind's schema, or that of any object.
    pub fn schema(&self) -> Schema<'_> {
        Kind::schema_of(self.kind)
    }
}
