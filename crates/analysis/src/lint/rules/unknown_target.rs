//! Finds a kind to look up or to list that is a near miss of a known kind or belongs to another group,
//! or whose version is not served. Every lookup of it fails.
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
    let report = |location: &Location, target: &Target, fix: String| {
        let message = format!("{} has no kind {}", target.api_version, target.kind);
        context.report(LINT).at(location.clone(), message, fix);
    };
    let targets = lookup_targets(context.rule);
    for (location, target) in &targets {
        let (group, kind) = (target.group(), &target.kind);
        if catalog.find(group, kind).is_none()
            && let Some(fix) = fix_for_kind(catalog, &[Glob::literal_of(group)], kind)
        {
            report(location, target, fix);
        }
    }
    for (location, target) in &targets {
        let (group, version) = split_api_version(&target.api_version);
        let known = catalog.versions(group, &target.kind);
        let served = served_versions(&known);
        if !known.is_empty() && !served.contains(version) {
            report(location, target, served_versions_hint(&served));
        }
    }
}
