//! Predicts a write when the stored object is known only from the previous manifest.
//!
//! This is what `check` does for most objects, so it works out no `managedFields`.

use field_guard_manifests::error::Result;
use serde_json::Value;

use super::assigned::Assigned;
use super::preconditions::{self, RESOURCE_VERSION};
use super::stored::make_stored;
use super::writer::Writer;
use super::{Prediction, WriteMethod};
use crate::apply::{client_side, last_applied, list_items};
use crate::json::ValueExt;
use crate::kinds::Kind;
use crate::storage::{self, SYSTEM_METADATA};

impl Writer<'_> {
    /// Predicts the update of an object that the same client has created from `previous`.
    pub fn update_after(
        self,
        mut previous: Value,
        mut manifest: Value,
        notes: &mut Vec<String>,
    ) -> Result<Prediction> {
        let is_replace = self.write.method == WriteMethod::Replace;
        let is_unchanged = previous == manifest
            && !is_replace
            && self.kind.is_some_and(Kind::is_built_in)
            && !storage::has_metadata(&manifest, "managedFields")
            && manifest["metadata"].get("resourceVersion").is_none()
            && list_items::merges_cleanly(&manifest, self.schema());
        let mut stored = previous.clone();
        if self.write.method == WriteMethod::ClientSideApply {
            last_applied::annotate(&mut stored);
            previous.copy_from(&stored, "metadata.annotations");
            if self.kind.is_some() {
                client_side::remove_nulls(&mut stored);
            }
        }
        make_stored(&mut stored, self.kind)?;
        let assigned = Assigned::to(&stored, &manifest, self.kind);
        if is_unchanged && assigned.is_none() {
            return Ok(Prediction::unchanged(stored));
        }
        let refusals = self.prepare(&mut manifest, self.schema());
        if self.is_server_side() {
            // An applier never owns these, nor a field that a controller has changed.
            previous.remove_keys("metadata", |key| SYSTEM_METADATA.contains(&key));
            if assigned == Some(Assigned::Volume) {
                previous.unset(Assigned::Volume.path());
            }
        }
        let has_assumed_version =
            preconditions::assume_version(&mut stored, [&previous, &manifest]);

        // Without its schema, nothing is known to be in the stored object that the manifest lacks.
        let merge = |stored: &Value| match self.kind {
            Some(kind) => self.merge(stored, &previous, &manifest, kind.schema()),
            None => self.whole_manifest(stored, &manifest).into(),
        };
        let mut merged = merge(&stored);
        if let Some(assigned) = assigned {
            let mut running = stored.clone();
            assigned.add_to(&mut running);
            let on_running = merge(&running);
            // Policies are shown these values, which are made up, only if the write removes them.
            if assigned.is_in(&on_running.object) {
                merged.object.copy_from(&stored, assigned.path());
            } else {
                notes.push(assigned.note(is_replace));
                (stored, merged) = (running, on_running);
            }
        }
        let mut prediction = self.store(stored, merged, &manifest, notes)?;
        prediction.refusals.splice(..0, refusals);
        if has_assumed_version {
            prediction.update.stored.unset(RESOURCE_VERSION);
            prediction.update.incoming.unset(RESOURCE_VERSION);
        }
        Ok(prediction)
    }
}
