//! Turns violations into messages. This is the only module that words, shortens or redacts them.

mod change;
mod conditions;
mod lookup;
mod path;
mod redaction;
mod sentence;
mod style;
mod tally;

use crate::budget::{self, BudgetExceeded, Work};
use crate::checks::{Explain, Violation};
use crate::quote::{just_over, printable, quoted_within, shortened};
use crate::record::Record;
use crate::request::Request;
use crate::revert::{RiskyContainer, revert_unit};
use crate::settings::{Action, Exception, Rule};
use crate::walk::ObjectField;
use change::Phrasing;
pub use conditions::blames_listed_kind;
use redaction::HiddenValues;
use style::MessageStyle;
use tally::Tally;

pub(crate) use redaction::Redactor;

/// The most violations that a response shows.
const MAX_SHOWN: usize = 10;
/// The length limit of a denial. It leaves room under 8 kB for the API server's prefix.
const MAX_DENIAL_BYTES: usize = 7_800;
const MAX_WARNING_BYTES: usize = 256;
const MAX_RULE_NAME_BYTES: usize = 64;
const MAX_EXCEPTION_NAME_BYTES: usize = 40;
/// The length limit of one violation in a denial. Ten of them, with their rules' names, leave over
/// 800 bytes for the rules' messages.
const MAX_VIOLATION_BYTES: usize = 620;
/// The least room in which a rule's message is still worth showing.
const MIN_REMEDY_BYTES: usize = 8;

/// The cause that is given when a request runs out of work.
pub(crate) const OVER_BUDGET: &str = "it is over the work budget for one request";
/// The cause that is given when a time window matters, and the host does not tell the time.
pub(crate) const NO_CLOCK: &str = "a rule has a time window, and the clock cannot be read";

/// What a violation did to the request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// The request is denied.
    Deny,
    /// The request is admitted with a warning.
    Warn,
    /// The stored value is restored.
    Revert,
}

/// Which violations are put into words.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    /// Only those that the response shows.
    Shown,
    /// All of them, for the command.
    All,
}

/// A violation in words. It serializes to the form that the command prints as JSON.
#[derive(Clone, Debug, serde::Serialize)]
pub struct ViolationMessage {
    /// The rule's name.
    pub rule: String,
    /// What the violation did to the request.
    #[serde(rename = "action")]
    pub effect: Effect,
    /// The field's path. Empty if the violation is about the whole object.
    pub path: String,
    /// What happened, including the path.
    pub text: String,
    /// The rule's `message`.
    pub remedy: Option<String>,
    /// For a revert, what is restored.
    pub restores: Option<Restored>,
}

/// What a revert restores.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Restored {
    /// The path of the restored field.
    pub path: String,
    /// The stored value, shortened or redacted. `None` if the field is unset.
    pub value: Option<String>,
}

/// The effect of a violation, and the rule and exception that decided it.
#[derive(Clone, Copy)]
pub(crate) struct Decision<'s> {
    /// The effect.
    pub effect: Effect,
    /// The rule that is violated.
    pub rule: &'s Rule,
    /// The exception that gave it this effect, if one did.
    pub exception: Option<&'s Exception>,
    /// The action that a trial has turned into a warning.
    pub action_without_trial: Option<Action>,
}

impl Decision<'_> {
    /// The action that the violation has when the rules are enforced.
    fn action(self) -> Action {
        self.action_without_trial.unwrap_or(match self.effect {
            Effect::Deny => Action::Deny,
            Effect::Warn => Action::Warn,
            Effect::Revert => Action::Revert,
        })
    }
}

/// One violation's part of a message.
struct Line<'s> {
    decision: Decision<'s>,
    text: String,
    /// An extra sentence, for a revert that restores more than the violation's own value.
    revert_note: &'static str,
    /// Only filled in with [`Detail::All`].
    path: String,
    restores: Option<Restored>,
}

/// The violations that had one effect. There may be more of them than there are lines.
#[derive(Default)]
struct EffectGroup<'s> {
    count: usize,
    lines: Vec<Line<'s>>,
    tally: Tally<'s>,
}

/// The violations of one evaluation, in words.
pub(crate) struct ViolationReport<'s> {
    detail: Detail,
    denials: EffectGroup<'s>,
    reverts: EffectGroup<'s>,
    warnings: EffectGroup<'s>,
    /// How many of the denials depend on a failed lookup.
    failed_lookups: usize,
    /// The path of the container that was last given as the reason for not reverting.
    last_explained: Option<String>,
}

impl<'s> ViolationReport<'s> {
    /// An empty report.
    pub fn new(detail: Detail) -> Self {
        ViolationReport {
            detail,
            denials: EffectGroup::default(),
            reverts: EffectGroup::default(),
            warnings: EffectGroup::default(),
            failed_lookups: 0,
            last_explained: None,
        }
    }

