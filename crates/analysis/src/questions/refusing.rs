//! Which entry refuses a kind of change, at a field that may have lists and wildcards.

use super::cover::depth;
use super::prelude::*;
use field_guard_policy::path::Path;
use field_guard_policy::settings::{Allow, Check, Location, Rule, RulePath};

pub trait RuleRefusing {
    /// An entry that may refuse a change of a field. The change is given as the word that permits it.
    fn entry_that_refuses(&self, field: &Path, change: Allow) -> Option<Location>;
}

impl RuleRefusing for Rule {
    fn entry_that_refuses(&self, field: &Path, change: Allow) -> Option<Location> {
        let (above, below): (Vec<_>, Vec<_>) =
            (self.paths_over(field).into_iter()).partition(|it| depth(it.path) <= depth(field));
        let unconditional = above.iter().filter(|it| it.when.is_empty());
        let decisive_depth = unconditional.map(|it| depth(it.path)).max().unwrap_or(0);
        let mut deciding = above.iter().filter(|it| depth(it.path) >= decisive_depth);
        let is_a_move = matches!(change, Allow::Increase | Allow::Decrease);
        let found = deciding.find(|it| match depth(it.path) == depth(field) || is_a_move {
            true => it.refuses(change),
            // To an entry above the field, whatever happens to that is a change of its own value.
            false => it.refuses(Allow::Change),
        });
        // And whatever an entry below it refuses is a change of the field's value.
        let mut below = below.iter().filter(|_| change == Allow::Change);
        let refuses_any =
            |it: &&RulePath<'_>| it.refuses(Allow::Change) || it.refuses(Allow::Unset);
        found
            .or_else(|| below.find(refuses_any))
            .map(RulePath::location)
    }
}

pub trait RulePathRefusing {
    fn refuses(&self, change: Allow) -> bool;
}

impl RulePathRefusing for RulePath<'_> {
    fn refuses(&self, change: Allow) -> bool {
        let is_a_move = matches!(change, Allow::Increase | Allow::Decrease);
        let permits = |word: &Allow| *word == change || (is_a_move && *word == Allow::Change);
        match self.check {
            Some(Check::CreateOnly(entries)) => {
                (entries.get(self.entry)).is_some_and(|it| !it.allow.iter().any(permits))
            }
            Some(Check::Forbidden(_)) => !matches!(change, Allow::Unset | Allow::Remove),
            _ => false,
        }
    }
}
