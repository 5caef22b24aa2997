//! Turns each dry run into a result, and falls back to an offline prediction where it must.

use field_guard_apiserver::kinds::Kind;
use field_guard_apiserver::predict::Update;
use field_guard_apiserver::request::{AdmissionRequest, RequestExt};
use field_guard_client::{ClusterClient, DryRunResponse, DryRunWrite, Refusal};
use field_guard_manifests::error::Result;
use serde_json::Value;

use super::diff::merge_patch;
use super::dry_run::DryRun;
use super::managers;
use super::pending::{PendingDependencies, missing_role};
use super::response::{add_refusal, add_warnings};
use crate::admission::Validation;
use crate::check::replacement::{self, ReplaceStep};
use crate::check::sender::{Sender, Sent, WriteTarget};
use crate::result::{AdmissionDecision, AdmissionResult};

/// Combines the cluster's dry runs with the verdicts of the policies under test.
pub(super) struct LiveChecker<'a> {
    /// Sends requests through the policies.
    pub sender: Sender<'a>,
    /// Whether there are any policies.
    pub has_policies: bool,
    /// The cluster, for a further dry run after a revert.
    pub cluster: &'a ClusterClient,
    /// The field manager of the writes.
    pub manager: &'a str,
    /// What the rest of the deployment would provide.
    pub pending: PendingDependencies<'a>,
}

