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

use crate::lint::names::{UnknownName, UnservedKind};
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("unknown-kind");

/// Checks a kind that is not known.
pub(super) fn check(context: &RuleContext<'_>, kind: &UnknownName) {
    if let Some(fix) = &kind.fix {
        let location = key("kinds").index(kind.index);
        let message = format!("the rule's groups and versions have no kind {}", kind.name);
        context.report(LINT).at(location, message, fix);
    }
}

/// Checks a kind that is served in none of the rule's versions.
pub(super) fn check_unserved(context: &RuleContext<'_>, kind: &UnservedKind) {
    if kind.is_built_in {
        let location = key("kinds").index(kind.index);
        context.report(LINT).at(location, &kind.message, &kind.fix);
    }
}
