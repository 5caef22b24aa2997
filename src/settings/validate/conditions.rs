//! Validation of conditions.

use super::operands::{self, namespace_or_operand};
use super::{ValidationResult, each, not_empty, reject_if, target};
use crate::json::JsonRef;
use crate::managed_fields;
use crate::names::LAST_APPLIED_KEYS;
use crate::path::Path;
use crate::settings::error::Invalid;
use crate::settings::{
    Check, Condition, LiteralOrOperand, ObjectQuery, Operand, Predicate, Rule, WhenClause,
};
use crate::value::{Compare, Equivalence};

/// Validates every `when` of a rule.
pub fn of_rule(rule: &Rule) -> ValidationResult {
    rule.when_clauses().into_iter().try_for_each(|when| {
        each("when", when.conditions, |condition| {
            validate_condition(rule, &when, condition)
        })
        .map_err(|error| error.within(when.owner()))
    })
}

/// Validates one condition of a `when`.
fn validate_condition(
    rule: &Rule,
    when: &WhenClause<'_>,
    condition: &Condition,
) -> ValidationResult {
    let subject = &condition.subject;
    if matches!(condition.predicate, Predicate::Changed) {
        reject_if(subject.object.is_some(), || {
            Invalid::ObjectWith("changed").at("changed")
        })?;
        reject_if(subject.starts_at_request(), || {
            Invalid::RequestWith("changed").at("changed")
        })?;
    }
    if let Some(query) = subject.query() {
        object_query(when, query).map_err(|error| error.in_key(condition.operator()))?;
    }
    operator(condition)?;
    for (location, operand) in condition.operands() {
        let checked = operands::operand(rule, when.paths, operand)
            .and_then(|()| item_in_one_object(when, condition, operand));
        checked.map_err(|error| error.within(location))?;
    }
    Ok(())
}

/// Validates an `anyObject` or a `noObject`, apart from its operands.
fn object_query(when: &WhenClause<'_>, query: &ObjectQuery) -> ValidationResult {
    target(&query.target)?;
    reject_if(query.target.is_secret(), || {
        Invalid::ListOfSecrets.at("kind")
    })?;
    if !query.is_for_all_namespaces() {
        namespace_or_operand(query.namespace.as_ref())?;
    }
    each("where", &query.conditions, |condition| {
        listed_subject(condition)?;
        operands::same_key(when.paths, &condition.subject)?;
        operator(condition)
    })
}

/// Rejects a condition in `where` that does not test a stored field of the listed object.
fn listed_subject(condition: &Condition) -> ValidationResult {
    let (subject, operator) = (&condition.subject, condition.operator());
    reject_if(subject.query().is_some(), || {
        Invalid::NestedList(operator).at(operator)
    })?;
    let misplaced = |key: &'static str| Invalid::SubjectInWhere(key).at(key);
    reject_if(!subject.starts_at_root(), || misplaced(subject.key()))?;
    reject_if(subject.object.is_some(), || misplaced("object"))?;
    let unusable = |key: &'static str| Invalid::NotInWhere(key).at(key);
    reject_if(subject.from.is_some(), || unusable("from"))?;
    reject_if(matches!(condition.predicate, Predicate::Changed), || {
        unusable("changed")
    })?;
    for keys in [&managed_fields::KEYS[..], &LAST_APPLIED_KEYS] {
        let removed = Path::from_keys(keys);
        if subject.path.steps().starts_with(removed.steps()) {
            return Err(Invalid::NotListed(removed).at("path"));
        }
    }
    Ok(())
}

/// Validates a condition's operator against its argument and the other keys.
fn operator(condition: &Condition) -> ValidationResult {
    let (key, compare) = (condition.operator(), condition.compare.unwrap_or_default());
    let compares_nothing = || {
        reject_if(condition.compare.is_some(), || {
            Invalid::UnusedCompare(key).at("compare")
        })
    };
    match &condition.predicate {
        Predicate::In(listed) => {
            reject_if(listed.iter().next().is_none(), || Invalid::Empty.at(key))?;
            listed
                .iter()
                .try_for_each(|value| version_as_string(value, compare))
                .map_err(|error| error.in_key(key))
        }
        Predicate::Matches(globs) => not_empty(key, globs).and_then(|()| compares_nothing()),
        Predicate::Exists => compares_nothing(),
        Predicate::SameAs(_) => Ok(()),
        Predicate::Changed => reject_if(condition.subject.from.is_some(), || {
            Invalid::FromWithChanged.at("from")
        }),
        Predicate::Ordered(..) if compare == Compare::IgnoreCase => {
            Err(Invalid::NoOrderFor(key).at("compare"))
        }
        Predicate::Ordered(_, bound) => match &**bound {
            LiteralOrOperand::Operand(_) => Ok(()),
            LiteralOrOperand::Literal(literal) => {
                ordered_literal(literal.root(), compare).map_err(|error| error.in_key(key))
            }
        },
    }
}

fn ordered_literal(literal: JsonRef<'_>, compare: Compare) -> ValidationResult {
    version_as_string(literal, compare)?;
    let is_ordered = Equivalence::of(compare).parse_ordered(literal).is_some()
        && (!matches!(compare, Compare::Duration | Compare::Cidr) || literal.as_str().is_some());
    reject_if(!is_ordered, || Invalid::UnorderedLiteral(compare).into())
}

/// Rejects a version that is written as a number, since YAML reads `1.30` as 1.3.
pub fn version_as_string(literal: JsonRef<'_>, compare: Compare) -> ValidationResult {
    reject_if(compare.is_for_versions() && literal.is_number(), || {
        Invalid::VersionAsNumber.into()
    })
}

/// Rejects `from` and `changed` on an `item` in `references` and `escapeHatches`. These checks walk
/// one object at a time, so an item has no stored counterpart.
fn item_in_one_object(
    when: &WhenClause<'_>,
    condition: &Condition,
    operand: &Operand,
) -> ValidationResult {
    let check = when
        .check
        .filter(|check| matches!(check, Check::References(_) | Check::EscapeHatches(_)));
    let Some(check) = check.filter(|_| operand.starts_at_item()) else {
        return Ok(());
    };
    let error = |key: &'static str| Invalid::ItemIsIncomingOnly(key, check.info().key).at(key);
    reject_if(operand.from.is_some(), || error("from"))?;
    reject_if(matches!(condition.predicate, Predicate::Changed), || {
        error("changed")
    })
}
