//! Validation of `createOnly` entries.

use super::conditions::version_as_string;
use super::operands::{self, single_value};
use super::{ValidationResult, each, not_empty, reject_if};
use crate::json::JsonRef;
use crate::settings::error::Invalid;
use crate::settings::{Allow, CreateOnly, Operand, Rule, Transition};
use crate::value::{Compare, MaxStep, Precision, ValueList, is_zero_scalar};

/// Rejects options that contradict each other.
pub fn entry(rule: &Rule, entry: &CreateOnly) -> ValidationResult {
    not_empty("path", &entry.path)?;
    each("allow", &entry.allow, |allow| allowed(entry, *allow))?;
    reject_if(entry.default.is_some() && entry.zero_is_unset, || {
        Invalid::DefaultWith("zeroIsUnset").at("default")
    })?;
    reject_if(entry.empty_is_value && entry.zero_is_unset, || {
        Invalid::EmptyWithZero.at("emptyIsValue")
    })?;
    reject_if(
        entry.precision.is_some() && !entry.compare.is_for_versions(),
        || Invalid::UnusedPrecision.at("precision"),
    )?;
    if let Some(step) = &entry.max_step {
        max_step(entry, step.root()).map_err(|error| error.in_key("maxStep"))?;
    }
    if let Some(step) = &entry.max_step_down {
        max_step_down(entry, step.root()).map_err(|error| error.in_key("maxStepDown"))?;
    }
    if let Some(operand) = &entry.default_from {
        default_from(rule, entry, operand).map_err(|error| error.in_key("defaultFrom"))?;
    }
    if let Some(transitions) = &entry.transitions {
        not_empty("transitions", transitions)?;
        each("transitions", transitions, |transition| {
            validate_transition(entry, transition)
        })?;
    }
    Ok(())
}

/// Rejects an `allow` value that the entry's other options rule out.
fn allowed(entry: &CreateOnly, allow: Allow) -> ValidationResult {
    let without_wildcard = entry.path.iter().find(|path| !path.has_wildcard());
    let cause = match (allow, without_wildcard) {
        (Allow::Add | Allow::Remove, Some(path)) => Invalid::NoWildcard(path.clone()),
        _ if entry.could_allow(allow) => return Ok(()),
        (Allow::Increase | Allow::Decrease, _) => Invalid::NoOrder,
        (Allow::Change, _) if entry.max_step.is_some() => Invalid::ChangeWith("maxStep"),
        (Allow::Change, _) if entry.max_step_down.is_some() => Invalid::ChangeWith("maxStepDown"),
        (Allow::Change, _) => Invalid::ChangeWith("transitions"),
        _ => Invalid::DefaultWith(allow.as_str()),
    };
    Err(cause.into())
}

/// Validates `maxStep` against the entry's other options.
fn max_step(entry: &CreateOnly, written: JsonRef<'_>) -> ValidationResult {
    reject_if(!entry.allow.contains(&Allow::Increase), || {
        Invalid::UnusedStep("maxStep", "increase").into()
    })?;
    reject_if(entry.compare == Compare::Cidr, || {
        Invalid::NoStepFor("maxStep", "address ranges").into()
    })?;
    match (MaxStep::parse(written, entry.compare), entry.precision) {
        (None, _) => Err(Invalid::NotAStep(entry.compare).into()),
        (Some(MaxStep::Minor), Some(Precision::Major)) => {
            Err(Invalid::StepFinerThanPrecision.into())
        }
        (Some(_), _) => Ok(()),
    }
}

/// Validates `maxStepDown` against the entry's other options.
fn max_step_down(entry: &CreateOnly, written: JsonRef<'_>) -> ValidationResult {
    let cause = match entry.compare {
        _ if !entry.allow.contains(&Allow::Decrease) => {
            Invalid::UnusedStep("maxStepDown", "decrease")
        }
        Compare::Version | Compare::ImageVersion => Invalid::NoStepFor("maxStepDown", "versions"),
        Compare::Cidr => Invalid::NoStepFor("maxStepDown", "address ranges"),
        compare if MaxStep::parse(written, compare).is_none() => Invalid::NotAStep(compare),
        _ => return Ok(()),
    };
    Err(cause.into())
}

/// Validates `defaultFrom` against the entry's other options.
fn default_from(rule: &Rule, entry: &CreateOnly, operand: &Operand) -> ValidationResult {
    reject_if(entry.default.is_some(), || {
        Invalid::DefaultWith("defaultFrom").into()
    })?;
    reject_if(operand.from.is_some(), || Invalid::FromInDefault.at("from"))?;
    reject_if(operand.object.is_some(), || {
        Invalid::ObjectInDefault.at("object")
    })?;
    single_value(operand)?;
    operands::operand(rule, Some(&entry.path), operand)
}

/// Rejects a transition with a value that nothing could match.
fn validate_transition(entry: &CreateOnly, transition: &Transition) -> ValidationResult {
    let validate_values = |key: &str, values: &ValueList| {
        reject_if(values.iter().next().is_none(), || Invalid::Empty.at(key))?;
        let checked = values.iter().try_for_each(|value| {
            reject_if(!value.is_scalar() || value.is_null(), || {
                Invalid::TransitionNotScalar.into()
            })?;
            reject_if(entry.zero_is_unset && is_zero_scalar(value), || {
                Invalid::TransitionIsZero.into()
            })?;
            version_as_string(value, entry.compare)
        });
        checked.map_err(|error| error.in_key(key))
    };
    validate_values("from", &transition.from).and_then(|()| validate_values("to", &transition.to))
}
