//! What the API server itself refuses, with no policy installed.

mod api_lifecycle;
mod builtin;
mod custom;
mod decoding;
mod feature_gates;
mod field_errors;
mod field_lifecycle;
pub mod rule_files;
mod served;
mod sops;
mod strategy;
mod validation;
mod verdict;

use field_guard_manifests::error::{Origin, Result};
use field_guard_policy::lookup::ObjectSource;
use field_guard_policy::names::split_api_version;
use field_guard_policy::settings::Redaction;
use serde_json::Value;

use crate::kinds::Catalog;
use crate::request::{AdmissionRequest, Operation, RequestExt};
use crate::secrets::Secrets;
use crate::version::KubeVersion;
use builtin::BuiltInRules;
use custom::CustomRules;

pub use decoding::{Decoding, unknown_fields};
pub use served::KnownApis;
pub use verdict::{InputHints, ServerVerdict, refusal, warning};

/// The API server's validation: that of Kubernetes' own kinds, and the schemas and rules of CRDs.
pub struct ServerRules<'c> {
    catalog: &'c Catalog,
    version: KubeVersion,
    /// Whether the version was given, and is not just the default.
    is_version_given: bool,
    known_apis: KnownApis,
    built_in: BuiltInRules,
    custom: CustomRules,
    redactions: &'c [Redaction],
    hints: InputHints,
}

impl<'c> ServerRules<'c> {
    /// Loads the rules. `redactions` are those of the user's policies, which apply to these rules'
    /// messages too.
    pub fn new(
        catalog: &'c Catalog,
        given_version: Option<KubeVersion>,
        redactions: &'c [Redaction],
    ) -> Result<Self> {
        let version = given_version.unwrap_or_default();
        Ok(ServerRules {
            catalog,
            version,
            is_version_given: given_version.is_some(),
            known_apis: KnownApis::default(),
            built_in: BuiltInRules::load(version, redactions)?,
            redactions,
            custom: CustomRules::new(version),
            hints: InputHints::FLAGS,
        })
    }

    /// Words the notes with other hints than [`InputHints::FLAGS`].
    pub fn with_hints(self, hints: InputHints) -> Self {
        ServerRules { hints, ..self }
    }

    /// Takes into account what the cluster is known to serve.
    pub fn with_known_apis(self, known_apis: KnownApis) -> Self {
        ServerRules { known_apis, ..self }
    }

    /// Whether the API server is known not to serve a manifest's kind in its API version.
    pub fn is_unserved(&self, manifest: &Value) -> bool {
        let verdict = served::validate(manifest, self.catalog, &self.known_apis, self.version);
        !verdict.refusals.is_empty()
    }

    /// Checks a manifest as it is written, which the API server does before it calls any policy.
    /// `stored` is the object that it updates.
    pub fn validate_manifest(
        &self,
        manifest: &Value,
        stored: Option<&Value>,
        decoding: Decoding,
    ) -> Result<ServerVerdict> {
        let mut verdict = served::validate(manifest, self.catalog, &self.known_apis, self.version);
        let text = |key| manifest[key].as_str().unwrap_or_default();
        let (group, version) = split_api_version(text("apiVersion"));
        if verdict.refusals.is_empty() {
            let kind = self.catalog.version(group, version, text("kind"));
            let given_version = self.is_version_given.then_some(self.version);
            let decoded =
                decoding::validate(manifest, kind, decoding, given_version, self.redactions);
            verdict.extend(decoded);
            if let Some(kind) = kind {
                let mut custom = self
                    .custom
                    .validate_manifest(manifest, stored, kind, decoding)?;
                self.redact_secrets(&mut custom, [manifest]);
                verdict.extend(custom);
                field_lifecycle::validate(manifest, kind, decoding, self.version, &mut verdict);
            }
        }
        Ok(verdict)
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
        let kind = self.catalog.version(group, &request.kind.version, name);
        let mut verdict = match kind {
            Some(kind) if !kind.is_built_in() => {
                let mut verdict = self.custom.validate(kind, request)?;
                self.redact_secrets(&mut verdict, [request.old_object(), request.object()]);
                verdict
            }
            _ if !is_update => ServerVerdict::default(),
            Some(_) => self
                .built_in
                .validate(request, objects, self.hints)
                .map_err(unreadable)?,
            None => self.unknown_kind(request, group, name),
        };
        if request.object().is_object() && request.subresource().is_empty() {
            verdict.extend(validation::validate(
                request,
                kind,
                self.version,
                self.redactions,
            ));
            strategy::validate(request, self.version, &mut verdict);
        }
        if is_update && request.subresource().is_empty() {
            let refusals = self.built_in.validate_metadata(request, objects);
            verdict.refusals.extend(refusals.map_err(unreadable)?);
        }
        Ok(verdict)
    }

    /// Redacts the finished messages, since a CRD's `messageExpression` can quote any value.
    fn redact_secrets<const N: usize>(&self, verdict: &mut ServerVerdict, objects: [&Value; N]) {
        if !verdict.refusals.is_empty() || !verdict.warnings.is_empty() {
            let secrets = Secrets::of(objects, self.redactions);
            for message in verdict.refusals.iter_mut().chain(&mut verdict.warnings) {
                message.text = secrets.redact(&message.text);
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
