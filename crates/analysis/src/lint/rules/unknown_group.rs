//! Finds an API group that is a near miss of a known group. The rule selects nothing in it.
//!
//! ```yaml
//! apiGroups: [app]
//! kinds: [Deployment]
//! createOnly: [spec.selector]
//! ```
//!
//! **Fix:** Correct the group, here to `apps`.

use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic, key};
use crate::lint::names::UnresolvedName;

pub(super) const LINT: Lint = Lint::error("unknown-group", Topic::Names, 1);

pub(super) fn check(_: &RuleContext<'_>, name: &UnresolvedName, report: &mut Report<'_>) {
    if let UnresolvedName::Group {
        index,
        group,
        suggestion: Some(suggestion),
    } = name
    {
        report.at(
            key("apiGroups").index(*index),
            format!("there is no group {group}"),
            format!("did you mean \"{suggestion}\"?"),
        );
    }
}
