//! Kubernetes' own rules, cut out of the files that ship with the command.

use field_guard_policy::settings::Rule;

use super::document::{Names, Section};
use super::yaml;
use field_guard_apiserver::kinds::Kind;
use field_guard_apiserver::server::builtin::{FILES, KUBERNETES_VERSION};
use field_guard_manifests::error::Result;

const KINDS: &str = "    kinds: ";

/// The rules for some kinds. Also returns those of the kinds that have none.
pub fn section<'c>(kinds: &[&'c Kind], names: &mut Names) -> Result<(Section, Vec<&'c Kind>)> {
    let (mut section, mut without_rules) = (Section::default(), kinds.to_vec());
    for file in FILES {
        let policy = field_guard_analysis::policy::Policy::bare(file.document()?)?;
        let (_, body) = file.text.split_once("\nrules:\n").unwrap_or_default();
        for (text, rule) in body.trim_end().split("\n\n").zip(policy.settings.rules()) {
            if let Some(text) = narrowed(text, rule, kinds) {
                without_rules.retain(|it| !selects(rule, it));
                names.claim(rule.name());
                section.rules += 1;
                section.text += &format!("\n{text}\n");
            }
        }
    }
    if section.rules > 0 {
        let heading =
            format!("What the API server of Kubernetes {KUBERNETES_VERSION} refuses to change.");
        section.text = format!("\n{}{}", yaml::comment("  ", &heading), section.text);
    }
    Ok((section, without_rules))
}

fn selects(rule: &Rule, kind: &Kind) -> bool {
    rule.groups().matches(&kind.group) && rule.kinds().matches(&kind.name)
}

/// A rule's text, less the kinds that are not wanted. `None` if it is for none that is.
fn narrowed(text: &str, rule: &Rule, wanted: &[&Kind]) -> Option<String> {
    let is_wanted = |name: &str| wanted.iter().any(|it| it.name == name && selects(rule, it));
    let written = rule.kinds().iter().map(ToString::to_string);
    let kinds = Vec::from_iter(written.filter(|it| is_wanted(it)));
    let kinds_line = (!kinds.is_empty()).then(|| format!("{KINDS}{}", yaml::list(kinds)))?;
    let lines = text.lines().map(|line| match line.starts_with(KINDS) {
        true => &kinds_line,
        false => line,
    });
    Some(Vec::from_iter(lines).join("\n"))
}
