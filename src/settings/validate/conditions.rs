//! Conditions and operands that contradict themselves, or read what is not there for them.

use super::{Checked, each, filled, namespace, refuse_if, target};
use crate::json::Node;
use crate::names::is_object_name;
use crate::path::{Path, Step};
use crate::settings::error::{Flaw, SettingsError};
use crate::settings::{
    Check, Condition, Location, Operand, OrOperand, OtherObject, Predicate, Rule, Start, When,
};
use crate::value::{Compare, Equivalence};
use crate::walk::LAST_APPLIED;

pub fn of_rule(rule: &Rule) -> Checked {
    rule.whens().into_iter().try_for_each(|when| {
        each("when", when.conditions, |it| condition(rule, &when, it))
            .map_err(|error| error.within(when.owner()))
    })
}

fn condition(rule: &Rule, when: &When<'_>, condition: &Condition) -> Checked {
    if let Some(object) = &condition.object {
        with_object(condition, object)?;
    }
    operator(condition)?;
    for (keys, operand) in condition.own_readings() {
        let place = keys
            .iter()
            .fold(Location::default(), |place, key| place.key(key));
        let checked =
            reading(rule, when.paths, operand).and_then(|()| one_sided(when, condition, operand));
        checked.map_err(|error| error.within(place))?;
    }
    Ok(())
}

fn operator(condition: &Condition) -> Checked {
    let (key, compare) = (condition.operator(), condition.compare.unwrap_or_default());
    let compares_nothing = || {
        refuse_if(condition.compare.is_some(), || {
            Flaw::IdleCompare(key).at("compare")
        })
    };
    match &condition.predicate {
        Predicate::In(listed) => {
            refuse_if(listed.iter().next().is_none(), || Flaw::Empty.at(key))?;
            (listed
                .iter()
                .try_for_each(|it| version_as_text(it, compare)))
            .map_err(|it| it.in_key(key))
        }
        Predicate::Matches(globs) => filled(key, globs).and_then(|()| compares_nothing()),
        Predicate::Exists => compares_nothing(),
        Predicate::SameAs(_) => Ok(()),
        Predicate::Changed => refuse_if(condition.subject.from.is_some(), || {
            Flaw::FromWithChanged.at("from")
        }),
        Predicate::Ordered(..) if compare == Compare::IgnoreCase => {
            Err(Flaw::NoOrderFor(key).at("compare"))
        }
        Predicate::Ordered(_, bound) => match &**bound {
            OrOperand::Operand(_) => Ok(()),
            OrOperand::Literal(literal) => {
                ordered_literal(literal.root(), compare).map_err(|it| it.in_key(key))
            }
        },
    }
}

fn ordered_literal(literal: Node<'_>, compare: Compare) -> Checked {
    version_as_text(literal, compare)?;
    let is_ordered = Equivalence::of(compare).measure(literal).is_some()
        && (compare != Compare::Duration || literal.text().is_some());
    refuse_if(!is_ordered, || Flaw::UnorderedLiteral(compare).into())
}

/// YAML reads `1.30` as the number 1.3.
pub fn version_as_text(literal: Node<'_>, compare: Compare) -> Checked {
    refuse_if(compare.is_for_versions() && literal.is_number(), || {
        Flaw::VersionAsNumber.into()
    })
}

/// An operand that reads the request's own object. `paths` are those of its entry, if it has one.
pub fn reading(rule: &Rule, paths: Option<&[Path]>, operand: &Operand) -> Checked {
    let refuse = |flaw: Flaw| Err(flaw.at(operand.key()));
    if operand.start == Start::Item {
        let Some(paths) = paths else {
            return refuse(Flaw::ItemOutsideEntry);
        };
        if let Some(path) = paths.iter().find(|it| !it.has_wildcard()) {
            return refuse(Flaw::ItemWithoutWildcard(path.clone()));
        }
    }
    let Some(count) = rule.scale.as_ref().map(|it| it.replicas_path()) else {
        return Ok(());
    };
    let keys = operand.path.plain_keys().unwrap_or_default();
    let is_in_a_scale =
        operand.path == count || matches!(keys[..], ["metadata", "name" | "namespace"]);
    match operand.start == Start::Top && is_in_a_scale {
        true => Ok(()),
        false => refuse(Flaw::NotInScale(operand.path.clone(), count)),
    }
}

/// These checks go through one object at a time, so an item has no other side.
fn one_sided(when: &When<'_>, condition: &Condition, operand: &Operand) -> Checked {
    let check = when
        .check
        .filter(|it| matches!(it, Check::References(_) | Check::EscapeHatches(_)));
    let Some(check) = check.filter(|_| operand.start == Start::Item) else {
        return Ok(());
    };
    let refusal = |key: &'static str| Flaw::ItemHasOneSide(key, check.facts().key).at(key);
    refuse_if(operand.from.is_some(), || refusal("from"))?;
    refuse_if(matches!(condition.predicate, Predicate::Changed), || {
        refusal("changed")
    })
}

fn with_object(condition: &Condition, object: &OtherObject) -> Checked {
    let subject = &condition.subject;
    let refusal = |key: &'static str| Flaw::ObjectWith(key).at(key);
    refuse_if(subject.start == Start::Item, || refusal("item"))?;
    refuse_if(subject.from.is_some(), || refusal("from"))?;
    refuse_if(matches!(condition.predicate, Predicate::Changed), || {
        refusal("changed")
    })?;
    other_object(object).map_err(|error| error.in_key("object"))?;
    let is_secret = object.target.group().is_empty() && object.target.kind == "Secret";
    refuse_if(is_secret && may_reach_secret_data(&subject.path), || {
        Flaw::SecretData(subject.path.clone()).at("path")
    })
}

fn other_object(object: &OtherObject) -> Checked {
    target(&object.target)?;
    namespace(&object.namespace)?;
    match &object.name {
        OrOperand::Literal(name) if is_surely_a_path(name, object) => {
            Err(Flaw::PathAsName(name.clone()).at("name"))
        }
        OrOperand::Literal(name) => refuse_if(!is_object_name(name), || {
            Flaw::NotA(name.clone(), "an object's name").at("name")
        }),
        OrOperand::Operand(operand) => one_value(operand).map_err(|it| it.in_key("name")),
    }
}

/// Such an object would never be found, and the condition would be decided all the same.
fn is_surely_a_path(name: &str, object: &OtherObject) -> bool {
    let is_a_namespace = object.target.group().is_empty() && object.target.kind == "Namespace";
    matches!(name, "metadata.name" | "metadata.namespace")
        || (is_a_namespace && name.contains('.') && is_object_name(name))
}

pub fn one_value(operand: &Operand) -> Result<(), SettingsError> {
    refuse_if(operand.path.has_wildcard(), || {
        Flaw::WildcardInOperand(operand.path.clone()).at(operand.key())
    })
}

fn may_reach_secret_data(path: &Path) -> bool {
    let last_applied = ["metadata", "annotations", LAST_APPLIED].map(Step::field);
    match path.steps().first().and_then(Step::literal_key) {
        Some("type" | "immutable") => false,
        Some("metadata") => path.overlaps(&Path::from_steps(last_applied.into())),
        _ => true,
    }
}
