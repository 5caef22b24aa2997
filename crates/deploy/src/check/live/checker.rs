//! Turns each dry run into a result, and falls back to an offline prediction where it must.

use std::collections::BTreeSet;

use field_guard_apiserver::kinds::Kind;
use field_guard_apiserver::request::{AdmissionRequest, RequestExt};
use field_guard_apiserver::server::{Decoding, refusal};
use field_guard_client::{ClusterClient, DryRunResponse, DryRunWrite, Refusal};
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::diff::merge_patch;
use super::dry_run::{DryRun, TriedWrite};
use super::pending::{PendingDependencies, missing_role};
use super::response::{add_refusal, add_warnings};
use super::stored::LiveObject;
use crate::admission::Validation;
use crate::check::crds::NewKinds;
use crate::check::replacement::{self, ReplaceStep};
use crate::check::sender::{Sender, Sent, WriteTarget};
use crate::check::{conflict, removal};
use crate::result::{AdmissionDecision, AdmissionResult, BAD_REQUEST};
use crate::tools::{Plan, Tools, WritePlan};

/// Combines the cluster's dry runs with the verdicts of the policies under test.
pub(super) struct LiveChecker<'a> {
    /// Sends requests through the policies.
    pub sender: Sender<'a>,
    /// The cluster, for the dry runs of deletions, and for a further one after a revert.
    pub cluster: &'a ClusterClient,
    /// The tools that may deploy the objects.
    pub tools: &'a Tools<'a>,
    /// What the rest of the deployment would provide.
    pub pending: PendingDependencies<'a>,
    /// The kinds whose CRDs the deployment has, and the cluster does not.
    pub new_kinds: NewKinds,
    /// The kinds that the user says are installed.
    pub given_kinds: &'a BTreeSet<(String, String)>,
}

impl LiveChecker<'_> {
    /// The results of the requests that deploying one object would make.
    pub fn check(&self, run: &DryRun<'_>, notes: &mut Notes) -> Result<Vec<AdmissionResult>> {
        let (live, previous) = (&run.incoming.live, run.incoming.previous.as_ref());
        let failed = |failure| {
            Ok(vec![self.sender.failed(
                target(live),
                run.stored(),
                failure,
            )])
        };
        let plan = match &run.plan {
            Plan::Write(plan) => *plan,
            Plan::Fail(failure) => return failed(failure.clone()),
            Plan::Skip(reason) => {
                removal::note_not_applied(&live.object, previous, *reason, notes);
                return Ok(Vec::new());
            }
            Plan::Omit(reason) => {
                removal::note_not_applied(&live.object, previous, *reason, notes);
                let Some(previous) = previous else {
                    return Ok(Vec::new());
                };
                let object = previous.clone();
                return self.remove(
                    &LiveObject {
                        object,
                        ..live.clone()
                    },
                    notes,
                );
            }
        };
        let state = run.incoming.state();
        if let Some(failure) = self
            .unserved(run)
            .or_else(|| self.sender.unreadable_previous(&state, &run.deployer))
        {
            return failed(failure);
        }
        let write = CheckedWrite {
            checker: self,
            run,
            plan,
        };
        let Some(replacement) = plan.replacement.filter(|_| live.stored.is_some()) else {
            return Ok(vec![write.result()?]);
        };
        let [deletion, creation] =
            [0, 1].map(|step| run.replacement.as_ref().map(|both| &both[step]));
        replacement::run(replacement, |step| match step {
            // A dry run always includes the API server's own validation.
            ReplaceStep::ProbeUpdate | ReplaceStep::Update => write.result(),
            ReplaceStep::Delete => self.deleted(live, deletion),
            ReplaceStep::Create => write.recreate(creation),
        })
    }

    /// The result of deleting an object that is no longer deployed, unless it is gone or is kept.
    pub fn remove(&self, old: &LiveObject, notes: &mut Notes) -> Result<Vec<AdmissionResult>> {
        let (object, catalog) = (&old.object, self.sender.catalog);
        let is_deleted =
            |stored: &&Value| removal::is_deleted(self.tools, object, stored, catalog, notes);
        let Some(stored) = old.stored.as_ref().filter(is_deleted) else {
            return Ok(Vec::new());
        };
        let response = old.resource.as_ref().map(|resource| {
            let request = DryRunWrite {
                resource,
                object: stored,
                stored: Some(stored),
                field_manager: "",
                is_strict: false,
            };
            self.cluster.wait_for(self.cluster.dry_run_delete(&request))
        });
        Ok(vec![self.deleted(old, response.transpose()?.as_ref())?])
    }

    /// The result of deleting a stored object, given the cluster's response if it could try that.
    fn deleted(
        &self,
        live: &LiveObject,
        response: Option<&DryRunResponse>,
    ) -> Result<AdmissionResult> {
        let stored = live.stored.clone().unwrap_or_default();
        let sent = self.sender.send(
            target(live),
            stored,
            Value::Null,
            None,
            Validation::Policies,
        )?;
        let mut result = sent.result;
        if let Some(response) = response {
            // An object that has just gone needs no deletion.
            if let Err(refusal) = &response.outcome
                && !refusal.is_not_found()
            {
                add_refusal(&mut result, refusal);
            }
            add_warnings(&mut result, &response.warnings);
        }
        Ok(result)
    }

    /// The failure of a write whose kind the cluster does not serve, and will not by then.
    fn unserved(&self, run: &DryRun<'_>) -> Option<ViolationMessage> {
        if run.incoming.live.resource.is_some() {
            return None;
        }
        let (object, identity) = (run.object(), &run.object().identity);
        let kind = object.kind_in(self.sender.catalog);
        if kind.is_some_and(|kind| !kind.is_built_in() && kind.is_served) {
            let is_given = self
                .given_kinds
                .contains(&(identity.group.clone(), identity.kind.clone()));
            return self
                .new_kinds
                .failure(identity, &run.deployer, true)
                .filter(|_| !is_given);
        }
        // For a removed version, the offline rules know what replaces it.
        let offline = self
            .sender
            .server
            .validate_manifest(&run.incoming.manifest, Decoding::Warn);
        let mut refusals = offline.unwrap_or_default().refusals.into_iter();
        refusals.find(|refusal| refusal.path == "apiVersion").or_else(|| {
            Some(refusal(
                "api-version",
                "apiVersion",
                format!(
                    "apiVersion: the cluster serves no {} in {}, and no CRD that was given defines one",
                    identity.kind,
                    object.api_version()
                ),
                "Correct the apiVersion and the kind, or install the CRD first. If an earlier step installs it, pass it with --crd.",
            ))
        })
    }
}

