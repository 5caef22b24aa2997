//! Validates the objects that a CRD marks with `x-kubernetes-embedded-resource`.

use serde_json::Value;

use super::findings::{Findings, Stop};
use super::objects::has_ciphertext;
use super::position::{Position, walk};
use super::wording::display_value;
use crate::Schema;
use crate::name_formats::DNS_1035_LABEL;
use crate::server::{Decoding, decoding, validation};
use crate::version::KubeVersion;

/// A field that says what an object is: its name, its test, and what the test requires.
type TypeField = (&'static str, fn(&str) -> bool, &'static str);

const TYPE_FIELDS: [TypeField; 2] = [
    (
        "apiVersion",
        is_api_version,
        "a version, or a group and a version, such as apps/v1",
    ),
    (
        "kind",
        is_kind,
        "at most 63 letters, digits and dashes, such as Deployment",
    ),
];

/// Checks the `metadata` of each embedded resource in a manifest, which is decoded like the
/// manifest's own.
pub fn decode(
    manifest: &Value,
    schema: Schema,
    decoding: Decoding,
    findings: &mut Findings,
) -> Result<(), Stop> {
    for_each_resource(manifest, schema, |resource, at| {
        let mut verdict = decoding::validate(resource, None, decoding, None, &[]);
        // A server-side apply refuses only the `managedFields` of the whole object.
        verdict
            .refusals
            .retain(|refusal| refusal.path != "metadata.managedFields");
        findings.add_embedded(verdict, at)
    })
}

/// Checks the `apiVersion`, `kind` and `metadata` of each embedded resource, even an unchanged one.
pub fn validate(
    object: &Value,
    schema: Schema,
    version: KubeVersion,
    findings: &mut Findings,
) -> Result<(), Stop> {
    for_each_resource(object, schema, |resource, at| {
        validate_type(resource, at, findings)?;
        findings.add_embedded(validation::embedded::validate(resource, version), at)
    })
}

fn for_each_resource(
    object: &Value,
    schema: Schema,
    mut visit: impl FnMut(&Value, &Position) -> Result<(), Stop>,
) -> Result<(), Stop> {
    walk(object, schema, &Position::ROOT, &mut |value, schema, at| {
        if schema.is_embedded_resource() && !schema.is_root() && value.is_object() {
            visit(value, at)?;
        }
        Ok(())
    })
}

fn validate_type(resource: &Value, at: &Position, findings: &mut Findings) -> Result<(), Stop> {
    for (key, is_valid, requirement) in TYPE_FIELDS {
        let complaint = match resource.get(key) {
            Some(value) if value.as_str().is_some_and(is_valid) || has_ciphertext(value) => {
                continue;
            }
            Some(value) => format!(
                "cannot be {} (it must be {requirement})",
                display_value(value)
            ),
            None => {
                findings.blocks_rules = true;
                "is missing (the CRD embeds a whole object here)".to_owned()
            }
        };
        let remedy = format!("Give the embedded object a valid {key}.");
        findings.refuse(&at.field(key).path(), &complaint, &remedy)?;
    }
    Ok(())
}

fn is_api_version(text: &str) -> bool {
    !text.is_empty() && text.matches('/').count() <= 1
}

fn is_kind(text: &str) -> bool {
    DNS_1035_LABEL.allows(&text.to_ascii_lowercase())
}
