//! What a rule does to a replica count, and how much of that holds for `scale` requests.

use super::edits::{AllExist, Edit, edit};
use super::peers::{Peer, Peers};
use super::shape::{Shape, shapes_at};
use crate::checks::create_only::tells_unset_from_zero;
use crate::checks::stand_in::StandIn;
use crate::checks::{Asking, Task};
use crate::lookup::Lookups;
use crate::path::Path;
use crate::request::Request;
use crate::settings::{Check, Location, Rule};
use crate::walk::Sides;

/// The field manager of `kubectl scale`.
const SCALER: &str = "kubectl";

/// A part of a rule that would refuse a change of a count, and that a scale request gets past.
pub struct OpenCount {
    pub location: Location,
    /// Whether its check could judge scale requests, if the rule had `scale`.
    pub could_judge_scale: bool,
}

impl Peers<'_> {
    /// What a rule refuses of a count, and no rule refuses in a scale request. `is_for_it` says
    /// whether a rule's `scale.resources` has the resource.
    pub fn open_count(
        &self,
        rule: &Rule,
        count: &Path,
        is_for_it: impl Fn(&Rule) -> bool,
    ) -> Option<OpenCount> {
        let keys = count.plain_keys()?;
        let is_in_force = |peer: &Peer<'_>| {
            // A Scale has no labels or annotations for an exception to match.
            let is_open =
                || (self.openings_in(*peer, rule).iter()).any(|it| it.needs_no_metadata());
            (peer.is(rule) || peer.rule.is_as_wide_and_strict_as(rule))
                && peer.rule.replicas_path().as_ref() == Some(count)
                && is_for_it(peer.rule)
                && !is_open()
        };
        let guards: Vec<Peer<'_>> = self.all().filter(is_in_force).collect();
        let passes =
            |edit: &Edit| !(guards.iter()).any(|it| it.rule.stops(&keys, edit, judges_scale));
        up_and_down().into_iter().filter(passes).find_map(|edit| {
            let check = rule.objector(&keys, &edit, |_| true);
            let location = match check {
                Some(check) => rule.entry_for(check, count),
                None => rule.guard_against_takeover(count, SCALER),
            };
            Some(OpenCount {
                location: location?,
                could_judge_scale: check.as_ref().is_some_and(judges_scale),
            })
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
        (up_and_down().iter()).any(|it| self.stops(&keys, it, judges_scale))
    }

    /// Whether a check has exactly this path.
    pub fn names_count(&self, count: &Path) -> bool {
        let mut entries = self.checks().flat_map(|check| check.entries());
        entries.any(|entry| entry.paths.contains(count))
    }

    /// Whether it may have `scale`. A scale request does not carry what a condition reads.
    pub fn could_meet_scale(&self) -> bool {
        self.when.is_empty()
    }

    /// The entry that would judge a first scale otherwise if it knew that the count was unset, where
    /// the schema lets it be. A validating policy is told that such a count is 0.
    pub fn entry_misled_by_zero<'s, S: Shape<'s>>(&self, kind: S) -> Option<Location> {
        let count = self.replicas_path()?;
        let keys = count.plain_keys()?;
        let (field, holder) = count.steps().split_last()?;
        let field = field.literal_key()?;
        if (shapes_at(&[kind], holder).iter()).any(|it| it.always_has(field)) {
            return None;
        }

        let check = self.checks().find(judges_scale)?;
        let parent = StandIn::new(&keys, Some("1"));
        let parent = parent.tokens().ok()?;
        let request = Request::update(Sides::of(Some(parent.root()), Some(parent.root())));
        let mut objects = AllExist;
        let lookups = Lookups::new(&mut objects, &[]);
        let task = Task::new(&request, self, check, &lookups, Asking::NotYet);
        let minds_unset = tells_unset_from_zero(&task, keys.len());
        let is_misjudged = |first: &str| {
            let from_unset = Edit::of(None, Some(first.to_owned()));
            self.stops(&keys, &from_unset, judges_scale)
                != self.stops(&keys, &edit("0", first), judges_scale)
        };
        let is_misled = minds_unset && ["0", "1"].into_iter().any(is_misjudged);
        is_misled.then(|| self.entry_for(check, &count))?
    }
}

fn judges_scale(check: &Check<'_>) -> bool {
    check.facts().judges_scale
}

fn up_and_down() -> [Edit; 2] {
    [edit("1", "2"), edit("2", "1")]
}
