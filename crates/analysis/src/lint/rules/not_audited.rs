//! Finds `backgroundAudit` with webhook rules that [the audit scanner cannot use](../operating.md#audit).
//! The scanner skips the policy.
//!
//! **Fix:** Name versions and resources that exist.

use field_guard_apiserver::kinds::Catalog;
use field_guard_policy::glob::Glob;
use field_guard_policy::settings::Operation;
use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;

use crate::lint::context::PolicyContext;
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::rule_facts::may_deny;

pub(super) const LINT: Lint = Lint::warning("not-audited", Topic::WholePolicies, 4);

pub(super) fn check(context: &PolicyContext<'_>, report: &mut Report<'_>) {
    let (settings, installation) = (&context.policy.settings, context.installation);
    let may_deny_create = |rule| may_deny(settings, rule, Operation::Create);
    if !installation.asks_for_audit() || !settings.rules.iter().any(may_deny_create) {
        return;
    }
    let scanned: Vec<_> = installation
        .webhook_rules()
        .iter()
        .filter(|rule| is_scanned(rule))
        .collect();
    let reason = match scanned
        .iter()
        .find_map(|rule| first_unlistable(rule, context.catalog))
    {
        Some(resource) => format!("it cannot list {resource}"),
        None if scanned.is_empty() => "no webhook rule names CREATE without a *".to_owned(),
        None => return,
    };
    report.at_spec(
        "backgroundAudit",
        format!(
            "the audit scanner skips {}, since {reason}",
            installation.name
        ),
        "list only versions and resources that exist together, or set backgroundAudit: false",
    );
}

/// Whether the audit scanner reads a webhook rule. It has to name CREATE, and have no `*`.
fn is_scanned(rule: &RuleWithOperations) -> bool {
    let names = [&rule.api_groups, &rule.api_versions, &rule.resources];
    rule.operations
        .iter()
        .flatten()
        .any(|operation| operation == "CREATE")
        && !names
            .into_iter()
            .flatten()
            .flatten()
            .any(|name| name == "*")
}

/// The first subresource, or resource in a version that is known not to exist, in a webhook rule.
fn first_unlistable(rule: &RuleWithOperations, catalog: &Catalog) -> Option<String> {
    for group in rule.api_groups.iter().flatten() {
        for resource in rule.resources.iter().flatten() {
            let mut known =
                catalog.matching(&[Glob::literal_of(group)], &[Glob::literal_of(resource)]);
            known.retain(|kind| kind.plural == *resource);
            for version in rule.api_versions.iter().flatten() {
                let is_served = known
                    .iter()
                    .any(|kind| kind.is_served && kind.version == *version);
                if resource.contains('/') || (!known.is_empty() && !is_served) {
                    return Some(format!("{resource} in {version}"));
                }
            }
        }
    }
    None
}
