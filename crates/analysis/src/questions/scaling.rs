//! What a rule does to a replica count, and how much of that holds for `scale` requests.

use super::cases::Case;
use super::edits::{AllExist, Edit, as_request, edit};
use super::peers::{Peer, Peers};
use super::prelude::*;
use field_guard_apiserver::kinds::{Shape, shapes_at};
use field_guard_policy::checks::create_only::tells_unset_from_zero;
use field_guard_policy::checks::{Asking, Task};
use field_guard_policy::lookup::Lookups;
use field_guard_policy::path::Path;
use field_guard_policy::settings::{Check, Condition, Location, Operand, Rule, Start};

/// Near ones, and far ones that no `maxStep` reaches and no transition lists.
const COUNTS_TRIED: [&str; 5] = ["1", "2", "0", "1000003", "2000000011"];

/// The field manager of `kubectl scale`.
const SCALER: &str = "kubectl";

/// A part of a rule that would refuse a change of a count, and that a scale request gets past.
pub struct OpenCount {
    pub location: Location,
    /// Whether its check could judge scale requests, if the rule had `scale`.
    pub could_judge_scale: bool,
    /// Whether it refuses every change, and not only some.
    pub is_frozen: bool,
}

impl Peers<'_> {
    /// What a rule refuses of a count, and no rule refuses in a scale request. `resources` are the
    /// names that the kind's resource may have.
    pub fn open_count(&self, rule: &Rule, count: &Path, resources: &[String]) -> Option<OpenCount> {
        let is_in_force = |peer: &Peer<'_>| {
            // A Scale has no labels or annotations for an exception to match.
            let is_open =
                || (self.openings_in(*peer, rule).iter()).any(|it| it.needs_no_metadata());
            (peer.is(rule) || peer.rule.is_as_wide_and_strict_as(rule))
                && peer.rule.replicas_path().as_ref() == Some(count)
                && peer.rule.scales_any_of(resources)
                && !is_open()
        };
        let mut guards = self.candidates_for_scale(rule, resources);
        guards.retain(is_in_force);
        let is_closed = |case: &Case<'_>, edit: &Edit| {
            // A scale request gets at its parent's fields by looking the parent up.
            let known = |theirs: &Condition| {
                case.truth_of(|own| {
                    theirs.asks_the_same_as(own)
                        || (theirs.is_on_own_object_of(rule) && theirs.mirrors(own))
                })
            };
            guards.iter().any(|peer| match peer.is(rule) {
                true => case.stops(count, edit, judges_scale),
                false => {
                    peer.rule.surely_runs(&known)
                        && peer.rule.always_stops(count, edit, judges_scale, &known)
                }
            })
        };
        let open_in = |case: &Case<'_>, edit: &Edit| {
            let check = case.objector(count, edit, |_| true);
            let location = match check {
                Some(check) => case.entry_for(check, count),
                None => case.guard_against_takeover(count, SCALER),
            };
            Some(OpenCount {
                location: location.filter(|_| !is_closed(case, edit))?,
                could_judge_scale: check.as_ref().is_some_and(judges_scale),
                is_frozen: changes_of_count().all(|it| case.stops(count, &it, |_| true)),
            })
        };
        let cases = rule.cases(&[count], &|it| it.is_among(&rule.when).then_some(true));
        (cases.iter()).find_map(|case| changes_of_count().find_map(|it| open_in(case, &it)))
    }
}

pub trait RuleScaling {
    /// The place whose change its scale requests are judged as. `None` if it meets none.
    fn replicas_path(&self) -> Option<Path>;

    /// Whether its `scale.resources` has one of these.
    fn scales_any_of(&self, resources: &[String]) -> bool;

    /// Whether the checks that judge scale requests may refuse some change of a count.
    fn would_guard_scale_of(&self, count: &Path) -> bool;

    /// Whether a check has exactly this path.
    fn names_count(&self, count: &Path) -> bool;

    /// Whether it may have `scale` for a count. A scale request carries only that, a name and a namespace.
    fn could_meet_scale(&self, count: &Path) -> bool;

    /// The fields that its conditions read and a scale request lacks. `None` unless there are some,
    /// and a look-up of the parent could stand in for each.
    fn fields_to_read_in_parent(&self, count: &Path) -> Option<Vec<Path>>;

