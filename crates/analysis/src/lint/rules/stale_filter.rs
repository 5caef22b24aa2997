//! Finds a `field-guard/filter` or `field-guard/bypass` match condition that is not the one for the
//! policy's settings. The wrong requests may then reach the policy. Line breaks and spaces count only
//! inside strings. It also finds a `namespaceSelector` that was generated from a `when` which a rule no
//! longer has.
//!
//! **Fix:** Run `manifest` again.

use field_guard_apiserver::cel::parse::parse;
use field_guard_policy::settings::PolicyRole;
use k8s_openapi::api::admissionregistration::v1::MatchCondition;

use crate::lint::prelude::*;
use crate::match_conditions::{BYPASS, FILTER, bypass, filter};
use crate::namespace_selector::requirements_of_rule;

pub(super) const LINT: Lint = Lint::error("stale-filter");

const FIX: &str = "run field-guard manifest again, on your settings or on this file";

pub(super) fn check(context: &PolicyContext<'_>, installation: &Installation) {
    let (settings, rule_selector) = (&context.policy.settings, &installation.rule_selector);
    let policy = &installation.name;
    // A policy need not have a filter, but it needs the bypass exactly if its settings have one.
    let is_filter_stale = installation
        .condition(FILTER)
        .is_some_and(|written| !are_same_cel(written, &filter(settings, rule_selector).condition));
    let is_bypass_stale = match (installation.condition(BYPASS), bypass(settings)) {
        (Some(written), Some(expected)) => !are_same_cel(written, &expected),
        (written, expected) => written.is_some() != expected.is_some(),
    };
    for (name, is_stale) in [(FILTER, is_filter_stale), (BYPASS, is_bypass_stale)] {
        if is_stale {
            context.report(LINT).at_spec(
                "matchConditions",
                format!("the matchCondition {name} of {policy} is stale: it was not generated from these settings, so the wrong requests may reach the policy"),
                FIX,
            );
        }
    }

    // A mutating policy also holds rules that it is not called for.
    let is_validating = settings.role != Some(PolicyRole::Revert);
    let needs_other_namespaces = |rule: &&Rule| {
        let own = requirements_of_rule(rule);
        !rule_selector.iter().all(|required| own.contains(required))
    };
    if is_validating && let Some(rule) = settings.rules.iter().find(needs_other_namespaces) {
        context.report(LINT).at_spec(
            "namespaceSelector",
            format!("the namespaceSelector of {policy} is stale: the rule {} also applies in namespaces that it does not select", rule.name),
            FIX,
        );
    }
}

/// Whether two conditions parse to the same CEL. A tool that rewrites YAML may move its line breaks.
fn are_same_cel(first: &MatchCondition, second: &MatchCondition) -> bool {
    if first.expression == second.expression {
        return true;
    }
    match (parse(&first.expression), parse(&second.expression)) {
        (Ok(first), Ok(second)) => first.expression() == second.expression(),
        _ => false,
    }
}
