//! What a case expects, and where an answer differs from that.

use field_guard_analysis::questions::prelude::*;
use field_guard_apiserver::secrets::PathLocating;
use field_guard_policy::path::Path;
use field_guard_policy::quote::quoted;
use field_guard_policy::settings::{Location, Redaction};
use serde_json::{Value, json};

use super::error::BadTest;
use super::format::{self, check_keys, keys_of, origin_of_key};
use field_guard_apiserver::secrets::{REDACTED, secret_places};
use field_guard_deploy::admission::{Complaint, Exemption, Judgement, Outcome};
use field_guard_manifests::error::Result;
use field_guard_manifests::input::Document;

pub struct Expectation {
    verdict: Outcome,
    rule: Option<String>,
    path: Option<Path>,
    exception: Option<String>,
    message: Option<String>,
    reverted_to: Vec<(Path, Value)>,
    document: Document,
}

/// All that became of a case's request.
pub struct Answer {
    pub judgement: Judgement,
    pub exemptions: Vec<Exemption>,
    /// The incoming object, after any revert.
    pub object: Value,
    /// The stored object, and the incoming one as it was sent.
    pub before_revert: [Value; 2],
}

pub struct Mismatch {
    pub expected: String,
    pub got: String,
}

impl Expectation {
    pub fn read(document: &Document) -> Result<Expectation> {
        let written: format::Expectation = match document.tree.text() {
            Some(verdict) => document.read_value_as(json!({"verdict": verdict}), "expectation")?,
            None => {
                check_keys(document, "expect", &keys_of::<format::Expectation>())?;
                document.read_as("expectation")?
            }
        };
        refuse_contradictions(&written, document)?;
        let path = |text: &String| format::path(text, &origin_of_key(document, "path"));
        let value = |(text, value): (String, Value)| {
            let origin = document.origin_of(&Location::default().key("revertedTo").key(&text));
            Ok((format::path(&text, &origin)?, value))
        };
        let values = written.reverted_to.into_iter().flatten();
        Ok(Expectation {
            verdict: written.verdict,
            rule: written.rule,
            path: written.path.as_ref().map(path).transpose()?,
            exception: written.exception,
            message: written.message,
            reverted_to: values.map(value).collect::<Result<_>>()?,
            document: document.clone(),
        })
    }

    /// Insists that it names only what the policy has. `rules` is `None` if any name may be right.
    pub fn check_names(&self, rules: Option<&[&str]>, exceptions: &[&str]) -> Result<()> {
        for (key, name, known) in [
            ("rule", &self.rule, rules),
            ("exception", &self.exception, Some(exceptions)),
        ] {
            if let (Some(name), Some(known)) = (name, known)
                && !known.contains(&name.as_str())
            {
                let cause = BadTest::unknown(key, name, known);
                return Err(origin_of_key(&self.document, key).error(cause));
            }
        }
        Ok(())
    }

    /// A wrong verdict stands alone, since all else follows from it.
    pub fn mismatches(&self, answer: &Answer, redactions: &[Redaction]) -> Vec<Mismatch> {
        if answer.judgement.verdict != self.verdict {
            return vec![Mismatch {
                expected: self.verdict.word().to_owned(),
                got: answer.judgement.verdict.word().to_owned(),
            }];
        }
        let values = self.reverted_to.iter();
        let values = values.map(|(path, value)| of_value(path, value, answer, redactions));
        let others = [
            self.of_violations(&answer.judgement.violations),
            self.of_exceptions(&answer.exemptions),
            self.of_message(&answer.judgement),
        ];
        others.into_iter().chain(values).flatten().collect()
    }

    fn of_violations(&self, violations: &[Complaint]) -> Option<Mismatch> {
        // A rule's violation that an exception allows is not reported.
        if self.verdict == Outcome::Allow || (self.rule.is_none() && self.path.is_none()) {
            return None;
        }
        let is_at = |path: &Path, it: &Complaint| {
            (it.path.parse::<Path>()).is_ok_and(|own| own.is_within(path))
        };
        let fits = |it: &Complaint| {
            self.rule.as_ref().is_none_or(|rule| *rule == it.rule)
                && self.path.as_ref().is_none_or(|path| is_at(path, it))
        };
        let described = |rule: &str, path: &str| {
            let of = Some(format!(" of {rule}")).filter(|_| !rule.is_empty());
            let at = Some(format!(" at {path}")).filter(|_| !path.is_empty());
            format!(
                "a violation{}{}",
                of.unwrap_or_default(),
                at.unwrap_or_default()
            )
        };
        let path = self.path.as_ref().map(Path::to_string).unwrap_or_default();
        (!violations.iter().any(fits)).then(|| Mismatch {
            expected: described(self.rule.as_deref().unwrap_or_default(), &path),
            got: listed(violations.iter().map(|it| described(&it.rule, &it.path))),
        })
    }

