//! Chooses the values to try for a label, so that every way in which a rule may treat it is covered.
//!
//! These are only candidates. The rules' own checks say which edits between them are refused.

use std::collections::BTreeSet;

use field_guard_policy::glob::Glob;
use field_guard_policy::path::Path;
use field_guard_policy::settings::{Condition, CreateOnly, Predicate, Rule};
use field_guard_policy::value::{Compare, Equivalence, scalar_text};

use super::conditions::literals;
use super::edit::{ARBITRARY, example_of};
use super::paths;

/// The values to try for a label that is tested against `tested` under `compare`.
///
/// They are those values and the ones that the rules name. An entry that compares the label in another
/// way adds the spellings that it may treat as equal, and one that allows `increase` or `decrease` adds
/// higher and lower values.
pub fn values_to_try(
    label: &Path,
    tested: Vec<String>,
    compare: Compare,
    rules: &[&Rule],
) -> BTreeSet<String> {
    let mut values = values_named_by_rules(label, rules);
    values.extend(tested);

    let other_comparisons: BTreeSet<Equivalence> = rules
        .iter()
        .flat_map(|rule| paths::overlapping(rule, label))
        .map(|entry| entry.equivalence)
        .filter(|other| other.compare != compare || other.precision.is_some())
        .collect();
    for value in values.clone() {
        for comparison in &other_comparisons {
            values.extend(other_spellings(&value, *comparison));
        }
    }
    values.extend(higher_and_lower(label, &values, rules));
    values
}

/// An arbitrary value, and each value that a rule's transitions or conditions may treat specially.
pub fn values_named_by_rules(label: &Path, rules: &[&Rule]) -> BTreeSet<String> {
    let mut values = BTreeSet::from([ARBITRARY.to_owned()]);
    for rule in rules {
        let in_transitions = create_only_entries(rule, label)
            .flat_map(|entry| entry.transitions.iter().flatten())
            .flat_map(|transition| transition.from.iter().chain(transition.to.iter()))
            .filter_map(scalar_text)
            .map(|glob| example_of(&Glob::from(&*glob)));
        values.extend(in_transitions);

        let in_conditions = rule
            .when_clauses()
            .into_iter()
            .flat_map(|when| when.conditions)
            .filter(|condition| {
                condition.subject.reads_own_object() && condition.subject.path == *label
            })
            .flat_map(values_tested_by);
        values.extend(in_conditions);
    }
    values
}

/// Values that a condition distinguishes from others.
pub fn values_tested_by(condition: &Condition) -> Vec<String> {
    let mut values: Vec<String> = literals(condition)
        .filter_map(scalar_text)
        .map(String::from)
        .collect();
    match &condition.predicate {
        Predicate::Matches(globs) => values.extend(globs.iter().map(example_of)),
        Predicate::Ordered(..) => {
            let extremes = extremes(condition.compare.unwrap_or_default());
            values.extend(extremes.into_iter().flatten().map(String::from));
        }
        Predicate::In(_) | Predicate::SameAs(_) | Predicate::Exists | Predicate::Changed => {}
    }
    values
}

/// A very low value and a very high one. `None` if the comparison gives strings no order.
pub fn extremes(compare: Compare) -> Option<[&'static str; 2]> {
    match compare {
        Compare::Quantity => Some(["0", "1E"]),
        Compare::Duration => Some(["0s", "999999h"]),
        Compare::Version => Some(["0.0.0", "999999.0.0"]),
        Compare::ImageVersion => Some(["image:0", "image:999999"]),
        Compare::Cidr => Some(["0.0.0.0/32", "0.0.0.0/0"]),
        Compare::Exact | Compare::IgnoreCase => None,
    }
}

/// A rule's `createOnly` entries that cover a label.
fn create_only_entries<'r>(rule: &'r Rule, label: &Path) -> impl Iterator<Item = &'r CreateOnly> {
    let entries = rule.create_only.iter();
    entries.filter(|entry| entry.path.iter().any(|path| path.overlaps(label)))
}

/// Higher and lower values than these, if an entry lets the label increase or decrease.
fn higher_and_lower(label: &Path, values: &BTreeSet<String>, rules: &[&Rule]) -> Vec<String> {
    let far: BTreeSet<&str> = rules
        .iter()
        .flat_map(|rule| create_only_entries(rule, label))
        .filter(|entry| entry.info().needs_order)
        .filter_map(|entry| extremes(entry.compare))
        .flatten()
        .collect();
    if far.is_empty() {
        return Vec::new();
    }
    // `maxStep` allows only nearby values.
    let near = values.iter().flat_map(|value| step_each_number(value));
    near.chain(far.into_iter().map(String::from)).collect()
}

/// Other strings that a loose comparison may treat as equal to a value.
fn other_spellings(value: &str, comparison: Equivalence) -> Vec<String> {
    let mut spellings = match comparison.compare {
        Compare::Exact => Vec::new(),
        Compare::IgnoreCase => vec![value.to_uppercase(), value.to_lowercase()],
        Compare::Quantity | Compare::Duration => vec![format!("0{value}")],
        Compare::Version => vec![match value.strip_prefix('v') {
            Some(bare) => bare.to_owned(),
            None => format!("v{value}"),
        }],
        Compare::ImageVersion => vec![format!("mirror/{value}")],
        Compare::Cidr => vec![value.replace('/', "/0")],
    };
    if comparison.precision.is_some() {
        spellings.extend([format!("{value}.1"), format!("{value}-rc1")]);
        spellings.extend(step_last_number(value));
    }
    spellings
}

/// A value with the number at its end lower by one, and higher by one.
fn step_last_number(value: &str) -> Vec<String> {
    let prefix = value.trim_end_matches(|character: char| character.is_ascii_digit());
    let Ok(number) = value[prefix.len()..].parse::<u64>() else {
        return Vec::new();
    };
    [number.checked_sub(1), number.checked_add(1)]
        .into_iter()
        .flatten()
        .map(|stepped| format!("{prefix}{stepped}"))
        .collect()
}

/// A version, a quantity or a duration with each of its numbers in turn lower and higher by one.
fn step_each_number(value: &str) -> Vec<String> {
    let is_digit = |index: usize| value.as_bytes().get(index).is_some_and(u8::is_ascii_digit);
    let mut stepped = Vec::new();
    for end_of_number in (1..=value.len()).filter(|end| is_digit(end - 1) && !is_digit(*end)) {
        let (start, rest) = value.split_at(end_of_number);
        for start in step_last_number(start) {
            stepped.push(start + rest);
        }
    }
    stepped
}
