//! The filter (the generated `matchConditions`), as the real API server compiles and runs it.

mod cases;
mod extremes;
mod limits;
mod numbers;
mod permitted;
mod random;
mod widgets;

use crate::harness::Scenario;

/// The scenarios of this module.
pub const SCENARIOS: &[Scenario] = &[
    Scenario::new(
        "it stays within the API server's limits",
        limits::the_filter_keeps_to_the_api_servers_limits,
    ),
    Scenario::new(
        "an integer is not its nearest float",
        numbers::an_integer_is_not_its_nearest_float,
    ),
    Scenario::new(
        "it sends violations but not what allow permits",
        permitted::only_the_violations_are_sent,
    ),
    Scenario::new(
        "it sends random violations of entries with allow",
        permitted::every_random_violation_is_sent,
    ),
    Scenario::new(
        "it compiles for random rules on a built-in kind",
        permitted::random_rules_for_pods_compile,
    ),
    Scenario::new(
        "it changes no answer to random writes",
        random::the_filter_changes_no_answer,
    ),
];
