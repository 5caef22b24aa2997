//! Generates the `matchConditions` that save a policy the requests it would allow silently.
//!
//! `criteria` describes the requests that each rule can act on, and the other modules write that as
//! CEL. The result depends on the settings alone and not on schemas. So it works for objects of any
//! structure, and `lint` can tell whether an installed filter still belongs to the settings beside it.
//! For the same reason, any change to the generated text makes installed filters stale.

mod criteria;
mod expr;
mod field_mask;
mod managed_fields;
mod selection;
mod strings;
#[cfg(test)]
mod tests;
mod values;

use field_guard_policy::settings::Settings;
use k8s_openapi::api::admissionregistration::v1::MatchCondition;

use criteria::{MatchCriteria, Triggers, match_criteria};
use expr::{BoolExpr, all, any, ternary};
use field_mask::FieldMask;
use strings::is_one_of;
use values::AccessorPair;

/// The name of the condition that [`filter`] generates.
pub const FILTER: &str = "field-guard/filter";
/// The name of the condition that [`bypass`] generates.
pub const BYPASS: &str = "field-guard/bypass";

/// The API server accepts 100,000 characters, but `kubectl apply` also keeps a copy of the whole
/// policy in an annotation, which is limited to 256 kB.
const MAX_CHARACTERS: usize = 50_000;
/// The API server's cost limit for one expression is 1,000,000.
const MAX_COST: u64 = 950_000;
/// The depths to which the filter for large settings looks, in the order in which they are tried.
const DEPTHS: [usize; 6] = [10, 4, 3, 2, 1, 0];

/// A condition that matches every request that could violate a rule.
pub struct Filter {
    /// The condition, which is named [`FILTER`].
    pub condition: MatchCondition,
    /// Whether it matches extra requests, because an exact filter would exceed the API server's limits.
    pub is_coarse: bool,
}

/// Generates the filter for some settings.
pub fn filter(settings: &Settings) -> Filter {
    let criteria = match_criteria(settings);
    let (expr, is_coarse) =
        per_rule_filter(&criteria).unwrap_or_else(|| (merged_filter(&criteria), true));
    Filter {
        condition: condition(FILTER, &expr),
        is_coarse,
    }
}

/// Generates the condition that keeps the bypass working while policy-server is down. Returns `None`
/// if the settings have no bypass.
pub fn bypass(settings: &Settings) -> Option<MatchCondition> {
    let is_bypassed = selection::is_bypassed(&settings.bypass);
    (is_bypassed != BoolExpr::False).then(|| condition(BYPASS, &is_bypassed.negated()))
}

fn condition(name: &str, expr: &BoolExpr) -> MatchCondition {
    MatchCondition {
        name: name.to_owned(),
        expression: expr.to_cel(),
    }
}

/// How much of the API server's limits an expression uses.
#[derive(Clone, Copy, Default)]
struct LimitUsage {
    characters: usize,
    cost: u64,
}

impl LimitUsage {
    fn of(expr: &BoolExpr) -> LimitUsage {
        let source = expr.to_cel();
        LimitUsage {
            // Once it is joined with other expressions, each of its lines is indented further.
            characters: source.len() + 2 * source.lines().count() + 10,
            cost: expr.cost(),
        }
    }

    fn plus(self, other: LimitUsage) -> LimitUsage {
        LimitUsage {
            characters: self.characters + other.characters,
            cost: self.cost.saturating_add(other.cost),
        }
    }

    fn minus(self, other: LimitUsage) -> LimitUsage {
        LimitUsage {
            characters: self.characters - other.characters,
            cost: self.cost - other.cost,
        }
    }

    fn fits(self) -> bool {
        self.characters <= MAX_CHARACTERS && self.cost <= MAX_COST
    }
}

