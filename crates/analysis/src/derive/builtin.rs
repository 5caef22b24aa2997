//! Copies the rules for built-in kinds, with their comments, from the files that ship with the command.

use field_guard_apiserver::KubeVersion;
use field_guard_apiserver::kinds::Kind;
use field_guard_apiserver::server::rule_files::INSTALLABLE;
use field_guard_manifests::error::Result;
use field_guard_policy::settings::Rule;

use super::section::{RuleNames, RulesSection};
use super::yaml;
use crate::policy::Policy;

const KINDS_PREFIX: &str = "    kinds: ";

/// Returns the rules of one release for some kinds, and those of the kinds that have no rule.
pub fn section<'c>(
    kinds: &[&'c Kind],
    version: KubeVersion,
    names: &mut RuleNames,
) -> Result<(RulesSection, Vec<&'c Kind>)> {
    let mut section = RulesSection::default();
    let mut without_rules = kinds.to_vec();
    for file in INSTALLABLE {
        let policy = Policy::from_settings(file.document(version)?)?;
        let written = file.text(version);
        // In these files, a blank line separates each rule from the next.
        let (_, body) = written.split_once("\nrules:\n").unwrap_or_default();
        for (text, rule) in body.trim_end().split("\n\n").zip(&policy.settings.rules) {
            if let Some(text) = restrict_to_kinds(text, rule, kinds) {
                without_rules.retain(|kind| !selects(rule, kind));
                names.reserve(&rule.name);
                section.rule_count += 1;
                section.text += &format!("\n{text}\n");
            }
        }
    }
    if section.rule_count > 0 {
        let heading = format!("What the API server of Kubernetes {version} refuses to change.");
        section.text = format!("\n{}{}", yaml::comment("  ", &heading), section.text);
    }
    Ok((section, without_rules))
}

fn selects(rule: &Rule, kind: &Kind) -> bool {
    rule.api_groups.matches(&kind.group) && rule.kinds.matches(&kind.name)
}

/// Returns a rule's text with only the wanted kinds, or `None` if it has none of them.
fn restrict_to_kinds(text: &str, rule: &Rule, wanted: &[&Kind]) -> Option<String> {
    let kinds: Vec<String> = rule
        .kinds
        .iter()
        .map(ToString::to_string)
        .filter(|name| {
            wanted
                .iter()
                .any(|kind| kind.name == *name && selects(rule, kind))
        })
        .collect();
    if kinds.is_empty() {
        return None;
    }
    let written = text.lines().find(|line| line.starts_with(KINDS_PREFIX))?;
    Some(text.replacen(written, &format!("{KINDS_PREFIX}{}", yaml::list(kinds)), 1))
}
