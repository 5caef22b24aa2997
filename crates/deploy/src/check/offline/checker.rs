//! Works out the requests for one change from the files alone.

use field_guard_apiserver::server::warning;
use field_guard_apiserver::storage::is_live;
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;
use field_guard_policy::quote::quoted;
use field_guard_policy::report::ViolationMessage;
use serde_json::Value;

use crate::admission::Validation;
use crate::check::change::ObjectChange;
use crate::check::crds::IncomingCrds;
use crate::check::dependencies::NewDependencies;
use crate::check::order::EarlyObjects;
use crate::check::replacement::{self, ReplaceStep};
use crate::check::sender::{PlannedWrite, Sender, WriteTarget};
use crate::check::{allocations, either_side, removal};
use crate::objects::Object;
use crate::result::AdmissionResult;
use crate::tools::{Deployer, ObjectState, Plan, Tools, WritePlan};

/// An incoming object and the old one, each with its content.
pub(super) struct WriteInputs<'a> {
    new: &'a Object,
    manifest: Value,
    old: Option<(&'a Object, Value)>,
}

impl<'a> WriteInputs<'a> {
    /// Reads the content of both.
    pub fn of(new: &'a Object, old: Option<&'a Object>) -> Self {
        WriteInputs {
            new,
            manifest: new.to_json(),
            old: old.map(|old| (old, old.to_json())),
        }
    }

    /// The object as a tool sees it.
    pub fn state(&self) -> ObjectState<'_> {
        let old = self.old.as_ref();
        ObjectState {
            object: self.new,
            manifest: &self.manifest,
            stored: old.map(|(_, stored)| stored),
            previous: old
                .filter(|(_, stored)| !is_live(stored))
                .map(|(old, _)| *old),
            manager: "",
        }
    }
}

/// Works out the requests for a change from the files alone.
pub(super) struct OfflineChecker<'a> {
    /// Sends the requests through admission.
    pub sender: Sender<'a>,
    /// What they are validated against.
    pub validation: Validation,
    /// The tools that may deploy the objects.
    pub tools: &'a Tools<'a>,
    /// The CRDs among the incoming objects.
    pub incoming_crds: IncomingCrds,
    /// The objects that come before something that they need.
    pub early: EarlyObjects,
    /// The Namespaces and ServiceAccounts that are created.
    pub new_dependencies: NewDependencies,
}