/// Gives each rule its exact expression if there is room, and otherwise a simpler one with no loops.
///
/// The flag says whether any rule got the simpler one. Returns `None` if even those do not fit.
fn per_rule_filter(all_criteria: &[MatchCriteria<'_>]) -> Option<(BoolExpr, bool)> {
    let mut exprs = Vec::new();
    let mut usage = LimitUsage::default();
    for criteria in all_criteria {
        let triggers = simplified(&[&criteria.triggers], DEPTHS[0]);
        let simple = rule_filter(criteria, &triggers);
        usage = usage.plus(LimitUsage::of(&simple));
        if !usage.fits() {
            return None;
        }
        exprs.push(simple);
    }

    let mut is_coarse = false;
    for (criteria, expr) in all_criteria.iter().zip(&mut exprs) {
        let exact = rule_filter(criteria, &criteria.triggers);
        let with_exact = usage
            .minus(LimitUsage::of(expr))
            .plus(LimitUsage::of(&exact));
        if with_exact.fits() {
            usage = with_exact;
            *expr = exact;
        } else {
            is_coarse = true;
        }
    }
    Some((any(exprs), is_coarse))
}

/// Tests only whether any rule's fields are touched. The webhook rules still select the kinds.
fn merged_filter(all_criteria: &[MatchCriteria<'_>]) -> BoolExpr {
    let triggers: Vec<&Triggers> = all_criteria
        .iter()
        .map(|criteria| &criteria.triggers)
        .collect();
    DEPTHS
        .into_iter()
        .map(|depth| {
            let triggers = simplified(&triggers, depth);
            ternary(
                selection::is_scale_request(),
                AccessorPair::objects().differs_in(&triggers.scale),
                is_triggered(&triggers),
            )
        })
        .find(|expr| LimitUsage::of(expr).fits())
        .unwrap_or(BoolExpr::True)
}

/// Merges triggers into one set whose masks follow only named fields, to at most `depth`. Any change
/// to `managedFields` counts, if one of them checks ownership.
fn simplified(all_triggers: &[&Triggers], depth: usize) -> Triggers {
    let each = || all_triggers.iter();
    let updates = each().flat_map(|triggers| &triggers.update);
    Triggers {
        deletion: each().any(|triggers| triggers.deletion),
        creation: FieldMask::simplified(each().map(|triggers| &triggers.creation), depth),
        update: vec![FieldMask::simplified(updates, depth)],
        scale: FieldMask::simplified(each().map(|triggers| &triggers.scale), depth),
        ownership: each()
            .any(|triggers| triggers.ownership.is_some())
            .then_some(BoolExpr::True),
    }
}

/// Tests whether a rule selects the request, and the request makes one of the changes in `triggers`.
fn rule_filter(criteria: &MatchCriteria<'_>, triggers: &Triggers) -> BoolExpr {
    let matches_kind = selection::matches_kind(criteria.rule);
    let is_in_scope = selection::is_in_scope(criteria);
    let is_triggered = is_triggered(triggers);
    match AccessorPair::objects().differs_in(&triggers.scale) {
        BoolExpr::False => all([matches_kind, is_in_scope, is_triggered]),
        replicas_differ => {
            let writes = all([matches_kind, is_triggered]);
            let matches_resource = selection::matches_scaled_resource(criteria.rule);
            let scales = all([matches_resource, replicas_differ]);
            all([is_in_scope, any([writes, scales])])
        }
    }
}

/// Tests whether a write of the object itself makes one of the changes in `triggers`.
fn is_triggered(triggers: &Triggers) -> BoolExpr {
    let objects = AccessorPair::objects();
    let changes_owners = triggers
        .ownership
        .clone()
        .map_or(BoolExpr::False, managed_fields::changed_and);
    let changes_fields = any(triggers.update.iter().map(|mask| objects.differs_in(mask)));
    let deletes = if triggers.deletion {
        selection::may_not_be_terminating()
    } else {
        BoolExpr::False
    };
    let by_operation = [
        ("CREATE", objects.new.has_value_in(&triggers.creation)),
        ("UPDATE", any([changes_fields, changes_owners])),
        ("DELETE", deletes),
    ];
    any(by_operation.map(|(name, expr)| all([is_one_of("request.operation", &[name]), expr])))
}
