//! The `metadata` of a resource that is embedded in a custom resource.

use serde_json::Value;

use super::validator::{METADATA, Validator};
use super::{located, metadata};
use crate::name_formats::{DNS_LABEL, PATH_SEGMENT};
use crate::server::field_errors;
use crate::server::verdict::ServerVerdict;
use crate::version::KubeVersion;

/// Validates an embedded resource's `metadata`. It needs no name, and may have that of any kind.
pub(in crate::server) fn validate(resource: &Value, version: KubeVersion) -> ServerVerdict {
    let mut validator = Validator::new(resource, &Value::Null, version);
    let fields = &resource["metadata"];
    validator.format(METADATA, &fields["name"], &PATH_SEGMENT);
    // Dots alone are no name, but may be the start of one.
    if fields["generateName"] != "." && fields["generateName"] != ".." {
        validator.format(METADATA, &fields["generateName"], &PATH_SEGMENT);
    }
    validator.format(METADATA, &fields["namespace"], &DNS_LABEL);
    metadata::validate(&mut validator, None);
    let errors = located(validator.errors, resource, None, &[]).into_iter();
    field_errors::verdict(errors.map(|(invalid, place)| invalid.error.into_message(&place)))
}
