//! Finds `default` or `allow: [set]` on a custom resource's replica count that may be unset, where it
//! matters for the first scale request. The API server
//! [tells the policy that the count was 0](../settings/checks.md#custom-resources-with-no-replica-count),
//! which changes the verdict.
//!
//! **Fix:** Give the count a default in the CRD, or make it required.

use crate::lint::edit::Edit;
use crate::lint::prelude::*;
use crate::lint::replica_counts::{SAMPLE_COUNTS, checks_scale_of, replicas_path, scale_check};
use crate::lint::scenario::Scenario;
use crate::schema_paths::schemas_at;

pub(super) const LINT: Lint = Lint::error("unset-count");

pub(super) fn check(context: &RuleContext<'_>) {
    let rule = context.rule;
    let Some(count) = replicas_path(rule) else {
        return;
    };
    // A built-in kind's count always has a default.
    for kind in context.catalog.all().filter(|kind| !kind.is_built_in()) {
        if rule.api_groups.matches(&kind.group)
            && rule.selects_version(&kind.version)
            && checks_scale_of(rule, &kind.plural)
            && kind.replicas_path.as_ref() == Some(&count)
            && may_be_unset(&count, kind.schema())
            && let Some(location) = entry_misled_by_zero(rule, &count)
        {
            context.report(LINT).at(
                location,
                format!("{count} of {} may be unset, and a validating policy then sees 0, so default and allow: [set] do not apply to the first scale request", kind.name),
                format!("give {count} a default in the CRD, or make it required"),
            );
        }
    }
}

/// Whether a kind's schema lets the count be absent.
fn may_be_unset(count: &Path, kind: Schema<'_>) -> bool {
    let Some((last, to_parent)) = count.steps().split_last() else {
        return false;
    };
    let parents = schemas_at(&[kind], to_parent);
    last.literal_key()
        .is_some_and(|field| !parents.iter().any(|parent| parent.always_has(field)))
}

/// The entry whose verdict on some first count depends on whether the old count was unset or 0.
fn entry_misled_by_zero(rule: &Rule, count: &Path) -> Option<Location> {
    let check = rule.checks().find(scale_check)?;
    let is_misled = |scenario: &Scenario<'_>| {
        let refuses = |old, new| scenario.refuses(&Edit::new(count, old, Some(new)), scale_check);
        scenario.distinguishes_unset_from_zero(check, count)
            && SAMPLE_COUNTS
                .into_iter()
                .any(|new| refuses(None, new) != refuses(Some("0"), new))
    };
    Scenario::all(rule, &[count], &|_| None)
        .find(is_misled)?
        .entry_for(check, count)
}