    /// Counts a violation, and puts it into words if it will be shown.
    pub fn add(
        &mut self,
        decision: Decision<'s>,
        violation: &Violation<'_, '_>,
        explain: &Explain<'_>,
        not_revertible_in: Option<&RiskyContainer<'_>>,
        hidden: HiddenValues<'_>,
    ) {
        budget::spend(Work::Match);
        let style = MessageStyle::new(decision.effect, hidden);
        let group = match decision.effect {
            Effect::Deny => &mut self.denials,
            Effect::Revert => &mut self.reverts,
            Effect::Warn => &mut self.warnings,
        };
        group.count += 1;
        group.tally.add(decision, violation);
        if decision.effect == Effect::Deny && violation.depends_on_failed_lookup() {
            self.failed_lookups += 1;
        }

        let restored = || {
            let field = match violation.revert_at {
                [only] => revert_unit(only),
                _ => &violation.field,
            };
            (decision.effect == Effect::Revert).then_some(field)
        };
        let mut line = || {
            let phrasing = phrasing(decision, violation);
            let mut text = sentence::sentence(violation, &explain(), &style, phrasing);
            if let Some(RiskyContainer { field, hazard }) = not_revertible_in {
                let path = style.path(field);
                if self.last_explained.as_ref() != Some(&path) {
                    text.push_str(&sentence::why_not_reverted(&path, *hazard));
                    self.last_explained = Some(path);
                }
            }
            Line {
                decision,
                text,
                revert_note: restored().map_or("", |unit| revert_note(unit, &violation.field)),
                path: String::new(),
                restores: None,
            }
        };
        let shown_line = (group.count <= MAX_SHOWN).then(&mut line);
        match self.detail {
            Detail::Shown => group.lines.extend(shown_line),
            Detail::All => group.lines.push(budget::unmetered(|| Line {
                path: style.path(&violation.field),
                restores: restored().map(|field| Restored {
                    path: style.path(field),
                    value: field.values().old.map(|value| style.value(value)),
                }),
                ..shown_line.unwrap_or_else(line)
            })),
        }
    }

    /// Whether any violation denies the request.
    pub fn denies(&self) -> bool {
        self.denials.count > 0
    }

    /// The number of violations that deny the request.
    pub fn denials(&self) -> usize {
        self.denials.count
    }

    /// Whether every denial depends on a failed lookup.
    pub fn depends_on_failed_lookups(&self) -> bool {
        self.failed_lookups == self.denials.count
    }

    /// Keeps this report's reverts, and takes the warnings from the report on the reverted object.
    /// That is the object that gets stored, so a warning about a reverted value would be false.
    pub fn with_warnings_of(self, reverted: ViolationReport<'s>) -> Self {
        let warnings = reverted.warnings;
        ViolationReport { warnings, ..self }
    }

    /// Keeps only the reverts.
    pub fn with_reverts_alone(self) -> Self {
        ViolationReport {
            denials: EffectGroup::default(),
            warnings: EffectGroup::default(),
            ..self
        }
    }

    /// The denials if there are any, since they win, and otherwise the reverts and warnings. Empty
    /// without [`Detail::All`].
    pub fn into_violations(self) -> Vec<ViolationMessage> {
        let lines = match self.detail {
            Detail::Shown => Vec::new(),
            Detail::All if self.denies() => self.denials.lines,
            Detail::All => self
                .reverts
                .lines
                .into_iter()
                .chain(self.warnings.lines)
                .collect(),
        };
        let message = |line: Line<'_>| ViolationMessage {
            rule: line.decision.rule.name.clone(),
            effect: line.decision.effect,
            path: line.path,
            text: line.text,
            remedy: remedy(line.decision.rule, usize::MAX),
            restores: line.restores,
        };
        lines.into_iter().map(message).collect()
    }

    /// The violation record, unless there is no violation. Like the response, it has only the
    /// denials if there are any.
    pub fn record(&self, request: &Request<'_>, is_trial: bool) -> Option<Record> {
        let tallies: &[&Tally<'_>] = if self.denies() {
            &[&self.denials.tally]
        } else if self.reverts.count + self.warnings.count > 0 {
            &[&self.reverts.tally, &self.warnings.tally]
        } else {
            return None;
        };
        // In a trial, the warnings have all three actions. The gravest get their room first.
        let mut violations = Vec::new();
        for action in [Action::Deny, Action::Revert, Action::Warn] {
            for tally in tallies {
                violations.extend(tally.recorded(action));
            }
        }
        let omitted = tallies.iter().map(|tally| tally.omitted).sum();
        Some(Record::new(request, is_trial, violations, omitted))
    }

    /// The denial's message: a sentence per rule, each followed by the rule's own `message`.
    pub fn denial(&self) -> String {
        let shown: Vec<&Line<'_>> = self.denials.lines.iter().take(MAX_SHOWN).collect();
        let by_rule = shown.chunk_by(|a, b| std::ptr::eq(a.decision.rule, b.decision.rule));
        let sentences: Vec<(&Rule, String)> = by_rule
            .filter_map(|lines| {
                let rule = lines.first()?.decision.rule;
                let cut = |line: &&Line<'_>| shortened(line.text.clone(), MAX_VIOLATION_BYTES);
                let texts: Vec<String> = lines.iter().map(cut).collect();
                Some((rule, format!("{}: {}.", rule_name(rule), texts.join("; "))))
            })
            .collect();

        // The rules' messages share the room that the sentences leave.
        let used: usize = sentences.iter().map(|(_, sentence)| sentence.len()).sum();
        let remedies = sentences.iter().filter(|(rule, _)| rule.message.is_some());
        let room = MAX_DENIAL_BYTES.saturating_sub(used) / remedies.count().max(1);
        let mut parts = Vec::new();
        for (rule, sentence) in sentences {
            parts.push(sentence);
            parts.extend(remedy(rule, room));
        }
        parts.extend(omitted(self.denials.count));
        parts.join(" ")
    }

    /// The warnings. Reverts come first, since they report a change that the client did not ask
    /// for.
    pub fn warnings(&self) -> Vec<String> {
        let lines = self.reverts.lines.iter().chain(&self.warnings.lines);
        let rest = omitted(self.reverts.count + self.warnings.count);
        lines.take(MAX_SHOWN).map(warning).chain(rest).collect()
    }
}

