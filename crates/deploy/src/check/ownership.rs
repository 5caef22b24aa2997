//! Points out updates in which an `ownership` check has no owners to protect, and so admits anything.

use field_guard_analysis::policy::Policy;
use field_guard_analysis::rule_facts;
use field_guard_apiserver::request::Operation;
use field_guard_manifests::notes::Notes;
use field_guard_policy::settings::Rule;

use crate::objects::Object;
use crate::result::AdmissionResult;

/// The rules that have an `ownership` check.
pub(super) struct OwnershipRules<'p>(Vec<&'p Rule>);

impl<'p> OwnershipRules<'p> {
    /// Collects them from all policies.
    pub fn new(policies: &'p [Policy]) -> Self {
        let rules = policies
            .iter()
            .flat_map(|policy| rule_facts::ownership_rules(&policy.settings));
        OwnershipRules(rules.collect())
    }

    /// Adds a note if one of the rules selects the update from `old` to `new`, and `old` has no
    /// `managedFields`.
    pub fn note_missing_owners(
        &self,
        old: &Object,
        new: &Object,
        result: &mut AdmissionResult,
        notes: &mut Notes,
    ) {
        let namespace = result.namespace.as_deref();
        let selects = |rule: &&Rule| {
            rule.selects_kind(&new.identity.group, new.version(), &new.identity.kind)
                && namespace.is_none_or(|namespace| rule.selects_namespace(namespace))
        };
        if result.operation != Operation::Update || !self.0.iter().any(selects) {
            return;
        }
        let metadata = |key| old.document.at(&["metadata", key]);
        if metadata("managedFields").is_some_and(|entries| !entries.tree.items().is_empty()) {
            return;
        }
        let consequence = "so ownership finds nothing; kubectl leaves them out unless it is given --show-managed-fields";
        let is_export = metadata("uid").is_some() || metadata("resourceVersion").is_some();
        if is_export {
            result.add_note(format!(
                "the stored object has no managedFields, {consequence}"
            ));
        } else {
            // Plain manifests never have any, so one note for the whole run is enough.
            notes.note(format!(
                "the stored objects have no managedFields, {consequence}"
            ));
        }
    }
}
