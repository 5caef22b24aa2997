//! Recognises the values that SOPS has encrypted.

use serde_json::Value;

/// Whether a value is SOPS' ciphertext, which says nothing about the real one.
pub(super) fn is_encrypted(value: &Value) -> bool {
    value
        .as_str()
        .is_some_and(|text| text.starts_with("ENC[") && text.ends_with(']'))
}
