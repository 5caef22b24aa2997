//! A baseline policy that freezes fields the usual way, with the SDK's request type and
//! `Value::pointer`.
#![cfg(target_arch = "wasm32")]

use kubewarden_policy_sdk::request::ValidationRequest;
use kubewarden_policy_sdk::{accept_request, protocol_version_guest, reject_request};
use wapc_guest::{CallResult, register_function};

#[derive(Default, serde::Deserialize)]
struct BaselineSettings {
    pointers: Vec<String>,
}

/// Registers the policy's functions with the waPC host.
#[expect(unsafe_code, reason = "the waPC host finds this function by its name")]
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", |_| Ok(br#"{"valid":true}"#.to_vec()));
    register_function("protocol_version", protocol_version_guest);
}

fn validate(payload: &[u8]) -> CallResult {
    let ValidationRequest { settings, request } =
        ValidationRequest::<BaselineSettings>::new(payload)?;
    let is_changed =
        |pointer: &&String| request.old_object.pointer(pointer) != request.object.pointer(pointer);
    match settings.pointers.iter().find(is_changed) {
        Some(pointer) => reject_request(
            Some(format!("{pointer} cannot change")),
            Some(403),
            None,
            None,
        ),
        None => accept_request(),
    }
}
