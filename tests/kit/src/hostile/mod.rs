//! Settings and requests built to be expensive, each with its right answer.

mod build;
mod case;
pub mod conditions;
pub mod large_requests;
pub mod large_settings;
pub mod over_budget;

use serde_json::Value;

use crate::engine::{outcome, words};

pub use case::{HostileCase, OVER_BUDGET};

/// Every hostile case.
pub fn all() -> Vec<HostileCase> {
    let groups = [
        large_requests::all(),
        large_settings::all(),
        conditions::all(),
        over_budget::all(),
    ];
    groups.into_iter().flatten().collect()
}

/// The case with this name.
pub fn named(name: &str) -> HostileCase {
    all()
        .into_iter()
        .find(|case| case.name == name)
        .expect(name)
}

/// Like [`outcome`], but a request that could not be judged never passes for a real denial.
pub fn answer_to(response: &Value) -> &'static str {
    match response["code"].as_u64() {
        Some(500) if words(response).contains("work budget") => OVER_BUDGET,
        Some(403) | None => outcome(response),
        Some(_) => "not judged",
    }
}
