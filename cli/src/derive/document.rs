//! The settings that `derive` prints, and their parts.

use std::collections::BTreeMap;

use super::selection::full_name;
use super::yaml;
use field_guard_analysis::policy::{BadPolicy, Policy};
use field_guard_apiserver::kinds::Kind;
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input;

/// Items of `rules`, and comments among them. A blank line stands before each.
#[derive(Default)]
pub struct Section {
    pub text: String,
    pub rules: usize,
    /// How many of a CRD's rules it lacks, in whole or in part.
    pub omissions: usize,
}

impl Section {
    /// A comment that says why a kind is left out. `why` follows "which".
    pub fn in_place_of(kind: &Kind, why: &str) -> Section {
        let comment = format!("Not translated: all of {}, which {why}.", full_name(kind));
        Section {
            text: format!("\n{}", yaml::comment("  ", &comment)),
            rules: 0,
            omissions: 1,
        }
    }

    pub fn append(&mut self, other: Section) {
        self.text += &other.text;
        self.rules += other.rules;
        self.omissions += other.omissions;
    }

    /// With no rule, only the comments: an empty `rules` would pass for settings.
    pub fn as_document(&self) -> String {
        let text = self.text.trim_start_matches('\n');
        match self.rules {
            0 => text.to_owned(),
            _ => format!("rules:\n{text}"),
        }
    }

    /// Reads the text back, as any other command will.
    pub fn as_policy(&self) -> Result<Policy> {
        let origin = Origin::of("the output");
        let document = input::read_text(&self.as_document(), &origin)?.pop();
        Policy::bare(document.ok_or_else(|| origin.error(BadPolicy::NotFound))?)
    }
}

/// The names that rules have been given, each with the last number that was put after it.
#[derive(Default)]
pub struct Names(BTreeMap<String, usize>);

impl Names {
    /// Takes the name itself, or else the name with a number.
    pub fn claim(&mut self, name: &str) -> String {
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
