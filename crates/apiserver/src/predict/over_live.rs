//! Predicts a write when the stored object was read from a cluster.

use std::borrow::Cow;

use field_guard_manifests::error::Result;
use serde_json::Value;

use super::previous::{self, NO_RECORD};
use super::stored::{self, make_stored};
use super::writer::{Merged, Writer};
use super::{Prediction, WriteMethod, server_written, tracking};
use crate::apply::{OnConflict, last_applied};
use crate::json::ValueExt;
use crate::managed_fields::MANAGED_FIELDS;
use crate::schema::Schema;
use crate::storage::SYSTEM_METADATA;

impl Writer<'_> {
    /// Predicts the update of an object that was read from a cluster.
    pub fn update_live(
        self,
        mut stored: Value,
        mut manifest: Value,
        is_converted: bool,
        notes: &mut Vec<String>,
    ) -> Result<Prediction> {
        make_stored(&mut stored, self.kind)?;
        let schema = self.updater().schema(&stored);
        let schema = schema.root();
        tracking::copy(&stored, &mut manifest);
        let refusals = self.prepare(&mut manifest, schema);
        // A record names fields in the applied version, so it is no use across versions.
        let has_owners = is_converted && !stored.items(MANAGED_FIELDS).is_empty();
        let mut prediction = match self.write.method {
            WriteMethod::ServerSideApply(on_conflict) if has_owners => {
                self.apply_with_owners(stored, &manifest, on_conflict, notes)?
            }
            _ => self.write_after_previous(&stored, &manifest, schema, is_converted, notes)?,
        };
        prediction.refusals.splice(..0, refusals);
        Ok(prediction)
    }

    /// Predicts a write that removes what the previous manifest had, which may have to be guessed.
    fn write_after_previous(
        self,
        stored: &Value,
        manifest: &Value,
        schema: Schema,
        is_converted: bool,
        notes: &mut Vec<String>,
    ) -> Result<Prediction> {
        let write_after = |previous: &Value, notes: &mut Vec<String>| {
            let merged = self.merge(stored, previous, manifest, schema);
            self.store_live(stored.clone(), merged, manifest, notes)
        };
        if is_converted && let Some(previous) = self.previous(stored, manifest, schema) {
            return write_after(&previous, notes);
        }
        let mut guess = previous::guessed(stored, self.kind);
        server_written::remove_string_data(&mut guess, manifest, schema);
        let mut defaulted = manifest.clone();
        make_stored(&mut defaulted, self.kind)?;
        previous::keep_empty_maps(&mut guess, manifest, &defaulted, stored);
        let prediction = write_after(&guess, notes)?;
        let incoming = &prediction.update.incoming;
        let depends_on_guess = is_converted
            && incoming != stored
            && *incoming != write_after(&Value::Null, &mut Vec::new())?.update.incoming;
        notes.extend(depends_on_guess.then(|| NO_RECORD.to_owned()));
        Ok(prediction)
    }

    /// The manifest whose fields the client removes from a live object, if that is known.
    fn previous(&self, live: &Value, manifest: &Value, schema: Schema) -> Option<Cow<'_, Value>> {
        let given = self.write.previous.map(Cow::Borrowed);
        let annotated = || last_applied::read(live).map(Cow::Owned);
        match self.write.method {
            WriteMethod::Replace => Some(Cow::Owned(Value::Null)),
            // Without its annotation, kubectl removes nothing.
            WriteMethod::ClientSideApply => Some(annotated().unwrap_or_default()),
            WriteMethod::HelmPatch if given.is_none() && !live.items(MANAGED_FIELDS).is_empty() => {
                let Some(mut own) = previous::of_helm(live, self.write.manager, self.kind, schema)
                else {
                    // When Helm adopts an object, it takes the new manifest for the previous one too.
                    return Some(Cow::Owned(manifest.clone()));
                };
                server_written::remove_string_data(&mut own, manifest, schema);
                Some(Cow::Owned(own))
            }
            WriteMethod::HelmPatch => given.or_else(annotated),
            WriteMethod::ServerSideApply(_) => {
                let mut previous = given.or_else(annotated)?.into_owned();
                previous.remove_keys("metadata", |key| SYSTEM_METADATA.contains(&key));
                Some(Cow::Owned(previous))
            }
        }
    }

    /// Predicts a server-side apply to an object that has `managedFields`, with the client's migration.
    fn apply_with_owners(
        self,
        stored: Value,
        manifest: &Value,
        on_conflict: OnConflict,
        notes: &mut Vec<String>,
    ) -> Result<Prediction> {
        let (updater, migration) = (self.updater(), self.write.migration);
        let mut manifest = manifest.clone();
        if stored::keeps_status(&stored, &manifest, self.kind) {
            manifest.unset("status");
        }
        let apply = |base: &Value, notes: &mut Vec<String>| -> Result<Prediction> {
            let applied = updater.merge(base, &manifest, on_conflict);
            Ok(Prediction {
                conflicts: applied.conflicts,
                ..self.store_live(stored.clone(), applied.object.into(), &manifest, notes)?
            })
        };
        let mut base = stored.clone();
        if let Some(migration) = migration.filter(|migration| migration.is_before_apply) {
            updater.take_over(&mut base, migration.takes_over);
        }
        let first = apply(&base, notes)?;
        let has_failed = !first.conflicts.is_empty() || !first.refusals.is_empty();
        let Some(migration) =
            migration.filter(|migration| !migration.is_before_apply && !has_failed)
        else {
            return Ok(first);
        };
        let mut base = first.update.incoming.clone();
        if !updater.take_over(&mut base, migration.takes_over) {
            return Ok(first);
        }
        let mut second = apply(&base, &mut Vec::new())?;
        let mut unowned = first.update.incoming.clone();
        unowned.copy_from(&second.update.incoming, MANAGED_FIELDS);
        second.before_migration =
            (unowned != second.update.incoming).then_some(first.update.incoming);
        Ok(second)
    }

    /// Like [`Self::store`], and also keeps the merged object, for a caller that sends it to a cluster.
    fn store_live(
        self,
        stored: Value,
        merged: Merged,
        manifest: &Value,
        notes: &mut Vec<String>,
    ) -> Result<Prediction> {
        let mut object = merged.object.clone();
        if stored::keeps_status(&stored, manifest, self.kind) {
            object.copy_from(&stored, "status");
        }
        Ok(Prediction {
            merged: object,
            ..self.store(stored, merged, manifest, notes)?
        })
    }
}
