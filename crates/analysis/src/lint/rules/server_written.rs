//! Finds a path to a field that the API server writes, such as `metadata.resourceVersion`. The policy
//! skips those fields, so the path has no effect.
//!
//! **Fix:** Remove the path.

use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("server-written");

pub(super) fn check(context: &RuleContext<'_>) {
    for entry in context.rule.paths() {
        if paths::is_server_written(entry.path) {
            let (path, fix) = (entry.path, "remove the path");
            let message = format!("the API server writes {path}, so it is never checked");
            context.report(LINT).at(entry.location(), message, fix);
        }
    }
}
