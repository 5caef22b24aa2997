//! What a case expects, and how the actual outcome differs from that.

use field_guard_apiserver::locate;
use field_guard_apiserver::request::{AdmissionRequest, RequestExt};
use field_guard_apiserver::secrets::{REDACTED, secret_fields};
use field_guard_deploy::admission::UsedException;
use field_guard_deploy::{AdmissionDecision, AdmissionResult};
use field_guard_manifests::error::Result;
use field_guard_manifests::input::Document;
use field_guard_policy::path::Path;
use field_guard_policy::quote::quoted;
use field_guard_policy::report::ViolationMessage;
use field_guard_policy::settings::{Location, Redaction};
use serde_json::{Value, json};

use super::error::FormatError;
use super::format::{self, ExpectationSpec, check_keys, keys_of, origin_of_key};

/// A case's `expect`, validated and with its paths parsed.
pub struct Expectation {
    spec: ExpectationSpec,
    path: Option<Path>,
    reverted_to: Vec<(Path, Value)>,
    document: Document,
}

/// What actually happened to a case's request.
pub struct Outcome {
    /// The result of admission. Its notes are those that the case does not accept.
    pub result: AdmissionResult,
    /// The exceptions that the request used.
    pub exceptions: Vec<UsedException>,
    /// The request as it was sent.
    pub sent: AdmissionRequest,
    /// The request after any revert.
    pub admitted: AdmissionRequest,
}

/// One difference between the expected and the actual outcome.
pub struct Mismatch {
    /// What the case expects.
    pub expected: String,
    /// What happened instead.
    pub got: String,
}

impl Expectation {
    /// Reads the value of `expect`, which is a verdict or a map.
    pub fn read(document: &Document) -> Result<Expectation> {
        let mut spec: ExpectationSpec = match document.tree.text() {
            Some(verdict) => document.read_value_as(json!({"verdict": verdict}), "expectation")?,
            None => {
                check_keys(document, "expect", &keys_of::<ExpectationSpec>())?;
                document.read_as("expectation")?
            }
        };
        check_consistency(&spec, document)?;
        let path = match &spec.path {
            Some(path) => Some(format::path(path, &origin_of_key(document, "path"))?),
            None => None,
        };
        let mut reverted_to = Vec::new();
        for (path, value) in spec.reverted_to.take().unwrap_or_default() {
            let origin = document.origin_of(&Location::default().key("revertedTo").key(&path));
            reverted_to.push((format::path(&path, &origin)?, value));
        }
        Ok(Expectation {
            spec,
            path,
            reverted_to,
            document: document.clone(),
        })
    }

    /// Fails if it names a rule or an exception that the policy lacks. If `rules` is `None`, any
    /// rule name is accepted.
    pub fn check_names(&self, rules: Option<&[&str]>, exceptions: &[&str]) -> Result<()> {
        for (key, name, known) in [
            ("rule", &self.spec.rule, rules),
            ("exception", &self.spec.exception, Some(exceptions)),
        ] {
            if let (Some(name), Some(known)) = (name, known)
                && !known.contains(&name.as_str())
            {
                let error = FormatError::unknown(key, name, known);
                return Err(origin_of_key(&self.document, key).error(error));
            }
        }
        Ok(())
    }

    /// Compares it with the outcome. A wrong verdict is reported alone, since the rest follows from it.
    pub fn mismatches(&self, outcome: &Outcome, redactions: &[Redaction]) -> Vec<Mismatch> {
        let result = &outcome.result;
        // Without a verdict, the case fails whatever it expects.
        if !result.inconclusive.is_empty() {
            let no_verdict = |reason| Mismatch {
                expected: "a verdict".to_owned(),
                got: format!("cannot be judged: {reason}"),
            };
            return result.inconclusive.iter().map(no_verdict).collect();
        }
        if result.decision != self.spec.verdict {
            return vec![Mismatch {
                expected: self.spec.verdict.as_str().to_owned(),
                got: result.decision.as_str().to_owned(),
            }];
        }
        let mut mismatches = Vec::new();
        mismatches.extend(self.compare_violations(&result.violations));
        mismatches.extend(self.compare_exceptions(&outcome.exceptions));
        mismatches.extend(self.compare_message(result));
        for (path, value) in &self.reverted_to {
            mismatches.extend(compare_reverted_value(path, value, outcome, redactions));
        }
        mismatches
    }

    fn matches_rule(&self, name: &str) -> bool {
        self.spec.rule.as_ref().is_none_or(|rule| rule == name)
    }

    fn matches_path(&self, actual: &str) -> bool {
        let Some(expected) = &self.path else {
            return true;
        };
        let actual = actual.parse::<Path>();
        actual.is_ok_and(|actual| actual.steps().starts_with(expected.steps()))
    }

    /// Checks that some violation has the expected rule and path.
    fn compare_violations(&self, violations: &[ViolationMessage]) -> Option<Mismatch> {
        // A violation that an exception allows is not reported.
        let names_violation = self.spec.rule.is_some() || self.path.is_some();
        if self.spec.verdict == AdmissionDecision::Allow || !names_violation {
            return None;
        }
        let matches = |violation: &ViolationMessage| {
            self.matches_rule(&violation.rule) && self.matches_path(&violation.path)
        };
        if violations.iter().any(matches) {
            return None;
        }
        let path = self.path.as_ref().map(Path::to_string).unwrap_or_default();
        let describe =
            |violation: &ViolationMessage| describe_violation(&violation.rule, &violation.path);
        Some(Mismatch {
            expected: describe_violation(self.spec.rule.as_deref().unwrap_or_default(), &path),
            got: list_or_none(violations.iter().map(describe)),
        })
    }

