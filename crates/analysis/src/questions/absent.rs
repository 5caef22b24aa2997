//! Conditions that ask for something which the rule's requests never have.

use super::misfits::Misfit;
use super::prelude::*;
use field_guard_policy::path::{Path, Step};
use field_guard_policy::request::is_its_own_namespace;
use field_guard_policy::settings::{Condition, Operation, Predicate, Rule, When};

pub trait RuleAbsent {
    /// Only an update changes anything.
    fn change_without_update(&self, condition: &Condition) -> Option<Misfit>;

    /// A Namespace has no `metadata.namespace` to name another object with.
    fn lookup_without_namespace(&self, when: &When<'_>, condition: &Condition) -> Option<Misfit>;
}

impl RuleAbsent for Rule {
    fn change_without_update(&self, condition: &Condition) -> Option<Misfit> {
        let needs_change =
            matches!(condition.predicate, Predicate::Changed) && !condition.is_negated;
        let judges_updates = self.checks().any(|it| it.judges(Operation::Update));
        (needs_change && !judges_updates)
            .then(|| Misfit::ChangedInDeletion(condition.subject.path.clone()))
    }

    fn lookup_without_namespace(&self, when: &When<'_>, condition: &Condition) -> Option<Misfit> {
        let object = condition.object.as_ref()?;
        let kinds = || self.kinds.iter().map(|it| it.literal());
        let names_the_kind =
            self.api_groups.matches("") && kinds().any(|it| it == Some("Namespace"));
        // Beside other kinds, an entry outside `metadata` may be meant for those alone.
        let is_in_metadata = |it: &Path| it.steps().first() == Some(&Step::field("metadata"));
        let is_for_it = kinds().all(|it| it == Some("Namespace"))
            || when.paths.is_none_or(|it| it.iter().any(is_in_metadata));
        (names_the_kind && is_for_it && object.name.operand()?.is_metadata("namespace")).then(
            || Misfit::NamespaceOfNamespace {
                reads_itself: is_its_own_namespace(object.target.group(), &object.target.kind),
            },
        )
    }
}
