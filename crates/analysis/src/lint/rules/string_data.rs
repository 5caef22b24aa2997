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

use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("string-data");

pub(super) fn check(context: &RuleContext<'_>) {
    if !matches!(context.kinds[..], [kind] if kind.is_built_in() && kind.name == "Secret") {
        return;
    }
    for entry in context.rule.paths() {
        if paths::starts_with_field(entry.path, "stringData") {
            context.report(LINT).at(
                entry.location(),
                "the API server moves stringData into data before admission",
                "write data in its place",
            );
        }
    }
}
