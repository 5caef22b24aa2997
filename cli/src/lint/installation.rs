//! What a policy document fails to give a rule: its namespaces, the right to mutate, look-ups.

use field_guard_analysis::questions::prelude::*;
use field_guard_policy::settings::PolicyRole;

use super::policies::Policies;
use super::problem::InstallationProblem as Problem;
use super::{Review, requests};
use field_guard_analysis::policy::Installation;

pub fn review(review: &mut Review<'_>, all: &Policies<'_>) {
    if let Some(installation) = &review.policy.installation {
        requests::review(review, installation, all);
        namespaces(review, installation);
        reverts(review, installation, all);
        lookups(review, installation);
    }
}

fn namespaces(review: &mut Review<'_>, installation: &Installation) {
    let rule = review.rule;
    let Some(own) = &installation.namespace else {
        return;
    };
    let kinds = review.catalog.selected_by(rule);
    let is_cluster_scoped = !kinds.is_empty() && kinds.iter().all(|it| !it.is_namespaced);
    let is_for_other_namespaces = !own.is_empty() && !rule.selects_namespace(own);
    if is_cluster_scoped || is_for_other_namespaces {
        let problem = Problem::OutsideNamespace {
            policy: installation.name.clone(),
            rule: rule.name().to_owned(),
        };
        review.report_at(installation.origin_of("settings"), problem);
    }
}

fn reverts(review: &mut Review<'_>, installation: &Installation, all: &Policies<'_>) {
    let rule = review.rule;
    if review.policy.settings.may_revert(rule) && !all.is_reverted(rule) {
        let problem = Problem::CannotMutate {
            policy: installation.name.clone(),
            rule: rule.name().to_owned(),
        };
        review.report_at(installation.origin_of("mutating"), problem);
    }
}

fn lookups(review: &mut Review<'_>, installation: &Installation) {
    let targets = match review.policy.settings.role {
        Some(PolicyRole::Revert) => review.rule.targets_of_conditions(),
        Some(PolicyRole::Validate) | None => review.rule.targets(),
    };
    for (_, target) in targets {
        if !installation.may_look_up(&target.api_version, &target.kind) {
            let problem = Problem::NotGranted {
                policy: installation.name.clone(),
                target: target.clone(),
                is_namespaced: installation.namespace.is_some(),
            };
            review.report_at(installation.origin_of("contextAwareResources"), problem);
        }
    }
}
