//! The words for a rule's refusal, and for a rule that was not checked.

use field_guard_policy::quote::{printable, quoted};
use field_guard_policy::report::{Effect, Objection};
use serde_json::Value;

use super::difference::{Difference, Differences, Sides};
use super::rules::Rule;
use crate::kinds::Kind;
use crate::kinds::structural::{Place, Step, cut_short};

const MOST_VALUE_BYTES: usize = 100;
const MOST_RULE_BYTES: usize = 160;
const MOST_MESSAGE_BYTES: usize = 500;

pub enum Reason {
    /// With the result of its `messageExpression`.
    DoesNotHold(Option<String>),
    /// With the error.
    Fails(String),
}

pub struct Refused<'a> {
    pub kind: &'a Kind,
    pub is_update: bool,
    pub rule: &'a Rule,
    /// Where the rule stands, and what both objects have there.
    pub place: &'a Place,
    pub values: Sides<'a>,
    pub reason: Reason,
}

impl Refused<'_> {
    pub fn objection(&self) -> Objection {
        let Refused { kind, rule, .. } = self;
        let (mut field, mut at_field) = (self.place.clone(), self.values);
        // The API server names the rule's own place if the rule fails.
        if let Reason::DoesNotHold(_) = self.reason {
            for key in &rule.field_path {
                field.push(Step::Key(key.clone()));
                at_field = at_field.at(key);
            }
        }
        let differences = Differences::along(&rule.compiled.reads.chains, self.place, self.values);
        let acts = acts(&differences, &field);
        let is_changed = acts.is_some();
        let what = match (acts, at_field.incoming) {
            (Some(acts), _) => format!("cannot {acts}"),
            (None, Some(value)) => format!("cannot be {}", shown(value)),
            (None, None) => "cannot be absent".to_owned(),
        };
        Objection {
            rule: format!("{}.{}", kind.plural, kind.group),
            effect: Effect::Deny,
            path: field.to_string(),
            text: match field.is_root() && is_changed {
                true => format!("{what} ({})", self.why()),
                false => format!("{}: {what} ({})", field.name(), self.why()),
            },
            remedy: Some(self.remedy(is_changed)),
            restores: None,
        }
    }

    fn why(&self) -> String {
        let rule = rule_text(&self.rule.text);
        let says = |message: &String| format!("the CRD says: {}", sentence(message));
        match (&self.reason, &self.rule.message) {
            (Reason::DoesNotHold(Some(message)), _)
            | (Reason::DoesNotHold(None), Some(message)) => says(message),
            (Reason::DoesNotHold(None), None) => format!("the CRD requires {rule}"),
            (Reason::Fails(cause), message) => {
                let message = message
                    .as_ref()
                    .map(|it| format!("; {}", says(it)))
                    .unwrap_or_default();
                format!(
                    "the rule {rule} ends in an error: {}{message}",
                    sentence(cause)
                )
            }
        }
    }

    fn remedy(&self, is_changed: bool) -> String {
        let kind = printable(&self.kind.name);
        match self.reason {
            Reason::Fails(_) if self.is_update => format!(
                "Give the rule the values that it reads. If the stored {kind} lacks them, delete it and create it again."
            ),
            Reason::Fails(_) => "Give the rule the values that it reads.".to_owned(),
            Reason::DoesNotHold(_) if is_changed && self.values.stored.is_some() => {
                format!("Keep the stored value, or delete the {kind} and create it again.")
            }
            Reason::DoesNotHold(_) => "Give a value that the rule allows.".to_owned(),
        }
    }
}

/// Such as `the rule "self == oldSelf" at spec.size`.
pub fn rule_at(text: &str, place: &Place) -> String {
    let place = if place.is_root() {
        "the root".to_owned()
    } else {
        place.to_string()
    };
    format!("the rule {} at {place}", rule_text(text))
}

pub fn not_checked(rule: &Rule, place: &Place, cause: &str) -> String {
    format!(
        "{} was not checked: {}",
        rule_at(&rule.text, place),
        sentence(cause)
    )
}

/// On one line, since a long rule is often written on several.
fn rule_text(text: &str) -> String {
    let words = Vec::from_iter(text.split_whitespace().take(MOST_RULE_BYTES));
    quoted(&cut_short(&words.join(" "), MOST_RULE_BYTES))
}

fn sentence(text: &str) -> String {
    printable(&cut_short(text, MOST_MESSAGE_BYTES))
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(&cut_short(text, MOST_VALUE_BYTES)),
        other => printable(&cut_short(&other.to_string(), MOST_VALUE_BYTES)),
    }
}

/// Such as `change spec.a from 1 to 2, set spec.b to 3`. `subject` is not named again.
fn acts(differences: &Differences, subject: &Place) -> Option<String> {
    let acts = Vec::from_iter(differences.first.iter().map(|it| act(it, subject))).join(", ");
    match differences.more {
        0 => Some(acts).filter(|it| !it.is_empty()),
        more => Some(format!("{acts}, and {more} more")),
    }
}

fn act(difference: &Difference, subject: &Place) -> String {
    let Difference {
        place,
        values,
        is_in_set,
    } = difference;
    let is_subject = place == subject;
    let name = if is_subject {
        "it".to_owned()
    } else {
        place.name()
    };
    match (values.stored.map(shown), values.incoming.map(shown)) {
        (Some(old), Some(new)) if is_subject => format!("change {old} to {new}"),
        (Some(old), Some(new)) => format!("change {name} from {old} to {new}"),
        (None, Some(new)) if *is_in_set => format!("add {new} to {name}"),
        (None, Some(new)) => format!("set {name} to {new}"),
        (Some(old), None) if *is_in_set => format!("remove {old} from {name}"),
        (old, None) => format!("remove {name}, which is {}", old.unwrap_or_default()),
    }
}
