//! The syntax of label selectors, and whether one selects some labels.

use serde_json::Value;

use super::validator::{Ratcheting, SELECTOR, Validator, non_empty};
use crate::json::ValueExt;
use crate::name_formats::{LABEL_VALUE, QUALIFIED_NAME};
use crate::server::sops::is_encrypted;

/// Validates a selector that is a plain map of labels, such as a Service's.
pub(super) fn label_map<'v>(validator: &mut Validator<'v>, labels: &'v Value) {
    for (key, value) in labels.members() {
        validator.key(SELECTOR, key, value, &QUALIFIED_NAME);
        validator.format(SELECTOR, value, &LABEL_VALUE);
    }
}

/// Validates a selector with `matchLabels` and `matchExpressions`.
pub(super) fn label_selector<'v>(validator: &mut Validator<'v>, selector: &'v Value) {
    label_map(validator, &selector["matchLabels"]);
    for expression in selector["matchExpressions"].as_items() {
        requirement(validator, expression, "In, NotIn, Exists or DoesNotExist");
        label_values(validator, expression);
    }
}

/// Validates one of the `matchExpressions` that a node must meet, whose values Kubernetes checks
/// from 1.33.
pub(super) fn required_node_requirement<'v>(validator: &mut Validator<'v>, expression: &'v Value) {
    node_requirement(validator, expression);
    if validator.is_since(33) {
        label_values(validator, expression);
    }
}

/// Validates one of the `matchExpressions` that select nodes, which can also compare numbers.
pub(super) fn node_requirement<'v>(validator: &mut Validator<'v>, expression: &'v Value) {
    if !matches!(expression["operator"].as_str(), Some("Gt" | "Lt")) {
        let operators = "In, NotIn, Exists, DoesNotExist, Gt or Lt";
        return requirement(validator, expression, operators);
    }
    requirement_key(validator, expression);
    if expression["values"].as_items().len() != 1 {
        let problem = "must have exactly one value, since it compares numbers";
        validator.refuse(SELECTOR, expression, problem, "Give one number, in quotes.");
    }
}

/// Validates a requirement's values. Kubernetes once accepted any, and lets an object keep those.
fn label_values<'v>(validator: &mut Validator<'v>, expression: &'v Value) {
    validator.with_ratcheting(Ratcheting::Unchanged, |validator| {
        for value in expression["values"].as_items() {
            validator.format(SELECTOR, value, &LABEL_VALUE);
        }
    });
}

/// Validates a requirement's key and operator. `operators` lists the valid ones for a message.
fn requirement<'v>(validator: &mut Validator<'v>, expression: &'v Value, operators: &str) {
    requirement_key(validator, expression);
    let (operator, values) = (&expression["operator"], &expression["values"]);
    match (non_empty(operator), values.as_items()) {
        (Some(name @ ("In" | "NotIn")), []) => {
            let problem = format!("has the operator {name}, but no values");
            let remedy = "Add values, or use Exists or DoesNotExist.";
            validator.refuse(SELECTOR, expression, problem, remedy);
        }
        (Some(name @ ("Exists" | "DoesNotExist")), [_, ..]) => {
            let problem = format!("is not allowed with the operator {name}");
            let remedy = "Remove the values, or use In or NotIn.";
            validator.refuse(SELECTOR, values, problem, remedy);
        }
        (Some("In" | "NotIn" | "Exists" | "DoesNotExist"), _) => {}
        (None, _) => {
            let remedy = format!("Use {operators}.");
            validator.refuse(SELECTOR, expression, "has no operator", remedy);
        }
        _ => {
            let remedy = format!("Use {operators}.");
            validator.refuse(SELECTOR, operator, "is not an operator", remedy);
        }
    }
}

fn requirement_key<'v>(validator: &mut Validator<'v>, expression: &'v Value) {
    validator.format(SELECTOR, &expression["key"], &QUALIFIED_NAME);
    if non_empty(&expression["key"]).is_none() {
        validator.refuse(SELECTOR, expression, "has no key", "Give the label's key.");
    }
}

/// The entries of a plain map of labels that `labels` lacks.
pub(super) fn unmet_labels<'v>(wanted: &'v Value, labels: &Value) -> Vec<&'v Value> {
    let is_unmet = |(key, value): &(&String, &Value)| {
        labels[key.as_str()] != **value && !is_encrypted(&labels[key.as_str()])
    };
    let unmet = wanted.members().filter(is_unmet);
    unmet.map(|(_, value)| value).collect()
}

/// The entries of a selector's `matchLabels` and `matchExpressions` that `labels` does not meet.
pub(super) fn unmet_requirements<'v>(selector: &'v Value, labels: &Value) -> Vec<&'v Value> {
    let is_unmet = |expression: &&Value| {
        let Some(key) = non_empty(&expression["key"]) else {
            return false;
        };
        let (label, values) = (labels.get(key), expression["values"].as_items());
        let is_listed = label.is_some_and(|label| values.contains(label));
        match expression["operator"].as_str() {
            _ if is_encrypted(&expression["key"]) => false,
            Some("In") => !is_listed && !values.is_empty(),
            Some("NotIn") => is_listed,
            Some("Exists") => label.is_none(),
            Some("DoesNotExist") => label.is_some(),
            _ => false,
        }
    };
    let mut unmet = unmet_labels(&selector["matchLabels"], labels);
    let expressions = selector["matchExpressions"].as_items();
    unmet.extend(expressions.iter().filter(is_unmet));
    unmet
}
