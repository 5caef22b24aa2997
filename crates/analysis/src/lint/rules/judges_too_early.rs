//! Finds a mutating policy without `role: revert`. It checks objects
//! [before the API server has finished them](../operating.md#how-the-api-server-handles-a-write), and
//! so may deny harmless writes.
//!
//! **Fix:** Let `manifest` print the policies.

use field_guard_policy::settings::PolicyRole;

use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::warning("judges-too-early");

pub(super) fn check(context: &PolicyContext<'_>, installation: &Installation) {
    if context.policy.is_mutating() && context.policy.settings.role != Some(PolicyRole::Revert) {
        let policy = &installation.name;
        context.report(LINT).at_spec(
            "mutating",
            format!("{policy} mutates, so it checks objects before the API server has filled them in, and may deny harmless writes"),
            "use field-guard manifest to generate two policies: one that only reverts, and one that validates",
        );
    }
}
