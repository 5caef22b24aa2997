//! The text of derived rules, as it is collected.

use std::collections::BTreeMap;

use field_guard_apiserver::kinds::Kind;
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input;

use super::selection::full_name;
use super::yaml;
use crate::policy::{BadPolicy, Policy};

/// Some items of `rules`, with the comments between them.
#[derive(Default)]
pub struct RulesSection {
    /// The YAML. A blank line precedes each rule or comment.
    pub text: String,
    /// The number of rules in it.
    pub rule_count: usize,
    /// The number of CRD rules that it leaves out, in whole or in part.
    pub gap_count: usize,
}

impl RulesSection {
    /// Creates a comment that says why a kind is left out. `reason` follows the word "which".
    pub fn skipped(kind: &Kind, reason: &str) -> RulesSection {
        let comment = format!(
            "Not translated: all of {}, which {reason}.",
            full_name(kind)
        );
        RulesSection {
            text: format!("\n{}", yaml::comment("  ", &comment)),
            rule_count: 0,
            gap_count: 1,
        }
    }

    /// Appends another section.
    pub fn append(&mut self, other: RulesSection) {
        self.text += &other.text;
        self.rule_count += other.rule_count;
        self.gap_count += other.gap_count;
    }

    /// Returns it as a settings document. If it has no rule, the result has only comments, because an
    /// empty `rules` could be mistaken for settings.
    pub fn to_yaml(&self) -> String {
        let text = self.text.trim_start_matches('\n');
        match self.rule_count {
            0 => text.to_owned(),
            _ => format!("rules:\n{text}"),
        }
    }

    /// Reads the text back, as any other command would.
    pub fn parse(&self) -> Result<Policy> {
        let origin = Origin::of("the output");
        let document = input::read_text(&self.to_yaml(), &origin)?.pop();
        Policy::from_settings(document.ok_or_else(|| origin.error(BadPolicy::NotFound))?)
    }
}

/// The rule names that are taken, each with the last number that was appended to it.
#[derive(Default)]
pub struct RuleNames(BTreeMap<String, usize>);

impl RuleNames {
    /// Reserves a name and returns it. If it is taken, a number is appended.
    pub fn reserve(&mut self, name: &str) -> String {
        let mut candidate = name.to_owned();
        while self.0.contains_key(&candidate) {
            let number = self.0.entry(name.to_owned()).or_default();
            *number += 1;
            candidate = format!("{name}-{number}");
        }
        self.0.insert(candidate.clone(), 1);
        candidate
    }
}
