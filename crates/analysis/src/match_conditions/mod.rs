//! Generates the `matchConditions` that save a policy the requests it would allow silently.
//!
//! `criteria` describes the requests that each rule can act on. `selection` and `triggers` write that
//! as CEL, `clauses` joins the rules' tests, and `limits` decides how precise they can be.
//!
//! The result depends on the settings and on the built-in kinds, but not on any CRD. So it works for
//! custom resources of any structure, and `lint` can tell whether an installed filter still belongs to
//! the settings beside it. For the same reason, any change to the generated text makes installed
//! filters stale.

mod clauses;
mod create_only;
mod criteria;
mod differences;
mod expr;
mod field_mask;
mod fields;
mod grouping;
mod limits;
mod managed_fields;
mod masked_fields;
mod members;
mod permitted;
mod presence;
mod print;
mod selection;
mod shape;
mod strings;
#[cfg(test)]
mod tests;
mod triggers;

use std::collections::BTreeSet;

use field_guard_apiserver::kinds::Catalog;
use field_guard_policy::settings::{PolicyRole, Rule, Settings};
use k8s_openapi::api::admissionregistration::v1::MatchCondition;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelectorRequirement;

use crate::namespace_selector::requirements_of_rule;
use crate::rule_facts::active_rules;
use clauses::{Clause, Scope};
use criteria::{MatchCriteria, Triggers};
use expr::{Expr, all, ternary};
use shape::Shape;

/// The name of the condition that [`filter`] generates.
pub const FILTER: &str = "field-guard/filter";
/// The name of the condition that [`bypass`] generates.
pub const BYPASS: &str = "field-guard/bypass";

/// The depths to which the filter for large settings looks, in the order in which they are tried.
const DEPTHS: [usize; 6] = [10, 4, 3, 2, 1, 0];

/// A condition that matches every request that could violate a rule.
pub struct Filter {
    /// The condition, which is named [`FILTER`].
    pub condition: MatchCondition,
    /// The rules for which it matches extra requests, because their exact tests would exceed the API
    /// server's limits.
    pub coarse_rules: BTreeSet<String>,
}

/// Generates the filter of a policy. `rule_selector` is the part of its `namespaceSelector` that comes
/// from its rules.
pub fn filter(settings: &Settings, rule_selector: &[LabelSelectorRequirement]) -> Filter {
    // A mutating policy also holds the rules that other mutating policies are called for.
    let is_called_for = |rule: &&Rule| {
        settings.role != Some(PolicyRole::Revert) || requirements_of_rule(rule) == rule_selector
    };
    let built_in = Catalog::built_in();
    let criteria: Vec<MatchCriteria<'_>> = active_rules(settings)
        .filter(is_called_for)
        .map(|rule| MatchCriteria::of(settings, rule, &built_in))
        .collect();
    let (expr, coarse_rules) = per_rule_filter(&criteria).unwrap_or_else(|| {
        let names = criteria.iter().map(|own| own.rule.name.as_str());
        (merged_filter(&criteria), names.collect())
    });
    Filter {
        condition: condition(FILTER, &expr),
        coarse_rules: coarse_rules.into_iter().map(str::to_owned).collect(),
    }
}

/// Generates the condition that keeps the bypass working while policy-server is down. Returns `None`
/// if the settings have no bypass.
pub fn bypass(settings: &Settings) -> Option<MatchCondition> {
    let is_bypassed = selection::is_bypassed(&settings.bypass);
    (is_bypassed != Expr::False).then(|| condition(BYPASS, &is_bypassed.negated()))
}

fn condition(name: &str, expr: &Expr) -> MatchCondition {
    MatchCondition {
        name: name.to_owned(),
        expression: expr.to_cel(),
    }
}

