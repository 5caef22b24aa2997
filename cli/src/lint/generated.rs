//! What `manifest` would have written otherwise: filters, roles and webhook rules for the audit.

use field_guard_analysis::questions::prelude::*;
use field_guard_policy::glob::Glob;
use field_guard_policy::settings::Operation;
use field_guard_policy::settings::PolicyRole;
use k8s_openapi::api::admissionregistration::v1::{MatchCondition, RuleWithOperations};

use super::PolicyReview;
use super::policies::Policies;
use super::problem::PolicyProblem;
use field_guard_analysis::filter;
use field_guard_apiserver::cel::parse::parse;
use field_guard_apiserver::kinds::Catalog;

pub fn review(review: &mut PolicyReview<'_>, all: &Policies<'_>, catalog: &Catalog) {
    conditions(review);
    roles(review, all);
    audit(review, catalog);
}

fn conditions(review: &mut PolicyReview<'_>) {
    let (settings, installation) = (&review.policy.settings, review.installation);
    let is_filter_stale = (installation.condition(filter::FILTER))
        .is_some_and(|written| !is_same_expression(written, &filter::of(settings).condition));
    let is_bypass_stale = match (
        installation.condition(filter::BYPASS),
        filter::bypass(settings),
    ) {
        (Some(written), Some(expected)) => !is_same_expression(written, &expected),
        (written, expected) => written.is_some() != expected.is_some(),
    };
    for (condition, is_stale) in [
        (filter::FILTER, is_filter_stale),
        (filter::BYPASS, is_bypass_stale),
    ] {
        if is_stale {
            let policy = installation.name.clone();
            review.report(
                "matchConditions",
                PolicyProblem::StaleFilter { policy, condition },
            );
        }
    }
}

/// Whether two conditions parse to the same CEL. Tools that rewrite YAML may break its lines
/// elsewhere, but white space inside a string counts.
fn is_same_expression(one: &MatchCondition, other: &MatchCondition) -> bool {
    one.expression == other.expression
        || match (parse(&one.expression), parse(&other.expression)) {
            (Ok(one), Ok(other)) => one.expression() == other.expression(),
            _ => false,
        }
}

fn roles(review: &mut PolicyReview<'_>, all: &Policies<'_>) {
    let settings = &review.policy.settings;
    let policy = review.installation.name.clone();
    if let Some(rule) = settings.rules().iter().find(|rule| !all.is_validated(rule)) {
        let rule = rule.name().to_owned();
        review.report("settings", PolicyProblem::NoValidator { policy, rule });
    } else if review.policy.is_mutating() && settings.role != Some(PolicyRole::Revert) {
        review.report("mutating", PolicyProblem::JudgesTooEarly { policy });
    } else if settings.is_trial && !review.policy.is_mutating() {
        review.report("settings", PolicyProblem::Trial { policy });
    }
}

/// The audit scanner reads only the webhook rules that name CREATE, and passes over those with a `*`.
fn audit(review: &mut PolicyReview<'_>, catalog: &Catalog) {
    let (settings, installation) = (&review.policy.settings, review.installation);
    let mut rules = settings.rules().iter();
    if !installation.asks_for_audit() || !rules.any(|it| settings.may_deny(it, Operation::Create)) {
        return;
    }
    let is_scanned = |rule: &&RuleWithOperations| {
        let names = [&rule.api_groups, &rule.api_versions, &rule.resources];
        rule.operations.iter().flatten().any(|it| it == "CREATE")
            && !names.into_iter().flatten().flatten().any(|it| it == "*")
    };
    let scanned: Vec<_> = installation
        .webhook_rules()
        .iter()
        .filter(is_scanned)
        .collect();
    let missing = scanned.iter().find_map(|it| first_missing(it, catalog));
    if scanned.is_empty() || missing.is_some() {
        let policy = installation.name.clone();
        review.report(
            "backgroundAudit",
            PolicyProblem::NotAudited { policy, missing },
        );
    }
}

/// A resource in a version that is known not to exist, or that the scanner cannot list.
fn first_missing(rule: &RuleWithOperations, catalog: &Catalog) -> Option<String> {
    for group in rule.api_groups.iter().flatten() {
        for resource in rule.resources.iter().flatten() {
            let known = catalog.matching(&[Glob::exactly(group)], &[Glob::exactly(resource)]);
            let known = || known.iter().filter(|kind| kind.plural == *resource);
            let is_missing = |version: &&String| {
                let is_served = known().any(|it| it.is_served && it.version == **version);
                resource.contains('/') || (known().next().is_some() && !is_served)
            };
            if let Some(version) = rule.api_versions.iter().flatten().find(is_missing) {
                return Some(format!("{resource} in {version}"));
            }
        }
    }
    None
}
