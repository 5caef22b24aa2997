//! The values that a policy must redact on behalf of rules in other policies.

use std::collections::BTreeSet;

use field_guard_policy::glob::{Glob, Globs};
use field_guard_policy::settings::{Redaction, Rule, Settings};
use serde_json::{Value, json};

use super::plan::PlannedPolicy;
use crate::webhook_rules::ANY_VERSION;

/// Returns the entries to add to one policy's `redactions`.
pub fn from_other_policies(
    planned: &PlannedPolicy,
    plan: &[PlannedPolicy],
    settings: &Settings,
) -> Vec<Value> {
    let rules = &settings.rules;
    let own_rules = || planned.rules.iter().map(|index| &rules[*index]);
    let needed = settings.redactions.iter().filter_map(|redaction| {
        let name = redaction.rule.as_deref()?;
        let index = rules.iter().position(|rule| rule.name == *name)?;
        let is_needed = !planned.rules.contains(&index)
            && own_rules().any(|rule| may_share_a_kind(redaction, rule));
        is_needed.then(|| as_json(redaction, versions_sent_to(index, plan)))
    });
    needed.collect()
}

/// Returns the versions in which a rule receives its objects, or `None` if it receives any version.
fn versions_sent_to(rule: usize, plan: &[PlannedPolicy]) -> Option<BTreeSet<&str>> {
    let policies = plan
        .iter()
        .filter(|planned| !planned.is_mutating() && planned.rules.contains(&rule));
    let resources = policies.flat_map(|planned| planned.resources.values());
    let versions: BTreeSet<&str> = resources
        .flat_map(|matched| &matched.versions.listed)
        .map(String::as_str)
        .collect();
    (!versions.is_empty() && !versions.contains(ANY_VERSION)).then_some(versions)
}

/// Writes a redaction as an entry of the settings. `versions` replace its own `apiVersions`.
fn as_json(redaction: &Redaction, versions: Option<BTreeSet<&str>>) -> Value {
    let to_json = |globs: &[Glob]| globs.iter().map(Glob::to_string).collect::<Value>();
    let paths: BTreeSet<String> = redaction.paths.iter().map(ToString::to_string).collect();
    let written_versions = || redaction.api_versions.as_deref().map(to_json);
    let versions = versions
        .map(|versions| json!(versions))
        .or_else(written_versions);
    let members = [
        ("rule", Some(json!(redaction.rule))),
        ("apiGroups", Some(to_json(&redaction.api_groups))),
        ("kinds", Some(to_json(&redaction.kinds))),
        ("apiVersions", versions),
        ("namespaces", redaction.namespaces.as_deref().map(to_json)),
        ("names", redaction.names.as_deref().map(to_json)),
        ("paths", Some(json!(paths))),
    ];
    let present = members.into_iter();
    present
        .filter_map(|(key, value)| Some((key, value?)))
        .collect()
}

/// Whether a rule may select an object in which a redaction hides something.
fn may_share_a_kind(redaction: &Redaction, rule: &Rule) -> bool {
    let overlap = |globs: &Globs, others: &Globs| {
        globs
            .iter()
            .any(|glob| others.iter().any(|other| glob.overlaps(other)))
    };
    overlap(&redaction.api_groups, &rule.api_groups) && overlap(&redaction.kinds, &rule.kinds)
}
