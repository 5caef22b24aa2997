//! Tells the server's verdict on an object from its failure to give one.

use serde_json::Value;

use super::reply::{FORBIDDEN, NOT_FOUND, Reply};
use field_guard_apiserver::secrets::Secrets;

/// The words of a refusal that is about who asks, or about dry-runs, and not about the object.
const NOT_ABOUT_THE_OBJECT: [&str; 3] = [
    "is forbidden: User \"",
    "is attempting to grant RBAC permissions not currently held",
    "does not support dry run",
];
/// The words of a refusal that the stored object causes by being there.
const CAUSED_BY_ITS_NAMESAKE: [&str; 3] = ["already exists", "already allocated", "exceeded quota"];

pub struct Refusal {
    pub code: u16,
    pub message: String,
    /// The fields that it names, each with what is wrong. Empty if it names none.
    pub causes: Vec<(String, String)>,
    /// It comes from a webhook or a ValidatingAdmissionPolicy.
    pub is_from_admission: bool,
    /// The object cannot even be read, so no webhook gets to see it.
    pub is_against_the_schema: bool,
    /// Only for matching: it may quote a Secret.
    raw_message: String,
}

impl Refusal {
    /// `None` if the reply is no verdict.
    pub(super) fn in_reply(reply: &Reply, secrets: &Secrets) -> Option<Refusal> {
        let message = reply.message().filter(|it| is_verdict(reply, it))?;
        let is_from_admission = reply.is_denied_in_admission();
        let causes = match is_from_admission {
            true => None,
            false => listed_causes(&reply.body).or_else(|| cause_against_the_schema(reply)),
        };
        let masked = |(field, text): (&str, &str)| (field.to_owned(), secrets.masked(text));
        Some(Refusal {
            code: reply.code,
            message: secrets.masked(message),
            causes: causes.into_iter().flatten().map(masked).collect(),
            is_from_admission,
            is_against_the_schema: reply.is_against_the_schema(),
            raw_message: message.to_owned(),
        })
    }

    /// Whether the server says that this other object is missing. Its admission plugins word that
    /// in several ways.
    pub fn is_for_lack_of(&self, group: &str, kind: &str, plural: &str, name: &str) -> bool {
        let wordings = [
            format!("{plural} \"{name}\" not found"),
            format!("{plural}.{group} \"{name}\" not found"),
            format!("{kind} \"{name}\" not found"),
            format!("{} \"{name}\" not found", kind.to_lowercase()),
            format!("no {kind} with name {name} was found"),
        ];
        wordings.iter().any(|it| self.raw_message.contains(it))
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.raw_message.contains(name)
    }

    /// Whether a creation might pass once the stored object of that name is deleted.
    pub fn is_caused_by_its_namesake(&self) -> bool {
        let has = |words: &&str| self.raw_message.contains(words);
        !self.is_from_admission && CAUSED_BY_ITS_NAMESAKE.iter().any(has)
    }
}

fn is_verdict(reply: &Reply, message: &str) -> bool {
    if reply.is_denied_in_admission() || reply.is_against_the_schema() {
        return true;
    }
    if NOT_ABOUT_THE_OBJECT.iter().any(|it| message.contains(it)) {
        return false;
    }
    match reply.code {
        400 | 413 | 422 => true,
        // Older servers give no cause where RBAC lets an apply patch but not create.
        FORBIDDEN => !message.trim_end().ends_with("is forbidden:"),
        // It names what the object needs, such as its namespace.
        NOT_FOUND => reply.body["details"]["name"].is_string(),
        409 => reply.body["reason"] == "AlreadyExists",
        _ => false,
    }
}

fn listed_causes(status: &Value) -> Option<Vec<(&str, &str)>> {
    let causes = status["details"]["causes"].as_array()?.iter();
    causes
        .map(|it| it["field"].as_str().zip(it["message"].as_str()))
        .map(|it| it.filter(|(field, _)| !["", "<nil>"].contains(field)))
        .collect()
}

/// From `failed to create typed patch object (…): .spec.x: field not declared in schema`.
fn cause_against_the_schema(reply: &Reply) -> Option<Vec<(&str, &str)>> {
    let message = reply.message().filter(|_| reply.is_against_the_schema())?;
    let faults = message.split_once("): ")?.1.trim_start_matches("errors:\n");
    (faults.lines())
        .map(|it| it.trim().strip_prefix('.')?.split_once(": "))
        .collect()
}
