//! Finds an `ownership` path whose fields differ between the kind's served versions. Each entry of
//! `managedFields` has the paths of the version that its manager wrote, so
//! [an owner that wrote another version is not seen](../settings/checks.md#ownership).
//!
//! **Fix:** Use `createOnly` with an exception for the owner. Or have all writers use one version, and
//! accept the finding.

use crate::api_versions::ownership_path_that_differs;
use crate::lint::context::schemas_of;
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("ownership-across-versions");

pub(super) fn check(context: &RuleContext<'_>) {
    for mut versions in context.all_versions_by_kind() {
        versions.retain(|kind| kind.is_always_served());
        let schemas = schemas_of(&versions);
        if let Some((location, path)) = ownership_path_that_differs(context.rule, &schemas) {
            context.report(LINT).at(
                location,
                format!(
                    "{path} is not the same in each version of {} ({}), so a manager that wrote it in another version does not count as its owner",
                    versions[0].name,
                    join(versions.iter().map(|kind| &kind.version), ", ")
                ),
                "guard it with createOnly and an exception for its owner, or have all its writers use one version and accept the finding",
            );
        }
    }
}
