//! Labels and annotations that a writer can edit to turn a rule off.

use super::prelude::*;
use std::cell::LazyCell;

use super::edits::{example_of, labels_at, member_of};
use super::lifting::{LabelTest, Lift, Lifting};
use super::misfits::under;
use super::peers::{Peer, Peers};
use super::rule_index::Query;
use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{
    Condition, Location, Operand, Predicate, Rule, RulePath, Settings, Source, Start, When,
};

/// The API server keeps this label of a Namespace equal to its name.
pub const NAMESPACE_NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// A label or an annotation that a rule depends on, and that no rule keeps as it is.
#[derive(Debug)]
pub struct Switch {
    pub path: Path,
    pub lift: Lift,
    pub switched: Switched,
    pub gap: Gap,
}

/// What a writer gains by a switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switched {
    RuleOff,
    EntryOff,
    /// A `mutable` entry comes to apply.
    MutableOn,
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

/// How a rule depends on the labels or annotations at a path.
struct Dependence<'d> {
    rule: &'d Rule,
    /// The rules that select all of its objects, and so might keep the label as it is.
    guards: &'d [Peer<'d>],
    path: &'d Path,
    switched: Switched,
    can_guard_itself: bool,
    /// The conditions that hold of the object before it is edited.
    holding: Vec<&'d Condition>,
}

impl Peers<'_> {
    /// The conditions of a rule that a writer can lift, each with its place in the rule.
    pub fn switches_of(&self, rule: &Rule) -> Vec<(Location, Switch)> {
        let guards = LazyCell::new(|| self.covering(rule));
        let mut switches = Vec::new();
        for when in rule.whens() {
            let Some(switched) = rule.switched_by(&when) else {
                continue;
            };
            let own = when
                .conditions
                .iter()
                .filter(|_| switched == Switched::EntryOff);
            let mut holding: Vec<&Condition> = rule.when.iter().chain(own).collect();
            holding.retain(|it| it.reads_only_what_is_stored() && !it.reads_item());

            for (index, condition) in when.conditions.iter().enumerate() {
                let in_parent = condition.subject_in_own_object_of(rule);
                let in_parent = in_parent.map(|it| (Vec::new(), it));
                for (keys, operand) in condition.own_readings().chain(in_parent) {
                    if operand.start == Start::Item
                        || rule.tests_new_value(&when, condition, operand)
                    {
                        continue;
                    }
                    let is_looked_up =
                        condition.object.is_some() && std::ptr::eq(operand, &condition.subject);
                    let can_guard_itself = match is_looked_up {
                        // A rule that asks for a new count does not run when only a label is edited.
                        true => rule.when.iter().all(|it| it.reads_only_what_is_stored()),
                        false => operand.source() == Source::Stored || when.paths.is_some(),
                    };
                    let dependence = Dependence {
                        rule,
                        guards: &guards,
                        path: &operand.path,
                        switched,
                        can_guard_itself,
                        holding: holding.clone(),
                    };
                    let switch = self.switch(&dependence, |label| {
                        let lifting =
                            Lifting::of_reading(condition, operand, label, rules_of(&guards))?;
                        Some(match switched {
                            Switched::MutableOn => lifting.reversed(),
                            Switched::RuleOff | Switched::EntryOff => lifting,
                        })
                    });
                    switches.extend(switch.map(|it| (under(when.location(index), &keys), it)));
                }
            }
        }
        switches
    }

    /// Whether a writer can take an object out of a rule's reach, where its policy is sent only the
    /// objects whose label passes a test. The edit itself is sent, since the stored object passes.
    pub fn switch_in_selector(&self, rule: &Rule, label: &str, test: &LabelTest) -> Option<Switch> {
        let holding = rule.when.iter().filter(|it| it.reads_only_what_is_stored());
        let guards = self.covering(rule);
        let dependence = Dependence {
            rule,
            guards: &guards,
            path: &label_path(label),
            switched: Switched::RuleOff,
            can_guard_itself: true,
            holding: holding.collect(),
        };
        self.switch(&dependence, |it| {
            Some(Lifting::of_test(test, it, rules_of(&guards)))
        })
    }

    /// The labels and annotations of the request's Namespace that a rule depends on, and that no rule
    /// keeps as they are, each with its place in the rule.
    pub fn namespace_switches_of(&self, rule: &Rule) -> Vec<(Location, Path)> {
        let guards = LazyCell::new(|| {
            let mut guards = self.candidates_for(&Query::of_namespaces(rule));
            guards.retain(|peer| {
                (peer.rule).selects_every_namespace_in(rule.namespaces.as_ref())
                    && (peer.rule.action == rule.action || peer.rule.action.can_deny())
                    && self.openings_in(*peer, rule).is_empty()
            });
            guards
        });
        let mut switches = Vec::new();
        for when in rule.whens() {
            let is_mutable = when.paths.is_some() && when.check.is_none();
            let conditions = when.conditions.iter().enumerate();
            for (index, condition) in conditions.filter(|(_, it)| it.is_on_own_namespace()) {
                let Operand { path, .. } = &condition.subject;
                let known = |it: &Condition| condition.mirrors(it).then_some(!is_mutable);
                let is_open = |label: &Path| {
                    let lifting = Lifting::of_reading(
                        condition,
                        &condition.subject,
                        label,
                        rules_of(&guards),
                    );
                    let lifting = lifting.map(|it| if is_mutable { it.reversed() } else { it });
                    lifting.is_some_and(|lifting| {
                        !guards.iter().any(|peer| {
                            lifting.is_met_by(peer.rule, label, &known)
                                && lifting.is_stopped_by(peer.rule, label, &known)
                        })
                    })
                };
                if *path != label_path(NAMESPACE_NAME_LABEL)
                    && examples_of(path, &guards).iter().any(is_open)
                {
                    switches.push((when.location(index), path.clone()));
                }
            }
        }
        switches
    }

    fn switch(
        &self,
        dependence: &Dependence<'_>,
        lifting_of: impl Fn(&Path) -> Option<Lifting>,
    ) -> Option<Switch> {
        let Dependence {
            rule,
            path,
            switched,
            ..
        } = *dependence;
        let is_for_namespaces = (rule.kinds.iter()).all(|it| it.literal() == Some("Namespace"));
        if is_for_namespaces && *path == label_path(NAMESPACE_NAME_LABEL) {
            return None;
        }
        examples_of(path, dependence.guards)
            .iter()
            .find_map(|label| {
                let lifting = lifting_of(label)?;
                Some(Switch {
                    path: path.clone(),
                    lift: lifting.lift()?,
                    switched,
                    gap: self.gap(dependence, label, &lifting)?,
                })
            })
    }

    /// `None` if some rule keeps the label as it is.
    fn gap(&self, dependence: &Dependence<'_>, label: &Path, lifting: &Lifting) -> Option<Gap> {
        let Dependence {
            rule,
            path,
            can_guard_itself,
            ..
        } = *dependence;
        let known = |condition: &Condition| {
            let is_alike = |it: &&Condition| {
                it.asks_the_same_as(condition)
                    || (it.is_on_own_object_of(rule) && it.mirrors(condition))
            };
            dependence.holding.iter().any(is_alike).then_some(true)
        };
        let is_in_force = |peer: &Peer<'_>| match peer.is(rule) {
            true => can_guard_itself,
            false => lifting.is_met_by(peer.rule, label, &known),
        };
        let is_its_entry = |it: &RulePath<'_>| {
            (it.path == path || it.path == label)
                && (it.check).is_none_or(|it| it.facts().has_one_entry_per_path)
        };
        let mut gap = match can_guard_itself {
            true => Gap::Unguarded,
            false => Gap::NeedsAnotherRule,
        };
        for peer in dependence.guards.iter().copied().filter(is_in_force) {
            let name = peer.rule.name.clone();
            if lifting.is_stopped_by(peer.rule, label, &known) {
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
        Some(gap)
    }
}

