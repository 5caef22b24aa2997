//! A baseline policy that accepts every request without reading it. It shows what any policy costs.
#![cfg(target_arch = "wasm32")]

use kubewarden_policy_sdk::{accept_request, protocol_version_guest};
use wapc_guest::register_function;

/// Registers the policy's functions with the waPC host.
#[expect(unsafe_code, reason = "the waPC host finds this function by its name")]
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", |_| accept_request());
    register_function("validate_settings", |_| Ok(br#"{"valid":true}"#.to_vec()));
    register_function("protocol_version", protocol_version_guest);
}
