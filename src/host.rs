//! The waPC entry points and host calls: the only code that uses Kubewarden's runtime.

use std::collections::BTreeSet;

use kubewarden_policy_sdk::host_capabilities::kubernetes::{GetResourceRequest, get_resource};
use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use kubewarden_policy_sdk::{Error, protocol_version_guest};
use serde_json::value::RawValue;
use wapc_guest::{CallResult, host_call, register_function};

use crate::record::{LOG_KEY, RECORD_NAME};
use crate::{Cluster, ObjectRef};

/// Registers the functions that Kubewarden calls.
#[expect(unsafe_code, reason = "the waPC host finds this function by its name")]
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", validate_settings);
    register_function("protocol_version", protocol_version_guest);
}

fn validate(payload: &[u8]) -> CallResult {
    let response = crate::validate(payload, &mut Host);
    if let Some(record) = &response.record {
        log(record);
    }
    Ok(serde_json::to_vec(&response)?)
}

/// Writes a record's JSON to policy-server's log. The SDK's logger would add `slog` to the module, and
/// cannot write nested values.
fn log(record: &str) {
    // A warning is kept even if policy-server runs with `--log-level warn`.
    let entry = format!(r#"{{"level":"warning","message":"{RECORD_NAME}","{LOG_KEY}":{record}}}"#);
    // A host that cannot log must still get the verdict.
    let _ = host_call("kubewarden", "tracing", "log", entry.as_bytes());
}

fn validate_settings(settings: &[u8]) -> CallResult {
    let message = crate::validate_settings(settings)
        .err()
        .map(|error| error.to_string());
    let valid = message.is_none();
    Ok(serde_json::to_vec(&SettingsValidationResponse {
        valid,
        message,
    })?)
}

/// The cluster, as policy-server gives access to it.
struct Host;

impl Cluster for Host {
    fn get(&mut self, object: &ObjectRef) -> Result<(), String> {
        self.read(object, &["metadata".to_owned()]).map(drop)
    }

    fn read(&mut self, object: &ObjectRef, fields: &[String]) -> Result<String, String> {
        // `collect` would link a whole sorting algorithm into the module.
        let mut masks = BTreeSet::new();
        masks.extend(fields.iter().cloned());
        let request = GetResourceRequest {
            api_version: object.api_version.clone(),
            kind: object.kind.clone(),
            name: object.name.clone(),
            namespace: object.namespace.clone(),
            // policy-server's cache is up to 5 seconds old, and would miss a label that was just
            // set.
            disable_cache: true,
            field_masks: (!masks.is_empty()).then_some(masks),
        };
        match get_resource::<Box<RawValue>>(&request) {
            Ok(json) => Ok(Box::<str>::from(json).into()),
            Err(Error::HostCall { source, .. }) => Err(source.to_string()),
            Err(other) => Err(other.to_string()),
        }
    }
}
