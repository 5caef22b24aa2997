//! The edits of a label or an annotation that make a test of it stop holding.

use super::prelude::*;
use std::collections::BTreeSet;
use std::ptr;

use super::cases::Known;
use super::edits::{ANY_OTHER, Edit, example_of};
use super::respelling::{respellings, with_each_number_moved};
use field_guard_policy::glob::Glob;
use field_guard_policy::json::{Node, Tokens};
use field_guard_policy::path::Path;
use field_guard_policy::quote::quoted;
use field_guard_policy::settings::{Condition, Operand, OrOperand, Predicate, Relation, Rule};
use field_guard_policy::value::{Compare, Equivalence, scalar_text};

/// What makes a condition that holds stop holding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lift {
    Remove,
    RemoveOrChange,
    Set,
    SetOrChange,
}

/// What a label selector asks of one label.
pub enum LabelTest {
    In(Vec<String>),
    NotIn(Vec<String>),
    Exists(bool),
}

/// Values of a label, as JSON, with which a test holds and with which it fails. `None` is unset.
pub struct Lifting {
    before: Vec<Option<String>>,
    after: Vec<Option<String>>,
}

impl Lifting {
    /// For one of the fields that a condition reads. `rules` are those that may guard the label.
    pub fn of_reading<'r>(
        condition: &Condition,
        reading: &Operand,
        label: &Path,
        rules: impl Iterator<Item = &'r Rule>,
    ) -> Option<Lifting> {
        let is_subject = ptr::eq(reading, &condition.subject);
        let is_operand = condition.operand().is_some_and(|it| ptr::eq(it, reading));
        // A label that is held against its own stored value says what a request does to it.
        let compares_with_itself = condition.object.is_none()
            && (condition.operand()).is_some_and(|it| it.path == condition.subject.path);
        if compares_with_itself {
            return None;
        }
        if !is_subject && !is_operand {
            // It names the object, and without a name all is unset. To lift a negative test would
            // take another object, which may not exist.
            let naming = Lifting::of_texts([ANY_OTHER.to_owned()].into(), |_| Some(true));
            return (!condition.is_negated).then(|| naming.with_another());
        }
        let compare = condition.compare.unwrap_or_default();
        let equivalence = Equivalence::of(compare);
        let texts = texts_to_try(label, texts_of(condition), compare, rules);
        let lifting = match &condition.predicate {
            Predicate::Changed => return None,
            Predicate::Exists => Lifting::of_texts(texts, |_| Some(true)),
            Predicate::Matches(globs) => Lifting::of_texts(texts, |it| Some(globs.matches(it))),
            Predicate::In(listed) => Lifting::of_texts(texts, |text| {
                as_value(text, |it| Some(listed.membership(equivalence)(it)))
            }),
            // The other field may hold anything, so any one value will do for it.
            Predicate::SameAs(_) => {
                Lifting::of_texts(texts, |it| Some(it == ANY_OTHER)).with_another()
            }
            Predicate::Ordered(relation, bound) => match &**bound {
                OrOperand::Literal(bound) => Lifting::of_texts(texts, |text| {
                    let order = as_value(text, |it| equivalence.order(it, bound.root()))?;
                    Some(relation.holds_for(order))
                }),
                OrOperand::Operand(_) => {
                    let [low, high] = extremes(compare)?.map(|it| Some(quoted(it)));
                    let is_low = matches!(relation, Relation::Below | Relation::AtMost);
                    let (before, after) = if is_low == is_subject {
                        (low, high)
                    } else {
                        (high, low)
                    };
                    Lifting {
                        before: vec![before],
                        after: vec![None, after],
                    }
                }
            },
        };
        Some(match condition.is_negated {
            true => lifting.reversed(),
            false => lifting,
        })
    }

    pub fn of_test<'r>(
        test: &LabelTest,
        label: &Path,
        rules: impl Iterator<Item = &'r Rule>,
    ) -> Lifting {
        let lifting = match test {
            LabelTest::In(listed) | LabelTest::NotIn(listed) => {
                let texts = texts_to_try(label, listed.clone(), Compare::Exact, rules);
                Lifting::of_texts(texts, |text| Some(listed.iter().any(|it| it == text)))
            }
            LabelTest::Exists(_) => {
                Lifting::of_texts(texts_named_for(label, rules), |_| Some(true))
            }
        };
        match test {
            LabelTest::In(_) | LabelTest::Exists(true) => lifting,
            LabelTest::NotIn(_) | LabelTest::Exists(false) => lifting.reversed(),
        }
    }

    /// For a test that an unset label fails. A text for which it is undecided lifts nothing.
    fn of_texts(texts: BTreeSet<String>, passes: impl Fn(&str) -> Option<bool>) -> Lifting {
        let those = |outcome| {
            let texts = texts.iter().filter(|it| passes(it) == Some(outcome));
            Vec::from_iter(texts.map(|it| Some(quoted(it))))
        };
        Lifting {
            before: those(true),
            after: [vec![None], those(false)].concat(),
        }
    }

    fn with_another(mut self) -> Lifting {
        self.after.push(Some(quoted(&format!("{ANY_OTHER}-2"))));
        self
    }

    /// For the opposite test.
    pub fn reversed(self) -> Lifting {
        Lifting {
            before: self.after,
            after: self.before,
        }
    }

    /// `None` if the test never holds, or always does.
    pub fn lift(&self) -> Option<Lift> {
        match (&self.before[..], &self.after[..]) {
            ([], _) | (_, []) => None,
            (_, [None]) => Some(Lift::Remove),
            (_, [None, ..]) => Some(Lift::RemoveOrChange),
            ([None], _) => Some(Lift::Set),
            _ => Some(Lift::SetOrChange),
        }
    }

    /// Whether a rule's own `when` holds for each of the edits.
    pub fn is_met_by(&self, rule: &Rule, label: &Path, known: &Known<'_>) -> bool {
        (self.edits())
            .all(|edit| rule.surely_runs(&|it| it.truth_in(label, &edit).or_else(|| known(it))))
    }

    /// Whether a rule, if it runs, stops each of the edits.
    pub fn is_stopped_by(&self, rule: &Rule, label: &Path, known: &Known<'_>) -> bool {
        self.edits().all(|edit| {
            let known = |it: &Condition| it.truth_in(label, &edit).or_else(|| known(it));
            rule.always_stops(label, &edit, |_| true, &known)
        })
    }

    fn edits(&self) -> impl Iterator<Item = Edit> {
        (self.before.iter())
            .flat_map(|old| (self.after.iter()).map(|new| Edit::of(old.clone(), new.clone())))
    }
}

