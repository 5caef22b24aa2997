//! Violations to text: the only place that words, shortens or redacts.

mod change;
mod place;
mod redaction;
mod shown;
mod wording;

use crate::budget::{self, Overrun, Work};
use crate::checks::{Undecided, Violation};
use crate::quote::{printable, quoted_within, shortened};
use crate::revert::{Container, unit_of_revert};
use crate::settings::{Action, Exception, Rule};
use crate::walk::Place;
use change::Mood;
use redaction::Hidden;
use shown::Style;

pub use redaction::Redactor;

const MOST_SHOWN: usize = 10;
/// Leaves room under 8 kB for what the API server puts in front.
const MOST_BYTES_OF_DENIAL: usize = 7_800;
const MOST_BYTES_OF_WARNING: usize = 256;
const MOST_BYTES_OF_RULE_NAME: usize = 64;
const MOST_BYTES_OF_EXCEPTION_NAME: usize = 40;
/// Ten of these, with their rules' names, leave over 800 bytes for the rules' messages.
const MOST_BYTES_OF_VIOLATION: usize = 620;
/// With less room than this, a remedy would say nothing.
const FEWEST_BYTES_OF_REMEDY: usize = 8;

pub const OVER_BUDGET: &str = "it is over the work budget for one request";

/// What a violation did to the request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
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
    /// All, for the command.
    All,
}

/// A violation in words.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Objection {
    pub rule: String,
    #[serde(rename = "action")]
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

impl Objection {
    /// Returns the violation unchanged.
    pub fn without_hint(self) -> Objection {
        self
    }
}

/// What a revert puts back.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Restored {
    pub path: String,
    /// The stored value, cut short or redacted. `None` if there is none.
    pub value: Option<String>,
}

/// What a violation leads to, and on whose word.
#[derive(Clone, Copy)]
pub struct Outcome<'s> {
    pub effect: Effect,
    pub rule: &'s Rule,
    /// The exception that gave it this effect, if one did.
    pub exception: Option<&'s Exception>,
    /// The action that a trial has turned into a warning.
    pub outside_the_trial: Option<Action>,
}

struct Line<'s> {
    outcome: Outcome<'s>,
    text: String,
    /// For a revert that takes more than the violation's own value: the sentence that says so.
    extent: &'static str,
    /// Only with [`Detail::All`].
    path: String,
    restores: Option<Restored>,
}

/// The violations that had one effect. There may be more of them than lines.
#[derive(Default)]
struct Tally<'s> {
    count: usize,
    lines: Vec<Line<'s>>,
}

pub struct Report<'s> {
    detail: Detail,
    denials: Tally<'s>,
    reverts: Tally<'s>,
    warnings: Tally<'s>,
    /// How many of the denials are for a failed look-up.
    failed_lookups: usize,
    /// The path of the container that a violation last said it cannot be reverted in.
    last_explained: Option<String>,
}

impl<'s> Report<'s> {
    pub fn new(detail: Detail) -> Self {
        Report {
            detail,
            denials: Tally::default(),
            reverts: Tally::default(),
            warnings: Tally::default(),
            failed_lookups: 0,
            last_explained: None,
        }
    }

