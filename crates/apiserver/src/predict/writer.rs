//! The steps of a known client's write: what it sends, how that is merged, and what is stored.

use std::borrow::Cow;

use field_guard_manifests::error::Result;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::assigned::Assigned;
use super::preconditions::{self, RESOURCE_VERSION};
use super::previous::{self, NO_RECORD};
use super::stored::{self, make_stored};
use super::{Prediction, Update, Write, WriteMethod, ports, refusals, tracking};
use crate::apply::client_side::{self, Client};
use crate::apply::{OnConflict, Updater, last_applied, list_items, server_side, three_way};
use crate::json::ValueExt;
use crate::kinds::Kind;
use crate::managed_fields::MANAGED_FIELDS;
use crate::schema::Schema;
use crate::storage::{self, Nulls, SYSTEM_METADATA};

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
struct Merged {
    /// The result, which has yet to be decoded.
    object: Value,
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
    pub fn create(self, mut manifest: Value, notes: &mut Vec<String>) -> Result<Prediction> {
        let mut refusals = self.prepare(&mut manifest, self.schema());
        let nulls = if self.is_server_side() {
            refusals.extend(preconditions::check_creation(&manifest));
            Nulls::Kept
        } else {
            Nulls::Pruned
        };
        // The API server refuses to create an object that has a version, so clients take it out.
        manifest.unset(RESOURCE_VERSION);
        let mut object = manifest.clone();
        object.remove_keys("metadata", |key| matches!(key, "uid" | "creationTimestamp"));
        let incoming = stored::created(object, self.kind, nulls, notes)?;
        let stored = Value::Null;
        Ok(Prediction {
            merged: manifest,
            refusals,
            ..Prediction::of(Update { stored, incoming })
        })
    }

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
        if self.write.method == WriteMethod::ClientSideApply {
            last_applied::annotate(&mut previous);
        }
        let mut stored = previous.clone();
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

        // Policies are shown the assigned values, which are made up, only if the write removes them.
        if let Some(assigned) = assigned {
            let mut bound = stored.clone();
            assigned.add_to(&mut bound);
            if !assigned.is_in(
                &self
                    .merge(&bound, &previous, &manifest, self.schema())
                    .object,
            ) {
                notes.push(assigned.note(is_replace));
                stored = bound;
            }
        }
        // Without its schema, nothing is known to be in the stored object that the manifest lacks.
        let merged = match self.kind {
            Some(kind) => self.merge(&stored, &previous, &manifest, kind.schema()),
            None => self.whole_manifest(&stored, &manifest).into(),
        };
        let mut prediction = self.store(stored, merged, &manifest, notes)?;
        prediction.refusals.splice(..0, refusals);
        if has_assumed_version {
            prediction.update.stored.unset(RESOURCE_VERSION);
            prediction.update.incoming.unset(RESOURCE_VERSION);
        }
        Ok(prediction)
    }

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
            _ => {
                let write_after = |previous: &Value, notes: &mut Vec<String>| {
                    let merged = self.merge(&stored, previous, &manifest, schema);
                    self.store_live(stored.clone(), merged, &manifest, notes)
                };
                let known = is_converted.then(|| self.previous(&stored, &manifest, schema));
                if let Some(previous) = known.flatten() {
                    write_after(&previous, notes)?
                } else {
                    let guessed = write_after(&previous::guessed(&stored, self.kind), notes)?;
                    let incoming = &guessed.update.incoming;
                    let depends_on_guess = is_converted
                        && *incoming != stored
                        && *incoming != write_after(&Value::Null, &mut Vec::new())?.update.incoming;
                    notes.extend(depends_on_guess.then(|| NO_RECORD.to_owned()));
                    guessed
                }
            }
        };
        prediction.refusals.splice(..0, refusals);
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
                // When Helm adopts an object, it takes the new manifest for the previous one too.
                let own = previous::of_helm(live, self.write.manager, self.kind, schema);
                Some(Cow::Owned(own.unwrap_or_else(|| manifest.clone())))
            }
            WriteMethod::HelmPatch => given.or_else(annotated),
            WriteMethod::ServerSideApply(_) => {
                let mut previous = given.or_else(annotated)?.into_owned();
                previous.remove_keys("metadata", |key| SYSTEM_METADATA.contains(&key));
                Some(Cow::Owned(previous))
            }
        }
    }

    /// Makes a manifest what the client sends, and returns why that is refused before any merge.
    fn prepare(self, manifest: &mut Value, schema: Schema) -> Vec<ViolationMessage> {
        if self.write.method == WriteMethod::ClientSideApply {
            last_applied::annotate(manifest);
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
    fn merge(self, stored: &Value, previous: &Value, manifest: &Value, schema: Schema) -> Merged {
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
    fn whole_manifest(self, stored: &Value, manifest: &Value) -> Value {
        let mut object = manifest.clone();
        let is_omitted = manifest["metadata"].get("resourceVersion").is_none();
        let is_replace = self.write.method == WriteMethod::Replace;
        if is_omitted || (is_replace && !storage::has_metadata(manifest, "resourceVersion")) {
            object.copy_from(stored, RESOURCE_VERSION);
        }
        object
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
        let apply = |mut base: Value, notes: &mut Vec<String>| -> Result<Prediction> {
            let applied = updater.merge(&base, &manifest, on_conflict);
            base.clone_from(&stored);
            Ok(Prediction {
                conflicts: applied.conflicts,
                ..self.store_live(base, applied.object.into(), &manifest, notes)?
            })
        };
        let mut base = stored.clone();
        if let Some(migration) = migration.filter(|migration| migration.is_before_apply) {
            updater.take_over(&mut base, migration.takes_over);
        }
        let first = apply(base, notes)?;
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
        let mut second = apply(base, &mut Vec::new())?;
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

    /// Takes a merged object through the API server's steps.
    fn store(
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
        let result = if self.is_server_side() {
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
            ..Prediction::of_result(stored, result, notes)
        })
    }

    fn is_server_side(self) -> bool {
        matches!(self.write.method, WriteMethod::ServerSideApply(_))
    }

    fn updater(&self) -> Updater<'_> {
        Updater::new(self.kind, self.write.manager)
    }

    fn schema(&self) -> Schema<'_> {
        self.kind.map_or(Schema::of_unknown_kind(), Kind::schema)
    }
}