/// A test's own texts and those that the rules name, also as each entry that compares the label
/// otherwise than the test might let them be respelt.
fn texts_to_try<'r>(
    label: &Path,
    own: Vec<String>,
    compare: Compare,
    rules: impl Iterator<Item = &'r Rule>,
) -> BTreeSet<String> {
    let rules = Vec::from_iter(rules);
    let mut texts = texts_named_for(label, rules.iter().copied());
    texts.extend(own);
    let others: BTreeSet<Equivalence> = (rules.iter().flat_map(|it| it.paths()))
        .filter(|it| it.path.overlaps(label))
        .map(|it| it.equivalence)
        .filter(|it| it.compare != compare || it.precision.is_some())
        .collect();
    let respelt =
        (others.iter()).flat_map(|other| texts.iter().flat_map(|it| respellings(it, *other)));
    let respelt = Vec::from_iter(respelt);
    texts.extend(respelt);
    texts.extend(moved_in_order(label, &texts, &rules));
    texts
}

/// Higher and lower values than these texts, where an entry lets the label increase or decrease.
fn moved_in_order(label: &Path, texts: &BTreeSet<String>, rules: &[&Rule]) -> Vec<String> {
    let entries = rules.iter().flat_map(|rule| &rule.create_only);
    let ordering = entries.filter(|entry| {
        entry.facts().needs_order && entry.path.iter().any(|path| path.overlaps(label))
    });
    let ends: BTreeSet<&str> = (ordering.filter_map(|entry| extremes(entry.compare)))
        .flatten()
        .collect();
    if ends.is_empty() {
        return Vec::new();
    }
    // `maxStep` lets only near values through.
    let near = texts.iter().flat_map(|text| with_each_number_moved(text));
    near.chain(ends.into_iter().map(String::from)).collect()
}

/// Any value, and each that some rule's transitions or conditions may treat in a way of their own.
fn texts_named_for<'r>(label: &Path, rules: impl Iterator<Item = &'r Rule>) -> BTreeSet<String> {
    let mut texts = BTreeSet::from([ANY_OTHER.to_owned()]);
    for rule in rules {
        let entries = rule.create_only.iter();
        let entries = entries.filter(|it| it.path.iter().any(|it| it.overlaps(label)));
        let transitions = entries.flat_map(|it| it.transitions.iter().flatten());
        let values = transitions.flat_map(|it| it.from.iter().chain(it.to.iter()));
        texts.extend(
            values
                .filter_map(scalar_text)
                .map(|it| example_of(&Glob::from(&*it))),
        );

        let conditions = rule.whens().into_iter().flat_map(|it| it.conditions);
        let on_it = conditions.filter(|it| it.object.is_none() && it.subject.path == *label);
        texts.extend(on_it.flat_map(texts_of));
    }
    texts
}

/// Texts that a condition tells from others.
fn texts_of(condition: &Condition) -> Vec<String> {
    let mut texts = Vec::from_iter(
        condition
            .literals()
            .filter_map(scalar_text)
            .map(String::from),
    );
    match &condition.predicate {
        Predicate::Matches(globs) => texts.extend(globs.iter().map(example_of)),
        Predicate::Ordered(..) => {
            let extremes = extremes(condition.compare.unwrap_or_default());
            texts.extend(extremes.into_iter().flatten().map(String::from));
        }
        Predicate::In(_) | Predicate::SameAs(_) | Predicate::Exists | Predicate::Changed => {}
    }
    texts
}

/// A very low text and a very high one.
fn extremes(compare: Compare) -> Option<[&'static str; 2]> {
    match compare {
        Compare::Quantity => Some(["0", "1E"]),
        Compare::Duration => Some(["0s", "999999h"]),
        Compare::Version => Some(["0.0.0", "999999.0.0"]),
        Compare::ImageVersion => Some(["image:0", "image:999999"]),
        Compare::Exact | Compare::IgnoreCase => None,
    }
}

fn as_value<T>(text: &str, ask: impl FnOnce(Node<'_>) -> Option<T>) -> Option<T> {
    ask(Tokens::parse(&quoted(text)).ok()?.root())
}
