//! Each file in `examples`, installed and then tried with kubectl.

mod general;
mod helm;
mod operators;
mod protect_production;

use crate::harness::{Prerequisite, Scenario};

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new(
        "a controller patches a resolved field",
        operators::controller_patch,
    ),
    Scenario::new("a restore in the wrong order", operators::restore),
    Scenario::new("an escape hatch clashes", operators::escape_hatch),
    Scenario::new("Cluster API's dry-run", operators::dry_run),
    Scenario::new("a tool takes fields", operators::takeover),
    Scenario::new("frozen labels", general::frozen_labels),
    Scenario::new("grow-only storage", general::storage),
    Scenario::new("protect production", protect_production::every_rule),
    Scenario::new(
        "uninstalling a Helm release in production",
        helm::uninstall_and_recover,
    )
    .needs(Prerequisite::Program("helm")),
    Scenario::new("a state machine", general::change_requests),
    Scenario::new("replicas that the autoscaler owns", general::autoscaled),
    Scenario::new(
        "an unforced apply conflicts with the autoscaler",
        general::autoscaled_conflict,
    ),
];
