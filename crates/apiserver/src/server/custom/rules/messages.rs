//! The messages for a rule that refuses a request, and for one that was not checked.

use field_guard_policy::quote::printable;
use serde_json::Value;

use super::compile::Rule;
use super::difference::{Difference, Differences, ValuePair};
use crate::kinds::Kind;
use crate::server::custom::findings::{Findings, Stop};
use crate::server::custom::wording::{display_value, enumerate, rule_text};
use crate::{FieldPath, PathSegment, truncate};

const MAX_MESSAGE_BYTES: usize = 500;
const MAX_LISTED_FIELDS: usize = 4;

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
    pub rule: &'a Rule<'a>,
    /// The field that the rule is declared on.
    pub path: FieldPath,
    /// That field's values.
    pub values: ValuePair<'a>,
    pub reason: FailureReason,
}

impl RuleFailure<'_> {
    /// Words the refusal, in the form of a policy's denial.
    pub fn add_to(&self, findings: &mut Findings) -> Result<(), Stop> {
        // The API server ignores `fieldPath` if the evaluation failed.
        let keys = match self.reason {
            FailureReason::IsFalse(_) => self.rule.field_path(),
            FailureReason::Fails(_) => Vec::new(),
        };
        let (field, value) = self.field_at(&keys);
        let chains = &self.rule.compiled.reads.chains;
        let changes = if self.rule.is_transition() {
            describe_all(&Differences::find(chains, &self.path, self.values), &field)
        } else {
            None
        };
        let reads_other_fields = !self.rule.is_transition()
            && chains.iter().any(|chain| *chain != keys)
            && !chains.iter().any(Vec::is_empty);
        let is_changed = changes.is_some();
        let what = match (changes, value) {
            (Some(changes), _) => format!("cannot {changes}"),
            _ if reads_other_fields => format!("is invalid where {}", self.values_read()),
            (None, Some(value)) => format!("cannot be {}", display_value(value)),
            (None, None) => "cannot be absent".to_owned(),
        };
        let (complaint, remedy) = (
            format!("{what} ({})", self.explanation()),
            self.remedy(is_changed),
        );
        if field.is_root() && is_changed {
            findings.refuse_with_text(&field, complaint, &remedy)
        } else {
            findings.refuse(&field, &complaint, &remedy)
        }
    }

    /// The path and the incoming value of the field that these keys lead to from the rule's own.
    fn field_at(&self, keys: &[String]) -> (FieldPath, Option<&Value>) {
        let (mut path, mut values) = (self.path.clone(), self.values);
        for key in keys {
            path.push(PathSegment::Field(key.clone()));
            values = values.at(key);
        }
        (path, values.incoming)
    }

    /// Describes what the rule reads, such as `spec.min is 5 and spec.max is absent`.
    fn values_read(&self) -> String {
        // A rule often tests for a field before it reads a part of it, and the part says enough.
        let chains = &self.rule.compiled.reads.chains;
        let following = chains.iter().skip(1).map(Some).chain([None]);
        let longest = chains.iter().zip(following).filter_map(|(chain, next)| {
            next.is_none_or(|next| !next.starts_with(chain))
                .then_some(chain)
        });
        let longest: Vec<_> = longest.collect();
        let phrases = longest.into_iter().map(|chain| match self.field_at(chain) {
            (path, Some(value)) => format!("{path} is {}", display_value(value)),
            (path, None) => format!("{path} is absent"),
        });
        enumerate(phrases, MAX_LISTED_FIELDS, "and")
    }

    /// What the rule requires, in the CRD's words if it has any.
    fn explanation(&self) -> String {
        let rule = rule_text(self.rule.text);
        let says = |message: &str| format!("the CRD says: {}", printable_message(message));
        match (&self.reason, self.rule.message()) {
            (FailureReason::IsFalse(Some(message)), _) => says(message),
            (FailureReason::IsFalse(None), Some(message)) => says(message),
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

    /// What the user can do. `is_changed` says whether a field that the rule compares has changed.
    fn remedy(&self, is_changed: bool) -> String {
        let kind = printable(&self.kind.name);
        match self.reason {
            FailureReason::Fails(_) if self.is_update && self.rule.is_transition() => format!(
                "Set the fields that the rule reads. If the stored {kind} lacks them, delete it and create it again."
            ),
            FailureReason::Fails(_) => {
                "Set the fields that the rule reads, in the form that it expects.".to_owned()
            }
            FailureReason::IsFalse(_) if is_changed && self.values.stored.is_some() => {
                format!("Keep the stored value, or delete the {kind} and create it again.")
            }
            FailureReason::IsFalse(_) => "Use a value that the rule allows.".to_owned(),
        }
    }
}

/// The complaint about a field whose rule could not be evaluated.
pub fn not_checked(rule: &Rule, cause: &str) -> String {
    let (rule, cause) = (rule_text(rule.text), printable_message(cause));
    format!("was not checked against the CRD's rule {rule}: {cause}")
}

fn printable_message(text: &str) -> String {
    printable(&truncate(text, MAX_MESSAGE_BYTES))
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
