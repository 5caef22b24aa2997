//! Sends the dry runs that stand for one tool's write of one object.

use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::predict::{self, Prediction, Update, WriteMethod};
use field_guard_apiserver::storage::SYSTEM_METADATA;
use field_guard_apiserver::{ManagedFields, OnConflict};
use field_guard_client::{ClusterClient, DryRunResponse, DryRunWrite, FieldConflict};
use field_guard_manifests::error::Result;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::diff::{has_removals, merge_patch};
use super::managers;
use super::stored::Incoming;
use crate::check::sender::PlannedWrite;

/// The result of a write.
pub(super) struct TriedWrite {
    /// The cluster's response. After a conflict, it is the response to a forced apply.
    pub response: DryRunResponse,
    /// The conflicts that make the apply fail.
    pub conflicts: Vec<FieldConflict>,
    /// Why the tool's patch fails or loses something. The cluster is sent only the patch's result.
    pub patch_failures: Vec<ViolationMessage>,
}

impl From<DryRunResponse> for TriedWrite {
    fn from(response: DryRunResponse) -> Self {
        TriedWrite {
            response,
            conflicts: Vec::new(),
            patch_failures: Vec::new(),
        }
    }
}

/// Sends the dry runs of one write.
pub(super) struct Writer<'a> {
    /// The cluster.
    pub cluster: &'a ClusterClient,
    /// Its kinds.
    pub catalog: &'a Catalog,
    /// The object.
    pub incoming: &'a Incoming,
    /// How the tool writes it.
    pub write: PlannedWrite<'a>,
    /// The request, with the manifest as the tool sends it.
    pub request: DryRunWrite<'a>,
}

impl Writer<'_> {
    /// Tries the write as the tool would make it.
    pub async fn write(&self) -> Result<TriedWrite> {
        let has_name = !self.incoming.live.object.identity.name.is_empty();
        match (self.write.plan.method, self.request.stored) {
            (WriteMethod::ServerSideApply(on_conflict), _) if has_name => {
                self.apply(on_conflict).await
            }
            (_, None) => Ok(self.create().await?.into()),
            (WriteMethod::Replace, Some(_)) => {
                Ok(self.cluster.dry_run_replace(&self.request).await?.into())
            }
            (_, Some(stored)) => self.patch(stored, self.predict(stored)?).await,
        }
    }

    /// Tries to create the object.
    pub async fn create(&self) -> Result<DryRunResponse> {
        let object = &self.predict(&Value::Null)?.merged;
        let request = DryRunWrite {
            object,
            ..self.request
        };
        self.cluster.dry_run_create(&request).await
    }

    /// Tries a server-side apply, and after a conflict a forced one, so that policies get an object.
    async fn apply(&self, on_conflict: OnConflict) -> Result<TriedWrite> {
        let stored = self.request.stored.unwrap_or(&Value::Null);
        let manifest = self.request.object.clone();
        let object = &managers::with_tool_metadata(manifest, stored, self.request.field_manager);
        let request = DryRunWrite {
            object,
            ..self.request
        };
        let mut tried = TriedWrite::from(self.cluster.dry_run_apply(&request, on_conflict).await?);
        if let Err(refusal) = &mut tried.response.outcome
            && !refusal.conflicts.is_empty()
        {
            tried.conflicts = std::mem::take(&mut refusal.conflicts);
            tried.response = self
                .cluster
                .dry_run_apply(&request, OnConflict::Force)
                .await?;
        }
        self.migrate(tried, stored).await
    }

    /// Corrects the result of an apply for the fields that the tool takes over from other managers.
    /// That takes a write of its own, on which no dry run can build, so its effect is sent as a patch.
    async fn migrate(&self, mut tried: TriedWrite, stored: &Value) -> Result<TriedWrite> {
        let Some(migration) = self.write.plan.migration else {
            return Ok(tried);
        };
        let managers = ManagedFields::of(stored).unwrap_or_default();
        let mut taken_over = managers.entries().to_vec();
        taken_over.retain(migration.takes_over);
        if taken_over.is_empty() {
            return Ok(tried);
        }
        if migration.is_before_apply {
            let is_taken_over =
                |manager: &str| taken_over.iter().any(|entry| entry.manager == manager);
            tried
                .conflicts
                .retain(|conflict| !is_taken_over(&conflict.manager));
        }
        let before_removals = match &tried.response.outcome {
            Ok(applied) => applied,
            // The cause may be a field that the apply leaves behind, such as a probe's old handler.
            Err(refusal) if migration.is_before_apply && !refusal.violates_schema => stored,
            Err(_) => return Ok(tried),
        };
        let prediction = self.predict(stored)?;
        if has_removals(
            &without_system_metadata(before_removals),
            &prediction.update.incoming,
        ) {
            let patched = self.patch(stored, prediction).await?.response;
            if patched.outcome.is_ok() || !migration.may_fail {
                tried.response = patched;
            }
        }
        Ok(tried)
    }

    /// Tries the patch that has the predicted result.
    async fn patch(&self, stored: &Value, prediction: Prediction) -> Result<TriedWrite> {
        let [before, after] = [stored, &prediction.merged].map(without_system_metadata);
        let mut patch = merge_patch(&before, &after);
        // These are preconditions, if the manifest has them.
        for key in ["uid", "resourceVersion"] {
            if let Some(value) = self.request.object["metadata"].get(key) {
                patch["metadata"][key] = value.clone();
            }
        }
        Ok(TriedWrite {
            patch_failures: prediction.refusals,
            ..self
                .cluster
                .dry_run_patch(&self.request, &patch)
                .await?
                .into()
        })
    }

    /// Works out offline what the tool's write makes of a stored object, which may be null.
    fn predict(&self, stored: &Value) -> Result<Prediction> {
        let inputs = Update {
            stored: stored.clone(),
            incoming: self.request.object.clone(),
        };
        let (previous, kind) = (
            self.write.previous_manifest(),
            self.incoming.live.object.kind_in(self.catalog),
        );
        predict::written(
            inputs,
            &self.write.as_write(previous.as_ref()),
            kind,
            &mut Vec::new(),
        )
    }
}

/// A copy of an object without the metadata that the API server writes.
fn without_system_metadata(object: &Value) -> Value {
    let mut object = object.clone();
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.retain(|key, _| !SYSTEM_METADATA.contains(&key.as_str()));
    }
    object
}
