//! Finds a kind that a rule looks up or lists, and that is not in the policy's `contextAwareResources`.
//! Every lookup of it fails.
//!
//! If the file also has the ClusterRole that `manifest` printed, this lint finds a listed kind for
//! which that role lacks `list` or `watch`. policy-server then
//! [never answers](../operating.md#lists).
//!
//! **Fix:** Run `manifest` again, or add the kind to `contextAwareResources` and to the ClusterRole.

use field_guard_policy::settings::{PolicyRole, Target};
use k8s_openapi::api::rbac::v1::PolicyRule;

use crate::lint::prelude::*;
use crate::rule_facts::{LIST_VERBS, condition_lookup_targets, listed_targets, lookup_targets};

pub(super) const LINT: Lint = Lint::error("not-granted");

pub(super) fn check(context: &RuleContext<'_>, installation: &Installation) {
    check_context_aware_resources(context, installation);
    if let Some(role_rules) = &installation.role_rules {
        check_role(context, role_rules);
    }
}

fn check_context_aware_resources(context: &RuleContext<'_>, installation: &Installation) {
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

/// Checks that the ClusterRole lets policy-server list what the rule lists.
fn check_role(context: &RuleContext<'_>, role_rules: &[PolicyRule]) {
    for (location, target) in listed_targets(context.rule) {
        let (group, kind) = (target.group(), &target.kind);
        let plural = context.catalog.plural(group, kind);
        let has = |list: Option<&[String]>, is_wanted: &dyn Fn(&str) -> bool| {
            let mut items = list.into_iter().flatten();
            items.any(|item| item == "*" || is_wanted(item))
        };
        let is_granted = |verb: &str| {
            role_rules.iter().any(|rule| {
                has(rule.api_groups.as_deref(), &|listed| listed == group)
                    && has(rule.resources.as_deref(), &|listed| plural.may_be(listed))
                    && has(Some(&rule.verbs), &|listed| listed == verb)
                    && rule.resource_names.as_ref().is_none_or(Vec::is_empty)
            })
        };
        let missing: Vec<&str> = LIST_VERBS
            .into_iter()
            .filter(|verb| !is_granted(verb))
            .collect();
        if !missing.is_empty() {
            let (verbs, resource) = (join(missing, " or "), &plural.text);
            context.report(LINT).at(
                location,
                format!("the ClusterRole does not let policy-server {verbs} {resource}, which it needs to list {kind} objects"),
                format!("run field-guard manifest again, or add {{apiGroups: [{}], resources: [{resource}], verbs: [list, watch]}} to the ClusterRole's rules", quoted(group)),
            );
        }
    }
}
