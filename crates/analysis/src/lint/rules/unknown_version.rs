//! Finds a custom kind that its CRD serves in none of the rule's `apiVersions`. It also finds one
//! version among several in which none of the rule's kinds is served, unless that version is a glob.
//!
//! **Fix:** Correct the version. If it is for another release of the operator, accept the finding.

use field_guard_policy::names::is_label;

use crate::lint::names::{UnservedKind, served_versions};
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("unknown-version");

/// Checks a kind that is served in none of the rule's versions. A CRD's versions differ between an
/// operator's releases, so this is not left to `unknown-kind`, and can be accepted separately.
pub(super) fn check_unserved(context: &RuleContext<'_>, kind: &UnservedKind) {
    if !kind.is_built_in {
        let location = key("kinds").index(kind.index);
        context.report(LINT).at(location, &kind.message, &kind.fix);
    }
}

/// Checks each exact version in `apiVersions`. A glob is how a rule covers later releases.
pub(super) fn check_versions(context: &RuleContext<'_>) {
    let (rule, catalog, names) = (context.rule, context.catalog, &context.names);
    let Some(versions) = &rule.api_versions else {
        return;
    };
    if !names.all_have_schemas || !names.unserved_kinds.is_empty() {
        return;
    }
    let mut known = catalog.matching(&rule.api_groups, &rule.kinds);
    if let Some(resources) = rule.scaled_resources() {
        known.extend(catalog.matching(&rule.api_groups, resources));
    }
    let served = served_versions(&known);
    for (index, version) in versions.iter().enumerate() {
        if let Some(version) = version.literal()
            && is_label(version)
            && !served.contains(version)
        {
            context.report(LINT).at(
                key("apiVersions").index(index),
                format!("none of the rule's kinds is served in {version}"),
                format!("remove it, or use one of {}", quoted_list(&served)),
            );
        }
    }
}
