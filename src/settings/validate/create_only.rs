//! Options of a `createOnly` entry that contradict each other.

use super::conditions::{one_value, reading, version_as_text};
use super::{Checked, each, filled, refuse_if};
use crate::json::Node;
use crate::settings::error::Flaw;
use crate::settings::{Allow, CreateOnly, Operand, Rule, Transition};
use crate::value::{MaxStep, Precision, Values, is_zero_scalar};

pub fn entry(rule: &Rule, entry: &CreateOnly) -> Checked {
    filled("path", &entry.path)?;
    each("allow", &entry.allow, |word| allowed(entry, *word))?;
    refuse_if(entry.default.is_some() && entry.zero_is_unset, || {
        Flaw::DefaultWith("zeroIsUnset").at("default")
    })?;
    refuse_if(entry.empty_is_value && entry.zero_is_unset, || {
        Flaw::EmptyWithZero.at("emptyIsValue")
    })?;
    refuse_if(
        entry.precision.is_some() && !entry.compare.is_for_versions(),
        || Flaw::IdlePrecision.at("precision"),
    )?;
    if let Some(step) = &entry.max_step {
        max_step(entry, step.root()).map_err(|error| error.in_key("maxStep"))?;
    }
    if let Some(operand) = &entry.default_from {
        default_from(rule, entry, operand).map_err(|error| error.in_key("defaultFrom"))?;
    }
    if let Some(transitions) = &entry.transitions {
        filled("transitions", transitions)?;
        each("transitions", transitions, |it| transition(entry, it))?;
    }
    Ok(())
}

fn allowed(entry: &CreateOnly, word: Allow) -> Checked {
    let without_wildcard = entry.path.iter().find(|path| !path.has_wildcard());
    let flaw = match (word, without_wildcard) {
        (Allow::Add | Allow::Remove, Some(path)) => Flaw::NoWildcard(path.clone()),
        _ if entry.could_allow(word) => return Ok(()),
        (Allow::Increase | Allow::Decrease, _) => Flaw::NoOrder,
        (Allow::Change, _) if entry.max_step.is_some() => Flaw::ChangeWith("maxStep"),
        (Allow::Change, _) => Flaw::ChangeWith("transitions"),
        _ => Flaw::DefaultWith(word.word()),
    };
    Err(flaw.into())
}

fn max_step(entry: &CreateOnly, written: Node<'_>) -> Checked {
    refuse_if(!entry.allow.contains(&Allow::Increase), || {
        Flaw::StepWithoutIncrease.into()
    })?;
    match (MaxStep::read(written, entry.compare), entry.precision) {
        (None, _) => Err(Flaw::NotAStep(entry.compare).into()),
        (Some(MaxStep::Minor), Some(Precision::Major)) => Err(Flaw::StepFinerThanPrecision.into()),
        (Some(_), _) => Ok(()),
    }
}

fn default_from(rule: &Rule, entry: &CreateOnly, operand: &Operand) -> Checked {
    refuse_if(entry.default.is_some(), || {
        Flaw::DefaultWith("defaultFrom").into()
    })?;
    refuse_if(operand.from.is_some(), || Flaw::FromInDefault.at("from"))?;
    one_value(operand)?;
    reading(rule, Some(&entry.path), operand)
}

fn transition(entry: &CreateOnly, transition: &Transition) -> Checked {
    let end = |key: &str, values: &Values| {
        refuse_if(values.iter().next().is_none(), || Flaw::Empty.at(key))?;
        let checked = values.iter().try_for_each(|value| {
            refuse_if(!value.is_scalar() || value.is_null(), || {
                Flaw::NotAState.into()
            })?;
            refuse_if(entry.zero_is_unset && is_zero_scalar(value), || {
                Flaw::ZeroState.into()
            })?;
            version_as_text(value, entry.compare)
        });
        checked.map_err(|error| error.in_key(key))
    };
    end("from", &transition.from).and_then(|()| end("to", &transition.to))
}