impl LiveChecker<'_> {
    /// The results of the requests that deploying one object would make.
    pub fn check(&self, run: &DryRun) -> Result<Vec<AdmissionResult>> {
        let (Some(replacement), Some(stored)) = (run.replacement, &run.stored) else {
            return Ok(vec![self.apply(run)?]);
        };
        replacement::run(replacement, |step| match step {
            // A dry run always includes the API server's own validation.
            ReplaceStep::ProbeUpdate | ReplaceStep::Update => self.apply(run),
            ReplaceStep::Delete => self.send(run, stored.clone(), Value::Null),
            ReplaceStep::Create => self.recreate(run),
        })
    }

    /// The result of applying the manifest.
    fn apply(&self, run: &DryRun) -> Result<AdmissionResult> {
        let Some(response) = &run.apply else {
            let reason = if run.object.is_encrypted() {
                "it is encrypted with SOPS"
            } else {
                "the cluster does not serve this version of the kind yet"
            };
            return self.offline(run, reason);
        };
        let mut result = match &response.outcome {
            Ok(applied) => self.accepted(run, applied)?,
            Err(refusal) => match self.pending.explain(refusal, &run.object) {
                Some(reason) => self.offline(run, &reason)?,
                None => self.refused(run, refusal)?,
            },
        };
        add_warnings(&mut result, &response.warnings);
        if run.was_patched && result.decision != AdmissionDecision::Allow {
            result.add_note(
                "it was applied client-side, so the fields that the previous manifest had and this one omits are treated as removed",
            );
        }
        Ok(result)
    }

    /// The result of an apply that the cluster accepts, and would store as `applied`.
    fn accepted(&self, run: &DryRun, applied: &Value) -> Result<AdmissionResult> {
        let stored = run.stored.clone().unwrap_or_default();
        let conflicting = managers::conflicting(&stored, applied, self.manager);
        let mut result = self.send(run, stored, applied.clone())?;
        if !conflicting.is_empty() {
            result.add_note(format!(
                "it conflicts with the field manager {}, so without --force-conflicts the apply fails before any policy is called",
                conflicting.join(" and ")
            ));
        }
        if self.pending.changes_crd_of(&run.object) {
            result.add_note(
                "its CRD changes too, but the dry-run used the CRD that the cluster has now",
            );
        }
        if run.had_concurrent_write() {
            result.add_note(
                "it kept changing during the dry-run, so the verdict may include someone else's change",
            );
        }
        Ok(result)
    }

    /// The result of an apply that the cluster refuses.
    ///
    /// A refusal has no object for the policies to see. The manifest alone would seem to remove all
    /// that others have written, so they see the manifest merged into the stored object.
    fn refused(&self, run: &DryRun, refusal: &Refusal) -> Result<AdmissionResult> {
        let mut merged = run.stored.clone().unwrap_or_default();
        json_patch::merge(&mut merged, &run.object.to_json());
        // Unlike the API server, the built-in rules name the exact field and a remedy.
        let kind = run.object.kind_in(self.sender.catalog);
        let validation = if kind.is_some_and(Kind::is_built_in) && !refusal.causes.is_empty() {
            Validation::PoliciesAndServer
        } else {
            Validation::Policies
        };
        let Sent {
            mut result,
            request,
        } = self.predict(run, merged, validation)?;
        let retry = if result.decision == AdmissionDecision::Revert && !refusal.violates_schema {
            self.retry_after_revert(run, &request)?
        } else {
            None
        };
        match retry.map(|response| response.outcome) {
            Some(Ok(_)) => {
                result.add_note(
                    "the cluster refuses this today, and will accept it once POLICY is installed to revert it",
                );
                result.inconclusive.extend(self.hidden_by_merge(run)?);
            }
            // The first refusal may be about the very fields that are reverted.
            Some(Err(second_refusal)) => add_refusal(&mut result, &second_refusal),
            None => add_refusal(&mut result, refusal),
        }
        if let Some(role) = missing_role(refusal, &run.object) {
            result.add_note(format!("the missing object is the {role}"));
        }
        if self.has_policies && run.stored.is_some() {
            result.add_note(
                "the cluster refused the dry-run, so POLICY could not be checked for removed fields or changes of ownership",
            );
        }
        Ok(result)
    }

    /// Why a verdict on the merged manifest is inconclusive. A real apply may also remove fields or
    /// take them over, and the merge shows neither.
    fn hidden_by_merge(&self, run: &DryRun) -> Result<Vec<String>> {
        let manifest = run.object.to_json();
        let predicted = self.predict(run, manifest, Validation::Policies)?.result;
        let mut reasons = Vec::new();
        if !predicted.inconclusive.is_empty() {
            reasons.push(
                "the cluster refuses the dry-run, so it does not say who would own the fields"
                    .into(),
            );
        }
        if let Some(denial) = predicted.message {
            reasons.push(format!(
                "the cluster refuses the dry-run, and offline the apply is denied: {denial}"
            ));
        }
        Ok(reasons)
    }

    /// Dry-runs the reverted request. A revert comes before validation, so it can make a write valid.
    fn retry_after_revert(
        &self,
        run: &DryRun,
        request: &AdmissionRequest,
    ) -> Result<Option<DryRunResponse>> {
        let Some(resource) = &run.resource else {
            return Ok(None);
        };
        let write = DryRunWrite {
            resource,
            object: &run.object.to_json(),
            stored: run.stored.as_ref(),
            field_manager: self.manager,
        };
        let patch = merge_patch(request.old_object(), request.object());
        let response = self.cluster.dry_run_patch(&write, &patch);
        self.cluster.wait_for(response).map(Some)
    }

    /// The result of an apply that the cluster cannot try yet, for the given reason.
    fn offline(&self, run: &DryRun, reason: &str) -> Result<AdmissionResult> {
        let mut sent = self.predict(run, run.object.to_json(), Validation::PoliciesAndServer)?;
        sent.result.notes.insert(0, offline_note(reason));
        Ok(sent.result)
    }

    /// The result of creating a replacement for the stored object. The dry run is useful although the
    /// name is taken, since the API server validates the new object before it finds that out.
    fn recreate(&self, run: &DryRun) -> Result<AdmissionResult> {
        let (sender, manifest) = (&self.sender, run.object.to_json());
        let sent = sender.create(target(run), manifest, Validation::Policies)?;
        let mut result = sent.result;
        let Some(response) = &run.recreate else {
            return Ok(result);
        };
        if let Err(refusal) = &response.outcome
            && !refusal.may_be_due_to_existing_object()
        {
            match self.pending.explain(refusal, &run.object) {
                Some(reason) => result.add_note(offline_note(&reason)),
                None => add_refusal(&mut result, refusal),
            }
        }
        add_warnings(&mut result, &response.warnings);
        Ok(result)
    }

    /// Works out offline what the API server makes of a manifest, and sends the request.
    fn predict(&self, run: &DryRun, incoming: Value, validation: Validation) -> Result<Sent> {
        let Some(stored) = run.stored.clone() else {
            return self.sender.create(target(run), incoming, validation);
        };
        let written = Update { stored, incoming };
        self.sender.update(target(run), written, validation)
    }

    /// Sends objects that come from the cluster through the policies.
    fn send(&self, run: &DryRun, stored: Value, incoming: Value) -> Result<AdmissionResult> {
        let sender = &self.sender;
        let sent = sender.send(target(run), stored, incoming, Validation::Policies)?;
        let mut result = sent.result;
        // A name that the API server generated would differ from run to run.
        if run.object.identity.name.is_empty() {
            let prefix = sent.request.object()["metadata"]["generateName"].as_str();
            result.name = prefix.unwrap_or_default().to_owned();
        }
        Ok(result)
    }
}

/// The object of a dry run, with the plural that the cluster has confirmed.
fn target(run: &DryRun) -> WriteTarget<'_> {
    WriteTarget {
        plural: run.resource.as_ref().map(|resource| &*resource.plural),
        ..WriteTarget::of(&run.object)
    }
}

fn offline_note(reason: &str) -> String {
    format!("checked offline, since {reason}")
}
