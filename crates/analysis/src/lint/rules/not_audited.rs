//! Finds `backgroundAudit` with webhook rules that [the audit scanner cannot use](../operating.md#audit).
//! The scanner skips the policy.
//!
//! **Fix:** Name versions and resources that exist.

use field_guard_apiserver::kinds::Catalog;
use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;

use crate::lint::prelude::*;
use crate::rule_facts::may_deny;

pub(super) const LINT: Lint = Lint::warning("not-audited");

pub(super) fn check(context: &PolicyContext<'_>, installation: &Installation) {
    let settings = &context.policy.settings;
    let may_deny_create = |rule| may_deny(settings, rule, Operation::Create);
    if !installation.asks_for_audit() || !settings.rules.iter().any(may_deny_create) {
        return;
    }
    let mut scanned: Vec<_> = installation.webhook_rules().iter().collect();
    scanned.retain(|rule| is_scanned(rule));
    let unlistable = |rule: &&RuleWithOperations| first_unlistable(rule, context.catalog);
    let reason = match scanned.iter().find_map(unlistable) {
        Some(resource) => format!("it cannot list {resource}"),
        None if scanned.is_empty() => {
            "it has no webhook rule that lists CREATE and is free of wildcards".to_owned()
        }
        None => return,
    };
    let policy = &installation.name;
    context.report(LINT).at_spec(
        "backgroundAudit",
        format!("the audit scanner skips {policy}, since {reason}"),
        "list only versions and resources that exist together, or set backgroundAudit: false",
    );
}

/// Whether the audit scanner reads a webhook rule. It has to name CREATE, and have no `*`.
fn is_scanned(rule: &RuleWithOperations) -> bool {
    let has = |list: &Option<Vec<String>>, name| list.iter().flatten().any(|item| item == name);
    let names = [&rule.api_groups, &rule.api_versions, &rule.resources];
    has(&rule.operations, "CREATE") && !names.into_iter().any(|list| has(list, "*"))
}

/// The first subresource, or resource in a version that is known not to exist, in a webhook rule.
fn first_unlistable(rule: &RuleWithOperations, catalog: &Catalog) -> Option<String> {
    for group in rule.api_groups.iter().flatten() {
        for resource in rule.resources.iter().flatten() {
            let mut known =
                catalog.matching(&[Glob::literal_of(group)], &[Glob::literal_of(resource)]);
            known.retain(|kind| kind.plural == *resource);
            for version in rule.api_versions.iter().flatten() {
                let is_served = |kind: &&Kind| kind.is_served && kind.version == *version;
                if resource.contains('/') || (!known.is_empty() && !known.iter().any(is_served)) {
                    return Some(format!("{resource} in {version}"));
                }
            }
        }
    }
    None
}
