//! What the lints about replica counts and the `scale` subresource share.

use field_guard_policy::path::Path;
use field_guard_policy::settings::{Check, Rule};

use super::edit::Edit;

/// The counts to try: some close together, and some far apart, which no `maxStep` reaches and no
/// transition lists.
pub const SAMPLE_COUNTS: [&str; 5] = ["1", "2", "0", "1000003", "2000000011"];

/// Every change from one of the sample counts to another.
pub fn sample_changes(count: &Path) -> impl Iterator<Item = Edit<'_>> {
    SAMPLE_COUNTS.into_iter().flat_map(move |old| {
        let others = SAMPLE_COUNTS.into_iter().filter(move |new| *new != old);
        others.map(move |new| Edit::new(count, Some(old), Some(new)))
    })
}

/// The field that a rule treats a scale request as changing. `None` if the rule has no `scale`.
pub fn replicas_path(rule: &Rule) -> Option<Path> {
    rule.scale.as_ref().map(|scale| scale.replicas_path())
}

/// Whether a rule's `scale.resources` matches a resource.
pub fn checks_scale_of(rule: &Rule, resource: &str) -> bool {
    rule.scaled_resources()
        .is_some_and(|globs| globs.matches(resource))
}

/// The [filter](super::scenario::CheckFilter) for the checks that run on scale requests.
pub fn scale_check(check: &Check<'_>) -> bool {
    check.info().checks_scale
}
