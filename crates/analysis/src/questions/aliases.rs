//! Fields that the API server fills from one another, and a rule that treats them differently.

use super::cases::Case;
use super::edits::{Edit, edit};
use super::peers::Peers;
use super::prelude::*;
use field_guard_policy::path::Path;
use field_guard_policy::settings::{Check, Condition, Location, Rule};

/// One of the two fields is guarded against an edit that the other is not.
#[derive(Debug)]
pub struct AliasGap {
    pub guarded: Path,
    pub free: Path,
    pub harm: Harm,
}

#[derive(Debug)]
pub enum Harm {
    /// The free field fills the guarded one again after a revert.
    Refills,
    /// The rule frees a field on purpose, which cannot change without the guarded one.
    FreesInVain,
}

impl Peers<'_> {
    /// How a rule fails by telling a field from its alias, and where in the rule. The API server
    /// copies the field over the alias, and the alias into the field only while that is unset.
    pub fn alias_gap(
        &self,
        rule: &Rule,
        field: &Path,
        alias: &Path,
    ) -> Option<(Location, AliasGap)> {
        let (one, another) = (r#""a""#, r#""b""#);
        let edits = [
            Edit::of(None, Some(one.to_owned())),
            edit(one, another),
            Edit::of(Some(one.to_owned()), None),
        ];
        // Two entries may each have a `when` of its own that comes to the same.
        let has_a_when =
            |field: &Path| (rule.paths().iter()).any(|it| it.path == field && !it.when.is_empty());
        if has_a_when(field) && has_a_when(alias) {
            return None;
        }
        let gap = |case: &Case<'_>, guarded: &Path, free: &Path, edit: &Edit| {
            let check = case.objector(guarded, edit, can_be_reverted)?;
            if case.stops(free, edit, can_be_reverted) {
                return None;
            }
            let is_copied_over = guarded == alias || edit.old.is_none();
            let (place, harm) = match rule.place_that_could_free(free) {
                Some(place) => (place, Harm::FreesInVain),
                None if is_copied_over
                    && self.own.may_revert(rule)
                    && !self.another_reverts(case, free, edit) =>
                {
                    (case.entry_for(check, guarded)?, Harm::Refills)
                }
                None => return None,
            };
            let (guarded, free) = (guarded.clone(), free.clone());
            Some((
                place,
                AliasGap {
                    guarded,
                    free,
                    harm,
                },
            ))
        };
        rule.cases(&[field, alias], &|_| None)
            .iter()
            .find_map(|case| {
                (edits.iter()).find_map(|it| {
                    gap(case, field, alias, it).or_else(|| gap(case, alias, field, it))
                })
            })
    }

    /// The entry that may revert a field from one JSON value to another, and those of some defaults
    /// that then stay behind. Each is a field that the API server sets for the new value, with its JSON.
    pub fn defaults_left_behind(
        &self,
        rule: &Rule,
        field: &Path,
        [old, new]: [&str; 2],
        defaults: &[(Path, &str)],
    ) -> Option<(Location, Vec<Path>)> {
        let change = edit(old, new);
        let unset: Vec<Path> = defaults.iter().map(|(path, _)| path.clone()).collect();
        let known = |it: &Condition| {
            it.truth_in(field, &change)
                .or_else(|| it.truth_without(&unset))
        };
        if !self.own.may_revert(rule) || !rule.may_run(&known) {
            return None;
        }
        rule.cases(&[field], &known).iter().find_map(|case| {
            let place = case.entry_for(case.objector(field, &change, can_be_reverted)?, field)?;
            let stays = |(path, value): &&(Path, &str)| {
                let filling = Edit::of(None, Some((*value).to_owned()));
                // An entry with a `when` of its own may well be there whenever it is needed.
                rule.possible_objector(path, &filling, can_be_reverted, &known)
                    .is_none()
                    && !self.another_reverts(case, path, &filling)
            };
            let left = Vec::from_iter(defaults.iter().filter(stays).map(|(it, _)| it.clone()));
            (!left.is_empty()).then_some((place, left))
        })
    }

    fn another_reverts(&self, case: &Case<'_>, field: &Path, edit: &Edit) -> bool {
        let known = |theirs: &Condition| case.truth_of(|own| own.asks_the_same_as(theirs));
        self.covering(case.rule).iter().any(|peer| {
            peer.backs(case.rule)
                && peer.settings.may_revert(peer.rule)
                && peer.rule.surely_runs(&known)
                && peer.rule.always_stops(field, edit, can_be_reverted, &known)
        })
    }
}

pub trait RuleAliases {
    /// The `mutable` path or the entry that takes exactly this field out of a wider one.
    fn place_that_could_free(&self, field: &Path) -> Option<Location>;
}

impl RuleAliases for Rule {
    fn place_that_could_free(&self, field: &Path) -> Option<Location> {
        let mut own = self.paths().into_iter().filter(|it| it.path == field);
        let deciding = own.find(|it| it.check.is_none_or(|it| it.facts().has_one_entry_per_path));
        deciding.map(|it| it.location())
    }
}

fn can_be_reverted(check: &Check<'_>) -> bool {
    check.facts().can_be_reverted
}