    pub fn add(
        &mut self,
        outcome: Outcome<'s>,
        violation: &Violation<'_, '_>,
        undecided: Option<Undecided<'_>>,
        not_revertible_in: Option<&Container<'_>>,
        hidden: Hidden<'_>,
    ) {
        budget::spend(Work::Match);
        let style = Style::new(outcome.effect, hidden);
        let tally = match outcome.effect {
            Effect::Deny => &mut self.denials,
            Effect::Revert => &mut self.reverts,
            Effect::Warn => &mut self.warnings,
        };
        tally.count += 1;
        if outcome.effect == Effect::Deny && violation.rests_on_failed_lookup() {
            self.failed_lookups += 1;
        }

        let restored = || {
            let place = match violation.undo {
                [only] => unit_of_revert(only),
                _ => &violation.place,
            };
            (outcome.effect == Effect::Revert).then_some(place)
        };
        let mut line = || {
            let mood = mood(outcome, violation);
            let mut text = wording::sentence(violation, undecided.as_ref(), &style, mood);
            if let Some(Container { place, hazard }) = not_revertible_in {
                let path = style.path(place);
                if self.last_explained.as_ref() != Some(&path) {
                    text.push_str(&wording::why_not_reverted(&path, *hazard));
                    self.last_explained = Some(path);
                }
            }
            Line {
                outcome,
                text,
                extent: restored().map_or("", |unit| extent(unit, &violation.place)),
                path: String::new(),
                restores: None,
            }
        };
        let shown_line = (tally.count <= MOST_SHOWN).then(&mut line);
        match self.detail {
            Detail::Shown => tally.lines.extend(shown_line),
            Detail::All => tally.lines.push(budget::free_of_charge(|| Line {
                path: style.path(&violation.place),
                restores: restored().map(|place| Restored {
                    path: style.path(place),
                    value: place.values().old.map(|value| style.value(value)),
                }),
                ..shown_line.unwrap_or_else(line)
            })),
        }
    }

    pub fn denies(&self) -> bool {
        self.denials.count > 0
    }

    pub fn denials(&self) -> usize {
        self.denials.count
    }

    pub fn rests_on_failed_lookups(&self) -> bool {
        self.failed_lookups == self.denials.count
    }

    /// This report's reverts, with the warnings about the reverted object. That is the object which
    /// gets stored, so a warning about a value that went back would be false.
    pub fn with_warnings_of(self, reverted: Report<'s>) -> Self {
        let warnings = reverted.warnings;
        Report { warnings, ..self }
    }

    pub fn with_reverts_alone(self) -> Self {
        Report {
            denials: Tally::default(),
            warnings: Tally::default(),
            ..self
        }
    }

    /// The denials if there are any, since they win; else the rest. None without [`Detail::All`].
    pub fn into_objections(self) -> Vec<Objection> {
        let lines = match self.detail {
            Detail::Shown => Vec::new(),
            Detail::All if self.denies() => self.denials.lines,
            Detail::All => (self.reverts.lines.into_iter().chain(self.warnings.lines)).collect(),
        };
        let objection = |line: Line<'_>| Objection {
            rule: line.outcome.rule.name.clone(),
            effect: line.outcome.effect,
            path: line.path,
            text: line.text,
            remedy: remedy(line.outcome.rule, usize::MAX),
            restores: line.restores,
        };
        lines.into_iter().map(objection).collect()
    }

    /// A sentence per rule, each followed by the rule's remedy.
    pub fn denial(&self) -> String {
        let shown: Vec<&Line<'_>> = self.denials.lines.iter().take(MOST_SHOWN).collect();
        let by_rule = shown.chunk_by(|a, b| std::ptr::eq(a.outcome.rule, b.outcome.rule));
        let sentences: Vec<(&Rule, String)> = by_rule
            .filter_map(|lines| {
                let rule = lines.first()?.outcome.rule;
                let cut = |it: &&Line<'_>| shortened(it.text.clone(), MOST_BYTES_OF_VIOLATION);
                let texts: Vec<String> = lines.iter().map(cut).collect();
                Some((rule, format!("{}: {}.", rule_name(rule), texts.join("; "))))
            })
            .collect();

        // The remedies share the room that the sentences leave.
        let used: usize = sentences.iter().map(|(_, sentence)| sentence.len()).sum();
        let remedies = sentences.iter().filter(|(rule, _)| rule.message.is_some());
        let room = MOST_BYTES_OF_DENIAL.saturating_sub(used) / remedies.count().max(1);
        let mut parts = Vec::new();
        for (rule, sentence) in sentences {
            parts.push(sentence);
            parts.extend(remedy(rule, room));
        }
        parts.extend(the_rest(self.denials.count));
        parts.join(" ")
    }

    /// Reverts come first, since they tell of a change that the client did not ask for.
    pub fn warnings(&self) -> Vec<String> {
        let lines = self.reverts.lines.iter().chain(&self.warnings.lines);
        let rest = the_rest(self.reverts.count + self.warnings.count);
        lines.take(MOST_SHOWN).map(warning).chain(rest).collect()
    }
}

