//! Settings and requests built to be expensive, each with its right answer.

mod build;
pub mod conditions;
pub mod large_requests;
pub mod large_settings;
pub mod over_budget;

use serde_json::Value;

use crate::engine::{outcome, payload, words};
use crate::request::one_rule;

/// policy-server refuses a larger request.
pub const MAX_REQUEST_BYTES: usize = 2 * 1024 * 1024;
/// Settings come from a ConfigMap, which holds no more.
pub const MAX_SETTINGS_BYTES: usize = 1024 * 1024;
/// What is expected of a request that is denied for its cost, and not for what it does.
pub const OVER_BUDGET: &str = "over budget";

/// From a count to settings or one rule, and a request.
type Build = fn(usize) -> (Value, Value);

pub struct HostileCase {
    pub name: &'static str,
    /// `allow`, `warn`, `revert`, `deny` or [`OVER_BUDGET`].
    pub expect: &'static str,
    /// How many things make it as large as it is meant to be.
    pub full_count: usize,
    build: Build,
}

fn case(name: &'static str, expect: &'static str, full_count: usize, build: Build) -> HostileCase {
    HostileCase {
        name,
        expect,
        full_count,
        build,
    }
}

pub fn all() -> Vec<HostileCase> {
    let groups = [
        large_requests::all(),
        large_settings::all(),
        conditions::all(),
        over_budget::all(),
    ];
    groups.into_iter().flatten().collect()
}

pub fn named(name: &str) -> HostileCase {
    all().into_iter().find(|it| it.name == name).expect(name)
}

/// Like [`outcome`], but a request that could not be judged never passes for a real denial.
pub fn answer_to(response: &Value) -> &'static str {
    match response["code"].as_u64() {
        Some(500) if words(response).contains("work budget") => OVER_BUDGET,
        Some(403) | None => outcome(response),
        Some(_) => "not judged",
    }
}

impl HostileCase {
    /// Its settings and its request, which are within the limits.
    pub fn parts(&self, count: usize) -> (Value, Value) {
        let (settings, request) = (self.build)(count);
        let settings = match settings.get("rules") {
            Some(_) => settings,
            None => one_rule(settings),
        };
        for (part, limit) in [
            (&settings, MAX_SETTINGS_BYTES),
            (&request, MAX_REQUEST_BYTES),
        ] {
            let size = part.to_string().len();
            assert!(size <= limit, "{}: {size} bytes", self.name);
        }
        (settings, request)
    }

    pub fn payload(&self, count: usize) -> Vec<u8> {
        let (settings, request) = self.parts(count);
        payload(&settings, &request)
    }
}
