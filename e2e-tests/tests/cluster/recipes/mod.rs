//! The examples that list other objects, read the clock or read the request's user.

mod in_use;
mod people;
mod weekend_freeze;

use crate::harness::{Prerequisite, Scenario};

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("a weekend freeze", weekend_freeze::on_each_day),
    Scenario::new("a second person approves", people::second_approver),
    Scenario::new("only the creator edits", people::creator_only),
    Scenario::new("objects in use stay", in_use::objects_stay),
    Scenario::new("a whole namespace is still deleted", in_use::namespace_goes)
        .needs(Prerequisite::Program("kube-controller-manager")),
];
