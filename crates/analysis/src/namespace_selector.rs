//! Translates a rule's conditions on its Namespace's labels into a `namespaceSelector`.
//!
//! `matchConditions` cannot read the Namespace, so only a selector keeps the other namespaces' requests
//! in the API server. Like the filter, it may only save a call: the module still tests the conditions.

use std::collections::BTreeSet;

use field_guard_apiserver::name_formats::{LABEL_VALUE, QUALIFIED_NAME};
use field_guard_policy::settings::{Condition, Predicate, Rule};
use field_guard_policy::value::Compare;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelectorRequirement;

use crate::lint::looks_up_own_namespace;
use crate::rule_facts::may_select_namespaces;

/// Returns what the Namespace's labels must meet for a rule to apply, in a canonical order.
pub fn requirements_of_rule(rule: &Rule) -> Vec<LabelSelectorRequirement> {
    let requirements: BTreeSet<Requirement<'_>> =
        rule.when.iter().filter_map(requirement).collect();
    // A selector tests a Namespace object's own labels. The conditions find no Namespace for it, so
    // they all hold if they are all negated.
    if may_select_namespaces(rule) && requirements.iter().all(|own| own.is_negated) {
        return Vec::new();
    }
    requirements.into_iter().map(Requirement::into).collect()
}

/// A test of one label.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Requirement<'r> {
    key: &'r str,
    is_negated: bool,
    /// The label has one of these values. With `None`, it has any value.
    values: Option<BTreeSet<&'r str>>,
}

/// Returns a test that every Namespace passes in which a condition holds, if a selector has one.
fn requirement(condition: &Condition) -> Option<Requirement<'_>> {
    let ["metadata", "labels", key] = condition.subject.path.plain_keys()?[..] else {
        return None;
    };
    if !looks_up_own_namespace(condition) || !QUALIFIED_NAME.allows(key) {
        return None;
    }
    let is_exact = condition.compare.unwrap_or_default() == Compare::Exact;
    let listed: Option<BTreeSet<&str>> = match &condition.predicate {
        Predicate::In(values) if is_exact => values.iter().map(|value| value.as_str()).collect(),
        Predicate::Matches(globs) => globs.iter().map(|glob| glob.literal()).collect(),
        _ => None,
    };
    let values = listed.filter(|values| values.iter().all(|value| LABEL_VALUE.allows(value)));
    // Without a list of values, all that is certain is that a test of the label needs the label.
    let is_exists = matches!(condition.predicate, Predicate::Exists);
    (values.is_some() || is_exists || !condition.is_negated).then_some(Requirement {
        key,
        is_negated: condition.is_negated,
        values,
    })
}

impl From<Requirement<'_>> for LabelSelectorRequirement {
    fn from(requirement: Requirement<'_>) -> Self {
        let operator = match (&requirement.values, requirement.is_negated) {
            (Some(_), false) => "In",
            (Some(_), true) => "NotIn",
            (None, false) => "Exists",
            (None, true) => "DoesNotExist",
        };
        let values = requirement.values.map(BTreeSet::into_iter);
        LabelSelectorRequirement {
            key: requirement.key.to_owned(),
            operator: operator.to_owned(),
            values: values.map(|values| values.map(str::to_owned).collect()),
        }
    }
}
