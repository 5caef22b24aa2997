//! Validates the field that a CRD's `scale` subresource takes for the number of replicas.

use serde_json::Value;

use super::findings::{Findings, Stop};
use super::objects::has_ciphertext;
use super::wording::display_value;
use crate::kinds::Kind;
use crate::{FieldPath, PathSegment, locate};
use field_guard_policy::settings::LocationSegment;

/// Checks that the replicas fit in a Scale, whatever the schema allows.
pub fn validate(object: &Value, kind: &Kind, findings: &mut Findings) -> Result<(), Stop> {
    let paths = kind.replicas_path.iter();
    for (location, replicas) in paths.flat_map(|path| locate::all(path, object)) {
        let count = replicas
            .as_i64()
            .and_then(|count| i32::try_from(count).ok());
        if count.is_some_and(|count| count >= 0) || has_ciphertext(replicas) {
            continue;
        }
        let segments = location.0.into_iter().map(|segment| match segment {
            LocationSegment::Key(key) => PathSegment::Field(key),
            LocationSegment::Index(index) => PathSegment::Index(index),
        });
        let complaint = format!(
            "cannot be {} (the CRD's scale subresource requires an integer from 0 to {})",
            display_value(replicas),
            i32::MAX
        );
        let remedy = "Use a number in that range.";
        findings.refuse(&segments.collect::<FieldPath>(), &complaint, remedy)?;
    }
    Ok(())
}
