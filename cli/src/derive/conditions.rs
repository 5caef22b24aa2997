//! Writes an entry's claims as the conditions of a `when`.

use std::collections::BTreeSet;
use std::fmt;

use field_guard_policy::quote::quoted;

use super::entry::Entry;
use super::yaml;
use field_guard_analysis::translation::{
    Case, Claim, Compare, Fact, Field, Operand, Place, Relation, Scalar, Side, Step, Test, is_plain,
};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Condition {
    /// The keys before the operator, as YAML.
    subject: String,
    operator: &'static str,
    argument: Argument,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Argument {
    One(String),
    List(BTreeSet<String>),
}

impl Argument {
    fn listing(value: &Scalar) -> Argument {
        Argument::List([yaml::scalar(value)].into())
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let argument = match &self.argument {
            Argument::One(value) => value.clone(),
            Argument::List(values) => yaml::list(values.iter().cloned()),
        };
        write!(f, "{{{}, {}: {argument}}}", self.subject, self.operator)
    }
}

impl Condition {
    fn new(subject: String, operator: &'static str, argument: Argument) -> Condition {
        Condition {
            subject,
            operator,
            argument,
        }
    }

    /// Takes in another's values, if both list some for one subject under this operator.
    pub fn absorbs(&mut self, other: &Condition, operator: &str) -> bool {
        let is_alike =
            self.subject == other.subject && [self.operator, other.operator] == [operator; 2];
        match (&mut self.argument, &other.argument) {
            (Argument::List(own), Argument::List(more)) if is_alike => {
                own.extend(more.iter().cloned());
                true
            }
            _ => false,
        }
    }
}

pub fn of(entry: &Entry) -> Vec<Condition> {
    let mut conditions: Vec<Condition> = Vec::new();
    for condition in entry.when.claims().flat_map(|it| of_claim(it, &entry.when)) {
        if !conditions
            .iter_mut()
            .any(|it| *it == condition || it.absorbs(&condition, "notIn"))
        {
            conditions.push(condition);
        }
    }
    conditions
}

pub fn compare_name(compare: Compare) -> Option<&'static str> {
    match compare {
        Compare::Exact => None,
        Compare::Quantity => Some("quantity"),
        Compare::Duration => Some("duration"),
    }
}

fn of_claim(claim: &Claim, all: &Case) -> Vec<Condition> {
    let flag = |holds: bool| Argument::One(holds.to_string());
    match &claim.fact {
        Fact::Passes(field, test) => Vec::from_iter(of_test(field, test, claim.holds, all)),
        // `changed` also holds of a value that comes or goes, and is false of one that neither has.
        Fact::Differs(place) | Fact::Stays(place) => {
            let differs = matches!(claim.fact, Fact::Differs(_));
            let sides = &Side::BOTH[..if differs { 2 } else { 1 }];
            let exists = sides
                .iter()
                .map(|it| Condition::new(subject(&it.at(place), ""), "exists", flag(true)));
            let changed = Condition::new(
                subject(&Side::Stored.at(place), ""),
                "changed",
                flag(differs),
            );
            exists.chain([changed]).collect()
        }
        Fact::Relates(left, relation, right, compare) => {
            Vec::from_iter(of_relation([left, right], *relation, *compare, claim.holds))
        }
        Fact::Unknown(_) => Vec::new(),
    }
}

/// `None` if another condition says it.
fn of_test(field: &Field, test: &Test, holds: bool, all: &Case) -> Option<Condition> {
    let membership = if holds { "in" } else { "notIn" };
    let is_false = all.has(&field.is(Test::Present))
        && all.has(&field.is_not(Test::Equal(Scalar::Boolean(true))));
    let (rest, operator, argument) = match test {
        Test::Present if is_false => return None,
        Test::Equal(Scalar::Boolean(_)) if is_false => (
            String::new(),
            "in",
            Argument::listing(&Scalar::Boolean(false)),
        ),
        Test::Present | Test::Filled => (String::new(), "exists", Argument::One(holds.to_string())),
        Test::Equal(value) => (String::new(), membership, Argument::listing(value)),
        Test::Matching(glob) => {
            let operator = if holds { "matches" } else { "notMatches" };
            (
                String::new(),
                operator,
                Argument::List([yaml::text(glob)].into()),
            )
        }
        Test::Holding { keys, field, value } => {
            let term = |(key, text): &(String, std::rc::Rc<str>)| match is_plain(text) {
                true => format!("{key}={text}"),
                false => format!("{key}={}", quoted(text)),
            };
            let item = match keys.is_empty() {
                true => "*".to_owned(),
                false => Vec::from_iter(keys.iter().map(term)).join(","),
            };
            let field = field.as_ref().map_or(String::new(), |name| {
                let dot = if is_plain(name) { "." } else { "" };
                format!("{dot}{}", Place::of(&[Step::Field(name.as_str().into())]))
            });
            (
                format!("[{item}]{field}"),
                membership,
                Argument::listing(value),
            )
        }
    };
    Some(Condition::new(subject(field, &rest), operator, argument))
}

/// A translation relates no two literals.
fn of_relation(
    operands: [&Operand; 2],
    relation: Relation,
    compare: Compare,
    holds: bool,
) -> Option<Condition> {
    // It reads best with the incoming value first.
    let rank = |operand: &Operand| match operand {
        Operand::Field(field) => Some(field.side),
        Operand::Literal(_) => None,
    };
    let is_swapped = rank(operands[1]) > rank(operands[0]);
    let (Operand::Field(field), other) = (
        operands[usize::from(is_swapped)],
        operands[usize::from(!is_swapped)],
    ) else {
        return None;
    };
    let (operator, argument) = match (relation, other) {
        (Relation::Same, Operand::Literal(value)) => {
            (if holds { "in" } else { "notIn" }, Argument::listing(value))
        }
        _ => {
            let operator = match (relation, is_swapped) {
                (Relation::Same, _) if holds => "sameAs",
                (Relation::Same, _) => "notSameAs",
                (Relation::Below, false) => "below",
                (Relation::Below, true) => "above",
                (Relation::AtMost, false) => "atMost",
                (Relation::AtMost, true) => "atLeast",
            };
            let argument = match other {
                Operand::Field(other) => format!("{{{}}}", subject(other, "")),
                Operand::Literal(value) => yaml::scalar(value),
            };
            (operator, Argument::One(argument))
        }
    };
    let compare = compare_name(compare).map_or(String::new(), |it| format!(", compare: {it}"));
    Some(Condition::new(
        subject(field, "") + &compare,
        operator,
        argument,
    ))
}

/// `rest` is more steps of the path.
fn subject(field: &Field, rest: &str) -> String {
    let (key, start) = match field.place.member() {
        Some(member) => ("item", member.steps().len()),
        None => ("path", 0),
    };
    let path = yaml::text(&format!(
        "{}{rest}",
        Place::of(&field.place.steps()[start..])
    ));
    match field.side {
        Side::Stored => format!("{key}: {path}"),
        Side::Incoming => format!("{key}: {path}, from: incoming"),
    }
}
