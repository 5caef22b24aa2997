//! What a policy document does to all of its rules: its selectors, its mode and its failure policy.

use field_guard_analysis::questions::prelude::*;
use field_guard_analysis::questions::{LabelTest, NAMESPACE_NAME_LABEL};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube_core::{Expression, Selector};
use kubewarden_policy_sdk::crd::policies::common::FailurePolicy;

use super::PolicyReview;
use super::policies::Policies;
use super::problem::PolicyProblem;
use field_guard_analysis::policy::Installation;

pub fn review(review: &mut PolicyReview<'_>, all: &Policies<'_>) {
    object_selector(review);
    namespace_selector(review, all);

    let installation = review.installation;
    let policy = || installation.name.clone();
    if installation.drops_match_labels {
        review.report(
            "namespaceSelector",
            PolicyProblem::DroppedMatchLabels { policy: policy() },
        );
    }
    // A policy that is only being tried admits every write anyway, and should not refuse any in an outage.
    let is_enforced = !review.policy.settings.is_trial && !installation.only_monitors();
    if is_enforced && installation.spec.failure_policy == Some(FailurePolicy::Ignore) {
        review.report(
            "failurePolicy",
            PolicyProblem::FailsOpen { policy: policy() },
        );
    }
    if installation.only_monitors() {
        review.report("mode", PolicyProblem::MonitorMode { policy: policy() });
    }
}

fn object_selector(review: &mut PolicyReview<'_>) {
    let PolicyReview {
        policy,
        peers,
        installation,
        ..
    } = *review;
    for (label, test) in tests_of(&installation.chosen.object_selector) {
        let mut rules = policy.settings.rules().iter();
        let unguarded =
            rules.find_map(|it| Some((it, peers.switch_in_selector(it, &label, &test)?)));
        if let Some((rule, switch)) = unguarded {
            let problem = PolicyProblem::LiftableObjectSelector {
                policy: installation.name.clone(),
                rule: rule.name().to_owned(),
                switch,
            };
            review.report("objectSelector", problem);
        }
    }
}

fn namespace_selector(review: &mut PolicyReview<'_>, all: &Policies<'_>) {
    let installation = review.installation;
    let selector = &installation.chosen.namespace_selector;
    let has_these_namespaces = |guard: &Installation| {
        guard.chosen.namespace_selector.is_none() || guard.chosen.namespace_selector == *selector
    };
    let guards = || {
        (all.namespace_guards.iter()).filter(|guard| {
            guard
                .installation
                .as_ref()
                .is_some_and(has_these_namespaces)
        })
    };
    // A policy for Namespaces tests the selector in its objectSelector.
    let key = if installation.spec.namespace_selector.is_some() {
        "namespaceSelector"
    } else {
        "objectSelector"
    };
    for (label, test) in tests_of(selector) {
        let is_kept = label == NAMESPACE_NAME_LABEL
            || guards().any(|it| it.settings.keeps_namespace_label(&label, &test));
        if !is_kept {
            let policy = installation.name.clone();
            let problem = PolicyProblem::LiftableNamespaceSelector { policy, label };
            review.report(key, problem);
        }
    }
}

/// Each label that a selector tests. An invalid selector was refused when it was read.
fn tests_of(written: &Option<LabelSelector>) -> impl Iterator<Item = (String, LabelTest)> {
    let selector = written.clone().and_then(|it| Selector::try_from(it).ok());
    selector.into_iter().flatten().map(|it| match it {
        Expression::In(label, values) => (label, LabelTest::In(Vec::from_iter(values))),
        Expression::NotIn(label, values) => (label, LabelTest::NotIn(Vec::from_iter(values))),
        Expression::Equal(label, value) => (label, LabelTest::In(vec![value])),
        Expression::NotEqual(label, value) => (label, LabelTest::NotIn(vec![value])),
        Expression::Exists(label) => (label, LabelTest::Exists(true)),
        Expression::DoesNotExist(label) => (label, LabelTest::Exists(false)),
    })
}
