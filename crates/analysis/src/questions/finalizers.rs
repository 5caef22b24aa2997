//! Finalizers that a rule lets nobody remove.

use super::edits::{ANY_OTHER, Edit, example_of, labels_at};
use super::prelude::*;
use field_guard_policy::path::{Path, Step};
use field_guard_policy::quote::quoted;
use field_guard_policy::settings::{Condition, Location, Rule, Settings, Start};

pub trait SettingsFinalizers {
    /// The entry that is sure to keep a finalizer on an object that is being deleted, whoever asks.
    fn entry_that_strands_objects(&self, rule: &Rule) -> Option<Location>;
}

impl SettingsFinalizers for Settings {
    fn entry_that_strands_objects(&self, rule: &Rule) -> Option<Location> {
        let in_metadata = |key| Path::from_steps(["metadata", key].map(Step::field).into());
        let (finalizers, timestamp) = (in_metadata("finalizers"), in_metadata("deletionTimestamp"));
        let since = Some(quoted("2000-01-01T00:00:00Z"));
        let terminating = Edit::of(since.clone(), since);
        let known = |it: &Condition| {
            (it.truth_in(&timestamp, &terminating)).or_else(|| selects_objects(it).then_some(true))
        };
        if self.admits_someone_while_terminating(rule) || !rule.surely_runs(&known) {
            return None;
        }

        let paths = rule.paths();
        let named = paths.iter().filter_map(|it| match it.path.steps().last() {
            Some(Step::Scalars(glob)) if it.path.overlaps(&finalizers) => Some(example_of(glob)),
            _ => None,
        });
        named.chain([ANY_OTHER.to_owned()]).find_map(|name| {
            let removal = Edit::of(Some(format!("[{}]", quoted(&name))), None);
            (rule.always_stops(&finalizers, &removal, |_| true, &known))
                .then(|| rule.possible_objector(&finalizers, &removal, |_| true, &known))?
        })
    }
}

/// Whether a condition says which objects are meant. Any other may wait for a controller's work, and
/// then let the finalizer go.
fn selects_objects(condition: &Condition) -> bool {
    let reads_a_name_or_label = (condition.own_readings()).all(|(_, it)| {
        it.is_identity() || (it.start == Start::Top && labels_at(&it.path).is_some())
    });
    (condition.object.is_none() || condition.is_on_own_namespace())
        && condition.reads_only_what_is_stored()
        && reads_a_name_or_label
}