pub trait RuleSwitches {
    /// What a writer is sure to gain by turning a `when` round. Where an entry is not there, the next
    /// in line decides, and that may be the stricter one.
    fn switched_by(&self, when: &When<'_>) -> Option<Switched>;

    /// Whether a condition says which new values the one guarded field may take, which is no switch.
    fn tests_new_value(&self, when: &When<'_>, condition: &Condition, operand: &Operand) -> bool;
}

impl RuleSwitches for Rule {
    fn switched_by(&self, when: &When<'_>) -> Option<Switched> {
        let Some(paths) = when.paths else {
            return Some(Switched::RuleOff);
        };
        let mut others = self.paths();
        others.retain(|it| it.check.is_some() && !std::ptr::eq(it.when, when.conditions));
        let is_shared = |path: &Path| others.iter().any(|it| it.path.overlaps(path));
        match (when.check, when.conditions) {
            (Some(_), _) => (!paths.iter().all(is_shared)).then_some(Switched::EntryOff),
            (None, [_]) => paths.iter().any(is_shared).then_some(Switched::MutableOn),
            // A writer would have to meet the other conditions too.
            (None, _) => None,
        }
    }

    fn tests_new_value(&self, when: &When<'_>, condition: &Condition, operand: &Operand) -> bool {
        let is_all_that_is_guarded = match when.paths {
            Some(paths) => paths.iter().all(|it| *it == operand.path),
            // `in` and `exists` select objects, so they count even then.
            None => {
                !matches!(condition.predicate, Predicate::In(_) | Predicate::Exists)
                    && !self.judges_deletion()
                    && self.paths().iter().all(|it| *it.path == operand.path)
            }
        };
        operand.source() == Source::Incoming && is_all_that_is_guarded
    }
}

pub trait SettingsSwitches {
    /// Whether some rule keeps every Namespace whose label passes a test from ceasing to.
    fn keeps_namespace_label(&self, label: &str, test: &LabelTest) -> bool;
}

impl SettingsSwitches for Settings {
    fn keeps_namespace_label(&self, label: &str, test: &LabelTest) -> bool {
        let label = &label_path(label);
        let lifting = Lifting::of_test(test, label, self.rules.iter());
        self.rules.iter().any(|rule| {
            rule.selects_every_namespace_in(None)
                && rule.action.can_deny()
                && self.open_exceptions_of(rule).is_empty()
                && lifting.is_met_by(rule, label, &|_| None)
                && lifting.is_stopped_by(rule, label, &|_| None)
        })
    }
}

fn rules_of<'s>(peers: &[Peer<'s>]) -> impl Iterator<Item = &'s Rule> {
    peers.iter().map(|peer| peer.rule)
}

/// Labels that a path selects: any one, and each that one of the guards may treat in a way of its own.
fn examples_of(path: &Path, guards: &[Peer<'_>]) -> Vec<Path> {
    let Some((map, glob)) = labels_at(path) else {
        return Vec::new();
    };
    let mut keys = vec![example_of(&glob)];
    if glob.literal().is_none() {
        let named = rules_of(guards).flat_map(|rule| rule.keys_named_in(&map));
        keys.extend(named.filter(|key| glob.matches(key)));
    }
    keys.iter().map(|key| member_of(&map, key)).collect()
}

fn label_path(label: &str) -> Path {
    Path::from_steps(["metadata", "labels", label].map(Step::field).into())
}
