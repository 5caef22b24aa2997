//! proptest strategies for rules and objects. They use very few names, so that a random rule often
//! matches a random object.

mod conditions;
mod objects;
mod permissive;
mod rules;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub use conditions::{
    OTHER_KINDS, TIMES, cluster, condition, conditional_rule, contested_rule, every_contest,
    list_condition, other_objects, portable_condition, unreachable,
};
pub use objects::{Change, change, look_alike_update, object, owned_update, update, value};
pub use permissive::{near_update, permissive_rule};
pub use rules::{create_only_entry, create_only_rule, is_valid, path, revertible_rule};

/// A proptest configuration that gives the same cases on every run. `PROPTEST_CASES` and
/// `PROPTEST_RNG_SEED` choose others.
pub fn seeded(cases: u32) -> Config {
    let chosen = Config::default();
    let is_set = |name| std::env::var_os(name).is_some();
    Config {
        cases: if is_set("PROPTEST_CASES") {
            chosen.cases
        } else {
            cases
        },
        rng_seed: if is_set("PROPTEST_RNG_SEED") {
            chosen.rng_seed
        } else {
            RngSeed::Fixed(1)
        },
        failure_persistence: None,
        max_local_rejects: u32::MAX,
        max_global_rejects: u32::MAX,
        ..chosen
    }
}

/// A valid rule with any checks and any action, and perhaps conditions.
pub fn rule() -> impl Strategy<Value = Value> {
    prop_oneof![rules::unconditional_rule(), conditional_rule()]
}
