//! Says when `ownership` had no owners to judge, since it then admits anything.

use field_guard_analysis::questions::prelude::*;
use field_guard_policy::settings::Rule;

use super::writes::Write;
use crate::output::Output;
use field_guard_analysis::policy::Policy;
use field_guard_deploy::admission::Judgement;

pub struct OwnershipRules<'p>(Vec<&'p Rule>);

impl<'p> OwnershipRules<'p> {
    pub fn of(policies: &'p [Policy]) -> Self {
        let interests = policies.iter().flat_map(|it| it.settings.interests());
        let owning = interests.filter(|(_, it)| !it.triggers.takeovers.is_empty());
        OwnershipRules(owning.map(|(rule, _)| rule).collect())
    }

    /// `judgement` is one of those that `write` got.
    pub fn note_missing_owners(
        &self,
        write: &Write,
        judgement: &mut Judgement,
        output: &mut Output,
    ) {
        let Write::Update { old, new } = write else {
            return;
        };
        let (group, kind) = (&new.identity.group, &new.identity.kind);
        let selects = |rule: &&Rule| {
            rule.selects_kind(group, new.version(), kind)
                && (judgement.namespace.as_deref()).is_none_or(|it| rule.selects_namespace(it))
        };
        if judgement.operation != "UPDATE" || !self.0.iter().any(selects) {
            return;
        }
        let stored = |key| old.document.at(&["metadata", key]);
        if stored("managedFields").is_some_and(|it| !it.tree.items().is_empty()) {
            return;
        }
        let remedy = "so ownership finds nothing; kubectl leaves them out unless it is given --show-managed-fields";
        if stored("uid").or(stored("resourceVersion")).is_some() {
            (judgement.notes).push(format!("the stored object has no managedFields, {remedy}"));
        } else {
            // No manifest has any, so once is enough.
            output.note(format!(
                "the stored objects have no managedFields, {remedy}"
            ));
        }
    }
}
