//! Ways to be rid of an object that `denyDelete` protects, and objects that can never go.

use field_guard_analysis::questions::prelude::*;
use std::collections::BTreeSet;

use field_guard_policy::glob::Glob;
use field_guard_policy::settings::Rule;

use super::problem::DeletionProblem;
use super::{Review, key};
use field_guard_apiserver::kinds::{Catalog, Kind, Plural, builtin};

const NAMESPACE_CONTROLLER: &str = "system:serviceaccount:kube-system:namespace-controller";
const GARBAGE_COLLECTOR: &str = "system:serviceaccount:kube-system:generic-garbage-collector";
const GROUPS_OF_CONTROLLERS: [&str; 3] = [
    "system:authenticated",
    "system:serviceaccounts",
    "system:serviceaccounts:kube-system",
];

pub fn review(review: &mut Review<'_>) {
    if let Some(place) = (review.policy.settings).entry_that_strands_objects(review.rule) {
        review.report(place, DeletionProblem::StuckFinalizer);
    }
    if !review.rule.judges_deletion() {
        return;
    }
    if review.rule.selects_kind("", "v1", "Pod") {
        review.report(key("denyDelete"), DeletionProblem::Eviction);
    }
    definitions(review);
    controllers(review);
    edits(review);
}

fn edits(review: &mut Review<'_>) {
    let kinds = review.catalog.selected_by(review.rule);
    for (place, field) in review.peers.fields_that_lift_protection(review.rule) {
        let is_immutable_in = |kind: &&Kind| {
            let mut immutable = builtin::immutable_fields(kind).iter();
            immutable.any(|it| it.parse().is_ok_and(|it| field.is_within(&it)))
        };
        if kinds.is_empty() || !kinds.iter().all(is_immutable_in) {
            review.report(place, DeletionProblem::AfterEdit(field));
        }
    }
}

fn controllers(review: &mut Review<'_>) {
    let Review {
        policy,
        peers,
        rule,
        catalog,
        ..
    } = *review;
    let exception_for = |user| {
        let name = (policy.settings).exception_that_admits(rule, user, &GROUPS_OF_CONTROLLERS);
        name.map(str::to_owned)
    };
    let kinds = catalog.selected_by(rule);
    let may_be_namespaced = kinds.is_empty() || kinds.iter().any(|it| it.is_namespaced);
    if let Some(exception) = exception_for(NAMESPACE_CONTROLLER)
        && may_be_namespaced
        && !peers.protects_namespaces_of(rule)
    {
        review.report(
            key("denyDelete"),
            DeletionProblem::WithNamespace { exception },
        );
    }
    if let Some(exception) = exception_for(GARBAGE_COLLECTOR) {
        review.report(key("denyDelete"), DeletionProblem::WithOwner { exception });
    }
}

fn definitions(review: &mut Review<'_>) {
    let Review {
        peers,
        rule,
        catalog,
        ..
    } = *review;
    let is_open = |crd: &CrdName| !crd.forms().any(|name| peers.protects_crd_for(rule, &name));
    let open = crds_of(rule, catalog).into_iter().filter(is_open);
    let names: BTreeSet<String> = open.map(|it| it.text()).collect();
    if !names.is_empty() {
        review.report(key("denyDelete"), DeletionProblem::WithCrd { names });
    }
}

/// The name of a CustomResourceDefinition. Either part may have stars, and then stands for many.
struct CrdName {
    plural: Plural,
    group: String,
}

impl CrdName {
    fn text(&self) -> String {
        format!("{}.{}", self.plural.text, self.group)
    }

    /// Every name that it may have, where its plural is a guess.
    fn forms(&self) -> impl Iterator<Item = String> {
        let plurals = self.plural.forms().into_iter();
        plurals.map(|plural| format!("{plural}.{}", self.group))
    }
}

/// The definitions of the custom kinds that a rule may select.
fn crds_of(rule: &Rule, catalog: &Catalog) -> Vec<CrdName> {
    let selected = catalog.selected_by(rule);
    // A custom group's name has a dot.
    let may_be_custom = |group: &&Glob| {
        (group.literal()).is_none_or(|it| it.contains('.') && !catalog.is_built_in_group(it))
    };
    let mut names = Vec::new();
    for group in rule.groups().iter().filter(may_be_custom) {
        let in_group = |plural| CrdName {
            plural,
            group: group.to_string(),
        };
        for kind in rule.kinds().iter() {
            let Some(kind) = kind.literal() else {
                names.push(in_group(Plural::known("*")));
                continue;
            };
            let known: Vec<&Kind> = selected
                .iter()
                .copied()
                .filter(|it| it.name == kind)
                .collect();
            if known.is_empty() {
                names.push(in_group(Plural::guess(kind)));
            }
            names.extend(
                known
                    .iter()
                    .filter(|it| !it.is_built_in())
                    .map(|it| CrdName {
                        plural: Plural::known(&it.plural),
                        group: it.group.clone(),
                    }),
            );
        }
    }
    names
}
