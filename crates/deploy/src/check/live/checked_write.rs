//! Turns the dry run of a write into a result, and falls back to an offline prediction where it must.

use field_guard_apiserver::kinds::Kind;
use field_guard_apiserver::request::{AdmissionRequest, RequestExt};
use field_guard_apiserver::server::Decoding;
use field_guard_client::{ClusterClient, DryRunResponse, DryRunWrite, Refusal};
use field_guard_manifests::error::Result;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::diff::merge_patch;
use super::dry_run::DryRun;
use super::early_validation;
use super::pending::{PendingDependencies, missing_role};
use super::response::{add_refusal, add_warnings};
use super::writer::TriedWrite;
use crate::admission::Validation;
use crate::check::conflict;
use crate::check::sender::{Sender, Sent};
use crate::result::{AdmissionDecision, AdmissionResult, BAD_REQUEST};
use crate::tools::WritePlan;

/// One write, with all that is needed to give its result.
pub(super) struct CheckedWrite<'a> {
    /// Sends requests through the policies.
    pub sender: &'a Sender<'a>,
    /// The cluster, for a further dry run after a revert.
    pub cluster: &'a ClusterClient,
    /// What the rest of the deployment would provide.
    pub pending: &'a PendingDependencies<'a>,
    /// What the cluster has said.
    pub run: &'a DryRun<'a>,
    /// How the tool writes the object.
    pub plan: WritePlan,
}

