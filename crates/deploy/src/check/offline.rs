//! Checks changes without a cluster.

use std::path::Path;

use field_guard_analysis::{policy, rule_facts};
use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_apiserver::predict::Update;
use field_guard_apiserver::request::{AdmissionRequest, Operation, RequestExt};
use field_guard_apiserver::server::ServerRules;
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;
use serde_json::Value;

use super::change::{self, ChangeLocation, ObjectChange};
use super::inputs::Inputs;
use super::options::DeploymentCheck;
use super::ownership::note_missing_owners;
use super::recorded;
use super::replacement::{self, ReplaceStep};
use super::sender::{Sender, WriteTarget};
use crate::admission::{Admission, Validation};
use crate::objects::{Inventory, Object};
use crate::result::AdmissionResult;
use crate::{request, tools};

impl DeploymentCheck {
    /// Checks the change from `files.old` to `files.new`, without a cluster.
    pub fn run_offline(
        &self,
        notes: &mut Notes,
        on_result: impl FnMut(AdmissionResult, &ChangeLocation),
    ) -> Result<()> {
        let inputs = Inputs::load(self, None, notes)?;
        let inventory = inputs.inventory();
        let changes = change::between(inputs.old, inputs.new, notes)?;
        self.run_changes(changes, &inputs.catalog, &inventory, notes, on_result)
    }

    /// Checks the recorded AdmissionReviews in a file, without a cluster.
    pub fn run_recorded(
        &self,
        reviews: &Path,
        notes: &mut Notes,
        on_result: impl FnMut(AdmissionResult, &ChangeLocation),
    ) -> Result<()> {
        let inputs = Inputs::load(self, None, notes)?;
        let (changes, inventory) = (recorded::read(reviews)?, inputs.inventory());
        self.run_changes(changes, &inputs.catalog, &inventory, notes, on_result)
    }

    /// Sends the requests for each change, and reports their results in order.
    fn run_changes(
        &self,
        changes: Vec<ObjectChange>,
        catalog: &Catalog,
        inventory: &Inventory,
        notes: &mut Notes,
        mut on_result: impl FnMut(AdmissionResult, &ChangeLocation),
    ) -> Result<()> {
        let (policies, options) = (&self.policies, &self.options);
        let server = ServerRules::new(catalog, Default::default(), policy::redactions(policies))?;
        let username = options.user.as_deref().unwrap_or_default();
        let checker = OfflineChecker {
            sender: Sender {
                admission: Admission::new(policies, &server, catalog, inventory),
                catalog,
                user: request::user_info(username, &options.groups),
                dry_run: options.dry_run == Some(true),
                field_manager: None,
            },
            validation: if options.server_rules || policies.is_empty() {
                Validation::PoliciesAndServer
            } else {
                Validation::Policies
            },
            check: self,
        };
        let ownership_rules: Vec<_> = policies
            .iter()
            .flat_map(|policy| rule_facts::ownership_rules(&policy.settings))
            .collect();
        for change in changes {
            let change = change.unpacked();
            for mut result in checker.check(&change)? {
                if let ObjectChange::Update { old, new } = &change {
                    note_missing_owners(&ownership_rules, old, new, &mut result, notes);
                }
                result.resolve_inconclusive(options.allow_inconclusive);
                on_result(result, &change.location());
            }
        }
        Ok(())
    }
}

/// Works out the requests for a change from the files alone.
struct OfflineChecker<'a> {
    sender: Sender<'a>,
    validation: Validation,
    check: &'a DeploymentCheck,
}

impl OfflineChecker<'_> {
    /// The results of the requests that one change would make.
    fn check(&self, change: &ObjectChange) -> Result<Vec<AdmissionResult>> {
        let result = match change {
            ObjectChange::Create(new) => self.create(new),
            ObjectChange::Update { old, new } => return self.update_or_replace(old, new),
            ObjectChange::Delete(old) => self.delete(old),
            ObjectChange::Recorded(document) => {
                let is_evaluated = |request: &_| {
                    !self.check.policies.is_empty() || self.has_built_in_rules(request)
                };
                let mut request = recorded::parse(document, &self.check.options, is_evaluated)?;
                let admission = &self.sender.admission;
                admission.admit(&mut request, None, &document.origin, self.validation)
            }
        };
        Ok(vec![result?])
    }

    /// Whether Kubernetes' own rules, which are settings too, apply to a request.
    fn has_built_in_rules(&self, request: &AdmissionRequest) -> bool {
        let (gvk, catalog) = (&request.kind, self.sender.catalog);
        let kind = catalog.version(&gvk.group, &gvk.version, &gvk.kind);
        request.operation == Operation::Update
            && request.subresource().is_empty()
            && kind.is_some_and(Kind::is_built_in)
    }

    /// The result of an update, or the results of a replacement if the object's annotations ask for one.
    fn update_or_replace(&self, old: &Object, new: &Object) -> Result<Vec<AdmissionResult>> {
        let metadata = |object: &Object| match object.document.get("metadata") {
            Some(metadata) => metadata.tree.to_json(),
            None => Value::Null,
        };
        let Some(replacement) = tools::replacement(&metadata(new), &metadata(old)) else {
            return Ok(vec![self.update(old, new, self.validation)?]);
        };
        replacement::run(replacement, |step| match step {
            ReplaceStep::ProbeUpdate => self.update(old, new, Validation::PoliciesAndServer),
            ReplaceStep::Update => self.update(old, new, self.validation),
            ReplaceStep::Delete => self.delete(old),
            ReplaceStep::Create => self.create(new),
        })
    }

    fn create(&self, new: &Object) -> Result<AdmissionResult> {
        let (target, manifest) = (WriteTarget::of(new), new.to_json());
        let sent = self.sender.create(target, manifest, self.validation)?;
        Ok(sent.result)
    }

    fn delete(&self, old: &Object) -> Result<AdmissionResult> {
        let (sender, target) = (&self.sender, WriteTarget::of(old));
        let stored = old.as_stored(sender.catalog, &mut Vec::new())?;
        let sent = sender.send(target, stored, Value::Null, self.validation)?;
        Ok(sent.result)
    }

    fn update(
        &self,
        old: &Object,
        new: &Object,
        validation: Validation,
    ) -> Result<AdmissionResult> {
        let mut target = WriteTarget::of(new);
        target.is_encrypted |= old.is_encrypted();
        let written = Update {
            stored: old.to_json(),
            incoming: new.to_json(),
        };
        Ok(self.sender.update(target, written, validation)?.result)
    }
}
