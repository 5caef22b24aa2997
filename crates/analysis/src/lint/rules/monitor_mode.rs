//! Finds `mode: monitor`, which admits every write.
//!
//! **Fix:** Use `mode: protect`.

use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::warning("monitor-mode");

pub(super) fn check(context: &PolicyContext<'_>, installation: &Installation) {
    if installation.only_monitors() {
        let policy = &installation.name;
        context.report(LINT).at_spec(
            "mode",
            format!("{policy} only monitors, so it admits every write"),
            "set mode: protect to enforce the rules",
        );
    }
}
