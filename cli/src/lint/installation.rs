//! What a policy document fails to give a rule: requests, the right to mutate, look-ups.

use field_guard_policy::internal::{any_matches, selects};

use super::Review;
use crate::kinds::Kind;
use crate::needs::{self, Need};
use crate::policy::{Installation, Policy, WebhookRule, lists};

pub fn review(review: &mut Review<'_>, all: &[Policy]) {
    if let Some(installation) = &review.policy.installation {
        requests(review, installation);
        namespaces(review, installation);
        reverts(review, installation, all);
        lookups(review, installation);
    }
}

fn requests(review: &mut Review<'_>, installation: &Installation) {
    let (rule, name) = (review.rule, &installation.name);
    for need in needs::of(rule, review.catalog) {
        if is_sent(&need, &installation.spec.rules, review) {
            continue;
        }
        let (resource, operation, group) = (
            need.resource(),
            need.operation,
            need.group.literal().unwrap_or("*"),
        );
        let problem = format!(
            "{name} is never sent {operation} of {resource} ({}), which rule {} needs",
            need.subject, rule.name
        );
        if !need.is_essential {
            if !need.subresource.is_empty() {
                review.notes.push(format!(
                    "{problem} to stop those who may write that subresource"
                ));
            }
            continue;
        }
        let versions = rule
            .api_versions
            .iter()
            .flatten()
            .find_map(|it| it.literal())
            .unwrap_or("*");
        let fix = format!(
            "add to spec.rules: {{apiGroups: [\"{group}\"], apiVersions: [\"{versions}\"], resources: [\"{resource}\"], operations: [{operation}]}}"
        );
        review.report_at(installation.origin_of("rules"), problem, fix);
    }
}

/// Where the rule has a glob, sending any part of what it stands for will do.
fn is_sent(need: &Need, webhooks: &[WebhookRule], review: &Review<'_>) -> bool {
    let rule = review.rule;
    let is_it = |it: &&Kind| it.name == need.subject && need.group.literal() == Some(&it.group);
    let known: Vec<&Kind> = review.catalog.all().filter(is_it).collect();
    // Nothing says which of several groups a kind with no schema is in.
    let groups = if known.is_empty() {
        &rule.api_groups[..]
    } else {
        std::slice::from_ref(&need.group)
    };
    let is_resource = |listed: &str| need.plural.as_ref().is_none_or(|it| it.may_be(listed));
    webhooks.iter().any(|webhook| {
        let is_served = |kind: &&Kind| {
            lists(&webhook.api_versions, &kind.version) && webhook.has_scope(kind.is_namespaced)
        };
        lists(&webhook.operations, need.operation)
            && webhook
                .api_groups
                .iter()
                .any(|it| it == "*" || any_matches(groups, it))
            && webhook
                .api_versions
                .iter()
                .any(|it| it == "*" || selects(&rule.api_versions, it))
            && webhook.has_resource(is_resource, need.subresource)
            && (known.is_empty() || known.iter().any(is_served))
    })
}

fn namespaces(review: &mut Review<'_>, installation: &Installation) {
    let (rule, name) = (review.rule, &installation.name);
    if installation.drops_match_labels() {
        let problem =
            format!("Kubewarden 1.36 drops matchLabels from the namespaceSelector of {name}");
        review.report_at(
            installation.origin_of("namespaceSelector"),
            problem,
            "use matchExpressions".into(),
        );
    }
    let Some(own) = &installation.namespace else {
        return;
    };
    let kinds = review.catalog.selected_by(rule);
    let is_cluster_scoped = !kinds.is_empty() && kinds.iter().all(|it| !it.is_namespaced);
    if is_cluster_scoped || (!own.is_empty() && !selects(&rule.namespaces, own)) {
        let problem = format!(
            "{name} is sent only its own namespace's objects, and rule {} selects none of them",
            rule.name
        );
        review.report_at(
            installation.origin_of("settings"),
            problem,
            "make it a ClusterAdmissionPolicy".into(),
        );
    }
}

fn reverts(review: &mut Review<'_>, installation: &Installation, all: &[Policy]) {
    let rule = review.rule;
    // A validating twin is meant to refuse what its mutating policy did not put back.
    let reverts_it = |other: &Policy| {
        other
            .installation
            .as_ref()
            .is_some_and(|it| it.spec.mutating)
            && other
                .settings
                .rules
                .iter()
                .any(|it| it.name == rule.name && other.settings.may_revert(it))
    };
    if review.policy.settings.may_revert(rule) && !all.iter().any(reverts_it) {
        let problem = format!(
            "rule {} reverts, but {} may not mutate, so each revert becomes a rejection",
            rule.name, installation.name
        );
        let fix = "set mutating: true, and keep a second policy with mutating: false".into();
        review.report_at(installation.origin_of("mutating"), problem, fix);
    }
}

fn lookups(review: &mut Review<'_>, installation: &Installation) {
    for target in review.rule.references.iter().flat_map(|it| &it.targets) {
        let (api_version, kind) = (&target.api_version, &target.kind);
        if !installation.may_look_up(api_version, kind) {
            let entry = format!("{{apiVersion: {api_version}, kind: {kind}}}");
            let fix = match installation.namespace {
                Some(_) => format!(
                    "an AdmissionPolicy can look nothing up: make it a ClusterAdmissionPolicy with {entry} in contextAwareResources"
                ),
                None => format!("add {entry} to spec.contextAwareResources"),
            };
            let problem = format!(
                "{} may not look up {api_version} {kind}, so every such look-up fails",
                installation.name
            );
            review.report_at(
                installation.origin_of("contextAwareResources"),
                problem,
                fix,
            );
        }
    }
}
