//! The messages for a rule that refuses a request, and for one that was not checked.

use field_guard_policy::quote::{printable, quoted};
use field_guard_policy::report::{Effect, ViolationMessage};
use serde_json::Value;

use super::difference::{Difference, Differences, ValuePair};
use super::rules::TransitionRule;
use crate::kinds::Kind;
use crate::{FieldPath, PathSegment, truncate};

const MAX_VALUE_BYTES: usize = 100;
const MAX_RULE_BYTES: usize = 160;
const MAX_MESSAGE_BYTES: usize = 500;

/// Why a rule refuses a request.
pub enum FailureReason {
    /// It evaluated to false. This holds the result of its `messageExpression`.
    IsFalse(Option<String>),
    /// Its evaluation failed with this error.
    Fails(String),
}

/// A rule that refuses a request.
pub struct RuleFailure<'a> {
    pub kind: &'a Kind,
    pub is_update: bool,
    pub rule: &'a TransitionRule,
    /// The field that the rule is declared on.
    pub path: &'a FieldPath,
    /// That field's values.
    pub values: ValuePair<'a>,
    pub reason: FailureReason,
}

impl RuleFailure<'_> {
    /// Words the refusal, in the form of a policy's denial.
    pub fn to_violation(&self) -> ViolationMessage {
        let RuleFailure { kind, rule, .. } = self;
        let (mut field, mut at_field) = (self.path.clone(), self.values);
        // The API server ignores `fieldPath` if the evaluation failed.
        if let FailureReason::IsFalse(_) = self.reason {
            for key in &rule.field_path {
                field.push(PathSegment::Field(key.clone()));
                at_field = at_field.at(key);
            }
        }
        let differences = Differences::find(&rule.compiled.reads.chains, self.path, self.values);
        let changes = describe_all(&differences, &field);
        let is_changed = changes.is_some();
        let what = match (changes, at_field.incoming) {
            (Some(changes), _) => format!("cannot {changes}"),
            (None, Some(value)) => format!("cannot be {}", display_value(value)),
            (None, None) => "cannot be absent".to_owned(),
        };
        ViolationMessage {
            rule: format!("{}.{}", kind.plural, kind.group),
            effect: Effect::Deny,
            path: field.to_string(),
            text: if field.is_root() && is_changed {
                format!("{what} ({})", self.explanation())
            } else {
                format!("{}: {what} ({})", field.name(), self.explanation())
            },
            remedy: Some(self.remedy(is_changed)),
            restores: None,
        }
    }

    /// What the rule requires, in the CRD's words if it has any.
    fn explanation(&self) -> String {
        let rule = rule_text(&self.rule.text);
        let says = |message: &String| format!("the CRD says: {}", printable_message(message));
        match (&self.reason, &self.rule.message) {
            (FailureReason::IsFalse(Some(message)), _)
            | (FailureReason::IsFalse(None), Some(message)) => says(message),
            (FailureReason::IsFalse(None), None) => format!("the CRD requires {rule}"),
            (FailureReason::Fails(cause), message) => {
                let cause = printable_message(cause);
                let failure = format!("the rule {rule} failed with an error: {cause}");
                match message {
                    Some(message) => format!("{failure}; {}", says(message)),
                    None => failure,
                }
            }
        }
    }

    /// What the user can do. `is_changed` says whether a field that the rule reads has changed.
    fn remedy(&self, is_changed: bool) -> String {
        let kind = printable(&self.kind.name);
        match self.reason {
            FailureReason::Fails(_) if self.is_update => format!(
                "Set the fields that the rule reads. If the stored {kind} lacks them, delete it and create it again."
            ),
            FailureReason::Fails(_) => "Set the fields that the rule reads.".to_owned(),
            FailureReason::IsFalse(_) if is_changed && self.values.stored.is_some() => {
                format!("Keep the stored value, or delete the {kind} and create it again.")
            }
            FailureReason::IsFalse(_) => "Use a value that the rule allows.".to_owned(),
        }
    }
}

/// Names a rule, such as `the rule "self == oldSelf" at spec.size`.
pub fn rule_at(text: &str, path: &FieldPath) -> String {
    let text = rule_text(text);
    if path.is_root() {
        format!("the rule {text} at the root")
    } else {
        format!("the rule {text} at {path}")
    }
}

/// The note for a rule that could not be evaluated.
pub fn not_checked(rule: &TransitionRule, path: &FieldPath, cause: &str) -> String {
    let (rule, cause) = (rule_at(&rule.text, path), printable_message(cause));
    format!("{rule} was not checked: {cause}")
}

/// A rule's text on one line, since a long rule is often written on several.
fn rule_text(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().take(MAX_RULE_BYTES).collect();
    quoted(&truncate(&words.join(" "), MAX_RULE_BYTES))
}

fn printable_message(text: &str) -> String {
    printable(&truncate(text, MAX_MESSAGE_BYTES))
}

/// A value as a message shows it: escaped, and cut short if it is long.
fn display_value(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(&truncate(text, MAX_VALUE_BYTES)),
        other => printable(&truncate(&other.to_string(), MAX_VALUE_BYTES)),
    }
}

/// Describes differences, such as `change spec.a from 1 to 2, set spec.b to 3`. The message has
/// already named `subject`, so that is not repeated.
fn describe_all(differences: &Differences, subject: &FieldPath) -> Option<String> {
    let listed = differences.first.iter();
    let changes: Vec<_> = listed.map(|change| describe(change, subject)).collect();
    let changes = changes.join(", ");
    match differences.more {
        0 => Some(changes).filter(|list| !list.is_empty()),
        more => Some(format!("{changes}, and {more} more")),
    }
}

/// Describes one difference, such as `change 1 to 2`.
fn describe(difference: &Difference, subject: &FieldPath) -> String {
    let Difference { path, values, .. } = difference;
    let is_subject = path == subject;
    let name = if is_subject {
        "it".to_owned()
    } else {
        path.name()
    };
    let [old, new] = [values.stored, values.incoming].map(|value| value.map(display_value));
    match (old, new) {
        (Some(old), Some(new)) if is_subject => format!("change {old} to {new}"),
        (Some(old), Some(new)) => format!("change {name} from {old} to {new}"),
        (None, Some(new)) if difference.is_in_set => format!("add {new} to {name}"),
        (None, Some(new)) => format!("set {name} to {new}"),
        (Some(old), None) if difference.is_in_set => format!("remove {old} from {name}"),
        (old, None) => format!("remove {name}, which is {}", old.unwrap_or_default()),
    }
}
