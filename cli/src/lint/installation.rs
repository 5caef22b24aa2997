//! What a policy document fails to give a rule: requests, the right to mutate, look-ups.

use field_guard_policy::internal::Glob;
use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;

use super::Review;
use super::problem::{InstallationProblem as Problem, Unsent};
use crate::kinds::Kind;
use crate::needs::{self, Need};
use crate::policy::webhook::{has_resource, has_scope, lists, lists_any, operation_name};
use crate::policy::{Installation, Policy};

pub fn review(review: &mut Review<'_>, all: &[Policy]) {
    if let Some(installation) = &review.policy.installation {
        requests(review, installation);
        namespaces(review, installation);
        reverts(review, installation, all);
        lookups(review, installation);
    }
}

fn requests(review: &mut Review<'_>, installation: &Installation) {
    let rule = review.rule;
    let version = (rule.versions()).and_then(|globs| globs.iter().find_map(Glob::literal));
    for need in needs::of(rule, review.catalog) {
        if is_sent(&need, installation.webhook_rules(), review) {
            continue;
        }
        let unsent = Unsent {
            policy: installation.name.clone(),
            rule: rule.name().to_owned(),
            subject: need.subject.to_string(),
            group: need.group.literal().unwrap_or("*").to_owned(),
            version: version.unwrap_or("*").to_owned(),
            resource: need.resource(),
            operation: operation_name(need.door.operation),
        };
        let problem = match (need.door.is_essential, need.door.subresource) {
            (true, _) => Problem::NeverSent(unsent),
            // With no schema, a main write is needed only if there turns out to be no subresource.
            (false, "") => continue,
            (false, _) => Problem::OpenSubresource(unsent),
        };
        review.report_at(installation.origin_of("rules"), problem);
    }
}

/// Where the rule has a glob, sending any part of what it stands for will do.
fn is_sent(need: &Need, webhooks: &[RuleWithOperations], review: &Review<'_>) -> bool {
    let rule = review.rule;
    let is_it = |it: &&Kind| {
        need.subject.literal() == Some(&it.name) && need.group.literal() == Some(&it.group)
    };
    let known: Vec<&Kind> = review.catalog.all().filter(is_it).collect();
    // Nothing says which of several groups a kind with no schema is in.
    let is_group = |listed: &str| match known.is_empty() {
        true => rule.groups().matches(listed),
        false => need.group.matches(listed),
    };
    let is_resource = |listed: &str| need.plural.as_ref().is_none_or(|it| it.may_be(listed));
    webhooks.iter().any(|webhook| {
        let is_served = |kind: &&Kind| {
            lists(&webhook.api_versions, &kind.version) && has_scope(webhook, kind.is_namespaced)
        };
        lists(&webhook.operations, operation_name(need.door.operation))
            && lists_any(&webhook.api_groups, is_group)
            && lists_any(&webhook.api_versions, |it| rule.selects_version(it))
            && has_resource(webhook, is_resource, need.door.subresource)
            && (known.is_empty() || known.iter().any(is_served))
    })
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

fn reverts(review: &mut Review<'_>, installation: &Installation, all: &[Policy]) {
    let rule = review.rule;
    // A validating twin is meant to refuse what its mutating policy did not put back.
    let reverts_it = |other: &Policy| {
        let mut namesakes = other
            .settings
            .rules()
            .iter()
            .filter(|it| it.name() == rule.name());
        other.is_mutating() && namesakes.any(|it| other.settings.may_revert(it))
    };
    if review.policy.settings.may_revert(rule) && !all.iter().any(reverts_it) {
        let problem = Problem::CannotMutate {
            policy: installation.name.clone(),
            rule: rule.name().to_owned(),
        };
        review.report_at(installation.origin_of("mutating"), problem);
    }
}

fn lookups(review: &mut Review<'_>, installation: &Installation) {
    for (_, target) in review.rule.targets() {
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