/// One write, on its way to a result.
struct CheckedWrite<'a> {
    checker: &'a LiveChecker<'a>,
    run: &'a DryRun<'a>,
    plan: WritePlan,
}

impl CheckedWrite<'_> {
    /// The result of writing the manifest.
    fn result(&self) -> Result<AdmissionResult> {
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
            Err(refusal) => match self.checker.pending.explain(refusal, object) {
                // The offline prediction has its own conflicts and patch failures.
                Some(reason) => return self.offline(&reason),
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
        } = self.checker.sender.send(
            target(&run.incoming.live),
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
        if self.checker.pending.changes_crd_of(run.object()) {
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
        let (run, checker) = (self.run, self.checker);
        // Unlike the API server, the built-in rules name the exact field and a remedy.
        let kind = run.object().kind_in(checker.sender.catalog);
        let validation = if kind.is_some_and(Kind::is_built_in) && !refusal.causes.is_empty() {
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
        let (run, cluster) = (self.run, self.checker.cluster);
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

    /// The result of a write that the cluster cannot try yet, for the given reason.
    fn offline(&self, reason: &str) -> Result<AdmissionResult> {
        let manifest = self.run.incoming.manifest.clone();
        let mut sent = self.predict(manifest, Validation::PoliciesAndServer)?;
        sent.result.notes.insert(0, offline_note(reason));
        Ok(sent.result)
    }

    /// The result of creating a replacement for the stored object. The dry run is useful although the
    /// name is taken, since the API server validates the new object before it finds that out.
    fn recreate(&self, response: Option<&DryRunResponse>) -> Result<AdmissionResult> {
        let (run, checker) = (self.run, self.checker);
        let refusal = response.and_then(|response| response.outcome.as_ref().err());
        let refusal = refusal.filter(|refusal| !refusal.may_be_due_to_existing_object());
        let pending = refusal.and_then(|refusal| checker.pending.explain(refusal, run.object()));
        let write = run.planned_write(self.plan);
        let send = |validation| {
            let (target, manifest) = (target(&run.incoming.live), run.incoming.manifest.clone());
            Ok(checker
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
        let (target, stored) = (target(&run.incoming.live), run.stored().cloned());
        self.checker
            .sender
            .write(target, stored, manifest, &write, validation)
    }
}

/// An object, with the plural that the cluster has confirmed.
fn target(live: &LiveObject) -> WriteTarget<'_> {
    WriteTarget {
        plural: live.resource.as_ref().map(|resource| &*resource.plural),
        ..WriteTarget::of(&live.object)
    }
}

fn offline_note(reason: &str) -> String {
    format!("checked offline, since {reason}")
}