    /// The entry that would judge a first scale otherwise if it knew that the count was unset, where
    /// the schema lets it be. A validating policy is told that such a count is 0.
    fn entry_misled_by_zero<'s, S: Shape<'s>>(&self, kind: S) -> Option<Location>;
}

impl RuleScaling for Rule {
    fn replicas_path(&self) -> Option<Path> {
        self.scale.as_ref().map(|scale| scale.replicas_path())
    }

    fn scales_any_of(&self, resources: &[String]) -> bool {
        (self.scaled_resources())
            .is_some_and(|globs| resources.iter().any(|resource| globs.matches(resource)))
    }

    fn would_guard_scale_of(&self, count: &Path) -> bool {
        let cases = self.cases(&[count], &|_| None);
        changes_of_count().any(|edit| cases.iter().any(|it| it.stops(count, &edit, judges_scale)))
    }

    fn names_count(&self, count: &Path) -> bool {
        let mut entries = self.checks().flat_map(|check| check.entries());
        entries.any(|entry| entry.paths.contains(count))
    }

    fn could_meet_scale(&self, count: &Path) -> bool {
        let conditions = self.whens().into_iter().flat_map(|it| it.conditions);
        let read = conditions.flat_map(|it| it.own_readings().map(|(_, operand)| operand));
        let fallbacks = (self.create_only.iter()).filter_map(|it| it.default_from.as_deref());
        read.chain(fallbacks).all(|it| is_carried(it, count))
    }

    fn fields_to_read_in_parent(&self, count: &Path) -> Option<Vec<Path>> {
        let is_about_count = |paths: &[Path]| paths.iter().any(|it| it.overlaps(count));
        let whens = self
            .whens()
            .into_iter()
            .filter(|it| it.paths.is_none_or(is_about_count));
        let lacking = (whens.flat_map(|it| it.conditions))
            .filter(|it| !it.own_readings().all(|(_, it)| is_carried(it, count)));
        let mut fields = Vec::new();
        for condition in lacking {
            let can_be_looked_up = condition.object.is_none()
                && condition.operand().is_none()
                && condition.reads_only_what_is_stored()
                && !condition.reads_item();
            if !can_be_looked_up {
                return None;
            }
            if !fields.contains(&condition.subject.path) {
                fields.push(condition.subject.path.clone());
            }
        }
        (!fields.is_empty()).then_some(fields)
    }

    fn entry_misled_by_zero<'s, S: Shape<'s>>(&self, kind: S) -> Option<Location> {
        let count = self.replicas_path()?;
        let (field, holder) = count.steps().split_last()?;
        let field = field.literal_key()?;
        if (shapes_at(&[kind], holder).iter()).any(|it| it.always_has(field)) {
            return None;
        }

        let check = self.checks().find(judges_scale)?;
        let minds_unset = |case: &Case<'_>| {
            as_request(&count, &edit("1", "1"), |request| {
                let mut objects = AllExist;
                let lookups = Lookups::new(&mut objects, &[]);
                let task = Task::new(request, case.outline(), check, &lookups, Asking::NotYet);
                Some(tells_unset_from_zero(&task, count.steps().len()))
            })
        };
        let is_misled = |case: &&Case<'_>| {
            let is_misjudged = |first: &str| {
                let from_unset = Edit::of(None, Some(first.to_owned()));
                case.stops(&count, &from_unset, judges_scale)
                    != case.stops(&count, &edit("0", first), judges_scale)
            };
            minds_unset(case) == Some(true) && COUNTS_TRIED.into_iter().any(is_misjudged)
        };
        let cases = self.cases(&[&count], &|_| None);
        cases.iter().find(is_misled)?.entry_for(check, &count)
    }
}

fn is_carried(operand: &Operand, count: &Path) -> bool {
    operand.is_identity() || (operand.start == Start::Top && operand.path == *count)
}

fn judges_scale(check: &Check<'_>) -> bool {
    check.facts().judges_scale
}

fn changes_of_count() -> impl Iterator<Item = Edit> {
    COUNTS_TRIED.into_iter().flat_map(|old| {
        let others = COUNTS_TRIED.into_iter().filter(move |new| *new != old);
        others.map(move |new| edit(old, new))
    })
}
