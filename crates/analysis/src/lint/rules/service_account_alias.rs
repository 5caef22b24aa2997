//! Finds a rule that reverts only one, or makes only one mutable, of a pod template's
//! `serviceAccountName` and its alias `serviceAccount`. The API server keeps the two equal, so a write
//! that should be reverted or admitted is denied.
//!
//! ```yaml
//! apiGroups: [apps]
//! kinds: [Deployment]
//! action: revert
//! createOnly: [spec.template.spec.serviceAccountName]
//! ```
//!
//! **Fix:** Name both fields.

use std::collections::BTreeSet;

use crate::lint::edit::Edit;
use crate::lint::guarded_paths::entry_naming;
use crate::lint::prelude::*;
use crate::lint::scenario::{Scenario, revertible_check};

pub(super) const LINT: Lint = Lint::error("service-account-alias");

/// The edits to try, as JSON before and after: set, change and unset.
const EDITS: [(Option<&str>, Option<&str>); 3] = [
    (None, Some(r#""a""#)),
    (Some(r#""a""#), Some(r#""b""#)),
    (Some(r#""a""#), None),
];

pub(super) fn check(context: &RuleContext<'_>) {
    let built_in = context.kinds.iter().filter(|kind| kind.is_built_in());
    let pod_specs: BTreeSet<&str> = built_in
        .filter_map(|kind| pod_template_spec(&kind.name))
        .collect();
    for spec in pod_specs {
        let field = paths::dotted(&format!("{spec}.serviceAccountName"));
        let alias = paths::dotted(&format!("{spec}.serviceAccount"));
        check_pair(context, &field, &alias);
    }
}

/// The path of a kind's pod template's spec. A Pod itself can never change its service account.
fn pod_template_spec(kind: &str) -> Option<&'static str> {
    match kind {
        "DaemonSet"
        | "Deployment"
        | "Job"
        | "ReplicaSet"
        | "ReplicationController"
        | "StatefulSet" => Some("spec.template.spec"),
        "CronJob" => Some("spec.jobTemplate.spec.template.spec"),
        "PodTemplate" => Some("template.spec"),
        _ => None,
    }
}

/// Reports the first edit that the rule refuses for only one of a field and its alias, and that does harm.
fn check_pair(context: &RuleContext<'_>, field: &Path, alias: &Path) {
    let (rule, policy_set) = (context.rule, context.policy_set);
    // Two entries may each have a `when` of their own that comes to the same thing.
    let has_when = |path: &Path| {
        let mut entries = rule.paths().into_iter();
        entries.any(|entry| entry.path == path && !entry.when.is_empty())
    };
    if has_when(field) && has_when(alias) {
        return;
    }
    for scenario in Scenario::all(rule, &[field, alias], &|_| None) {
        for (old, new) in EDITS {
            for (guarded, other) in [(field, alias), (alias, field)] {
                let edit = Edit::new(guarded, old, new);
                let Some(check) = scenario.refusing_check(&edit, revertible_check) else {
                    continue;
                };
                let other_edit = Edit::new(other, old, new);
                if scenario.refuses(&other_edit, revertible_check) {
                    continue;
                }
                if let Some(entry) = entry_naming(rule, other) {
                    return context.report(LINT).at(
                        entry.location(),
                        format!("{other} cannot change, since the API server keeps it equal to {guarded}, which is guarded"),
                        format!("allow the same changes of {guarded}"),
                    );
                }
                // The API server always copies the field over the alias, but copies the alias into the
                // field only while that is unset.
                let is_overwritten = guarded == alias || old.is_none();
                if is_overwritten
                    && context.may_revert()
                    && !policy_set.another_rule_reverts(&scenario, &other_edit)
                    && let Some(location) = scenario.entry_for(check, guarded)
                {
                    return context.report(LINT).at(
                        location,
                        format!("after a revert the API server fills {guarded} again from {other}, so the write is denied"),
                        format!("add {other} to the same entry"),
                    );
                }
            }
        }
    }
}