impl OfflineChecker<'_> {
    /// The results of the requests that one change would make.
    pub fn check(&self, change: &ObjectChange, notes: &mut Notes) -> Result<Vec<AdmissionResult>> {
        let Some(new) = change.new_object() else {
            return self.remove(change.old_object(), notes);
        };
        let results = self.deploy_either_way(new, change.old_object(), notes)?;
        let is_admitted = |results: &[AdmissionResult]| results.iter().all(|result| result.allowed);
        // With no tool named, it is not known how a one-letter boolean is read.
        if !self.sender.is_tool_named
            && results.iter().any(AdmissionResult::is_undecodable)
            && let Some(new) = new.with_letters_as_text()
        {
            let old = change.old_object();
            let old = old.map(|old| old.with_letters_as_text().unwrap_or_else(|| old.clone()));
            let mut as_text = self.deploy_either_way(&new, old.as_ref(), &mut Notes::default())?;
            if is_admitted(&as_text)
                && let Some(result) = as_text.last_mut()
            {
                let mut refusals = results.iter().flat_map(|result| &result.violations);
                result.add_violation(letter_warning(refusals.next()));
                return Ok(as_text);
            }
        }
        Ok(results)
    }

    /// The results of deploying an incoming object, server-side and client-side if it may be either.
    fn deploy_either_way(
        &self,
        new: &Object,
        old: Option<&Object>,
        notes: &mut Notes,
    ) -> Result<Vec<AdmissionResult>> {
        let inputs = WriteInputs::of(new, old);
        let choice = self
            .tools
            .choose(&inputs.state(), new.kind_in(self.sender.catalog));
        let mut results = self.deploy(&inputs, &choice.deployer, notes)?;
        if let [result] = &mut results[..]
            && result.allowed
        {
            result
                .inconclusive
                .extend(self.failure_under_stored_manager(&inputs)?);
        }
        let Some(client_side) = &choice.client_side else {
            return Ok(results);
        };
        let client_side = self.deploy(&inputs, client_side, &mut Notes::default())?;
        Ok(either_side::worse(results, client_side))
    }

    /// Why the verdict is not known, if the write would be denied under the field manager that has
    /// applied the object so far. Only that manager's apply removes the fields that the manifest omits.
    fn failure_under_stored_manager(&self, inputs: &WriteInputs<'_>) -> Result<Option<String>> {
        let kind = inputs.new.kind_in(self.sender.catalog);
        let Some(deployer) = self.tools.under_stored_manager(&inputs.state(), kind) else {
            return Ok(None);
        };
        let results = self.deploy(inputs, &deployer, &mut Notes::default())?;
        let denial = results.into_iter().find_map(|result| result.message);
        Ok(denial.map(|denial| {
            format!(
                "only the field manager {} has applied the object, and under that name the write is denied ({denial}); say with --field-manager which name deploys it",
                quoted(&deployer.manager)
            )
        }))
    }

    /// The results of the requests that one tool makes for an incoming object.
    fn deploy(
        &self,
        inputs: &WriteInputs<'_>,
        deployer: &Deployer<'_>,
        notes: &mut Notes,
    ) -> Result<Vec<AdmissionResult>> {
        let (state, sender) = (inputs.state(), &self.sender);
        let old = inputs.old.as_ref().map(|(old, _)| *old);
        let mut target = WriteTarget::of(inputs.new);
        target.is_encrypted |= old.is_some_and(Object::is_encrypted);
        let checks_tool = self.validation == Validation::PoliciesAndServer;
        let plan = match deployer.plan(&state) {
            Plan::Write(plan) => plan,
            // The policies alone are checked as if the tool got as far as writing.
            Plan::Fail(_) if !checks_tool => WritePlan::server_side(true),
            Plan::Fail(failure) => return Ok(vec![sender.failed(target, state.stored, failure)]),
            Plan::Skip(reason) => {
                removal::note_not_applied(inputs.new, old, reason, notes);
                return Ok(Vec::new());
            }
            Plan::Omit(reason) => {
                removal::note_not_applied(inputs.new, old, reason, notes);
                return self.remove(old, notes);
            }
        };
        let write = PlannedWrite {
            plan,
            deployer,
            previous: None,
        };
        let send = |stored: Option<&Value>, validation| {
            let (stored, manifest) = (stored.cloned(), inputs.manifest.clone());
            Ok(sender
                .write(target, stored, manifest, &write, validation)?
                .result)
        };
        let mut results = match (plan.replacement, old) {
            (Some(replacement), Some(old)) => replacement::run(replacement, |step| match step {
                ReplaceStep::ProbeUpdate => send(state.stored, Validation::PoliciesAndServer),
                ReplaceStep::Update => send(state.stored, self.validation),
                ReplaceStep::Delete => self.delete(old),
                ReplaceStep::Create => send(None, self.validation),
            })?,
            _ => vec![send(state.stored, self.validation)?],
        };
        if checks_tool && let Some(result) = results.last_mut() {
            let missing_crd = self.incoming_crds.failure(inputs.new, deployer, false);
            let failures = missing_crd
                .into_iter()
                .chain(sender.unreadable_previous(&state, deployer))
                .chain(allocations::range_warnings(&state));
            failures.for_each(|failure| result.add_violation(failure));
            self.early
                .report(&inputs.new.identity, deployer, false, result);
            self.new_dependencies
                .report(&state, deployer, false, result);
        }
        Ok(results)
    }

    /// The result of deleting an object that is no longer deployed, unless the tool keeps it.
    fn remove(&self, old: Option<&Object>, notes: &mut Notes) -> Result<Vec<AdmissionResult>> {
        let catalog = self.sender.catalog;
        let deleted =
            old.filter(|old| removal::is_deleted(self.tools, old, &old.to_json(), catalog, notes));
        deleted.map(|old| self.delete(old)).into_iter().collect()
    }

    fn delete(&self, old: &Object) -> Result<AdmissionResult> {
        let (sender, target) = (&self.sender, WriteTarget::of(old));
        let stored = old.as_stored(sender.catalog, &mut Vec::new())?;
        let sent = sender.send(target, stored, Value::Null, None, self.validation)?;
        Ok(sent.result)
    }
}

/// The warning that replaces the refusal of a `y` or `n` that is meant as text.
fn letter_warning(refusal: Option<&ViolationMessage>) -> ViolationMessage {
    let path = refusal.map_or("", |refusal| &refusal.path);
    warning(
        "tool",
        path,
        format!(
            "{path}: Kustomize reads an unquoted y or n as text, but kubectl and Helm read it as a boolean, and fail"
        ),
        "Put the letter in quotes.",
    )
}
