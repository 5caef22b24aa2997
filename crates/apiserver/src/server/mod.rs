//! What the API server itself refuses, with no policy installed.

pub mod builtin;
mod feature_gates;
mod transitions;
mod verdict;

use field_guard_manifests::error::{Origin, Result};
use field_guard_policy::lookup::ObjectSource;
use field_guard_policy::report::ViolationMessage;
use field_guard_policy::settings::Redaction;

use crate::kinds::Catalog;
use crate::request::{AdmissionRequest, Operation, RequestExt};
use crate::secrets::Secrets;
use builtin::BuiltInRules;
use transitions::TransitionRules;

pub use verdict::{InputHints, ServerVerdict};

/// The API server's validation of updates: Kubernetes' built-in rules, and CRDs' transition rules.
pub struct ServerRules<'c> {
    catalog: &'c Catalog,
    built_in: BuiltInRules,
    transitions: TransitionRules,
    redactions: &'c [Redaction],
    hints: InputHints,
}

impl<'c> ServerRules<'c> {
    /// Loads the rules. `redactions` are those of the user's policies, which apply to these rules'
    /// messages too.
    pub fn new(catalog: &'c Catalog, redactions: &'c [Redaction]) -> Result<Self> {
        Ok(ServerRules {
            catalog,
            built_in: BuiltInRules::load(redactions)?,
            redactions,
            transitions: TransitionRules::default(),
            hints: InputHints::FLAGS,
        })
    }

    /// Words the notes with other hints than [`InputHints::FLAGS`].
    pub fn with_hints(self, hints: InputHints) -> Self {
        ServerRules { hints, ..self }
    }

    /// Validates a request. `origin` is where its object is written, and `objects` answers lookups.
    pub fn validate(
        &self,
        request: &AdmissionRequest,
        origin: &Origin,
        objects: &mut dyn ObjectSource,
    ) -> Result<ServerVerdict> {
        let (group, name) = (&request.kind.group, &request.kind.kind);
        let is_update = request.operation == Operation::Update;
        let unreadable = |cause| origin.error(cause);
        let mut verdict = match self.catalog.version(group, &request.kind.version, name) {
            Some(kind) if !kind.is_built_in() => {
                let mut verdict = self.transitions.validate(kind, request)?;
                self.redact_secrets(&mut verdict.refusals, request);
                verdict
            }
            _ if !is_update => ServerVerdict::default(),
            Some(_) => self
                .built_in
                .validate(request, objects, self.hints)
                .map_err(unreadable)?,
            None => self.unknown_kind(request, group, name),
        };
        if is_update && request.subresource().is_empty() {
            let refusals = self.built_in.validate_metadata(request, objects);
            verdict.refusals.extend(refusals.map_err(unreadable)?);
        }
        Ok(verdict)
    }

    /// Redacts the finished messages, since a CRD's `messageExpression` can quote any value.
    fn redact_secrets(&self, refusals: &mut [ViolationMessage], request: &AdmissionRequest) {
        if !refusals.is_empty() {
            let secrets = Secrets::of([request.old_object(), request.object()], self.redactions);
            for refusal in refusals {
                refusal.text = secrets.redact(&refusal.text);
            }
        }
    }

    /// The verdict on an update of a kind or version that is not in the catalog.
    fn unknown_kind(&self, request: &AdmissionRequest, group: &str, name: &str) -> ServerVerdict {
        let reason = match self.catalog.find(group, name) {
            Some(_) => "this version of the kind is not known",
            None if self.catalog.is_built_in_group(group) => "Kubernetes has no such kind",
            None => &format!("pass its CRD {}", self.hints.crds),
        };
        if request.object() == request.old_object() {
            ServerVerdict::default()
        } else {
            ServerVerdict::unchecked(reason)
        }
    }
}
