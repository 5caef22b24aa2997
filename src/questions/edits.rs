//! Whether a rule stops an edit of one field. The rule's own checks answer, on objects that hold
//! nothing else.

use crate::checks::stand_in::StandIn;
use crate::checks::{Task, Weight};
use crate::json::Node;
use crate::lookup::{Lookups, Miss, ObjectRef, Objects};
use crate::path::Path;
use crate::quote::quoted;
use crate::request::Request;
use crate::settings::{Check, Condition, Location, Operation, Predicate, Rule, Settings, Source};
use crate::value::is_label_map;
use crate::walk::Sides;

/// A label or an annotation in a rule's `when` that a writer can edit to turn the rule off.
#[derive(Debug)]
pub struct Switch {
    /// Of the condition, within its rule.
    pub location: Location,
    pub path: Path,
    pub lift: Lift,
    /// Whether the rule could guard it itself. Read from the incoming object, a condition is lifted
    /// before its own rule could object.
    pub can_guard_itself: bool,
}

/// What makes a condition that holds stop holding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lift {
    Remove,
    RemoveOrChange,
    Set,
    SetOrChange,
}

/// A value before and after, as JSON. `None` is unset.
type Edit = Sides<String>;

impl Settings {
    /// The conditions of one of these settings' rules that no rule keeps from being lifted.
    pub fn switches_of(&self, rule: &Rule) -> Vec<Switch> {
        let switch = |(index, condition): (usize, &Condition)| {
            let keys = label_keys(&condition.path)?;
            let can_guard_itself = condition.from == Source::Stored;
            let is_in_force = |other: &&Rule| match std::ptr::eq(*other, rule) {
                true => can_guard_itself,
                false => other.is_as_wide_and_strict_as(rule) && other.kinds.covers(&rule.kinds),
            };
            let (lift, edits) = ways_to_lift(&condition.predicate);
            let stops_all = |other: &Rule| edits.iter().all(|it| other.stops(&keys, it, |_| true));
            let is_kept = self.rules.iter().filter(is_in_force).any(stops_all);
            (!is_kept).then(|| Switch {
                location: Location::default().key("when").index(index),
                path: condition.path.clone(),
                lift,
                can_guard_itself,
            })
        };
        rule.when.iter().enumerate().filter_map(switch).collect()
    }

    /// Whether some rule guards a count in scale requests wherever `rule` applies. `is_for_it` says
    /// whether a rule's `scale.resources` has the resource.
    pub fn guards_scale_for(
        &self,
        rule: &Rule,
        count: &Path,
        is_for_it: impl Fn(&Rule) -> bool,
    ) -> bool {
        self.rules.iter().any(|other| {
            (std::ptr::eq(other, rule) || other.is_as_wide_and_strict_as(rule))
                && other.replicas_path().as_ref() == Some(count)
                && is_for_it(other)
                && other.would_guard_scale_of(count)
        })
    }
}

impl Rule {
    /// The place whose change its scale requests are judged as. `None` if it meets none.
    pub fn replicas_path(&self) -> Option<Path> {
        self.scale.as_ref().map(|scale| scale.replicas_path())
    }

    /// Whether the checks that judge scale requests refuse to raise a count, or to lower it.
    pub fn would_guard_scale_of(&self, count: &Path) -> bool {
        let keys = count.plain_keys().unwrap_or_default();
        [edit("1", "2"), edit("2", "1")]
            .iter()
            .any(|it| self.stops(&keys, it, |check| check.facts().judges_scale))
    }

    /// Whether a check that judges scale requests has exactly this path.
    pub fn names_count(&self, count: &Path) -> bool {
        let checks = self.checks().filter(|it| it.facts().judges_scale);
        let mut entries = checks.flat_map(|check| check.entries());
        entries.any(|entry| entry.paths.contains(count))
    }

    /// Whether it may have `scale`. A scale request does not carry what a condition reads.
    pub fn could_meet_scale(&self) -> bool {
        self.when.is_empty()
    }

    fn stops(&self, keys: &[&str], edit: &Edit, is_asked: fn(&Check<'_>) -> bool) -> bool {
        let old = StandIn::new(keys, edit.old.as_deref());
        let new = StandIn::new(keys, edit.new.as_deref());
        let (Ok(old), Ok(new)) = (old.tokens(), new.tokens()) else {
            return false;
        };
        let request = Request::update(Sides::of(Some(old.root()), Some(new.root())));
        let mut objects = AllExist;
        let lookups = &mut Lookups::new(&mut objects);
        let mut is_violated = false;
        for check in self
            .checks()
            .filter(|it| it.judges(Operation::Update) && is_asked(it))
        {
            let task = Task::new(&request, self, check);
            task.run(Weight::Binding, lookups, &mut |_| is_violated = true);
        }
        is_violated
    }
}

/// A writer may create whatever a reference needs.
struct AllExist;

impl Objects for AllExist {
    fn find(&mut self, _: &ObjectRef) -> Result<(), Miss> {
        Ok(())
    }
}

/// The keys of a path to one of the object's own labels or annotations.
pub(super) fn label_keys(path: &Path) -> Option<Vec<&str>> {
    let is_label = |keys: &Vec<&str>| matches!(keys[..], [parent, map, _] if is_label_map(Some(parent), Some(map)));
    path.plain_keys().filter(is_label)
}

fn ways_to_lift(predicate: &Predicate) -> (Lift, Vec<Edit>) {
    // No settings list this by chance.
    let other = || Some(quoted("field-guard-any-other-value"));
    let json = |value: Node<'_>| serde_json::to_string(&value).ok();
    match predicate {
        Predicate::In(listed) => {
            let from = |it| [Edit::of(json(it), None), Edit::of(json(it), other())];
            (Lift::RemoveOrChange, listed.iter().flat_map(from).collect())
        }
        Predicate::NotIn(listed) => {
            let to = |it| [Edit::of(None, json(it)), Edit::of(other(), json(it))];
            (Lift::SetOrChange, listed.iter().flat_map(to).collect())
        }
        Predicate::Exists(true) => (Lift::Remove, vec![Edit::of(other(), None)]),
        Predicate::Exists(false) => (Lift::Set, vec![Edit::of(None, other())]),
    }
}

fn edit(old: &str, new: &str) -> Edit {
    Edit::of(Some(old.to_owned()), Some(new.to_owned()))
}
