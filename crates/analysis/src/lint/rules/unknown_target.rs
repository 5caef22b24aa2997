//! Finds a reference's target or a condition's `object` whose kind is a near miss of a known kind or
//! belongs to another group, or whose version is not served. Every look-up of it fails.
//!
//! **Fix:** Correct the `apiVersion` or the `kind`.

use field_guard_policy::names::split_api_version;
use field_guard_policy::settings::Target;

use crate::lint::names::{fix_for_kind, served_versions};
use crate::lint::prelude::*;
use crate::lint::wording::served_versions_hint;
use crate::rule_facts::lookup_targets;

pub(super) const LINT: Lint = Lint::error("unknown-target");

pub(super) fn check(context: &RuleContext<'_>) {
    let catalog = context.catalog;
    let targets = lookup_targets(context.rule);
    for (location, target) in &targets {
        if catalog.find(target.group(), &target.kind).is_none()
            && let Some(fix) =
                fix_for_kind(catalog, &[Glob::literal_of(target.group())], &target.kind)
        {
            context
                .report(LINT)
                .at(location.clone(), message(target), fix);
        }
    }
    for (location, target) in targets {
        let (group, version) = split_api_version(&target.api_version);
        let known = catalog.versions(group, &target.kind);
        let served = served_versions(&known);
        if !known.is_empty() && !served.contains(version) {
            context
                .report(LINT)
                .at(location, message(target), served_versions_hint(&served));
        }
    }
}

fn message(target: &Target) -> String {
    format!("{} has no kind {}", target.api_version, target.kind)
}
