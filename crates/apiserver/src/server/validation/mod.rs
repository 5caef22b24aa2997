//! What makes a decoded object invalid by itself: its `metadata`, its selectors, its unions, and the
//! names and numbers that manifests most often get wrong.
//!
//! A missing field is no error here, unless another field refers to it, so that a partial manifest
//! can be checked.

mod config_data;
pub(super) mod embedded;
mod kinds;
mod metadata;
mod names;
mod pod;
mod ports;
mod selectors;
mod unions;
mod validator;
mod workloads;

use std::collections::BTreeSet;

use field_guard_policy::report::Effect;
use field_guard_policy::settings::Redaction;
use serde_json::Value;

use super::field_errors::{self, Place};
use super::verdict::ServerVerdict;
use crate::field_path::FieldPath;
use crate::kinds::Kind;
use crate::request::{AdmissionRequest, RequestExt};
use crate::storage::is_live;
use crate::version::KubeVersion;
use validator::{Invalid, Ratcheting, Validator};

/// Validates the incoming object of a creation or an update. `kind` is `None` if it is not known.
pub(super) fn validate(
    request: &AdmissionRequest,
    kind: Option<&Kind>,
    version: KubeVersion,
    redactions: &[Redaction],
) -> ServerVerdict {
    let (incoming, stored) = (request.object(), request.old_object());
    let errors_of = |object| {
        let mut validator = Validator::new(object, stored, version);
        names::validate(&mut validator, &request.kind.group, kind);
        metadata::validate(&mut validator, kind);
        if let Some(kind) = kind.filter(|kind| kind.is_built_in()) {
            kinds::validate(&mut validator, kind);
        }
        located(validator.errors, object, kind, redactions)
    };
    let errors = errors_of(incoming);
    if errors.is_empty() {
        return ServerVerdict::default();
    }

    let stored_errors = errors_of(stored);
    let unchanged: BTreeSet<_> = stored_errors
        .iter()
        .map(|(invalid, place)| identity(invalid, place))
        .collect();
    let is_stored_live = is_live(stored);
    let skips_pod_spec = stored_errors
        .iter()
        .any(|(invalid, _)| invalid.ratcheting == Ratcheting::WholePodSpec);

    let messages = errors.into_iter().filter_map(|(mut invalid, place)| {
        let is_unchanged = unchanged.contains(&identity(&invalid, &place));
        match invalid.ratcheting {
            Ratcheting::WholePodSpec if skips_pod_spec || version < KubeVersion::v1(34) => {
                invalid.error.effect = Effect::Warn;
                invalid.error.remedy +=
                    " The API server accepts the StatefulSet, but will refuse its Pods.";
            }
            Ratcheting::Unchanged if is_unchanged => return None,
            _ if is_unchanged && is_stored_live => return None,
            _ => {}
        }
        unions::explain_leftover(&mut invalid, &place, stored);
        Some(invalid.error.into_message(&place))
    });
    field_errors::verdict(messages)
}

/// What tells whether the stored and the incoming object have the same error.
fn identity<'v>(invalid: &Invalid<'v>, place: &Place) -> (FieldPath, String, Option<&'v str>) {
    let error = &invalid.error;
    (place.path(), error.problem.clone(), error.value.as_str())
}

/// Pairs each error with its place in the object.
fn located<'v>(
    errors: Vec<Invalid<'v>>,
    object: &Value,
    kind: Option<&Kind>,
    redactions: &[Redaction],
) -> Vec<(Invalid<'v>, Place)> {
    if errors.is_empty() {
        return Vec::new();
    }
    let schema = Kind::schema_of(kind);
    let values = errors.iter().map(|invalid| invalid.error.value);
    let places = field_errors::locate(values, object, schema, redactions);
    errors.into_iter().zip(places).collect()
}
