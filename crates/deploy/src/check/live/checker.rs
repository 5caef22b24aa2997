//! Gives the results of all requests that deploying or removing one object would make.

use std::collections::BTreeSet;

use field_guard_apiserver::server::{Decoding, refusal};
use field_guard_client::{ClusterClient, DryRunResponse, DryRunWrite};
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use super::allocator::Allocator;
use super::checked_write::CheckedWrite;
use super::dry_run::DryRun;
use super::in_use::DeletionRefusals;
use super::pending::PendingDependencies;
use super::response::add_warnings;
use super::stored::LiveObject;
use crate::admission::Validation;
use crate::check::allocations;
use crate::check::crds::IncomingCrds;
use crate::check::dependencies::NewDependencies;
use crate::check::order::EarlyObjects;
use crate::check::removal;
use crate::check::replacement::{self, ReplaceStep};
use crate::check::sender::Sender;
use crate::result::AdmissionResult;
use crate::tools::{Plan, Tools};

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
    /// The CRDs among the incoming objects.
    pub incoming_crds: IncomingCrds,
    /// The objects that come before something that they need.
    pub early: EarlyObjects,
    /// The Namespaces and ServiceAccounts that are created.
    pub new_dependencies: NewDependencies,
    /// What becomes of the node ports and addresses that the Services ask for.
    pub allocator: &'a Allocator,
    /// The kinds that the user says are installed.
    pub given_kinds: &'a BTreeSet<(String, String)>,
    /// Decides whether the cluster would still refuse a deletion after the writes.
    pub deletion_refusals: DeletionRefusals<'a>,
}

impl LiveChecker<'_> {
    /// The results of the requests that deploying one object would make.
    pub fn check(&self, run: &DryRun<'_>, notes: &mut Notes) -> Result<Vec<AdmissionResult>> {
        let (live, previous) = (&run.incoming.live, run.incoming.previous.as_ref());
        let failed = |failure| {
            Ok(vec![self.sender.failed(
                live.target(),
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
            sender: &self.sender,
            cluster: self.cluster,
            pending: &self.pending,
            run,
            plan,
        };
        let mut results = match plan.replacement.filter(|_| live.stored.is_some()) {
            None => vec![write.result()?],
            Some(replacement) => {
                let [deletion, creation] =
                    [0, 1].map(|step| run.replacement.as_ref().map(|both| &both[step]));
                replacement::run(replacement, |step| match step {
                    // A dry run always includes the API server's own validation.
                    ReplaceStep::ProbeUpdate | ReplaceStep::Update => write.result(),
                    ReplaceStep::Delete => self.deleted(live, deletion),
                    ReplaceStep::Create => write.recreate(creation),
                })?
            }
        };
        if let Some(result) = results.last_mut() {
            self.add_missing_dependencies(run, result);
            let conflicts = self
                .allocator
                .conflicts_of(&live.object.identity)
                .iter()
                .cloned();
            for violation in conflicts.chain(allocations::range_warnings(&state)) {
                result.add_violation(violation);
            }
        }
        Ok(results)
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
            live.target(),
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
                self.deletion_refusals.add(&mut result, refusal);
            }
            add_warnings(&mut result, &response.warnings);
        }
        Ok(result)
    }

    /// Denies a write for which the tool creates something that it needs too late, or not at all.
    fn add_missing_dependencies(&self, run: &DryRun<'_>, result: &mut AdmissionResult) {
        let (object, deployer) = (run.object(), &run.deployer);
        let kind = (object.identity.group.clone(), object.identity.kind.clone());
        if run.incoming.live.resource.is_none()
            && !self.given_kinds.contains(&kind)
            && let Some(failure) = self.incoming_crds.failure(object, deployer, true)
        {
            result.add_violation(failure);
        }
        self.early.report(&object.identity, deployer, true, result);
        self.new_dependencies
            .report(&run.incoming.state(), deployer, true, result);
    }

    /// The failure of a write whose kind the cluster does not serve, and will not by then.
    fn unserved(&self, run: &DryRun<'_>) -> Option<ViolationMessage> {
        if run.incoming.live.resource.is_some() {
            return None;
        }
        let (object, identity) = (run.object(), &run.object().identity);
        // An object whose CRD is yet to be installed is checked offline.
        let kind = object.kind_in(self.sender.catalog);
        if kind.is_some_and(|kind| !kind.is_built_in() && kind.is_served) {
            return None;
        }
        // For a removed version, the offline rules know what replaces it.
        let offline =
            self.sender
                .server
                .validate_manifest(&run.incoming.manifest, None, Decoding::Warn);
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