/// Chooses between "cannot change" and "changes". A warning says what the request did, except for a
/// frozen field under `action: warn`, so that trying out a rule shows the exact text that it will
/// deny with.
fn phrasing(decision: Decision<'_>, violation: &Violation<'_, '_>) -> Phrasing {
    let keeps_its_denial = decision.exception.is_none() && violation.is_in_frozen_field();
    match decision.effect {
        Effect::Warn if !keeps_its_denial => Phrasing::Admitted,
        Effect::Warn | Effect::Deny | Effect::Revert => Phrasing::Denied,
    }
}

/// The sentence for a revert that restores a whole list item, when the violation names only a value
/// in it.
fn revert_note(unit: &ObjectField<'_>, violation: &ObjectField<'_>) -> &'static str {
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

/// One warning. What happened comes first, and the rule's message gets the room that is left.
fn warning(line: &Line<'_>) -> String {
    let Decision {
        effect,
        rule,
        exception,
        action_without_trial,
    } = line.decision;
    let opening = format!("{}: ", rule_name(rule));
    let mut closing = String::from(match effect {
        Effect::Revert => " (reverted).",
        Effect::Warn | Effect::Deny => " (admitted).",
    });
    closing.push_str(line.revert_note);
    closing.push_str(match action_without_trial {
        Some(Action::Deny) => " Outside the trial, this is denied.",
        Some(Action::Revert) => " Outside the trial, this is reverted.",
        Some(Action::Warn | Action::Allow) | None => "",
    });
    if let Some(exception) = exception {
        let name = quoted_within(&exception.name, MAX_EXCEPTION_NAME_BYTES);
        closing.push_str(&format!(" The exception {name} applies."));
    }
    let room = MAX_WARNING_BYTES - opening.len() - closing.len();
    let warning = [opening, shortened(line.text.clone(), room), closing].concat();

    let room = MAX_WARNING_BYTES.saturating_sub(warning.len() + 1);
    match remedy(rule, room).filter(|_| room >= MIN_REMEDY_BYTES) {
        Some(remedy) => format!("{warning} {remedy}"),
        None => warning,
    }
}

/// Explains why a request that ran out of budget is denied, and what to do about it.
pub(crate) fn why_over_budget(exceeded: BudgetExceeded, rule: Option<&Rule>) -> String {
    let cause = match exceeded {
        BudgetExceeded::Work => OVER_BUDGET,
        BudgetExceeded::Memory => "it is over the memory limit of the work budget for one request",
    };
    let location = rule.map(|rule| format!(", which ran out in the rule {}", rule_name(rule)));
    let mut conditions = rule.into_iter().flat_map(Rule::conditions_on_other_objects);
    let remedy = if conditions.any(|condition| condition.subject.query().is_some()) {
        "That rule lists other objects: have it list fewer, or read less of each."
    } else {
        "Make the object smaller, give the rules for its kind fewer wildcards and globs, or spread them over several policies."
    };
    format!("{cause}{}. {remedy}", location.unwrap_or_default())
}

/// The sentence that counts the violations which are not shown.
fn omitted(count: usize) -> Option<String> {
    match count.saturating_sub(MAX_SHOWN) {
        0 => None,
        1 => Some("… and 1 more violation.".to_owned()),
        more => Some(format!("… and {more} more violations.")),
    }
}

fn rule_name(rule: &Rule) -> String {
    one_line(&rule.name, MAX_RULE_NAME_BYTES)
}

/// The rule's `message` on one line, unless it is empty.
fn remedy(rule: &Rule, limit: usize) -> Option<String> {
    let remedy = one_line(rule.message.as_deref()?, limit);
    Some(remedy).filter(|remedy| !remedy.is_empty())
}

/// Joins lines, since the API server drops a warning that has a line break, and YAML's block
/// strings end in one.
fn one_line(text: &str, limit: usize) -> String {
    let mut joined = String::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if joined.len() > limit {
            break;
        }
        joined.extend((!joined.is_empty()).then_some(' '));
        joined.push_str(just_over(line, limit));
    }
    shortened(printable(&joined), limit)
}
