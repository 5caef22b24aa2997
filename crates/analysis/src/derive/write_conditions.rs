//! Writes an entry's assertions as the conditions of a `when`.

use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;

use field_guard_policy::path::print::is_plain_key;
use field_guard_policy::quote::quoted;

use super::entry::DerivedEntry;
use super::yaml;
use crate::crd_translation::conjunction::Conjunction;
use crate::crd_translation::fact::{
    Assertion, CompareAs, Constant, Fact, FieldRef, RelationKind, RelationOperand, UpdateSide,
    ValueTest,
};
use crate::crd_translation::path::PathPattern;

/// One condition, which prints as a YAML flow mapping.
#[derive(PartialEq)]
pub struct WrittenCondition {
    /// The keys before the operator, as YAML.
    subject: String,
    operator: &'static str,
    argument: ConditionArgument,
}

/// The value of a condition's operator, as YAML.
#[derive(PartialEq)]
enum ConditionArgument {
    One(String),
    List(BTreeSet<String>),
}

impl fmt::Display for WrittenCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let argument = match &self.argument {
            ConditionArgument::One(value) => value.clone(),
            ConditionArgument::List(values) => yaml::list(values.iter().cloned()),
        };
        write!(f, "{{{}, {}: {argument}}}", self.subject, self.operator)
    }
}

impl WrittenCondition {
    fn new(subject: String, operator: &'static str, argument: impl ToString) -> Self {
        WrittenCondition {
            subject,
            operator,
            argument: ConditionArgument::One(argument.to_string()),
        }
    }

    fn with_list(subject: String, operator: &'static str, item: String) -> Self {
        WrittenCondition {
            subject,
            operator,
            argument: ConditionArgument::List([item].into()),
        }
    }

    /// Creates an `in` condition, or a `notIn` condition unless `holds`.
    fn equals(subject: String, value: &Constant, holds: bool) -> Self {
        let operator = if holds { "in" } else { "notIn" };
        WrittenCondition::with_list(subject, operator, yaml::constant(value))
    }

    /// Adds the values of `other`, if both list values for the same subject under this operator.
    pub fn absorb(&mut self, other: &WrittenCondition, operator: &str) -> bool {
        let is_similar = self.subject == other.subject
            && self.operator == operator
            && other.operator == operator;
        match (&mut self.argument, &other.argument) {
            (ConditionArgument::List(own), ConditionArgument::List(more)) if is_similar => {
                own.extend(more.iter().cloned());
                true
            }
            _ => false,
        }
    }
}

/// Returns the conditions of an entry.
pub fn of(entry: &DerivedEntry) -> Vec<WrittenCondition> {
    let mut conditions: Vec<WrittenCondition> = Vec::new();
    for assertion in entry.when.iter() {
        for condition in for_assertion(assertion, &entry.when) {
            let is_merged = conditions
                .iter_mut()
                .any(|earlier| *earlier == condition || earlier.absorb(&condition, "notIn"));
            if !is_merged {
                conditions.push(condition);
            }
        }
    }
    conditions
}

/// Returns the value of `compare`, or `None` for the default.
pub fn compare_name(compare: CompareAs) -> Option<&'static str> {
    match compare {
        CompareAs::Exact => None,
        CompareAs::Quantity => Some("quantity"),
        CompareAs::Duration => Some("duration"),
    }
}

fn for_assertion(assertion: &Assertion, all: &Conjunction) -> Vec<WrittenCondition> {
    let exists = |field: FieldRef| WrittenCondition::new(subject(&field, ""), "exists", true);
    let changed = |path, is_changed: bool| {
        WrittenCondition::new(
            subject(&UpdateSide::Stored.at(path), ""),
            "changed",
            is_changed,
        )
    };
    match &assertion.fact {
        Fact::Passes(field, test) => for_test(field, test, assertion.holds, all)
            .into_iter()
            .collect(),
        // `changed` is also true of a value that is set or unset, and false of one that is in neither object.
        Fact::Changed(path) => {
            let [stored, incoming] = FieldRef::both(path).map(exists);
            vec![stored, incoming, changed(path, true)]
        }
        Fact::Unchanged(path) => vec![exists(UpdateSide::Stored.at(path)), changed(path, false)],
        Fact::Related(left, relation, right, compare) => {
            let condition = for_relation(left, *relation, right, *compare, assertion.holds);
            condition.into_iter().collect()
        }
        Fact::Unknown(_) => Vec::new(),
    }
}

