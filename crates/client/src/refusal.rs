//! Distinguishes the API server's refusal of an object from its failure to judge it.

use field_guard_apiserver::secrets::Secrets;
use http::StatusCode;
use serde_json::Value;

use crate::response::{ApiResponse, FORBIDDEN, NOT_FOUND};

/// Phrases of errors that are about the user's permissions or about dry-runs, and not about the
/// object.
const PERMISSION_ERRORS: [&str; 3] = [
    "is forbidden: User \"",
    "is attempting to grant RBAC permissions not currently held",
    "does not support dry run",
];
/// Phrases of refusals that an existing object of the same name can cause.
const EXISTING_OBJECT_ERRORS: [&str; 3] = ["already exists", "already allocated", "exceeded quota"];

/// The API server's refusal of a write.
pub struct Refusal {
    /// The HTTP status code.
    pub code: u16,
    /// The server's message, with secret values redacted.
    pub message: String,
    /// The fields that the server names, each with what is wrong with it.
    pub causes: Vec<(String, String)>,
    /// The conflicts of a server-side apply that is not forced.
    pub conflicts: Vec<FieldConflict>,
    /// Whether a webhook or a ValidatingAdmissionPolicy denied the write.
    pub is_from_admission: bool,
    /// Whether the object does not fit its schema, in which case no webhook has seen it.
    pub violates_schema: bool,
    /// The unredacted message. It is only for matching, since it may quote a Secret.
    raw_message: String,
}

/// A field that a server-side apply would change, and that another manager owns.
pub struct FieldConflict {
    /// The field.
    pub field: String,
    /// Its manager.
    pub manager: String,
}

impl Refusal {
    /// Reads a refusal. Returns `None` for a success, or for an error that is not about the object.
    pub(crate) fn from_response(response: &ApiResponse, secrets: &Secrets) -> Option<Refusal> {
        let message = response
            .message()
            .filter(|message| is_refusal(response, message))?;
        let is_from_admission = response.is_denied_in_admission();
        let causes = if is_from_admission {
            None
        } else {
            listed_causes(&response.body).or_else(|| schema_error_causes(response))
        };
        let is_about_patch = message.contains("patch: Invalid value: \"{");
        let redact = |text: &str| {
            let cause = without_patched_object(text).filter(|_| is_about_patch);
            secrets.redact(cause.as_deref().unwrap_or(text))
        };
        let masked = |(field, text): (&str, &str)| (field.to_owned(), redact(text));
        Some(Refusal {
            code: response.code,
            message: redact(message),
            causes: causes.into_iter().flatten().map(masked).collect(),
            conflicts: conflicts(&response.body, secrets),
            is_from_admission,
            violates_schema: response.is_schema_error(),
            raw_message: message.to_owned(),
        })
    }

    /// Whether the refusal is because this other object is missing. The admission plugins say that
    /// in several ways.
    pub fn is_due_to_missing(&self, group: &str, kind: &str, plural: &str, name: &str) -> bool {
        let wordings = [
            format!("{plural} \"{name}\" not found"),
            format!("{plural}.{group} \"{name}\" not found"),
            format!("{kind} \"{name}\" not found"),
            format!("{} \"{name}\" not found", kind.to_lowercase()),
            format!("no {kind} with name {name} was found"),
        ];
        wordings
            .iter()
            .any(|wording| self.raw_message.contains(wording))
    }

    /// Whether the write was refused because the object has changed since it was read.
    pub fn is_stale(&self) -> bool {
        !self.is_from_admission && self.raw_message.contains("the object has been modified")
    }

    /// Whether the server found no such object.
    pub fn is_not_found(&self) -> bool {
        !self.is_from_admission && self.code == NOT_FOUND
    }

    /// Whether the API server's own validation finds the object invalid.
    pub fn is_invalid(&self) -> bool {
        !self.is_from_admission && self.code == StatusCode::UNPROCESSABLE_ENTITY
    }

    /// Whether the server's message contains this name.
    pub fn mentions(&self, name: &str) -> bool {
        self.raw_message.contains(name)
    }

    /// Whether a creation might succeed once the existing object of the same name is deleted.
    pub fn may_be_due_to_existing_object(&self) -> bool {
        let has = |phrase: &&str| self.raw_message.contains(phrase);
        !self.is_from_admission && EXISTING_OBJECT_ERRORS.iter().any(has)
    }
}

/// Whether an error response is about the object, rather than about the user or the server.
fn is_refusal(response: &ApiResponse, message: &str) -> bool {
    if response.is_denied_in_admission() || response.is_schema_error() {
        return true;
    }
    let has = |phrase: &&str| message.contains(phrase);
    if PERMISSION_ERRORS.iter().any(has) {
        return false;
    }
    match response.code {
        400 | 409 | 413 | 422 => true,
        // Older servers give no cause where RBAC lets an apply patch but not create.
        FORBIDDEN => !message.trim_end().ends_with("is forbidden:"),
        // It names what the object needs, such as its namespace.
        NOT_FOUND => response.body["details"]["name"].is_string(),
        _ => false,
    }
}

/// Removes the whole object that the API server quotes when it cannot decode the result of a patch.
/// That hides the cause, and may hold secrets in a spelling that redaction does not know.
fn without_patched_object(text: &str) -> Option<String> {
    let (before, rest) = text.split_once("Invalid value: \"{")?;
    // Every quote inside the object is escaped, so it ends at the first one that is not.
    let (_, cause) = rest.split_once("}\": ")?;
    Some(format!("{before}{cause}"))
}

/// The conflicts in a `Status`. Each cause's message is `conflict with "MANAGER"`, and perhaps more.
fn conflicts(status: &Value, secrets: &Secrets) -> Vec<FieldConflict> {
    let conflict = |cause: &Value| {
        let rest = cause["message"].as_str()?.strip_prefix("conflict with ")?;
        let manager = serde_json::Deserializer::from_str(rest)
            .into_iter::<String>()
            .next();
        let field = cause["field"].as_str()?.trim_start_matches('.');
        Some(FieldConflict {
            field: secrets.redact(field),
            manager: manager?.unwrap_or_else(|_| rest.to_owned()),
        })
    };
    let causes = status["details"]["causes"].as_array().into_iter().flatten();
    causes
        .filter(|cause| cause["reason"] == "FieldManagerConflict")
        .filter_map(conflict)
        .collect()
}

/// The fields and messages in a `Status`. Returns `None` unless every cause names a field.
fn listed_causes(status: &Value) -> Option<Vec<(&str, &str)>> {
    let causes = status["details"]["causes"].as_array()?.iter();
    causes
        .map(|cause| cause["field"].as_str().zip(cause["message"].as_str()))
        .map(|cause| cause.filter(|(field, _)| !["", "<nil>"].contains(field)))
        .collect()
}

/// The fields and messages in a schema error, such as `failed to create typed patch object (…):
/// .spec.x: field not declared in schema`.
fn schema_error_causes(response: &ApiResponse) -> Option<Vec<(&str, &str)>> {
    let message = response.message().filter(|_| response.is_schema_error())?;
    let errors = message.split_once("): ")?.1.trim_start_matches("errors:\n");
    (errors.lines())
        .map(|line| line.trim().strip_prefix('.')?.split_once(": "))
        .collect()
}
