//! What `manifest` would have written otherwise: filters, roles and webhook rules for the audit.

use field_guard_policy::internal::Operation;
use field_guard_policy::internal::interest::PolicyRole;
use k8s_openapi::api::admissionregistration::v1::{MatchCondition, RuleWithOperations};

use super::PolicyReview;
use super::problem::PolicyProblem;
use crate::filter;
use crate::kinds::Catalog;
use crate::policy::Policy;

pub fn review(review: &mut PolicyReview<'_>, all: &[Policy], catalog: &Catalog) {
    conditions(review);
    roles(review, all);
    audit(review, catalog);
}

fn conditions(review: &mut PolicyReview<'_>) {
    let (settings, installation) = (&review.policy.settings, review.installation);
    // Tools that rewrite YAML may break its lines elsewhere.
    let words = |it: &MatchCondition| it.expression.split_whitespace().collect::<String>();
    let written = |name| installation.condition(name).map(words);
    let is_filter_stale =
        written(filter::FILTER).is_some_and(|it| it != words(&filter::of(settings).condition));
    let is_bypass_stale = written(filter::BYPASS) != filter::bypass(settings).as_ref().map(words);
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

fn roles(review: &mut PolicyReview<'_>, all: &[Policy]) {
    let settings = &review.policy.settings;
    let policy = review.installation.name.clone();
    let validates = |other: &&Policy| other.settings.role() != Some(PolicyRole::Revert);
    let is_validated = |rule: &str| all.iter().filter(validates).any(|it| it.has_rule(rule));
    if let Some(rule) = settings.rules().iter().find(|it| !is_validated(it.name())) {
        let rule = rule.name().to_owned();
        review.report("settings", PolicyProblem::NoValidator { policy, rule });
    } else if review.policy.is_mutating() && settings.role() != Some(PolicyRole::Revert) {
        review.report("mutating", PolicyProblem::JudgesTooEarly { policy });
    } else if settings.is_trial() && !review.policy.is_mutating() {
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
            let known =
                || (catalog.all()).filter(|it| it.group == *group && it.plural == *resource);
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
