//! Validates custom resources against their CRDs.
//!
//! The API server does that in steps, and each has a module here:
//!
//! | step | is an unchanged value excused? |
//! |---|---|
//! | `manifest`: unknown fields, and the types in a server-side apply | no |
//! | `openapi`: the schema's types, bounds, patterns and formats | yes |
//! | `scale`, `embedded`: the replicas, and embedded resources | no |
//! | `lists`: repeated items in sets and maps | all are, if the stored object has any |
//! | `rules`: the CEL rules | only by a rule that does not read `oldSelf` |
//!
//! Kubernetes calls that excuse *ratcheting*. It lets a CRD become stricter without freezing the
//! objects that are already stored.

mod embedded;
mod findings;
mod limits;
mod lists;
mod manifest;
mod objects;
mod openapi;
mod position;
mod ratcheting;
mod rules;
mod scale;
mod wording;

use std::cell::RefCell;
use std::collections::HashMap;

use field_guard_manifests::error::Result;
use serde_json::Value;

use super::decoding::Decoding;
use super::verdict::ServerVerdict;
use crate::cel::begin_request;
use crate::kinds::{CustomVersion, Kind};
use crate::request::{AdmissionRequest, Operation, RequestExt};
use crate::storage::is_live;
use crate::version::KubeVersion;
use findings::{Findings, Stop};
use limits::SchemaSummary;
use objects::Objects;
use position::Position;
use rules::Compiler;

/// The first release that ratchets a write to `status`.
const STATUS_RATCHETING: KubeVersion = KubeVersion::v1(33);

/// The validation of all custom kinds. It compiles each rule when an object first needs it.
pub struct CustomRules {
    version: KubeVersion,
    compiler: RefCell<Compiler>,
    /// The schemas that are known to be within the limits, by group, version and kind.
    summaries: RefCell<HashMap<[String; 3], SchemaSummary>>,
}

impl CustomRules {
    /// The validation of one release of Kubernetes.
    pub fn new(version: KubeVersion) -> Self {
        CustomRules {
            version,
            compiler: RefCell::default(),
            summaries: RefCell::default(),
        }
    }

    /// Checks a manifest as it is written, except for its own `metadata`. It passes if its kind is
    /// built in.
    pub fn validate_manifest(
        &self,
        manifest: &Value,
        stored: Option<&Value>,
        kind: &Kind,
        decoding: Decoding,
    ) -> Result<ServerVerdict> {
        let Some(custom) = kind.custom().filter(|custom| custom.has_schema()) else {
            return Ok(ServerVerdict::default());
        };
        // An earlier manifest may never have been deployed, so only a live object shows what is stored.
        let applied_to = stored.filter(|stored| {
            decoding == Decoding::ServerSideApply
                && is_live(stored)
                && stored["apiVersion"] == manifest["apiVersion"]
        });
        self.run(kind, custom, |summary, findings| {
            manifest::validate(manifest, custom, decoding, findings)?;
            if summary.has_embedded_resources {
                embedded::decode(manifest, kind.schema(), decoding, findings)?;
            }
            match applied_to {
                Some(stored) => manifest::validate_stored(stored, kind.schema(), findings),
                None => Ok(()),
            }
        })
    }

    /// Validates the object of a request for a custom kind.
    pub fn validate(&self, kind: &Kind, request: &AdmissionRequest) -> Result<ServerVerdict> {
        let Some(custom) = kind.custom() else {
            return Ok(ServerVerdict::default());
        };
        let is_update = request.operation == Operation::Update;
        if !(is_update || request.operation == Operation::Create) || !request.object().is_object() {
            return Ok(ServerVerdict::default());
        }
        if is_update && !custom.has_schema() && request.object() != request.old_object() {
            let reason = "its CRD has no schema for this version";
            return Ok(ServerVerdict::unchecked(reason));
        }
        let objects = Objects::of(request, custom)?;
        self.run(kind, custom, |summary, findings| {
            self.validate_objects(kind, summary, &objects, findings)
        })
    }

    fn validate_objects(
        &self,
        kind: &Kind,
        summary: SchemaSummary,
        objects: &Objects,
        findings: &mut Findings,
    ) -> Result<(), Stop> {
        let (schema, root) = (kind.schema(), Position::ROOT);
        let (incoming, stored) = (&objects.incoming, objects.stored.as_ref());
        let is_ratcheted = !objects.is_status_write || self.version >= STATUS_RATCHETING;
        let excusing = stored.filter(|_| is_ratcheted);
        if !objects.is_status_write {
            openapi::validate(incoming, excusing, schema, &root, self.version, findings)?;
            scale::validate(incoming, kind, findings)?;
            if summary.has_embedded_resources {
                embedded::validate(incoming, schema, self.version, findings)?;
            }
        } else if let Some((status, schema)) = incoming.get("status").zip(schema.child("status")) {
            let stored = excusing.and_then(|stored| stored.get("status"));
            let at = root.field("status");
            openapi::validate(status, stored, schema, &at, self.version, findings)?;
        }
        lists::validate(incoming, stored, schema, findings)?;
        if summary.has_rules && !findings.blocks_rules {
            begin_request();
            let compiler = &mut self.compiler.borrow_mut();
            rules::validate(kind, objects, is_ratcheted, compiler, findings)?;
        }
        Ok(())
    }

    /// Runs a validation with a new budget, unless the kind's schema is over a limit.
    fn run(
        &self,
        kind: &Kind,
        custom: &CustomVersion,
        validate: impl FnOnce(SchemaSummary, &mut Findings) -> Result<(), Stop>,
    ) -> Result<ServerVerdict> {
        begin_request();
        let mut findings = Findings::new(kind);
        let outcome = self
            .summary_of(kind)
            .and_then(|summary| validate(summary, &mut findings));
        findings
            .into_verdict(outcome)
            .map_err(|cause| custom.origin.error(cause))
    }

    fn summary_of(&self, kind: &Kind) -> Result<SchemaSummary, Stop> {
        let name = [&kind.group, &kind.version, &kind.name].map(String::clone);
        let mut summaries = self.summaries.borrow_mut();
        if let Some(known) = summaries.get(&name) {
            return Ok(*known);
        }
        let summary = SchemaSummary::within_limits(kind.schema())?;
        summaries.insert(name, summary);
        Ok(summary)
    }
}
