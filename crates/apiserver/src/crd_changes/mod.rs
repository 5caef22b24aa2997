//! Compares two states of a CRD, for the fields that objects would lose and for what could break.
//!
//! The API server accepts almost any change to a CRD's schema, and does not look at the stored
//! objects. The damage shows later, when one of them is read or written.

mod change;
mod constraint;
mod crd;
mod node;
mod pruning;
mod rules;
mod schema;
mod versions;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use change::{Category, Change};
use crd::Crd;
use pruning::Pruning;

/// How many changes each object is tested against, which keeps the work linear.
const MAX_TESTED_CHANGES: usize = 100;

/// The comparison of a stored CRD with an incoming one, and of both with some objects.
pub struct CrdComparison<'a> {
    /// The changes, the most serious first, each with the objects that it breaks.
    changes: Vec<(Change<'a>, BTreeSet<String>)>,
    pruning: Pruning<'a>,
    /// The fields that the objects so far lose, by path.
    dropped_fields: BTreeMap<String, DroppedField>,
}

/// What a change to a CRD would do.
pub struct CrdFindings {
    /// The fields that objects lose, by path.
    pub dropped_fields: BTreeMap<String, DroppedField>,
    /// The other changes that could break something, the most serious first.
    pub breaking_changes: Vec<BreakingChange>,
}

/// A field that the old CRD kept, and the new one prunes.
#[derive(Default)]
pub struct DroppedField {
    /// The versions of the new CRD that prune it.
    pub versions: BTreeSet<String>,
    /// The names of the objects that have it.
    pub objects: BTreeSet<String>,
}

/// A change that could break stored objects or clients.
pub struct BreakingChange {
    /// The field of the objects, or of the CRD itself if the change is not in a schema.
    pub path: String,
    /// The change in words, which start with the path and name the versions.
    pub text: String,
    /// What to do about it.
    pub remedy: &'static str,
    /// Whether it makes the API server drop values.
    pub drops_values: bool,
    /// The names of the objects that it is known to break.
    pub objects: BTreeSet<String>,
}

impl<'a> CrdComparison<'a> {
    /// Compares two CRDs. Returns `None` if nothing could break, or if either is malformed.
    pub fn new(old: &'a Value, new: &'a Value) -> Option<Self> {
        if old["spec"] == new["spec"] {
            return None;
        }
        let (old, new) = (Crd::new(old)?, Crd::new(new)?);
        let changes = versions::changes(&old, &new);
        if changes.is_empty() {
            return None;
        }
        let with_no_objects = |change| (change, BTreeSet::new());
        Some(CrdComparison {
            changes: changes.into_iter().map(with_no_objects).collect(),
            pruning: Pruning::new(old, new)?,
            dropped_fields: BTreeMap::new(),
        })
    }

    /// The path of a field at or under which an object could lose something, if there is one.
    pub fn endangered_field(&self) -> Option<&str> {
        let mut changes = self.changes.iter().map(|(change, _)| change);
        let can_lose = |change: &&Change| {
            let mut versions = change.versions.iter();
            let is_in_all_versions = change.versions.is_empty();
            change.may_prune
                && (is_in_all_versions || versions.any(|&pair| self.pruning.can_lose_between(pair)))
        };
        Some(&changes.find(can_lose)?.path)
    }

    /// Whether [`Self::inspect`] could find anything.
    pub fn depends_on_objects(&self) -> bool {
        let mut changes = self.changes.iter();
        changes.any(|(change, _)| change.may_prune || change.can_test_objects())
    }

    /// Records what the change does to an object, which is a manifest or a live one. Several states
    /// of one object count once, if they have the same `name`.
    pub fn inspect(&mut self, name: &str, object: Value) {
        let object = self.pruning.stored(object);
        for (path, version) in self.pruning.dropped_fields(&object) {
            let field = self.dropped_fields.entry(path).or_default();
            field.versions.insert(version);
            field.objects.insert(name.to_owned());
        }
        for (change, objects) in self.changes.iter_mut().take(MAX_TESTED_CHANGES) {
            if change.breaks(&object) {
                objects.insert(name.to_owned());
            }
        }
    }

    /// The findings, for the objects that were inspected.
    pub fn finish(self) -> CrdFindings {
        let dropped_fields = self.dropped_fields;
        let is_reported_as_dropped = |change: &Change| {
            change.category == Category::RemovedField && dropped_fields.contains_key(&change.path)
        };
        let changes = self.changes.into_iter();
        let breaking_changes = changes
            .filter(|(change, _)| !is_reported_as_dropped(change))
            .map(|(change, objects)| BreakingChange {
                text: change.text(),
                remedy: change.category.remedy(),
                drops_values: change.category.drops_values(),
                path: change.path,
                objects,
            })
            .collect();
        CrdFindings {
            dropped_fields,
            breaking_changes,
        }
    }
}
