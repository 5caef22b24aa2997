//! Violations to text: the only place that words, shortens or redacts.

mod place;
mod wording;

use crate::checks::Violation;
use crate::quote::{printable, shortened};
use crate::settings::Rule;
use wording::Style;

const MOST_SHOWN: usize = 10;
/// Leaves room under 8 kB for what the API server puts in front.
const MOST_BYTES_OF_DENIAL: usize = 7_800;
const MOST_BYTES_OF_WARNING: usize = 256;
const MOST_BYTES_OF_RULE_NAME: usize = 64;
/// Ten of these, with their rules' names, leave over 800 bytes for the rules' messages.
const MOST_BYTES_OF_VIOLATION: usize = 620;

/// What a violation did to the request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Deny,
    Warn,
    Revert,
}

/// Which violations are put into words.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// Those that the response shows.
    Shown,
    All,
}

/// A violation in words.
#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: String,
    pub effect: Effect,
    /// Empty where the whole object is meant.
    pub path: String,
    /// What happened, with the path.
    pub text: String,
    /// The rule's `message`.
    pub remedy: Option<String>,
    /// For a revert: what goes back where.
    pub restores: Option<Restored>,
}

#[derive(Clone, Debug)]
pub struct Restored {
    pub path: String,
    /// The stored value, cut short or redacted. `None` if there is none.
    pub value: Option<String>,
}

pub struct Report {
    detail: Detail,
    always_redacts: bool,
    findings: Vec<Finding>,
    denials: usize,
    failed_lookups: usize,
    warnings: usize,
}

impl Report {
    pub fn new(detail: Detail, always_redacts: bool) -> Self {
        Report {
            detail,
            always_redacts,
            findings: Vec::new(),
            denials: 0,
            failed_lookups: 0,
            warnings: 0,
        }
    }

    pub fn add(&mut self, rule: &Rule, effect: Effect, violation: &Violation<'_, '_>) {
        let is_denial = effect == Effect::Deny;
        let count = if is_denial {
            &mut self.denials
        } else {
            &mut self.warnings
        };
        *count += 1;
        self.failed_lookups += usize::from(is_denial && violation.is_failed_lookup());
        if *count > MOST_SHOWN && self.detail == Detail::Shown {
            return;
        }
        let style = Style::new(effect, rule.redact || self.always_redacts);
        let undo = violation.undo.as_ref().filter(|_| effect == Effect::Revert);
        self.findings.push(Finding {
            rule: rule.name.clone(),
            effect,
            path: style.path(&violation.place),
            text: style.violation(violation),
            remedy: rule
                .message
                .as_deref()
                .map(one_line)
                .filter(|it| !it.is_empty()),
            restores: undo
                .filter(|_| self.detail == Detail::All)
                .map(|it| style.restored(it)),
        });
    }

    pub fn denies(&self) -> bool {
        self.denials > 0
    }

    pub fn rests_on_failed_lookups(&self) -> bool {
        self.failed_lookups == self.denials
    }

    /// The denials if there are any, since they win; else the rest.
    pub fn into_findings(mut self) -> Vec<Finding> {
        let denies = self.denies();
        self.findings
            .retain(|it| (it.effect == Effect::Deny) == denies);
        self.findings
    }

    /// A sentence per rule, each followed by the rule's remedy.
    pub fn denial(&self) -> String {
        let shown: Vec<&Finding> = self.shown(true).collect();
        let sentences = shown
            .chunk_by(|a, b| a.rule == b.rule)
            .filter_map(|findings| {
                let texts = findings
                    .iter()
                    .map(|it| shortened(it.text.clone(), MOST_BYTES_OF_VIOLATION));
                let first = findings.first()?;
                let sentence = format!(
                    "{}: {}.",
                    rule_name(first),
                    texts.collect::<Vec<_>>().join("; ")
                );
                Some((sentence, first.remedy.clone()))
            });
        let sentences: Vec<_> = sentences.collect();
        let used: usize = sentences.iter().map(|(sentence, _)| sentence.len()).sum();
        let remedies = sentences
            .iter()
            .filter(|(_, remedy)| remedy.is_some())
            .count();
        let room = MOST_BYTES_OF_DENIAL.saturating_sub(used) / remedies.max(1);
        let parts = sentences.into_iter().flat_map(|(sentence, remedy)| {
            [Some(sentence), remedy.map(|remedy| shortened(remedy, room))]
        });
        parts
            .chain([the_rest(self.denials)])
            .flatten()
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn warnings(&self) -> Vec<String> {
        self.shown(false)
            .map(warning)
            .chain(the_rest(self.warnings))
            .collect()
    }

    fn shown(&self, denials: bool) -> impl Iterator<Item = &Finding> {
        let findings = self.findings.iter();
        findings
            .filter(move |it| (it.effect == Effect::Deny) == denials)
            .take(MOST_SHOWN)
    }
}

/// What happened comes first; the remedy gets the room that is left.
fn warning(finding: &Finding) -> String {
    let opening = format!("{}: ", rule_name(finding));
    let outcome = if finding.effect == Effect::Revert {
        " (reverted)."
    } else {
        " (admitted)."
    };
    let text = shortened(
        finding.text.clone(),
        MOST_BYTES_OF_WARNING - opening.len() - outcome.len(),
    );
    let line = format!("{opening}{text}{outcome}");
    match &finding.remedy {
        Some(remedy) if line.len() + 8 < MOST_BYTES_OF_WARNING => {
            shortened(format!("{line} {remedy}"), MOST_BYTES_OF_WARNING)
        }
        _ => line,
    }
}

fn the_rest(count: usize) -> Option<String> {
    match count.saturating_sub(MOST_SHOWN) {
        0 => None,
        1 => Some("… and 1 more violation.".to_owned()),
        more => Some(format!("… and {more} more violations.")),
    }
}

fn rule_name(finding: &Finding) -> String {
    shortened(one_line(&finding.rule), MOST_BYTES_OF_RULE_NAME)
}

/// The API server drops a warning with a line break in it, and YAML's block strings end in one.
fn one_line(text: &str) -> String {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    printable(&lines.collect::<Vec<_>>().join(" "))
}