    /// Checks that the expected exception is used.
    fn compare_exceptions(&self, exceptions: &[UsedException]) -> Option<Mismatch> {
        let name = self.spec.exception.as_ref()?;
        let matches =
            |used: &UsedException| used.exception == *name && self.matches_rule(&used.rule);
        if exceptions.iter().any(matches) {
            return None;
        }
        let describe = |used| format!("the exception {used}");
        Some(Mismatch {
            expected: match &self.spec.rule {
                Some(rule) => format!("the exception {rule}/{name}"),
                None => format!("the exception {name}"),
            },
            got: list_or_none(exceptions.iter().map(describe)),
        })
    }

    /// Checks that the denial, or else some warning, has the expected text.
    fn compare_message(&self, result: &AdmissionResult) -> Option<Mismatch> {
        let expected = self.spec.message.as_ref()?;
        let messages = match &result.message {
            Some(denial) => std::slice::from_ref(denial),
            None => &result.warnings[..],
        };
        if messages.iter().any(|message| message.contains(expected)) {
            return None;
        }
        Some(Mismatch {
            expected: format!("a message with {}", quoted(expected)),
            got: list_or_none(messages.iter().cloned()),
        })
    }
}

/// Fails on a key that contradicts the verdict, or that is empty and so would match any outcome.
fn check_consistency(spec: &ExpectationSpec, document: &Document) -> Result<()> {
    let is_allowed = spec.verdict == AdmissionDecision::Allow;
    let is_reverted = spec.verdict == AdmissionDecision::Revert;
    let no_violation = "an allowed request has no violation and no message";
    let contradictions = [
        ("rule", is_allowed && spec.exception.is_none(), no_violation),
        ("path", is_allowed, no_violation),
        ("message", is_allowed, no_violation),
        ("revertedTo", !is_reverted, "nothing is reverted"),
    ];
    for (key, contradicts, reason) in contradictions {
        let Some(value) = document.get(key) else {
            continue;
        };
        let origin = origin_of_key(document, key);
        if contradicts {
            let other = format!("the verdict {}", spec.verdict.as_str());
            return Err(origin.error(FormatError::Contradiction(key, other, reason)));
        }
        if value.tree.text() == Some("") || value.tree.members().is_some_and(<[_]>::is_empty) {
            return Err(origin.error(FormatError::Empty(key)));
        }
    }
    Ok(())
}

/// Checks that every field that `path` selects has the `expected` value after the revert.
fn compare_reverted_value(
    path: &Path,
    expected: &Value,
    outcome: &Outcome,
    redactions: &[Redaction],
) -> Option<Mismatch> {
    let reverted = outcome.admitted.object();
    let objects = [outcome.sent.old_object(), outcome.sent.object(), reverted];
    // A misspelled path has no value either, so its absence alone would prove nothing.
    let lacks_path = |object: &&Value| locate::all(path, object).is_empty();
    if expected.is_null() && objects.iter().all(lacks_path) {
        return Some(Mismatch {
            expected: format!("the revert to leave nothing at {path}"),
            got: "neither the stored nor the incoming object has that path; is it misspelled?"
                .into(),
        });
    }
    let fields = locate::all(path, reverted).into_iter();
    let mut values: Vec<&Value> = fields.map(|(_, value)| value).collect();
    if values.is_empty() {
        values.push(&Value::Null);
    }
    if values.iter().all(|value| *value == expected) {
        return None;
    }
    let is_secret = objects
        .iter()
        .any(|object| selects_secret(path, object, redactions));
    let describe = |value: &Value| match value {
        Value::Null => format!("nothing at {path}"),
        _ if is_secret => format!("{REDACTED} at {path}"),
        _ => format!("{value} at {path}"),
    };
    Some(Mismatch {
        expected: describe(expected),
        got: list_or_none(values.into_iter().map(describe)),
    })
}

/// Whether a path leads to a secret value, into one, or to a map or list that contains one.
fn selects_secret(path: &Path, object: &Value, redactions: &[Redaction]) -> bool {
    let selected = locate::all(path, object);
    // A path that selects nothing may still lead into a secret map, and the test file has its value.
    let nearest = locate::nearest(path, object);
    secret_fields(object, redactions).iter().any(|(secret, _)| {
        let overlaps =
            |field: &Location| field.0.starts_with(&secret.0) || secret.0.starts_with(&field.0);
        nearest.0.starts_with(&secret.0) || selected.iter().any(|(field, _)| overlaps(field))
    })
}

/// Describes a violation, leaving out its rule or its path if that is empty.
fn describe_violation(rule: &str, path: &str) -> String {
    let mut description = "a violation".to_owned();
    if !rule.is_empty() {
        description += &format!(" of {rule}");
    }
    if !path.is_empty() {
        description += &format!(" at {path}");
    }
    description
}

fn list_or_none(items: impl Iterator<Item = String>) -> String {
    let items: Vec<String> = items.collect();
    if items.is_empty() {
        "none".to_owned()
    } else {
        items.join(", ")
    }
}
