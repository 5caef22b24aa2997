//! Deletions that an installed field-guard policy denies because of objects that it has listed.
//!
//! The dry run lists the cluster as it is now. The real deletion comes after the deployment's writes,
//! which may well end the use of the object, as when a chart renames a ConfigMap.

use std::collections::BTreeSet;

use field_guard_analysis::policy::Policy;
use field_guard_client::Refusal;
use field_guard_policy::report::blames_listed_kind;

use super::response::add_refusal;
use crate::result::AdmissionResult;

/// Decides whether the cluster would still refuse a deletion after the rest of the deployment.
pub(super) struct DeletionRefusals<'a> {
    /// The policies under test, which see the objects as the deployment leaves them.
    pub policies: &'a [Policy],
    /// The kinds that the deployment writes or deletes.
    pub changed_kinds: BTreeSet<&'a str>,
}

impl DeletionRefusals<'_> {
    /// Adds the cluster's refusal of a deletion to its result, as far as that still holds by then.
    pub fn add(&self, result: &mut AdmissionResult, refusal: &Refusal) {
        let message = &refusal.message;
        let mut kinds = self.changed_kinds.iter();
        let blamed = kinds.find(|kind| blames_listed_kind(message, kind));
        let Some(kind) = blamed.filter(|_| refusal.is_from_admission) else {
            return add_refusal(result, refusal);
        };
        let mut rules = self
            .policies
            .iter()
            .flat_map(|policy| &policy.settings.rules);
        if rules.any(|rule| message.contains(&format!(" {}: ", rule.name))) {
            result.add_note(format!(
                "the installed policy denies the dry run because of a {kind} as it is now, so your settings were checked against the changed objects instead"
            ));
        } else {
            result.add_inconclusive(format!(
                "an installed policy denies the dry run because of a {kind} as it is now, which the change may alter first; give that policy's settings too. It says: {message}"
            ));
        }
    }
}