impl CheckedWrite<'_> {
    /// The result of writing the manifest.
    pub fn result(&self) -> Result<AdmissionResult> {
        let object = self.run.object();
        let Some(TriedWrite {
            response,
            conflicts,
            patch_failures,
        }) = &self.run.write
        else {
            return self.offline(if object.is_encrypted() {
                "it is encrypted with SOPS"
            } else if self.run.incoming.live.resource.is_some() {
                "its name cannot be sent to the cluster"
            } else {
                "the cluster does not serve this version of the kind yet"
            });
        };
        let mut result = match &response.outcome {
            Ok(applied) => self.accepted(applied)?,
            Err(refusal) => match self.pending.explain(refusal, object) {
                // The offline prediction has its own conflicts and patch failures.
                Some(reason) => return self.before_dependency(refusal, &reason),
                None => self.refused(refusal)?,
            },
        };
        add_warnings(&mut result, &response.warnings);
        let is_new = |failure: &&ViolationMessage| {
            !result
                .violations
                .iter()
                .any(|known| known.text == failure.text)
        };
        let patch_failures = patch_failures.iter().filter(is_new).cloned().collect();
        result.add_server_refusals(BAD_REQUEST, patch_failures);
        result
            .violations
            .retain(|violation| violation.rule != conflict::RULE);
        let conflicts = conflicts.iter();
        conflict::add(
            &mut result,
            conflicts.map(|conflict| (conflict.field.clone(), conflict.manager.clone())),
        );
        Ok(result)
    }

    /// The result of a write that the cluster accepts, and would store as `applied`.
    fn accepted(&self, applied: &Value) -> Result<AdmissionResult> {
        let run = self.run;
        let (stored, manager) = (
            run.stored().cloned().unwrap_or_default(),
            &*run.deployer.manager,
        );
        let Sent {
            mut result,
            request,
        } = self.sender.send(
            run.incoming.live.target(),
            stored,
            applied.clone(),
            Some(manager),
            Validation::Policies,
        )?;
        // A name that the API server generated would differ from run to run.
        if run.object().identity.name.is_empty() {
            let prefix = request.object()["metadata"]["generateName"].as_str();
            result.name = prefix.unwrap_or_default().to_owned();
        }
        if self.pending.changes_crd_of(run.object()) {
            self.add_refusals_of_new_crd(&mut result)?;
        }
        if run.had_concurrent_write() {
            result.add_note(
                "it kept changing during the dry-run, so the verdict may include someone else's change",
            );
        }
        Ok(result)
    }

    /// Adds what the deployment's CRD refuses, since the dry run used the one that the cluster has now.
    fn add_refusals_of_new_crd(&self, result: &mut AdmissionResult) -> Result<()> {
        let manifest = self.run.incoming.manifest.clone();
        let offline = self
            .predict(manifest, Validation::PoliciesAndServer)?
            .result;
        if result.allowed && offline.is_refused_by_server() {
            *result = offline;
            result.notes.insert(0, offline_note("its CRD changes too"));
        }
        Ok(())
    }

    /// The result of an apply that the cluster refuses.
    ///
    /// A refusal has no object for the policies to see, so they see the offline prediction.
    fn refused(&self, refusal: &Refusal) -> Result<AdmissionResult> {
        let run = self.run;
        // Unlike the API server, the built-in rules name the exact field and a remedy.
        let kind = run.object().kind_in(self.sender.catalog);
        let validation = if kind.is_some_and(Kind::is_built_in) && !refusal.is_from_admission {
            Validation::PoliciesAndServer
        } else {
            Validation::Policies
        };
        let Sent {
            mut result,
            request,
        } = self.predict(run.incoming.manifest.clone(), validation)?;
        let retry = if result.decision == AdmissionDecision::Revert && !refusal.violates_schema {
            self.retry_after_revert(&request)?
        } else {
            None
        };
        match retry.map(|response| response.outcome) {
            Some(Ok(_)) => result.add_note(
                "the cluster refuses this today, and will accept it once POLICY is installed to revert it",
            ),
            // The first refusal may be about the very fields that are reverted.
            Some(Err(second_refusal)) => add_refusal(&mut result, &second_refusal),
            None => add_refusal(&mut result, refusal),
        }
        if let Some(role) = missing_role(refusal, run.object()) {
            result.add_note(format!("the missing object is the {role}"));
        }
        Ok(result)
    }

    /// Dry-runs the reverted request. A revert comes before validation, so it can make a write valid.
    fn retry_after_revert(&self, request: &AdmissionRequest) -> Result<Option<DryRunResponse>> {
        let (run, cluster) = (self.run, self.cluster);
        let Some(resource) = &run.incoming.live.resource else {
            return Ok(None);
        };
        let write = DryRunWrite {
            resource,
            object: &run.incoming.manifest,
            stored: run.stored(),
            field_manager: &run.deployer.manager,
            is_strict: self.plan.decoding != Decoding::Warn,
        };
        let patch = merge_patch(request.old_object(), request.object());
        cluster
            .wait_for(cluster.dry_run_patch(&write, &patch))
            .map(Some)
    }

    /// The result of a write that the cluster refuses only because it lacks the rest of the deployment.
    fn before_dependency(&self, refusal: &Refusal, reason: &str) -> Result<AdmissionResult> {
        let mut result = self.offline(reason)?;
        let object = self.run.object();
        // The offline validation of a custom kind is complete.
        let is_built_in = object
            .kind_in(self.sender.catalog)
            .is_some_and(Kind::is_built_in);
        if is_built_in
            && !result.is_refused_by_server()
            && let Some(invalid) = early_validation::validate_copy(self.run, refusal, self.cluster)
        {
            result.notes.retain(|note| *note != offline_note(reason));
            add_refusal(&mut result, &invalid);
        }
        Ok(result)
    }

    /// The result of a write that the cluster cannot try yet, for the given reason.
    fn offline(&self, reason: &str) -> Result<AdmissionResult> {
        let manifest = self.run.incoming.manifest.clone();
        let mut sent = self.predict(manifest, Validation::PoliciesAndServer)?;
        sent.result.notes.insert(0, offline_note(reason));
        Ok(sent.result)
    }

    /// The result of creating a replacement for the stored object. The dry run is useful although the
    /// name is taken, since the API server validates the new object before it finds that out.
    pub fn recreate(&self, response: Option<&DryRunResponse>) -> Result<AdmissionResult> {
        let run = self.run;
        let refusal = response.and_then(|response| response.outcome.as_ref().err());
        let refusal = refusal.filter(|refusal| !refusal.may_be_due_to_existing_object());
        let pending = refusal.and_then(|refusal| self.pending.explain(refusal, run.object()));
        let write = run.planned_write(self.plan);
        let send = |validation| {
            let (target, manifest) = (run.incoming.live.target(), run.incoming.manifest.clone());
            Ok(self
                .sender
                .write(target, None, manifest, &write, validation)?
                .result)
        };
        let mut result = match (refusal, pending) {
            (Some(refusal), None) => {
                let mut result: AdmissionResult = send(Validation::Policies)?;
                add_refusal(&mut result, refusal);
                result
            }
            // The dry run was not an apply, so it has not seen what only an apply refuses.
            (_, pending) => {
                let mut result = send(Validation::PoliciesAndServer)?;
                result.notes.extend(pending.as_deref().map(offline_note));
                result
            }
        };
        if let Some(response) = response {
            add_warnings(&mut result, &response.warnings);
        }
        Ok(result)
    }

    /// Works out offline what the API server makes of a manifest, and sends the request.
    fn predict(&self, manifest: Value, validation: Validation) -> Result<Sent> {
        let (run, write) = (self.run, self.run.planned_write(self.plan));
        let (target, stored) = (run.incoming.live.target(), run.stored().cloned());
        self.sender
            .write(target, stored, manifest, &write, validation)
    }
}

fn offline_note(reason: &str) -> String {
    format!("checked offline, since {reason}")
}
