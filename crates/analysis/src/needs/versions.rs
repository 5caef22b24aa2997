//! The API versions in which a rule must be sent a resource.
//!
//! The API server converts a write only if no webhook rule lists its own version. So to list fewer
//! versions loses no write, and is the one way to have every write judged in those.

use crate::questions::prelude::*;
use std::collections::BTreeSet;

use field_guard_policy::glob::Glob;
use field_guard_policy::settings::Rule;

use field_guard_apiserver::kinds::Kind;

pub const ANY: &str = "*";

#[derive(Clone, Debug, PartialEq)]
pub struct Versions {
    /// What a webhook rule lists. It may be [`ANY`] alone.
    pub listed: BTreeSet<String>,
    /// Those that are known to exist, any one of which would do. Empty with no schema.
    pub known: BTreeSet<String>,
}

impl Versions {
    /// A webhook rule has no globs, so a rule with one gets every version.
    pub fn as_written(rule: &Rule) -> Versions {
        let literal = |glob: &Glob| glob.literal().map(str::to_owned);
        let literals = (rule.versions()).and_then(|it| it.iter().map(literal).collect());
        Versions {
            listed: literals.unwrap_or_else(|| [ANY.to_owned()].into()),
            known: BTreeSet::new(),
        }
    }

    fn only(known: BTreeSet<String>) -> Versions {
        let listed = known.clone();
        Versions { listed, known }
    }

    pub fn is_any(&self) -> bool {
        self.listed.contains(ANY)
    }
}

/// Every write must be judged in one version of each of these. `kind` has all versions of one kind,
/// the most trusted first, or none if it has no schema.
pub fn of(rule: &Rule, kind: &[&Kind], subresource: &str) -> Vec<Versions> {
    let has_the_door = |it: &&Kind| it.has_subresource(subresource);
    let is_open = |it: &&Kind| it.is_served && has_the_door(it);
    let selected = kind.iter().copied();
    let selected: Vec<&Kind> = selected
        .filter(|it| rule.selects_version(&it.version))
        .collect();
    if selected.is_empty() {
        return vec![Versions::as_written(rule)];
    }

    let schemas: Vec<_> = selected.iter().map(|it| it.schema()).collect();
    let sets = rule.versions_to_judge_in(&schemas).into_iter();
    sets.map(|set| {
        let has_all_selected = set.len() == selected.len();
        let mut versions: Vec<&Kind> = set.into_iter().map(|index| selected[index]).collect();
        prefer(&mut versions, has_the_door);
        prefer(&mut versions, |it| it.is_served);
        let known: BTreeSet<String> = versions.iter().map(|it| it.version.clone()).collect();
        let has_all_open =
            (kind.iter().copied().filter(is_open)).all(|it| known.contains(&it.version));
        let written = Versions::as_written(rule);
        // What is written also covers the versions that a later release of the kind adds.
        let can_stay_as_written = match written.is_any() {
            true => has_all_open,
            false => has_all_selected,
        };
        match can_stay_as_written {
            true => Versions { known, ..written },
            false => Versions::only(known),
        }
    })
    .collect()
}

/// Keeps those that pass, if any does.
fn prefer(versions: &mut Vec<&Kind>, passes: impl Fn(&&Kind) -> bool) {
    if versions.iter().any(&passes) {
        versions.retain(passes);
    }
}
