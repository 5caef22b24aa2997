//! Finds a path to a field that the API server writes, such as `metadata.resourceVersion`. The policy
//! skips those fields, so the path has no effect.
//!
//! **Fix:** Remove the path.

use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::lint::paths;

pub(super) const LINT: Lint = Lint::error("server-written", Topic::Paths, 3);

pub(super) fn check(context: &RuleContext<'_>, report: &mut Report<'_>) {
    for entry in context.rule.paths() {
        if paths::is_server_written(entry.path) {
            let message = format!(
                "the API server writes {}, so it is never checked",
                entry.path
            );
            report.at(entry.location(), message, "remove the path");
        }
    }
}
