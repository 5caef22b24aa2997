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

use crate::lint::context::{ConditionContext, OrderedPath, RuleContext};
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::schema_paths::holds_only_strings;

pub(super) const LINT: Lint = Lint::error("no-order", Topic::Paths, 5);

/// Checks a path of an entry that allows `increase` or `decrease`.
pub(super) fn check_path(site: &OrderedPath<'_>, report: &mut Report<'_>) {
    if !site.schemas.is_empty() && site.schemas.iter().copied().all(holds_only_strings) {
        report.at(
            site.location.clone(),
            format!(
                "{} is a string, so without compare it can neither increase nor decrease",
                site.path
            ),
            "add compare: quantity, duration or version",
        );
    }
}

/// Checks a condition with an order operator.
pub(super) fn check_condition(
    _: &RuleContext<'_>,
    site: &ConditionContext<'_>,
    report: &mut Report<'_>,
) {
    if let Some(mismatch) = &site.type_mismatch
        && mismatch.lacks_compare()
    {
        report.at(
            site.location.clone(),
            format!("{} is a string, so without compare it has no order, and the condition is undecided", mismatch.path),
            "add compare: quantity, duration, version or imageVersion",
        );
    }
}
