//! Whether a protected object can be deleted in a roundabout way: with another, or after an edit.

use super::misfits::{is_hidden, of_condition, under};
use super::peers::Peers;
use super::prelude::*;
use super::rule_index::Query;
use field_guard_policy::glob::{Glob, Globs, selects};
use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{Condition, Location, Operand, Operation, Predicate, Rule};
use field_guard_policy::value::is_label_map;

impl Peers<'_> {
    /// Whether some rule protects a CustomResourceDefinition as well as `rule` protects its objects.
    pub fn protects_crd_for(&self, rule: &Rule, crd_name: &str) -> bool {
        self.deletion_guards(rule, &Query::of_crd(crd_name))
            .iter()
            .any(|other| {
                other.when.is_empty()
                    && other.selects_kind("apiextensions.k8s.io", "v1", "CustomResourceDefinition")
                    && other.selects_namespace("")
                    && selects(&other.names, crd_name)
            })
    }

    /// Whether some rule protects all the Namespaces in which `rule` protects objects.
    pub fn protects_namespaces_of(&self, rule: &Rule) -> bool {
        let follows = |theirs: &Condition| {
            rule.when.iter().any(|own| {
                let is_on_the_name = own.object.is_none()
                    && theirs.object.is_none()
                    && own.subject.is_metadata("namespace")
                    && theirs.subject.is_metadata("name")
                    && own.operand().is_none()
                    && own.has_the_test_of(theirs);
                is_on_the_name || (own.is_on_own_namespace() && own.mirrors(theirs))
            })
        };
        self.deletion_guards(rule, &Query::of_namespaces(rule))
            .iter()
            .any(|it| {
                it.selects_every_namespace_in(rule.namespaces.as_ref())
                    && it.when.iter().all(follows)
            })
    }

    /// The stored fields that decide whether a rule refuses a deletion, and that no rule keeps as they
    /// are, each with its place in the rule. Labels and annotations are [`Peers::switches_of`].
    pub fn fields_that_lift_protection(&self, rule: &Rule) -> Vec<(Location, Path)> {
        let known = |it: &Condition| {
            (it.reads_only_what_is_stored() && it.is_among(&rule.when)).then_some(true)
        };
        let is_kept = |field: &Path| {
            self.covering(rule).into_iter().any(|peer| {
                peer.rule.surely_runs(&known)
                    && self.openings_in(peer, rule).is_empty()
                    && peer.rule.keeps(field, &known)
            })
        };
        let mut fields = Vec::new();
        for (index, condition) in rule.when.iter().enumerate() {
            for (keys, operand) in condition.own_readings() {
                if !matches!(condition.predicate, Predicate::Changed)
                    && is_written_by_users(operand)
                    && !is_kept(&operand.path)
                {
                    fields.push((under(of_condition(index), &keys), operand.path.clone()));
                }
            }
        }
        fields
    }

    /// The rules that judge DELETE at least as strictly as `rule` does, and may select some objects.
    fn deletion_guards(&self, rule: &Rule, objects: &Query) -> Vec<&Rule> {
        let guards = self.candidates_for(objects).into_iter().filter(|peer| {
            peer.rule.judges_deletion()
                && (peer.rule.action == rule.action || peer.rule.action.can_deny())
                && self.openings_in(*peer, rule).is_empty()
        });
        guards.map(|peer| peer.rule).collect()
    }
}

pub trait RuleDeletion {
    fn judges_deletion(&self) -> bool;

    /// Whether it selects each Namespace object of these names, its `when` aside. `None` means all.
    fn selects_every_namespace_in(&self, names: Option<&Globs>) -> bool;
}

impl RuleDeletion for Rule {
    fn judges_deletion(&self) -> bool {
        self.checks().any(|check| check.judges(Operation::Delete))
    }

    fn selects_every_namespace_in(&self, names: Option<&Globs>) -> bool {
        let covers = |own: &Option<Globs>| match (own, names) {
            (None, _) => true,
            (Some(own), None) => own.iter().any(Glob::matches_everything),
            (Some(own), Some(names)) => own.covers(names),
        };
        self.selects_kind("", "v1", "Namespace") && covers(&self.namespaces) && covers(&self.names)
    }
}

/// Whether it reads what an ordinary update can change, other than a label or an annotation.
fn is_written_by_users(operand: &Operand) -> bool {
    let path = &operand.path;
    let key_at = |index: usize| path.steps().get(index).and_then(Step::literal_key);
    !matches!(key_at(0), Some("apiVersion" | "kind" | "status"))
        && !operand.is_identity()
        && !is_hidden(path)
        && !is_label_map(key_at(0), key_at(1))
}
