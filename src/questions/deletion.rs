//! Whether the objects that take others with them when they are deleted are protected too.

use super::peers::Peers;
use crate::glob::{Glob, Globs};
use crate::settings::{Operation, Rule};

impl Peers<'_> {
    /// Whether some rule protects a CustomResourceDefinition as well as `rule` protects its objects.
    /// `is_its_name` says whether one of a rule's `names` stands for it.
    pub fn protects_crd_for(&self, rule: &Rule, is_its_name: impl Fn(&Glob) -> bool) -> bool {
        self.deletion_guards(rule).any(|other| {
            other.when.is_empty()
                && other.selects_kind("apiextensions.k8s.io", "v1", "CustomResourceDefinition")
                && other.selects_namespace("")
                && (other.names.as_ref()).is_none_or(|names| names.iter().any(&is_its_name))
        })
    }

    /// Whether some rule protects all the Namespaces in which `rule` protects objects.
    pub fn protects_namespaces_of(&self, rule: &Rule) -> bool {
        (self.deletion_guards(rule)).any(|it| it.meets_every_namespace_in(rule.namespaces.as_ref()))
    }

    /// The rules that judge DELETE at least as strictly as `rule` does.
    fn deletion_guards(&self, rule: &Rule) -> impl Iterator<Item = &Rule> {
        let guards = self.all().filter(move |peer| {
            peer.rule.judges_deletion()
                && (peer.rule.action == rule.action || peer.rule.action.can_deny())
                && self.openings_in(*peer, rule).is_empty()
        });
        guards.map(|peer| peer.rule)
    }
}

impl Rule {
    pub fn judges_deletion(&self) -> bool {
        self.checks().any(|check| check.judges(Operation::Delete))
    }

    /// Whether it meets the requests for each Namespace object of these names. `None` means all.
    pub(super) fn meets_every_namespace_in(&self, names: Option<&Globs>) -> bool {
        let covers = |own: &Option<Globs>| match (own, names) {
            (None, _) => true,
            (Some(own), None) => own.iter().any(Glob::matches_everything),
            (Some(own), Some(names)) => own.covers(names),
        };
        self.when.is_empty()
            && self.selects_kind("", "v1", "Namespace")
            && covers(&self.namespaces)
            && covers(&self.names)
    }
}
