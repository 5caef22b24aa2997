//! Labels and annotations that a writer can edit to turn a rule off.

use super::edits::{ANY_OTHER, Edit, label_keys};
use super::misfits::of_condition;
use super::peers::{Peer, Peers};
use crate::json::Node;
use crate::path::{Path, Step};
use crate::quote::quoted;
use crate::settings::{Condition, Location, Predicate, Rule, RulePath, Settings, Source};
use crate::value::is_unset;

/// The API server keeps this label of a Namespace equal to its name.
pub const NAMESPACE_NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// A label or an annotation that a rule depends on, and that no rule keeps as it is.
#[derive(Debug)]
pub struct Switch {
    pub path: Path,
    pub lift: Lift,
    pub gap: Gap,
}

/// What makes a condition that holds stop holding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lift {
    Remove,
    RemoveOrChange,
    Set,
    SetOrChange,
}

/// Why no rule stops that.
#[derive(Debug, PartialEq)]
pub enum Gap {
    /// None guards it, and the rule itself could.
    Unguarded,
    /// None guards it, and the rule itself cannot: read from the incoming object, a condition is
    /// lifted before its own rule could object.
    NeedsAnotherRule,
    /// This rule names it, but as `mutable` or with options that let the edit through.
    LaxEntry { rule: String },
    /// This rule guards it, but has an exception that anyone can meet.
    OpenException { rule: String, exception: String },
}

/// What a label selector asks of one label.
pub enum LabelTest {
    In(Vec<String>),
    NotIn(Vec<String>),
    Exists(bool),
}

/// The edits that make a test stop holding.
struct Lifting {
    lift: Lift,
    edits: Vec<Edit>,
}

impl Peers<'_> {
    /// The conditions of a rule that a writer can lift, each with its place in the rule.
    pub fn switches_of(&self, rule: &Rule) -> Vec<(Location, Switch)> {
        let switch = |(index, condition): (usize, &Condition)| {
            let lifting = Lifting::of_condition(condition)?;
            let can_guard_itself = condition.subject.source() == Source::Stored;
            let switch = self.switch(rule, &condition.subject.path, &lifting, can_guard_itself)?;
            Some((of_condition(index), switch))
        };
        rule.when.iter().enumerate().filter_map(switch).collect()
    }

    /// Whether a writer can take an object out of a rule's reach, where its policy is sent only the
    /// objects whose label passes a test. The edit itself is sent, since the stored object passes.
    pub fn switch_in_selector(&self, rule: &Rule, label: &str, test: &LabelTest) -> Option<Switch> {
        let path = Path::from_steps(["metadata", "labels", label].map(Step::field).into());
        self.switch(rule, &path, &Lifting::of_test(test), true)
    }

    fn switch(
        &self,
        rule: &Rule,
        path: &Path,
        lifting: &Lifting,
        can_guard_itself: bool,
    ) -> Option<Switch> {
        let keys = label_keys(path)?;
        let is_for_namespaces = (rule.kinds.iter()).all(|it| it.literal() == Some("Namespace"));
        if is_for_namespaces && keys == ["metadata", "labels", NAMESPACE_NAME_LABEL] {
            return None;
        }

        let mut gap = match can_guard_itself {
            true => Gap::Unguarded,
            false => Gap::NeedsAnotherRule,
        };
        let is_in_force = |peer: &Peer<'_>| peer.backs(rule) || (peer.is(rule) && can_guard_itself);
        let is_its_entry = |it: &RulePath<'_>| {
            it.path == path && (it.check).is_none_or(|it| it.facts().has_one_entry_per_path)
        };
        for peer in self.all().filter(is_in_force) {
            let name = peer.rule.name.clone();
            if lifting.is_stopped_by(peer.rule, &keys) {
                // With no opening, this peer keeps the label as it is.
                let opening = *self.openings_in(peer, rule).first()?;
                gap = Gap::OpenException {
                    rule: name,
                    exception: opening.name.clone(),
                };
            } else if peer.rule.paths().iter().any(is_its_entry) {
                gap = Gap::LaxEntry { rule: name };
            }
        }
        Some(Switch {
            path: path.clone(),
            lift: lifting.lift,
            gap,
        })
    }
}

impl Settings {
    /// Whether some rule keeps every Namespace whose label passes a test from ceasing to.
    pub fn keeps_namespace_label(&self, label: &str, test: &LabelTest) -> bool {
        let lifting = Lifting::of_test(test);
        self.rules.iter().any(|rule| {
            rule.meets_every_namespace_in(None)
                && rule.action.can_deny()
                && self.open_exceptions_of(rule).is_empty()
                && lifting.is_stopped_by(rule, &["metadata", "labels", label])
        })
    }
}

impl Lifting {
    fn of_condition(condition: &Condition) -> Option<Lifting> {
        // An unset value is in no list, so listing one changes nothing.
        let json = |value: Node<'_>| {
            serde_json::to_string(&value)
                .ok()
                .filter(|_| !is_unset(value))
        };
        match (&condition.predicate, condition.is_negated) {
            _ if condition.object.is_some() => None,
            (Predicate::In(listed), false) => {
                Some(Lifting::leaving(listed.iter().filter_map(json)))
            }
            (Predicate::In(listed), true) => {
                Some(Lifting::entering(listed.iter().filter_map(json)))
            }
            (Predicate::Exists, is_negated) => {
                Some(Lifting::of_test(&LabelTest::Exists(!is_negated)))
            }
            _ => None,
        }
    }

    fn of_test(test: &LabelTest) -> Lifting {
        match test {
            LabelTest::In(listed) => Lifting::leaving(listed.iter().map(|it| quoted(it))),
            LabelTest::NotIn(listed) => Lifting::entering(listed.iter().map(|it| quoted(it))),
            LabelTest::Exists(true) => Lifting {
                lift: Lift::Remove,
                edits: vec![Edit::of(other_value(), None)],
            },
            LabelTest::Exists(false) => Lifting {
                lift: Lift::Set,
                edits: vec![Edit::of(None, other_value())],
            },
        }
    }

    fn leaving(listed: impl Iterator<Item = String>) -> Lifting {
        let from = |it: String| [None, other_value()].map(|new| Edit::of(Some(it.clone()), new));
        Lifting {
            lift: Lift::RemoveOrChange,
            edits: listed.flat_map(from).collect(),
        }
    }

    fn entering(listed: impl Iterator<Item = String>) -> Lifting {
        let to = |it: String| [None, other_value()].map(|old| Edit::of(old, Some(it.clone())));
        Lifting {
            lift: Lift::SetOrChange,
            edits: listed.flat_map(to).collect(),
        }
    }

    fn is_stopped_by(&self, rule: &Rule, keys: &[&str]) -> bool {
        self.edits.iter().all(|it| rule.stops(keys, it, |_| true))
    }
}

fn other_value() -> Option<String> {
    Some(quoted(ANY_OTHER))
}