/// Gives each rule its most precise test if there is room, and otherwise a simpler one with no loops.
///
/// It also returns the rules that got a simpler one. Returns `None` if even those do not fit.
fn per_rule_filter<'s>(all_criteria: &[MatchCriteria<'s>]) -> Option<(Expr, Vec<&'s str>)> {
    let clauses = clauses::merged(all_criteria.iter().flat_map(clauses_of));
    let chosen = limits::choose_tests(&clauses)?;
    let choices = clauses.iter().zip(&chosen);
    let coarse = choices.filter(|&(clause, chosen)| chosen + 1 < clause.tests.len());
    let coarse_rules = coarse
        .flat_map(|(clause, _)| clause.rules.clone())
        .collect();
    Some((clauses::joined(&clauses, &chosen), coarse_rules))
}

/// Returns a rule's clauses for writes and for `scale` requests.
fn clauses_of<'s>(criteria: &MatchCriteria<'s>) -> [Clause<'s>; 2] {
    let simple = Triggers::simplified(&[&criteria.triggers], DEPTHS[0]);
    let may_apply = selection::may_apply(criteria);
    let tests = |test_of: &dyn Fn(&Triggers) -> Expr| {
        let all_triggers = [&simple, &criteria.triggers].into_iter();
        let mut tests: Vec<Expr> = all_triggers
            .chain(&criteria.narrower_triggers)
            .map(|triggers| all([may_apply.clone(), test_of(triggers)]))
            .collect();
        tests.dedup();
        tests
    };
    let in_write = |triggers: &Triggers| triggers.in_write(&criteria.shape);
    [
        Clause::for_writes(criteria.rule, tests(&in_write)),
        Clause::for_scaling(criteria.rule, tests(&Triggers::in_scale_request)),
    ]
}

/// Tests whether any rule selects the request, and separately whether any rule's fields are touched.
///
/// An outage must not block the objects that no rule names. So if the tests do not both fit in the
/// size limit, the first has priority.
fn merged_filter(all_criteria: &[MatchCriteria<'_>]) -> Expr {
    let rules: Vec<&Rule> = all_criteria.iter().map(|criteria| criteria.rule).collect();
    let mut scopes = merged_scopes(&rules).into_iter();
    let scope = scopes.find(limits::fits).unwrap_or(Expr::True);

    let triggers: Vec<&Triggers> = all_criteria.iter().map(|own| &own.triggers).collect();
    let with_triggers = |depth| {
        let triggers = Triggers::simplified(&triggers, depth);
        let is_triggered = ternary(
            selection::is_scale_request(),
            triggers.in_scale_request(),
            triggers.in_write(&Shape::of_any_object()),
        );
        all([scope.clone(), is_triggered])
    };
    let filter = DEPTHS.into_iter().map(with_triggers).find(limits::fits);
    filter.unwrap_or(scope)
}

/// Returns tests of whether any rule selects a request, the most precise first. The later ones pass a
/// name in the namespace of another rule, and leave the kinds to the webhook rules.
fn merged_scopes(rules: &[&Rule]) -> [Expr; 3] {
    let passes_any = |clauses: &[Clause<'_>]| clauses::joined(clauses, &vec![0; clauses.len()]);
    let exact = clauses::merged(rules.iter().flat_map(|rule| {
        [Clause::for_writes, Clause::for_scaling].map(|clause| clause(rule, vec![Expr::True]))
    }));
    let union = Scope::union(exact.iter().flat_map(|clause| &clause.scopes));
    let of_any_kind = |scope| Clause {
        rules: Vec::new(),
        kind: Expr::True,
        kind_names: None,
        may_be_a_namespace: exact.iter().any(|clause| clause.may_be_a_namespace),
        scopes: vec![scope],
        tests: vec![Expr::True],
    };
    let with_any_name = Scope {
        names: None,
        ..union.clone()
    };
    [
        passes_any(&exact),
        passes_any(&[of_any_kind(union)]),
        passes_any(&[of_any_kind(with_any_name)]),
    ]
}
