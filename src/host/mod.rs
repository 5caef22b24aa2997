//! The waPC entry points and host calls: the only code that uses Kubewarden's runtime.

mod imports;

use std::collections::BTreeSet;
use std::time::SystemTime;

use kubewarden_policy_sdk::host_capabilities::kubernetes::{
    GetResourceRequest, ListAllResourcesRequest, ListResourcesByNamespaceRequest, get_resource,
};
use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use kubewarden_policy_sdk::{Error, protocol_version_guest};
use serde_json::value::RawValue;
use wapc_guest::{CallResult, host_call, register_function};

use crate::cluster::LIST_TOO_LARGE;
use crate::record::{LOG_KEY, RECORD_NAME};
use crate::{Cluster, ListRef, ObjectRef};
use imports::CallError;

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
        let request = GetResourceRequest {
            api_version: object.api_version.clone(),
            kind: object.kind.clone(),
            name: object.name.clone(),
            namespace: object.namespace.clone(),
            // policy-server's cache is up to 5 seconds old, and would miss a label that was just
            // set.
            disable_cache: true,
            field_masks: field_masks(fields),
        };
        match get_resource::<Box<RawValue>>(&request) {
            Ok(json) => Ok(Box::<str>::from(json).into()),
            Err(Error::HostCall { source, .. }) => Err(source.to_string()),
            Err(other) => Err(other.to_string()),
        }
    }

    /// There are no selectors, since policy-server keeps a watch for each one that it has seen.
    fn list(
        &mut self,
        objects: &ListRef,
        fields: &[String],
        max_bytes: usize,
    ) -> Result<String, String> {
        let ListRef {
            api_version,
            kind,
            namespace,
        } = objects.clone();
        let field_masks = field_masks(fields);
        let (operation, request) = match namespace {
            Some(namespace) => {
                let request = ListResourcesByNamespaceRequest {
                    api_version,
                    kind,
                    namespace,
                    label_selector: None,
                    field_selector: None,
                    field_masks,
                };
                ("list_resources_by_namespace", serde_json::to_vec(&request))
            }
            None => {
                let request = ListAllResourcesRequest {
                    api_version,
                    kind,
                    label_selector: None,
                    field_selector: None,
                    field_masks,
                };
                ("list_resources_all", serde_json::to_vec(&request))
            }
        };
        let request = request.map_err(|error| error.to_string())?;
        imports::call_kubernetes(operation, &request, max_bytes).map_err(|error| match error {
            CallError::TooLarge => LIST_TOO_LARGE.to_owned(),
            CallError::Host(text) => text,
        })
    }

    fn now(&mut self) -> Option<SystemTime> {
        SystemTime::UNIX_EPOCH.checked_add(imports::time_since_epoch()?)
    }
}

/// The masks as the SDK takes them. With `None`, the host sends whole objects.
fn field_masks(fields: &[String]) -> Option<BTreeSet<String>> {
    // `collect` would link a whole sorting algorithm into the module.
    let mut masks = BTreeSet::new();
    masks.extend(fields.iter().cloned());
    (!masks.is_empty()).then_some(masks)
}
