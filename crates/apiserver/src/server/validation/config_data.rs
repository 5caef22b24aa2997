//! The keys and the size of a ConfigMap or a Secret.

use serde_json::Value;

use super::validator::{VALUE, Validator};
use crate::json::ValueExt;
use crate::name_formats::CONFIG_KEY;
use crate::server::decoding::base64_length;
use crate::server::field_errors::FieldError;
use crate::server::sops::is_encrypted;

/// The most that the values may add up to.
const MAX_BYTES: usize = 1 << 20;

/// Validates a ConfigMap.
pub(super) fn config_map<'v>(validator: &mut Validator<'v>, object: &'v Value) {
    let (text, binary) = (&object["data"], &object["binaryData"]);
    for (_, value) in binary.members().filter(|(key, _)| text.get(key).is_some()) {
        let remedy = "Keep the key in only one of them.";
        let error = FieldError::new(VALUE, value, "has a key that is also in data", remedy);
        validator.report(error.without_value());
    }
    let text_bytes = entries(validator, text, |text| Some(text.len()));
    let binary_bytes = entries(validator, binary, base64_length);
    let larger = if binary_bytes > text_bytes {
        binary
    } else {
        text
    };
    size(validator, larger, text_bytes + binary_bytes);
}

/// Validates a Secret, whose `stringData` has been merged into its `data`.
pub(super) fn secret<'v>(validator: &mut Validator<'v>, object: &'v Value) {
    let data = &object["data"];
    let bytes = entries(validator, data, base64_length);
    size(validator, data, bytes);
}

/// Validates the keys of a map, and returns the size of its values.
fn entries<'v>(
    validator: &mut Validator<'v>,
    map: &'v Value,
    bytes_in: fn(&str) -> Option<usize>,
) -> usize {
    let mut bytes = 0;
    for (key, value) in map.members() {
        validator.key(VALUE, key, value, &CONFIG_KEY);
        if !is_encrypted(value) {
            bytes += value.as_str().and_then(bytes_in).unwrap_or_default();
        }
    }
    bytes
}

fn size<'v>(validator: &mut Validator<'v>, data: &'v Value, bytes: usize) {
    if bytes > MAX_BYTES {
        let problem =
            format!("is too long: the values have {bytes} bytes, and the limit is {MAX_BYTES}");
        let remedy = "Split the data between several objects, or put it in a volume or an image.";
        validator.refuse(VALUE, data, problem, remedy);
    }
}
