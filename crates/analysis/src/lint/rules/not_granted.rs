//! Finds a reference's target, or a condition's `object`, whose kind is not in the policy's
//! `contextAwareResources`. Every lookup of it fails.
//!
//! **Fix:** Add the kind to `contextAwareResources`.

use field_guard_policy::settings::{PolicyRole, Target};

use crate::lint::prelude::*;
use crate::rule_facts::{condition_lookup_targets, lookup_targets};

pub(super) const LINT: Lint = Lint::error("not-granted");

pub(super) fn check(context: &RuleContext<'_>, installation: &Installation) {
    let policy = &installation.name;
    let targets = match context.settings.role {
        Some(PolicyRole::Revert) => condition_lookup_targets(context.rule),
        Some(PolicyRole::Validate) | None => lookup_targets(context.rule),
    };
    for (_, Target { api_version, kind }) in targets {
        if installation.may_look_up(api_version, kind) {
            continue;
        }
        let resource = format!("{{apiVersion: {api_version}, kind: {kind}}}");
        let fix = match installation.namespace {
            Some(_) => format!(
                "an AdmissionPolicy cannot look up objects, so make it a ClusterAdmissionPolicy with {resource} in contextAwareResources"
            ),
            None => format!("add {resource} to spec.contextAwareResources"),
        };
        context.report(LINT).at_spec(
            "contextAwareResources",
            format!("{policy} may not look up {api_version} {kind}, so every such lookup fails"),
            fix,
        );
    }
}