    fn of_exceptions(&self, exemptions: &[Exemption]) -> Option<Mismatch> {
        let exception = self.exception.as_ref()?;
        let fits = |it: &Exemption| {
            it.exception == *exception && self.rule.as_ref().is_none_or(|rule| *rule == it.rule)
        };
        let described = |it: &Exemption| format!("the exception {}/{}", it.rule, it.exception);
        (!exemptions.iter().any(fits)).then(|| Mismatch {
            expected: match &self.rule {
                Some(rule) => format!("the exception {rule}/{exception}"),
                None => format!("the exception {exception}"),
            },
            got: listed(exemptions.iter().map(described)),
        })
    }

    fn of_message(&self, judgement: &Judgement) -> Option<Mismatch> {
        let text = self.message.as_ref()?;
        let said = match &judgement.message {
            Some(denial) => std::slice::from_ref(denial),
            None => &judgement.warnings[..],
        };
        (!said.iter().any(|it| it.contains(text))).then(|| Mismatch {
            expected: format!("a message with {}", quoted(text)),
            got: listed(said.iter().cloned()),
        })
    }
}

fn refuse_contradictions(written: &format::Expectation, document: &Document) -> Result<()> {
    let is_silent = written.verdict == Outcome::Allow;
    let silence = "an allowed request has no violation and no message";
    let contradictions = [
        ("rule", is_silent && written.exception.is_none(), silence),
        ("path", is_silent, silence),
        ("message", is_silent, silence),
        (
            "revertedTo",
            written.verdict != Outcome::Revert,
            "nothing is reverted",
        ),
    ];
    for (key, is_ruled_out, why) in contradictions {
        let Some(value) = document.get(key) else {
            continue;
        };
        let origin = origin_of_key(document, key);
        if is_ruled_out {
            let verdict = format!("the verdict {}", written.verdict.word());
            return Err(origin.error(BadTest::Contradiction(key, verdict, why)));
        }
        // These would hold of any answer.
        if value.tree.text() == Some("") || value.tree.members().is_some_and(<[_]>::is_empty) {
            return Err(origin.error(BadTest::Empty(key)));
        }
    }
    Ok(())
}

/// Each place that the path selects must have the value.
fn of_value(
    path: &Path,
    expected: &Value,
    answer: &Answer,
    redactions: &[Redaction],
) -> Option<Mismatch> {
    let [stored, incoming] = &answer.before_revert;
    let objects = [stored, incoming, &answer.object];
    let is_secret = objects
        .iter()
        .any(|object| selects_a_secret(path, object, redactions));
    let described = |value: &Value| match value {
        Value::Null => format!("nothing at {path}"),
        _ if is_secret => format!("{REDACTED} at {path}"),
        _ => format!("{value} at {path}"),
    };
    // Any misspelt path has no value, so that alone would prove nothing.
    if expected.is_null()
        && objects
            .iter()
            .all(|object| path.places_in(object).is_empty())
    {
        return Some(Mismatch {
            expected: format!("the revert to leave nothing at {path}"),
            got: "neither the stored nor the incoming object has that path; is it misspelt?"
                .to_owned(),
        });
    }
    let places = path.places_in(&answer.object).into_iter();
    let mut values: Vec<&Value> = places.map(|(_, value)| value).collect();
    if values.is_empty() {
        values.push(&Value::Null);
    }
    values
        .iter()
        .any(|value| *value != expected)
        .then(|| Mismatch {
            expected: described(expected),
            got: listed(values.iter().copied().map(described)),
        })
}

/// Whether a path leads to a secret value, into one, or to a map or list that holds one.
fn selects_a_secret(path: &Path, object: &Value, redactions: &[Redaction]) -> bool {
    let selected = path.places_in(object);
    // A path that selects nothing may still lead into a secret map, where the test file has its value.
    let nearest = path.nearest_in(object);
    secret_places(object, redactions).iter().any(|(secret, _)| {
        let overlaps =
            |place: &Location| place.0.starts_with(&secret.0) || secret.0.starts_with(&place.0);
        nearest.0.starts_with(&secret.0) || selected.iter().any(|(place, _)| overlaps(place))
    })
}

fn listed(texts: impl Iterator<Item = String>) -> String {
    match Vec::from_iter(texts) {
        texts if texts.is_empty() => "none".to_owned(),
        texts => texts.join(", "),
    }
}
