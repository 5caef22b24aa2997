//! Finds a near miss of a known kind, a kind that belongs to another group, or a built-in kind that is
//! served in none of the rule's `apiVersions`. The rule selects no object of it.
//!
//! ```yaml
//! apiGroups: [apps]
//! kinds: [Deployments]
//! createOnly: [spec.selector]
//! ```
//!
//! **Fix:** Correct the kind, the group or the version. Here the kind is `Deployment`.

use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic, key};
use crate::lint::names::UnresolvedName;
use crate::lint::wording::{not_served_message, served_versions_hint};

pub(super) const LINT: Lint = Lint::error("unknown-kind", Topic::Names, 2);

pub(super) fn check(context: &RuleContext<'_>, name: &UnresolvedName, report: &mut Report<'_>) {
    match name {
        UnresolvedName::Kind {
            index,
            kind,
            fix: Some(fix),
        } => {
            let message = format!("the rule's groups and versions have no kind {kind}");
            report.at(key("kinds").index(*index), message, fix);
        }
        UnresolvedName::UnservedKind {
            index,
            kind,
            is_built_in: true,
            served,
        } => {
            let message = not_served_message(kind, context.rule);
            report.at(
                key("kinds").index(*index),
                message,
                served_versions_hint(served),
            );
        }
        _ => {}
    }
}
