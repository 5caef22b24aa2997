//! Finds `mode: monitor`, which admits every write.
//!
//! **Fix:** Use `mode: protect`.

use crate::lint::context::PolicyContext;
use crate::lint::diagnostic::{Lint, Report, Topic};

pub(super) const LINT: Lint = Lint::warning("monitor-mode", Topic::WholePolicies, 9);

pub(super) fn check(context: &PolicyContext<'_>, report: &mut Report<'_>) {
    if context.installation.only_monitors() {
        report.at_spec(
            "mode",
            format!(
                "{} only monitors, so it admits every write",
                context.installation.name
            ),
            "set mode: protect to enforce the rules",
        );
    }
}
