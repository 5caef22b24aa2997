//! The API server's verdict on a request, and the hints in its notes.

use field_guard_policy::report::{Effect, ViolationMessage};

/// The API server's own verdict on one request.
#[derive(Default)]
pub struct ServerVerdict {
    /// Why it would refuse the request. This is empty if it would not.
    pub refusals: Vec<ViolationMessage>,
    /// What it would warn of, and what may be refused although that cannot be known.
    pub warnings: Vec<ViolationMessage>,
    /// What had to be assumed, or could not be checked.
    pub notes: Vec<String>,
}

impl ServerVerdict {
    /// The verdict that refuses nothing, with a note on why nothing was checked.
    pub(super) fn unchecked(reason: &str) -> ServerVerdict {
        let note = format!("the API server's own rules were not checked: {reason}");
        ServerVerdict {
            notes: vec![note],
            ..ServerVerdict::default()
        }
    }

    /// Adds the verdict of another step.
    pub(super) fn extend(&mut self, other: ServerVerdict) {
        self.refusals.extend(other.refusals);
        self.warnings.extend(other.warnings);
        self.notes.extend(other.notes);
    }
}

/// A reason why a deployment fails, which no policy gives.
///
/// `rule` names the kind of failure, and `path` is the field, or empty. `text` starts with the field,
/// and `remedy` says what to do, in whole sentences.
pub fn refusal(
    rule: &str,
    path: impl Into<String>,
    text: impl Into<String>,
    remedy: impl Into<String>,
) -> ViolationMessage {
    ViolationMessage {
        rule: rule.to_owned(),
        effect: Effect::Deny,
        path: path.into(),
        text: text.into(),
        remedy: Some(remedy.into()),
        restores: None,
    }
}

/// Like [`refusal`], for something that does not stop the deployment.
pub fn warning(
    rule: &str,
    path: impl Into<String>,
    text: impl Into<String>,
    remedy: impl Into<String>,
) -> ViolationMessage {
    ViolationMessage {
        effect: Effect::Warn,
        ..refusal(rule, path, text, remedy)
    }
}

/// How a note tells the user to supply a missing input. Each phrase completes "pass it …".
#[derive(Clone, Copy)]
pub struct InputHints {
    /// How to supply an object for lookups.
    pub objects: &'static str,
    /// How to supply a CRD.
    pub crds: &'static str,
}

impl InputHints {
    /// The hints for a user of the command line.
    pub const FLAGS: InputHints = InputHints {
        objects: "with --objects",
        crds: "with --crd",
    };
}
