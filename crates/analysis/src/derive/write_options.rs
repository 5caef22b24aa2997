//! Writes what an entry denies as the options that allow everything else.

use field_guard_apiserver::Schema;

use super::entry::{AbsentValue, AllowedTransition, DeniedModifications, DerivedEntry};
use super::write_conditions::compare_name;
use super::yaml;
use crate::crd_translation::schema::{CelType, is_never_empty, is_set, parent_schema, schema_at};
use crate::crd_translation::{ChangeDirection, ChangeType, Constant, PatternStep};

/// The options of an entry, ready to be written.
#[derive(PartialEq)]
pub struct WrittenOptions {
    /// The lines of YAML for every option but `emptyIsValue`.
    pub lines: Vec<String>,
    /// The value of `emptyIsValue`, or `None` if it makes no difference, so that the entry can be
    /// grouped with any other.
    pub empty_is_value: Option<bool>,
}

/// Returns the options of an entry.
pub fn of(entry: &DerivedEntry, root: Schema<'_>) -> WrittenOptions {
    let modifications = entry.options.modifications.as_ref();
    let may_be_set = allows_under_conditions(entry, ChangeType::Set);
    // `allow: [set]` already permits a change from "", as long as an empty string counts as unset.
    let from_empty_string = DeniedModifications::AllExcept(vec![AllowedTransition {
        from: Some(vec![Constant::String("".into())]),
        to: None,
    }]);
    let is_set_once = may_be_set && modifications == Some(&from_empty_string);

    let mut lines = Vec::new();
    let allowed = allowed_words(entry, root);
    if !allowed.is_empty() {
        lines.push(format!("allow: {}", yaml::list(allowed)));
    }
    match modifications {
        Some(DeniedModifications::InDirection(_, compare)) => {
            lines.extend(compare_name(*compare).map(|name| format!("compare: {name}")));
        }
        Some(DeniedModifications::AllExcept(transitions)) if !is_set_once => {
            lines.push("transitions:".to_owned());
            for AllowedTransition { from, to } in transitions {
                let (from, to) = (values(from), values(to));
                lines.push(format!("  - {{from: {from}, to: {to}}}"));
            }
        }
        _ => {}
    }
    if let Some(AbsentValue::Default(value)) = &entry.options.absent {
        lines.push(format!("default: {}", yaml::constant(value)));
    }

    let empty_is_value = if is_set_once || entry.options.absent == Some(AbsentValue::EmptyList) {
        Some(false)
    } else {
        let differs_from_unset = schema_at(root, &entry.path).is_some_and(|schema| {
            matches!(CelType::of(schema), CelType::List | CelType::Unknown)
                || (may_be_set && modifications.is_some() && !is_never_empty(schema))
        });
        differs_from_unset.then_some(true)
    };
    WrittenOptions {
        lines,
        empty_is_value,
    }
}

/// Returns the words of an entry's `allow`.
fn allowed_words(entry: &DerivedEntry, root: Schema<'_>) -> Vec<String> {
    let allows = |change: ChangeType| !entry.denies(change) && change.at(&entry.path).is_some();
    // In a set no item can be duplicated, which is all that `change` would allow.
    let is_in_a_set = entry.path.steps().last() == Some(&PatternStep::ByValue)
        && parent_schema(root, &entry.path).is_some_and(is_set);
    let modifications = entry.options.modifications.as_ref();
    let denied_direction = match modifications {
        Some(DeniedModifications::InDirection(direction, _)) => Some(*direction),
        _ => None,
    };
    [
        ("set", allows_under_conditions(entry, ChangeType::Set)),
        ("unset", allows_under_conditions(entry, ChangeType::Unset)),
        ("change", modifications.is_none() && !is_in_a_set),
        ("increase", denied_direction == Some(ChangeDirection::Down)),
        ("decrease", denied_direction == Some(ChangeDirection::Up)),
        ("add", allows(ChangeType::Added)),
        ("remove", allows(ChangeType::Removed)),
    ]
    .into_iter()
    .filter(|(_, is_allowed)| *is_allowed)
    .map(|(word, _)| word.to_owned())
    .collect()
}

/// Returns whether an entry allows a change that can happen while its conditions hold. Allowing one that
/// the conditions rule out would only puzzle a reader.
fn allows_under_conditions(entry: &DerivedEntry, change: ChangeType) -> bool {
    !entry.denies(change)
        && change
            .at(&entry.path)
            .is_some_and(|updates| updates.and(&entry.when).is_satisfiable())
}

/// Writes the `from` or the `to` of a transition.
fn values(values: &Option<Vec<Constant>>) -> String {
    match values.as_deref() {
        None => yaml::string("*"),
        Some([value]) => yaml::constant(value),
        Some(values) => yaml::list(values.iter().map(yaml::constant)),
    }
}
