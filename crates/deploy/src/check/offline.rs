//! Checks changes without a cluster.

use field_guard_analysis::policy::{self, Policy};
use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_apiserver::predict::Update;
use field_guard_apiserver::request::{AdmissionRequest, Operation, RequestExt};
use field_guard_apiserver::server::ServerRules;
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;
use serde_json::Value;

use super::change::{ChangeLocation, ObjectChange};
use super::options::CheckOptions;
use super::ownership::OwnershipRules;
use super::recorded;
use super::replacement::{self, ReplaceStep};
use super::sender::{Sender, WriteTarget};
use crate::admission::{Admission, Validation};
use crate::objects::{Inventory, Object};
use crate::result::AdmissionResult;
use crate::{request, tools};

/// Sends the requests for each change, and reports their results in order.
pub(super) fn run(
    changes: Vec<ObjectChange>,
    policies: &[Policy],
    options: &CheckOptions,
    catalog: &Catalog,
    inventory: &Inventory,
    notes: &mut Notes,
    report: &mut dyn FnMut(AdmissionResult, &ChangeLocation),
) -> Result<()> {
    let server = ServerRules::new(catalog, policy::redactions(policies))?;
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
        options,
        has_policies: !policies.is_empty(),
    };
    let ownership_rules = OwnershipRules::new(policies);
    for change in changes {
        let change = change.unpacked();
        for mut result in checker.check(&change)? {
            if let ObjectChange::Update { old, new } = &change {
                ownership_rules.note_missing_owners(old, new, &mut result, notes);
            }
            report(result, &change.location());
        }
    }
    Ok(())
}

struct OfflineChecker<'a> {
    sender: Sender<'a>,
    validation: Validation,
    options: &'a CheckOptions,
    has_policies: bool,
}

impl OfflineChecker<'_> {
    fn check(&self, change: &ObjectChange) -> Result<Vec<AdmissionResult>> {
        let result = match change {
            ObjectChange::Create(new) => self.create(new),
            ObjectChange::Update { old, new } => return self.update_or_replace(old, new),
            ObjectChange::Delete(old) => self.delete(old),
            ObjectChange::Recorded(document) => {
                let is_evaluated =
                    |request: &_| self.has_policies || self.has_built_in_rules(request);
                let mut request = recorded::parse(document, self.options, is_evaluated)?;
                let admission = &self.sender.admission;
                admission.admit(&mut request, None, &document.origin, self.validation)
            }
        };
        Ok(vec![result?])
    }

    /// Whether Kubernetes' own rules, which are settings too, apply to a request.
    fn has_built_in_rules(&self, request: &AdmissionRequest) -> bool {
        let gvk = &request.kind;
        let kind = self
            .sender
            .catalog
            .version(&gvk.group, &gvk.version, &gvk.kind);
        request.operation == Operation::Update
            && request.subresource().is_empty()
            && kind.is_some_and(Kind::is_built_in)
    }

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
        let mut notes = Vec::new();
        let incoming = new.as_stored(self.sender.catalog, &mut notes)?;
        let mut result = self.send(new, Value::Null, incoming)?;
        result.notes.splice(..0, notes);
        Ok(result)
    }

    fn delete(&self, old: &Object) -> Result<AdmissionResult> {
        let stored = old.as_stored(self.sender.catalog, &mut Vec::new())?;
        self.send(old, stored, Value::Null)
    }

    fn update(
        &self,
        old: &Object,
        new: &Object,
        validation: Validation,
    ) -> Result<AdmissionResult> {
        let target = WriteTarget {
            object: new,
            plural: None,
            is_encrypted: old.is_encrypted() || new.is_encrypted(),
        };
        let written = Update {
            stored: old.to_json(),
            incoming: new.to_json(),
        };
        let (result, _) = self.sender.update(target, written, validation)?;
        Ok(result)
    }

    fn send(&self, object: &Object, stored: Value, incoming: Value) -> Result<AdmissionResult> {
        let target = WriteTarget {
            object,
            plural: None,
            is_encrypted: object.is_encrypted(),
        };
        let mut request = self.sender.request(target, stored, incoming);
        self.sender
            .send(target, &mut request, None, self.validation)
    }
}
