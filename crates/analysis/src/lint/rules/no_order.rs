//! Finds `increase`, `decrease` or an order operator on a string with no `compare`. A plain string has
//! no order, so no change counts as an increase, and a condition is undecided.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [PersistentVolumeClaim]
//! createOnly: [{path: spec.resources.requests.storage, allow: [increase]}]
//! ```
//!
//! **Fix:** Add `compare`, here `compare: quantity`.

use crate::lint::prelude::*;
use crate::lint::types::TypeMismatch;
use crate::schema_paths::{holds_only_strings, schemas_at};

pub(super) const LINT: Lint = Lint::error("no-order");

/// Checks a path of an entry that allows `increase` or `decrease`, and cannot order strings.
pub(super) fn check_path(context: &RuleContext<'_>, location: &Location, path: &Path) {
    let schemas = schemas_at(&context.schemas, path.steps());
    if !schemas.is_empty() && schemas.into_iter().all(holds_only_strings) {
        context.report(LINT).at(
            location.clone(),
            format!("{path} is a string, so it cannot increase or decrease without compare"),
            "add compare: quantity, duration or version",
        );
    }
}

/// Checks a condition with an order operator.
pub(super) fn check_mismatch(
    context: &RuleContext<'_>,
    location: &Location,
    mismatch: &TypeMismatch,
) {
    if mismatch.lacks_compare() {
        context.report(LINT).at(
            location.clone(),
            format!("{} is a string, so without compare it has no order, and the condition is undecided", mismatch.path),
            "add compare: quantity, duration, version or imageVersion",
        );
    }
}
