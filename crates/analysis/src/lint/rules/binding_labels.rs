//! Finds a rule that guards a Pod's labels. From Kubernetes 1.35 on, `pods/binding` copies a Binding's
//! labels to the Pod, and the policy never sees that change.
//!
//! **Fix:** The same as for [`open-binding`](#open-binding).

use crate::lint::bindings;
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::warning("binding-labels");

pub(super) fn check(context: &RuleContext<'_>) {
    if context.rule.selects_kind("", "v1", "Pod")
        && let Some(location) =
            bindings::entry_refusing_key_in(context.rule, &paths::dotted("metadata.labels"))
    {
        context.report(LINT).at(
            location,
            "from Kubernetes 1.35 on, pods/binding copies a Binding's labels to the Pod, and this rule does not see that change",
            bindings::fix(LINT.code),
        );
    }
}
