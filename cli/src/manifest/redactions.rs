//! What a policy must hide for the sake of rules that are in other policies.

use field_guard_apiserver::secrets::RedactionRedaction;
use std::collections::BTreeSet;

use field_guard_policy::glob::Glob;
use field_guard_policy::settings::{Redaction, Settings};
use serde_json::{Value, json};

use super::plan::Instance;
use field_guard_analysis::needs::ANY_VERSION;

/// The entries for one policy's `redactions`.
pub fn for_instance(instance: &Instance, all: &[Instance], settings: &Settings) -> Vec<Value> {
    let rules = settings.rules();
    let own_rules = || instance.rules.iter().map(|index| &rules[*index]);
    let needed = settings.redactions.iter().filter_map(|redaction| {
        let name = redaction.rule.as_deref()?;
        let index = rules.iter().position(|rule| rule.name() == name)?;
        let is_needed =
            !instance.rules.contains(&index) && own_rules().any(|rule| redaction.concerns(rule));
        is_needed.then(|| as_json(redaction, versions_sent_to(index, all)))
    });
    needed.collect()
}

/// The versions that have a rule's fields, unless all do.
fn versions_sent_to(rule: usize, all: &[Instance]) -> Option<BTreeSet<&str>> {
    let holders = all
        .iter()
        .filter(|instance| !instance.is_mutating() && instance.rules.contains(&rule));
    let routes = holders.flat_map(|instance| instance.routes.0.values());
    let versions: BTreeSet<&str> = routes
        .flat_map(|route| &route.versions.listed)
        .map(String::as_str)
        .collect();
    (!versions.is_empty() && !versions.contains(ANY_VERSION)).then_some(versions)
}

fn as_json(redaction: &Redaction, versions: Option<BTreeSet<&str>>) -> Value {
    let texts = |globs: &[Glob]| globs.iter().map(Glob::to_string).collect::<Value>();
    let paths: BTreeSet<String> = redaction.paths.iter().map(ToString::to_string).collect();
    let written_versions = || redaction.api_versions.as_deref().map(texts);
    let members = [
        ("rule", Some(json!(redaction.rule))),
        ("apiGroups", Some(texts(&redaction.api_groups))),
        ("kinds", Some(texts(&redaction.kinds))),
        (
            "apiVersions",
            (versions.map(|versions| json!(versions))).or_else(written_versions),
        ),
        ("namespaces", redaction.namespaces.as_deref().map(texts)),
        ("names", redaction.names.as_deref().map(texts)),
        ("paths", Some(json!(paths))),
    ];
    let given = members.into_iter();
    given
        .filter_map(|(key, value)| Some((key, value?)))
        .collect()
}