/// An admitted request did what it did. Only a frozen field under `action: warn` keeps its "cannot",
/// so that trying a rule out shows the very text that it will deny with.
fn mood(outcome: Outcome<'_>, violation: &Violation<'_, '_>) -> Mood {
    let keeps_its_denial = outcome.exception.is_none() && violation.is_of_a_plainly_frozen_field();
    match outcome.effect {
        Effect::Warn if !keeps_its_denial => Mood::Admitted,
        Effect::Warn | Effect::Deny | Effect::Revert => Mood::Refused,
    }
}

/// Says that a revert takes a whole list item, where the violation names only a value in it.
fn extent(unit: &Place<'_>, violation: &Place<'_>) -> &'static str {
    if !unit.is_item() || unit.depth() >= violation.depth() {
        ""
    } else if unit.values().old.is_none() {
        " The whole new item is left out."
    } else if unit.values().new.is_none() {
        " The whole item is put back."
    } else {
        ""
    }
}

/// What happened comes first; the remedy gets the room that is left.
fn warning(line: &Line<'_>) -> String {
    let Outcome {
        effect,
        rule,
        exception,
        outside_the_trial,
    } = line.outcome;
    let opening = format!("{}: ", rule_name(rule));
    let mut closing = String::from(match effect {
        Effect::Revert => " (reverted).",
        Effect::Warn | Effect::Deny => " (admitted).",
    });
    closing.push_str(line.extent);
    closing.push_str(match outside_the_trial {
        Some(Action::Deny) => " Outside the trial, this is denied.",
        Some(Action::Revert) => " Outside the trial, this is reverted.",
        Some(Action::Warn | Action::Allow) | None => "",
    });
    if let Some(exception) = exception {
        let name = quoted_within(&exception.name, MOST_BYTES_OF_EXCEPTION_NAME);
        closing.push_str(&format!(" The exception {name} applies."));
    }
    let room = MOST_BYTES_OF_WARNING - opening.len() - closing.len();
    let warning = [opening, shortened(line.text.clone(), room), closing].concat();

    let room = MOST_BYTES_OF_WARNING.saturating_sub(warning.len() + 1);
    match remedy(rule, room).filter(|_| room >= FEWEST_BYTES_OF_REMEDY) {
        Some(remedy) => format!("{warning} {remedy}"),
        None => warning,
    }
}

/// Why a request that ran out of budget is denied, and what to do about it.
pub fn overrun(overrun: Overrun, rule: Option<&Rule>) -> String {
    let resource = match overrun {
        Overrun::Work => OVER_BUDGET,
        Overrun::Memory => "it is over the memory limit of the work budget for one request",
    };
    let place = rule.map(|rule| format!(", which ran out in the rule {}", rule_name(rule)));
    format!(
        "{resource}{}. Make the object smaller, give the rules for its kind fewer wildcards and globs, or spread them over several policies.",
        place.unwrap_or_default()
    )
}

fn the_rest(count: usize) -> Option<String> {
    match count.saturating_sub(MOST_SHOWN) {
        0 => None,
        1 => Some("… and 1 more violation.".to_owned()),
        more => Some(format!("… and {more} more violations.")),
    }
}

fn rule_name(rule: &Rule) -> String {
    one_line(&rule.name, MOST_BYTES_OF_RULE_NAME)
}

fn remedy(rule: &Rule, limit: usize) -> Option<String> {
    let remedy = one_line(rule.message.as_deref()?, limit);
    Some(remedy).filter(|it| !it.is_empty())
}

/// The API server drops a warning with a line break in it, and YAML's block strings end in one.
fn one_line(text: &str, limit: usize) -> String {
    let mut joined = String::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if joined.len() > limit {
            break;
        }
        joined.extend((!joined.is_empty()).then_some(' '));
        let end = line.ceil_char_boundary(limit.saturating_add(1));
        joined.push_str(line.get(..end).unwrap_or(line));
    }
    shortened(printable(&joined), limit)
}
