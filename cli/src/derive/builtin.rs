//! Kubernetes' own rules, cut out of the files that ship with the command.

use field_guard_policy::internal::Rule;

use super::document::{Names, Section};
use super::yaml;
use crate::error::Result;
use crate::kinds::Kind;
use crate::server::builtin::{FILES, KUBERNETES_VERSION};

const KINDS: &str = "    kinds: ";

/// The rules for some kinds, or for all. Also returns those of the kinds that have none.
pub fn section<'c>(
    kinds: Option<&[&'c Kind]>,
    names: &mut Names,
) -> Result<(Section, Vec<&'c Kind>)> {
    let (mut section, mut without_rules) = (Section::default(), kinds.unwrap_or_default().to_vec());
    for file in FILES {
        let policy = file.policy()?;
        let (_, body) = file.text.split_once("\nrules:\n").unwrap_or_default();
        for (text, rule) in body.trim_end().split("\n\n").zip(policy.settings.rules()) {
            let selected =
                kinds.map(|all| Vec::from_iter(all.iter().copied().filter(|it| selects(rule, it))));
            if selected.as_ref().is_some_and(Vec::is_empty) {
                continue;
            }
            without_rules.retain(|it| !selects(rule, it));
            names.unused(rule.name());
            section.rules += 1;
            section.text.push('\n');
            for line in text.lines() {
                section.text += &match selected.as_ref().filter(|_| line.starts_with(KINDS)) {
                    Some(kinds) => kinds_line(kinds),
                    None => line.to_owned(),
                };
                section.text.push('\n');
            }
        }
    }
    if section.rules > 0 {
        let heading =
            format!("What the API server of Kubernetes {KUBERNETES_VERSION} refuses to change.");
        section
            .text
            .insert_str(0, &format!("\n{}", yaml::comment("  ", &heading)));
    }
    Ok((section, without_rules))
}

fn selects(rule: &Rule, kind: &Kind) -> bool {
    rule.groups().matches(&kind.group) && rule.kinds().matches(&kind.name)
}

fn kinds_line(kinds: &[&Kind]) -> String {
    let mut names = Vec::from_iter(kinds.iter().map(|it| it.name.clone()));
    names.sort();
    names.dedup();
    format!("{KINDS}{}", yaml::list(names))
}
