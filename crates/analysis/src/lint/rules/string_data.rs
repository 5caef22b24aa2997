//! Finds a path to a Secret's `stringData`. The API server moves that into `data` before admission,
//! so no request has it.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [Secret]
//! createOnly: [stringData.password]
//! ```
//!
//! **Fix:** Write `data` instead, here `data.password`.

use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::lint::paths;

pub(super) const LINT: Lint = Lint::error("string-data", Topic::Paths, 4);

pub(super) fn check(context: &RuleContext<'_>, report: &mut Report<'_>) {
    if !matches!(context.kinds[..], [kind] if kind.is_built_in() && kind.name == "Secret") {
        return;
    }
    for entry in context.rule.paths() {
        if paths::starts_with_field(entry.path, "stringData") {
            report.at(
                entry.location(),
                "the API server moves stringData into data before admission",
                "write data in its place",
            );
        }
    }
}
