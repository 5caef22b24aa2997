//! What a case expects, and how the actual outcome differs from that.

use field_guard_apiserver::locate;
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

/// A case's `expect`, validated and with its paths parsed. See [`ExpectationSpec`] for the fields.
pub struct Expectation {
    verdict: AdmissionDecision,
    rule: Option<String>,
    path: Option<Path>,
    exception: Option<String>,
    message: Option<String>,
    reverted_to: Vec<(Path, Value)>,
    document: Document,
}

/// What actually happened to a case's request.
pub struct Actual<'a> {
    /// The result of admission.
    pub result: &'a AdmissionResult,
    /// The exceptions that the request used.
    pub exceptions: &'a [UsedException],
    /// The stored object.
    pub stored: &'a Value,
    /// The incoming object, as it was sent.
    pub incoming: &'a Value,
    /// The incoming object, after any revert.
    pub reverted: &'a Value,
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
        let spec: ExpectationSpec = match document.tree.text() {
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
        for (path, value) in spec.reverted_to.unwrap_or_default() {
            let origin = document.origin_of(&Location::default().key("revertedTo").key(&path));
            reverted_to.push((format::path(&path, &origin)?, value));
        }
        Ok(Expectation {
            verdict: spec.verdict,
            rule: spec.rule,
            path,
            exception: spec.exception,
            message: spec.message,
            reverted_to,
            document: document.clone(),
        })
    }

    /// Fails if it names a rule or an exception that the policy lacks. If `rules` is `None`, any
    /// rule name is accepted.
    pub fn check_names(&self, rules: Option<&[&str]>, exceptions: &[&str]) -> Result<()> {
        for (key, name, known) in [
            ("rule", &self.rule, rules),
            ("exception", &self.exception, Some(exceptions)),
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
    pub fn mismatches(&self, actual: &Actual<'_>, redactions: &[Redaction]) -> Vec<Mismatch> {
        if actual.result.decision != self.verdict {
            return vec![Mismatch {
                expected: self.verdict.as_str().to_owned(),
                got: actual.result.decision.as_str().to_owned(),
            }];
        }
        let mut mismatches = Vec::new();
        mismatches.extend(self.compare_violations(&actual.result.violations));
        mismatches.extend(self.compare_exceptions(actual.exceptions));
        mismatches.extend(self.compare_message(actual.result));
        for (path, value) in &self.reverted_to {
            mismatches.extend(compare_reverted_value(path, value, actual, redactions));
        }
        mismatches
    }

    fn matches_rule(&self, name: &str) -> bool {
        self.rule.as_ref().is_none_or(|rule| rule == name)
    }

    fn matches_path(&self, actual: &str) -> bool {
        let Some(expected) = &self.path else {
            return true;
        };
        let actual = actual.parse::<Path>();
        actual.is_ok_and(|actual| actual.steps().starts_with(expected.steps()))
    }

    fn compare_violations(&self, violations: &[ViolationMessage]) -> Option<Mismatch> {
        // A violation that an exception allows is not reported.
        if self.verdict == AdmissionDecision::Allow || (self.rule.is_none() && self.path.is_none())
        {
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
            expected: describe_violation(self.rule.as_deref().unwrap_or_default(), &path),
            got: list_or_none(violations.iter().map(describe)),
        })
    }

    fn compare_exceptions(&self, exceptions: &[UsedException]) -> Option<Mismatch> {
        let name = self.exception.as_ref()?;
        let matches =
            |used: &UsedException| used.exception == *name && self.matches_rule(&used.rule);
        if exceptions.iter().any(matches) {
            return None;
        }
        let describe =
            |used: &UsedException| format!("the exception {}/{}", used.rule, used.exception);
        Some(Mismatch {
            expected: match &self.rule {
                Some(rule) => format!("the exception {rule}/{name}"),
                None => format!("the exception {name}"),
            },
            got: list_or_none(exceptions.iter().map(describe)),
        })
    }

    fn compare_message(&self, result: &AdmissionResult) -> Option<Mismatch> {
        let expected = self.message.as_ref()?;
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
    let no_violation = "an allowed request has no violation and no message";
    let contradictions = [
        ("rule", is_allowed && spec.exception.is_none(), no_violation),
        ("path", is_allowed, no_violation),
        ("message", is_allowed, no_violation),
        (
            "revertedTo",
            spec.verdict != AdmissionDecision::Revert,
            "nothing is reverted",
        ),
    ];
    for (key, contradicts, reason) in contradictions {
        let Some(value) = document.get(key) else {
            continue;
        };
        let origin = origin_of_key(document, key);
        if contradicts {
            let other = format!("the verdict {}", spec.verdict.as_str());
            return Err(origin.error(FormatError::Contradiction { key, other, reason }));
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
    actual: &Actual<'_>,
    redactions: &[Redaction],
) -> Option<Mismatch> {
    let objects = [actual.stored, actual.incoming, actual.reverted];
    // A misspelt path has no value either, so its absence alone would prove nothing.
    if expected.is_null()
        && objects
            .iter()
            .all(|object| locate::all(path, object).is_empty())
    {
        return Some(Mismatch {
            expected: format!("the revert to leave nothing at {path}"),
            got: "neither the stored nor the incoming object has that path; is it misspelt?".into(),
        });
    }
    let fields = locate::all(path, actual.reverted).into_iter();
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
