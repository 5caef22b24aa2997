//! Finds a mutating policy without `role: revert`. It checks objects
//! [before the API server has finished them](../operating.md#how-the-api-server-handles-a-write), and
//! so may deny harmless writes.
//!
//! **Fix:** Let `manifest` print the policies.

use field_guard_policy::settings::PolicyRole;

use crate::lint::context::PolicyContext;
use crate::lint::diagnostic::{Lint, Report, Topic};

pub(super) const LINT: Lint = Lint::warning("judges-too-early", Topic::WholePolicies, 3);

pub(super) fn check(context: &PolicyContext<'_>, report: &mut Report<'_>) {
    if context.policy.is_mutating() && context.policy.settings.role != Some(PolicyRole::Revert) {
        report.at_spec(
            "mutating",
            format!(
                "{} mutates, so it checks objects before the API server has filled them in, and may deny harmless writes",
                context.installation.name
            ),
            "let field-guard manifest print a policy that only reverts, beside one that validates",
        );
    }
}
