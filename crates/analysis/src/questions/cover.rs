//! Whether a rule's paths cover a field, where that has lists or wildcards and so has no stand-in.

use super::cases::Known;
use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{Allow, Check, Rule, RulePath};

pub trait RuleCover {
    /// The paths of its checks that may judge a field, less those that `mutable` surely takes it out of.
    fn paths_over(&self, field: &Path) -> Vec<RulePath<'_>>;

    /// Whether it is sure to refuse at least some changes of a field, whenever it runs.
    fn keeps(&self, field: &Path, known: &Known<'_>) -> bool;

    fn paths_left_over(
        &self,
        field: &Path,
        counts: impl Fn(&RulePath<'_>) -> bool,
    ) -> Vec<RulePath<'_>>;
}

impl RuleCover for Rule {
    fn paths_over(&self, field: &Path) -> Vec<RulePath<'_>> {
        self.paths_left_over(field, |it| it.when.is_empty())
    }

    fn keeps(&self, field: &Path, known: &Known<'_>) -> bool {
        let may_be_there = |it: &RulePath<'_>| it.when.iter().all(|it| known(it) != Some(false));
        self.paths_left_over(field, may_be_there)
            .iter()
            .any(|path| {
                let refuses_changes = match path.check {
                    Some(Check::CreateOnly(entries)) => (entries.get(path.entry))
                        .is_some_and(|it| !it.allow.contains(&Allow::Change)),
                    check => matches!(check, Some(Check::Forbidden(_))),
                };
                refuses_changes && path.when.iter().all(|it| known(it) == Some(true))
            })
    }

    fn paths_left_over(
        &self,
        field: &Path,
        counts: impl Fn(&RulePath<'_>) -> bool,
    ) -> Vec<RulePath<'_>> {
        let overlapping = self
            .paths()
            .into_iter()
            .filter(|it| it.path.overlaps(field));
        let (mut judging, mutable): (Vec<_>, Vec<_>) =
            overlapping.partition(|it| it.check.is_some());
        let frees_it = |it: &&RulePath<'_>| counts(it) && depth(it.path) <= depth(field);
        let freed_at = mutable
            .iter()
            .filter(frees_it)
            .map(|it| depth(it.path))
            .max();
        judging.retain(|it| {
            it.check.is_some_and(|it| !it.facts().yields_to_mutable)
                || freed_at.is_none_or(|freed_at| depth(it.path) > freed_at)
        });
        judging
    }
}

/// How many maps a path goes into. Steps into a list do not count, since they may be left out.
pub fn depth(path: &Path) -> usize {
    let is_a_field = |step: &&Step| matches!(step, Step::Field(_));
    path.steps().iter().filter(is_a_field).count()
}

pub trait PathCover {
    /// Whether it starts with all the steps of another path.
    fn is_within(&self, other: &Path) -> bool;
}

impl PathCover for Path {
    fn is_within(&self, other: &Path) -> bool {
        self.steps().starts_with(other.steps())
    }
}
