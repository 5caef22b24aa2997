//! The type of a hostile case.

use serde_json::Value;

use crate::engine::payload;
use crate::request::one_rule;

/// The largest request that policy-server accepts.
const MAX_REQUEST_BYTES: usize = 2 * 1024 * 1024;
/// The largest settings, which have to fit in a ConfigMap.
const MAX_SETTINGS_BYTES: usize = 1024 * 1024;
/// The expected answer to a request that is denied for its cost, and not for what it does.
pub const OVER_BUDGET: &str = "over budget";

/// A function from a count to a request, and the settings or the single rule for it.
pub(super) type Build = fn(usize) -> (Value, Value);

/// Settings and a request that are expensive, and that can be built at any size.
pub struct HostileCase {
    /// What makes the case expensive.
    pub name: &'static str,
    /// The right answer: `allow`, `warn`, `revert`, `deny` or [`OVER_BUDGET`].
    pub expect: &'static str,
    /// The count at which the case has its full size.
    pub full_count: usize,
    build: Build,
}

/// A case, from its fields in order.
pub(super) fn case(
    name: &'static str,
    expect: &'static str,
    full_count: usize,
    build: Build,
) -> HostileCase {
    HostileCase {
        name,
        expect,
        full_count,
        build,
    }
}

impl HostileCase {
    /// Builds the settings and the request, and asserts that they are within the size limits.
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

    /// Builds the payload of `validate`.
    pub fn payload(&self, count: usize) -> Vec<u8> {
        let (settings, request) = self.parts(count);
        payload(&settings, &request)
    }
}