/// Returns the condition for a test, or `None` if another condition implies it.
fn for_test(
    field: &FieldRef,
    test: &ValueTest,
    holds: bool,
    all: &Conjunction,
) -> Option<WrittenCondition> {
    // "Present and not true" reads better as "false".
    let is_false =
        all.contains(&field.is(ValueTest::Present)) && all.contains(&field.is_not(ValueTest::TRUE));
    let whole = subject(field, "");
    Some(match test {
        ValueTest::Present if is_false => return None,
        ValueTest::Equal(Constant::Boolean(_)) if is_false => {
            WrittenCondition::equals(whole, &Constant::Boolean(false), true)
        }
        ValueTest::Present | ValueTest::NonEmpty => WrittenCondition::new(whole, "exists", holds),
        ValueTest::Equal(value) => WrittenCondition::equals(whole, value, holds),
        ValueTest::Matches(glob) => {
            let operator = if holds { "matches" } else { "notMatches" };
            WrittenCondition::with_list(whole, operator, yaml::string(glob))
        }
        ValueTest::HasItem {
            keys,
            field: item_field,
            value,
        } => {
            let suffix = item_suffix(keys, item_field.as_deref());
            WrittenCondition::equals(subject(field, &suffix), value, holds)
        }
    })
}

/// Writes the steps from a list to a field of the items that have some keys, such as `[type=Ready].status`.
fn item_suffix(keys: &[(String, Rc<str>)], field: Option<&str>) -> String {
    let terms: Vec<String> = keys
        .iter()
        .map(|(key, value)| {
            if is_plain_key(value) {
                format!("{key}={value}")
            } else {
                format!("{key}={}", quoted(value))
            }
        })
        .collect();
    let item = if terms.is_empty() {
        "*".to_owned()
    } else {
        terms.join(",")
    };
    match field {
        None => format!("[{item}]"),
        Some(name) if is_plain_key(name) => format!("[{item}].{name}"),
        Some(name) => format!("[{item}]{}", PathPattern::default().field(name)),
    }
}

/// Returns the condition for a relation. It is `None` for two constants, which no translation relates.
fn for_relation(
    left: &RelationOperand,
    relation: RelationKind,
    right: &RelationOperand,
    compare: CompareAs,
    holds: bool,
) -> Option<WrittenCondition> {
    // It reads best with the incoming value first, and a constant last.
    let rank = |operand: &RelationOperand| match operand {
        RelationOperand::Field(field) => Some(field.side),
        RelationOperand::Constant(_) => None,
    };
    let is_swapped = rank(right) > rank(left);
    let (first, second) = if is_swapped {
        (right, left)
    } else {
        (left, right)
    };
    let RelationOperand::Field(field) = first else {
        return None;
    };
    let mut own_subject = subject(field, "");
    if let Some(name) = compare_name(compare) {
        own_subject += &format!(", compare: {name}");
    }
    let argument = match second {
        RelationOperand::Constant(value) if relation == RelationKind::Equal => {
            return Some(WrittenCondition::equals(own_subject, value, holds));
        }
        RelationOperand::Constant(value) => yaml::constant(value),
        RelationOperand::Field(other) => format!("{{{}}}", subject(other, "")),
    };
    let operator = match (relation, is_swapped) {
        (RelationKind::Equal, _) if holds => "sameAs",
        (RelationKind::Equal, _) => "notSameAs",
        (RelationKind::Less, false) => "below",
        (RelationKind::Less, true) => "above",
        (RelationKind::LessOrEqual, false) => "atMost",
        (RelationKind::LessOrEqual, true) => "atLeast",
    };
    Some(WrittenCondition::new(own_subject, operator, argument))
}

/// Writes the keys that name a field: `path` or `item`, and `from`. `suffix` continues the path.
fn subject(field: &FieldRef, suffix: &str) -> String {
    let (key, start) = match field.path.member() {
        Some(member) => ("item", member.steps().len()),
        None => ("path", 0),
    };
    let relative = PathPattern::new(&field.path.steps()[start..]);
    let path = yaml::string(&format!("{relative}{suffix}"));
    match field.side {
        UpdateSide::Stored => format!("{key}: {path}"),
        UpdateSide::Incoming => format!("{key}: {path}, from: incoming"),
    }
}
