//! Finds `denyDelete` on a custom kind whose CRD is not protected. Deleting the CRD deletes its objects,
//! and those deletions are not sent to any policy.
//!
//! ```yaml
//! apiGroups: [example.com]
//! kinds: [Database]
//! denyDelete: true
//! ```
//!
//! **Fix:** Add a rule with `denyDelete` for the CustomResourceDefinition. It may apply only
//! [while there are such objects](../recipes.md#no-deletion-while-in-use).

use std::collections::BTreeSet;

use field_guard_apiserver::kinds::Plural;

use crate::lint::prelude::*;
use crate::lint::rule_index::RuleQuery;
use crate::lint::selection::checks_deletion;

pub(super) const LINT: Lint = Lint::warning("crd-deletion");

pub(super) fn check(context: &RuleContext<'_>) {
    if !checks_deletion(context.rule) {
        return;
    }
    let mut unprotected = BTreeSet::new();
    for (plural, group) in selected_crds(context) {
        // If the plural is a guess, a rule for any of its likely forms counts.
        let is_guarded = |form| is_protected(context, &format!("{form}.{group}"));
        if !plural.forms().into_iter().any(is_guarded) {
            unprotected.insert(format!("{}.{group}", plural.text));
        }
    }
    if !unprotected.is_empty() {
        let names = quoted_list(&unprotected);
        context.report(LINT).at(
            key("denyDelete"),
            "deleting a CustomResourceDefinition deletes its objects, and those deletions are not sent to any policy",
            format!("add a rule with apiGroups: [apiextensions.k8s.io], kinds: [CustomResourceDefinition], names: {names} and denyDelete: true"),
        );
    }
}

/// The plural and the group of each custom kind that the rule may select. Either may be a glob.
fn selected_crds(context: &RuleContext<'_>) -> Vec<(Plural, String)> {
    // A custom group's name has a dot.
    let is_custom = |group: &str| group.contains('.') && !context.catalog.is_built_in_group(group);
    let may_be_custom = |group: &&Glob| group.literal().is_none_or(is_custom);
    let mut crds = Vec::new();
    for group in context.rule.api_groups.iter().filter(may_be_custom) {
        for name in context.rule.kinds.iter() {
            let Some(name) = name.literal() else {
                crds.push((Plural::known("*"), group.to_string()));
                continue;
            };
            let known = || context.kinds.iter().filter(|kind| kind.name == name);
            if known().next().is_none() {
                crds.push((Plural::guess(name), group.to_string()));
            }
            for kind in known().filter(|kind| !kind.is_built_in()) {
                crds.push((Plural::known(&kind.plural), kind.group.clone()));
            }
        }
    }
    crds
}

/// Whether some rule refuses the deletion of a CRD, at least while it has objects.
fn is_protected(context: &RuleContext<'_>, crd_name: &str) -> bool {
    let finds_any_protected_object = |condition: &Condition| {
        condition.subject.query().is_some_and(|query| {
            let (group, kind) = (query.target.group(), &query.target.kind);
            let crd = crd_name.split_once('.');
            !condition.is_negated
                && query.conditions.is_empty()
                && query
                    .namespace
                    .as_ref()
                    .is_none_or(|_| query.is_for_all_namespaces())
                && crd.is_some_and(|(plural, its_group)| {
                    its_group == group && context.catalog.plural(group, kind).may_be(plural)
                })
        })
    };
    let query = RuleQuery::crd(crd_name);
    let guards = context.policy_set.strict_candidates(context.rule, &query);
    guards.iter().any(|guard| {
        checks_deletion(guard)
            && guard.when.iter().all(finds_any_protected_object)
            && guard.selects_kind("apiextensions.k8s.io", "v1", "CustomResourceDefinition")
            && guard.selects_namespace("")
            && guard.selects_name(crd_name)
    })
}
