//! Finds an API group that is a near miss of a known group. The rule selects nothing in it.
//!
//! ```yaml
//! apiGroups: [app]
//! kinds: [Deployment]
//! createOnly: [spec.selector]
//! ```
//!
//! **Fix:** Correct the group, here to `apps`.

use crate::lint::names::UnknownName;
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("unknown-group");

pub(super) fn check(context: &RuleContext<'_>, group: &UnknownName) {
    if let Some(fix) = &group.fix {
        let location = key("apiGroups").index(group.index);
        let message = format!("there is no group {}", group.name);
        context.report(LINT).at(location, message, fix);
    }
}
