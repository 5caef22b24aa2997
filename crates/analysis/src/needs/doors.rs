//! Through which subresources and operations the API server lets a rule's fields be written.

use crate::questions::prelude::*;
use std::collections::BTreeSet;

use crate::questions::Part;
use field_guard_policy::settings::{Operation, Rule};

use field_guard_apiserver::kinds::{Kind, side_doors};

/// A way to write to an object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Door {
    /// Empty for the resource itself.
    pub subresource: &'static str,
    pub operation: Operation,
    /// False for a side door that few writers are allowed through, or that may not exist.
    pub is_essential: bool,
}

impl Door {
    pub const SCALE: Door = Door::update_of("scale", true);

    const fn update_of(subresource: &'static str, is_essential: bool) -> Door {
        Door {
            subresource,
            operation: Operation::Update,
            is_essential,
        }
    }
}

/// Whether an update at or under a place could violate the rule.
pub fn minds(rule: &Rule, place: &str) -> bool {
    place.parse().is_ok_and(|path| rule.minds_updates_of(&path))
}

/// `known` are the versions of the one kind that is named, if it has a schema. `meant` are all the
/// kinds that may be.
pub fn of(rule: &Rule, known: &[&Kind], meant: &[&Kind]) -> BTreeSet<Door> {
    let main = |part, is_essential| {
        let operations = rule.operations_for(part).into_iter();
        operations.map(move |operation| Door {
            subresource: "",
            operation,
            is_essential,
        })
    };
    let mut doors: BTreeSet<Door> = main(Part::Main, true).collect();

    // A version with a status subresource takes its status from there alone.
    let served = || known.iter().filter(|it| it.is_served);
    if known.is_empty() || served().any(|it| !it.has_subresource("status")) {
        doors.extend(main(Part::Status, !known.is_empty()));
    }
    let may_have_status = known.is_empty() || served().any(|it| it.has_subresource("status"));
    if may_have_status && minds(rule, "status") {
        doors.insert(Door::update_of("status", true));
    }

    for kind in meant.iter().filter(|it| it.is_built_in()) {
        if side_doors::takes_status_in_main_writes(kind) {
            doors.extend(main(Part::Status, true));
        }
        for side_door in side_doors::of(kind) {
            if side_door.changes.iter().any(|place| minds(rule, place)) {
                doors.insert(Door::update_of(side_door.subresource, false));
            }
            if side_door.creates && rule.operations_for(Part::Main).contains(&Operation::Create) {
                doors.insert(Door {
                    operation: Operation::Create,
                    ..Door::update_of(side_door.subresource, false)
                });
            }
        }
    }
    doors
}
