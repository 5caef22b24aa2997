//! Writes an entry's assertions as the conditions of a `when`.

use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;

use field_guard_policy::path::print::is_plain_key;
use field_guard_policy::quote::quoted;
use field_guard_policy::settings::Side;
use field_guard_policy::value::Compare;

use super::entry::DerivedEntry;
use super::yaml;
use crate::crd_translation::{
    Assertion, Conjunction, Constant, Fact, FieldRef, PathPattern, RelationKind, RelationOperand,
    ValueTest,
};

/// One condition, which prints as a YAML flow mapping.
#[derive(PartialEq)]
pub struct WrittenCondition {
    /// The keys before the operator, as YAML.
    subject: String,
    operator: &'static str,
    /// The operator's values, as YAML. There is only one, unless the operator takes a list.
    values: BTreeSet<String>,
}

impl fmt::Display for WrittenCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = self.values.iter().cloned();
        let argument = match self.operator {
            "in" | "notIn" | "matches" | "notMatches" => yaml::list(values),
            _ => values.collect(),
        };
        write!(f, "{{{}, {}: {argument}}}", self.subject, self.operator)
    }
}

impl WrittenCondition {
    fn new(subject: String, operator: &'static str, value: impl ToString) -> Self {
        WrittenCondition {
            subject,
            operator,
            values: [value.to_string()].into(),
        }
    }

    /// Creates an `in` condition, or a `notIn` condition unless `holds`.
    fn equals(subject: String, value: &Constant, holds: bool) -> Self {
        let operator = if holds { "in" } else { "notIn" };
        WrittenCondition::new(subject, operator, yaml::constant(value))
    }

    /// Adds the values of `other`, if both list values for the same subject under this operator.
    pub fn absorb(&mut self, other: &WrittenCondition, operator: &str) -> bool {
        let is_similar = self.subject == other.subject
            && self.operator == operator
            && other.operator == operator;
        if is_similar {
            self.values.extend(other.values.iter().cloned());
        }
        is_similar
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

/// Returns the value of `compare`, or `None` for the default. A translation uses no other comparison.
pub fn compare_name(compare: Compare) -> Option<&'static str> {
    match compare {
        Compare::Quantity => Some("quantity"),
        Compare::Duration => Some("duration"),
        _ => None,
    }
}

/// Returns the conditions for one of the assertions in `all`.
fn for_assertion(assertion: &Assertion, all: &Conjunction) -> Vec<WrittenCondition> {
    let condition = |field: &FieldRef, operator, value: bool| {
        WrittenCondition::new(subject(field, ""), operator, value)
    };
    match &assertion.fact {
        Fact::Passes(field, test) => for_test(field, test, assertion.holds, all)
            .into_iter()
            .collect(),
        // `changed` is also true of a value that is set or unset, and false of one that is in neither object.
        Fact::Changed(path) => {
            let [old, new] = &FieldRef::both(path);
            vec![
                condition(old, "exists", true),
                condition(new, "exists", true),
                condition(old, "changed", true),
            ]
        }
        Fact::Unchanged(path) => {
            let old = &FieldRef::new(Side::Stored, path);
            vec![
                condition(old, "exists", true),
                condition(old, "changed", false),
            ]
        }
        Fact::Related(left, relation, right, compare) => {
            let related = for_relation(left, *relation, right, *compare, assertion.holds);
            related.into_iter().collect()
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
    let is_false = all.contains(&field.present()) && all.contains(&field.is_not(ValueTest::TRUE));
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
            WrittenCondition::new(whole, operator, yaml::string(glob))
        }
        ValueTest::HasItem {
            keys,
            field: name,
            value,
        } => {
            let suffix = item_suffix(keys, name.as_deref());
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
    compare: Compare,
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
    let path = yaml::string(format!("{relative}{suffix}"));
    match field.side {
        Side::Stored => format!("{key}: {path}"),
        Side::Incoming => format!("{key}: {path}, from: incoming"),
    }
}
