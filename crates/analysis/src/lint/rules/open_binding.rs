//! Finds a rule that a request to `pods/binding` could violate. A binding sets a Pod's `spec.nodeName`,
//! its annotations and its `PodScheduled` condition, and clears `status.nominatedNodeName`. The request
//! carries only a Binding, so the policy never sees those changes.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [Pod]
//! forbidden: [spec.nodeName]
//! ```
//!
//! **Fix:** Let only schedulers create `pods/binding` and `bindings`, and accept the finding. Or guard
//! only bound Pods, with a `when` that `spec.nodeName` exists.

use crate::lint::bindings;
use crate::lint::edit::Edit;
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("open-binding");

const SCHEDULED: &str =
    r#"[{"type": "PodScheduled", "status": "True", "lastTransitionTime": "b"}]"#;
const UNSCHEDULABLE: &str = r#"[{"type": "PodScheduled", "status": "False", "lastTransitionTime": "a",
    "reason": "Unschedulable", "message": "no node fits"}]"#;

/// The fields that a binding writes, each with its JSON before and after.
const BINDING_WRITES: [(&str, Option<&str>, Option<&str>); 4] = [
    ("spec.nodeName", None, Some(r#""node""#)),
    ("status.conditions", None, Some(SCHEDULED)),
    ("status.conditions", Some(UNSCHEDULABLE), Some(SCHEDULED)),
    ("status.nominatedNodeName", Some(r#""node""#), None),
];

pub(super) fn check(context: &RuleContext<'_>) {
    let rule = context.rule;
    if !rule.selects_kind("", "v1", "Pod") {
        return;
    }
    let report_field = |location, field| {
        context.report(LINT).at(
            location,
            format!("pods/binding writes a Pod's {field}, but its request contains a Binding and not the Pod"),
            bindings::fix(LINT.code),
        );
    };
    for (field, old, new) in BINDING_WRITES {
        let path = paths::dotted(field);
        if let Some(location) = bindings::entry_refusing(rule, &Edit::new(&path, old, new)) {
            report_field(location, field);
        }
    }
    let annotations = "metadata.annotations";
    if let Some(location) = bindings::entry_refusing_key_in(rule, &paths::dotted(annotations)) {
        report_field(location, annotations);
    }
}
