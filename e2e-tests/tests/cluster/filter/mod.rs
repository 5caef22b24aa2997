//! The filter (the generated `matchConditions`), as the real API server compiles and runs it.

mod cases;
mod extremes;
mod limits;
mod numbers;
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
        "it changes no answer to random writes",
        random::the_filter_changes_no_answer,
    ),
];
