//! Validation of conditions and operands.

use super::{ValidationResult, each, namespace, not_empty, reject_if, target};
use crate::json::JsonRef;
use crate::names::{LAST_APPLIED_KEYS, is_object_name};
use crate::path::{Path, Step};
use crate::settings::error::Invalid;
use crate::settings::{
    Check, Condition, LiteralOrOperand, Location, Operand, OperandStart, OtherObject, Predicate,
    Rule, Scale, WhenClause,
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
    if let Some(object) = &condition.object {
        with_object(condition, object)?;
    }
    operator(condition)?;
    for (keys, operand) in condition.own_object_operands() {
        let location = keys.into_iter().fold(Location::default(), Location::key);
        let checked = own_operand(rule, when.paths, operand)
            .and_then(|()| item_in_one_object(when, condition, operand));
        checked.map_err(|error| error.within(location))?;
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
        && (compare != Compare::Duration || literal.as_str().is_some());
    reject_if(!is_ordered, || Invalid::UnorderedLiteral(compare).into())
}

/// Rejects a version that is written as a number, since YAML reads `1.30` as 1.3.
pub fn version_as_string(literal: JsonRef<'_>, compare: Compare) -> ValidationResult {
    reject_if(compare.is_for_versions() && literal.is_number(), || {
        Invalid::VersionAsNumber.into()
    })
}

/// Validates an operand that reads the request's own object. `paths` are those of its entry, if it
/// has one.
pub fn own_operand(rule: &Rule, paths: Option<&[Path]>, operand: &Operand) -> ValidationResult {
    let reject = |cause: Invalid| Err(cause.at(operand.key()));
    if operand.start == OperandStart::Item {
        let Some(paths) = paths else {
            return reject(Invalid::ItemOutsideEntry);
        };
        if let Some(path) = paths.iter().find(|path| !path.has_wildcard()) {
            return reject(Invalid::ItemWithoutWildcard(path.clone()));
        }
    }
    let Some(replicas_path) = rule.scale.as_ref().map(Scale::replicas_path) else {
        return Ok(());
    };
    let keys = operand.path.plain_keys().unwrap_or_default();
    let is_in_a_scale =
        operand.path == replicas_path || matches!(keys[..], ["metadata", "name" | "namespace"]);
    if operand.start == OperandStart::Root && is_in_a_scale {
        Ok(())
    } else {
        reject(Invalid::NotInScale(operand.path.clone(), replicas_path))
    }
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
    let Some(check) = check.filter(|_| operand.start == OperandStart::Item) else {
        return Ok(());
    };
    let error = |key: &'static str| Invalid::ItemIsIncomingOnly(key, check.info().key).at(key);
    reject_if(operand.from.is_some(), || error("from"))?;
    reject_if(matches!(condition.predicate, Predicate::Changed), || {
        error("changed")
    })
}

/// Validates a condition that reads another object.
fn with_object(condition: &Condition, object: &OtherObject) -> ValidationResult {
    let subject = &condition.subject;
    let error = |key: &'static str| Invalid::ObjectWith(key).at(key);
    reject_if(subject.start == OperandStart::Item, || error("item"))?;
    reject_if(subject.from.is_some(), || error("from"))?;
    reject_if(matches!(condition.predicate, Predicate::Changed), || {
        error("changed")
    })?;
    other_object(object).map_err(|error| error.in_key("object"))?;
    let is_secret = object.target.group().is_empty() && object.target.kind == "Secret";
    reject_if(is_secret && may_reach_secret_data(&subject.path), || {
        Invalid::SecretData(subject.path.clone()).at("path")
    })
}

/// Validates a condition's `object`.
fn other_object(object: &OtherObject) -> ValidationResult {
    target(&object.target)?;
    namespace(&object.namespace)?;
    match &object.name {
        LiteralOrOperand::Literal(name) if is_surely_a_path(name, object) => {
            Err(Invalid::PathAsName(name.clone()).at("name"))
        }
        LiteralOrOperand::Literal(name) => reject_if(!is_object_name(name), || {
            Invalid::NotA(name.clone(), "an object's name").at("name")
        }),
        LiteralOrOperand::Operand(operand) => {
            single_value(operand).map_err(|error| error.in_key("name"))
        }
    }
}

/// Whether a literal name was clearly meant as a path. Such an object would never be found, and the
/// condition would silently treat it as missing.
fn is_surely_a_path(name: &str, object: &OtherObject) -> bool {
    let is_a_namespace = object.target.group().is_empty() && object.target.kind == "Namespace";
    matches!(name, "metadata.name" | "metadata.namespace")
        || (is_a_namespace && name.contains('.') && is_object_name(name))
}

/// Rejects an operand that could select several values.
pub fn single_value(operand: &Operand) -> ValidationResult {
    reject_if(operand.path.has_wildcard(), || {
        Invalid::WildcardInOperand(operand.path.clone()).at(operand.key())
    })
}

fn may_reach_secret_data(path: &Path) -> bool {
    match path.steps().first().and_then(Step::literal_key) {
        Some("type" | "immutable") => false,
        Some("metadata") => path.overlaps(&Path::from_keys(&LAST_APPLIED_KEYS)),
        _ => true,
    }
}
