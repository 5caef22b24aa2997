//! What the API server itself refuses in an update, with no policy installed.

pub mod builtin;
mod feature_gates;
pub mod transitions;

use field_guard_policy::lookup::Objects;
use field_guard_policy::report::Objection;
use field_guard_policy::settings::Redaction;

use crate::kinds::Catalog;
use crate::request::{AdmissionRequest, GroupVersionKind, Operation, RequestExt};
use crate::secrets::Secrets;
use builtin::BuiltInRules;
use field_guard_manifests::error::{Origin, Result};
use transitions::Transitions;

/// What the API server says to one request.
#[derive(Default)]
pub struct Answer {
    pub refusals: Vec<Objection>,
    /// What had to be assumed, or could not be judged.
    pub notes: Vec<String>,
}

impl Answer {
    fn unchecked(why: &str) -> Answer {
        Answer {
            refusals: Vec::new(),
            notes: vec![format!(
                "the API server's own rules were not checked: {why}"
            )],
        }
    }
}

/// How a note tells the user to supply a missing input. Each phrase completes "give it …".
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

pub struct ServerRules<'c> {
    catalog: &'c Catalog,
    built_in: BuiltInRules,
    transitions: Transitions,
    redactions: &'c [Redaction],
    hints: InputHints,
}

impl<'c> ServerRules<'c> {
    /// `redactions` are those of the user's policies, which hold for these rules' messages too.
    pub fn new(catalog: &'c Catalog, redactions: &'c [Redaction]) -> Result<Self> {
        Ok(ServerRules {
            catalog,
            built_in: BuiltInRules::load(redactions)?,
            redactions,
            transitions: Transitions::default(),
            hints: InputHints::FLAGS,
        })
    }

    /// Words the notes with other hints than [`InputHints::FLAGS`].
    pub fn with_hints(self, hints: InputHints) -> Self {
        ServerRules { hints, ..self }
    }

    /// `request` stands at `origin`.
    pub fn judge(
        &self,
        request: &AdmissionRequest,
        origin: &Origin,
        objects: &mut dyn Objects,
    ) -> Result<Answer> {
        let GroupVersionKind {
            group,
            version,
            kind: name,
        } = &request.kind;
        match self.catalog.version(group, version, name) {
            Some(kind) if !kind.is_built_in() => {
                let answer = self.transitions.judge(kind, request)?;
                Ok(self.without_secrets(answer, request))
            }
            _ if request.operation != Operation::Update => Ok(Answer::default()),
            Some(_) => (self.built_in.judge(request, objects, self.hints))
                .map_err(|cause| origin.error(cause)),
            None => Ok(self.not_judged(request, group, name)),
        }
    }

    /// A CRD's `messageExpression` can quote any value, so the finished text is searched.
    fn without_secrets(&self, mut answer: Answer, request: &AdmissionRequest) -> Answer {
        if !answer.refusals.is_empty() {
            let secrets = Secrets::of([request.old_object(), request.object()], self.redactions);
            for refusal in &mut answer.refusals {
                refusal.text = secrets.masked(&refusal.text);
            }
        }
        answer
    }

    fn not_judged(&self, request: &AdmissionRequest, group: &str, name: &str) -> Answer {
        let why = match self.catalog.find(group, name) {
            Some(_) => "this version of the kind is not known",
            None if self.catalog.is_built_in_group(group) => "Kubernetes has no such kind",
            None => &format!("give its CRD {}", self.hints.crds),
        };
        match request.object() == request.old_object() {
            true => Answer::default(),
            false => Answer::unchecked(why),
        }
    }
}
