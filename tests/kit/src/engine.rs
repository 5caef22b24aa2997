//! One interface to the policy, however it is run.

use std::time::SystemTime;

use field_guard_policy::settings::Settings;
use field_guard_policy::testing::ClusterAdapter;
use field_guard_policy::verdict::Verdict;
use field_guard_policy::{Cluster, ListRef, ObjectRef};
use serde_json::{Value, json};

use crate::cluster::{FakeCluster, Lookup};

/// A way to run the policy: natively, or as a module.
pub trait Engine {
    /// The JSON answer of the waPC function `validate`.
    fn validate(&self, payload: &[u8], cluster: &FakeCluster) -> Value;
    /// The JSON answer of the waPC function `validate_settings`.
    fn validate_settings(&self, settings: &[u8]) -> Value;

    /// Judges a request in an [`empty_cluster`].
    fn judge(&self, settings: &Value, request: &Value) -> Value {
        self.validate(&payload(settings, request), &empty_cluster())
    }
}

/// A cluster that has no objects, at a time when the windows of all random rules are open.
pub fn empty_cluster() -> FakeCluster {
    FakeCluster::default().at(crate::generate::TIMES[0])
}

/// The payload of `validate`, as policy-server writes it: compact, with sorted keys.
pub fn payload(settings: &Value, request: &Value) -> Vec<u8> {
    json!({"request": request, "settings": settings})
        .to_string()
        .into_bytes()
}

/// A response's message and warnings, a line each.
pub fn words(response: &Value) -> String {
    let warnings = response["warnings"].as_array().into_iter().flatten();
    let lines = warnings
        .chain([&response["message"]])
        .filter_map(Value::as_str);
    lines.collect::<Vec<_>>().join("\n")
}

/// A response's verdict: `allow`, `warn`, `revert` or `deny`.
pub fn outcome(response: &Value) -> &'static str {
    match response["accepted"].as_bool() {
        None => panic!("not a response: {response}"),
        Some(false) => "deny",
        Some(true) if !response["mutated_object"].is_null() => "revert",
        Some(true) if words(response).is_empty() => "allow",
        Some(true) => "warn",
    }
}

/// The violation record in a response's audit annotations.
pub fn record_in(response: &Value) -> Option<Value> {
    let json = response["audit_annotations"]["field-guard-violation"].as_str()?;
    Some(serde_json::from_str(json).expect("a record is JSON"))
}

/// The library, called directly.
pub struct Native;

impl Engine for Native {
    fn validate(&self, payload: &[u8], cluster: &FakeCluster) -> Value {
        let response = field_guard_policy::validate(payload, &mut cluster.clone());
        let text = serde_json::to_string(&response).expect("a response serializes");
        serde_json::from_str(&text).expect("a response is JSON")
    }

    fn validate_settings(&self, settings: &[u8]) -> Value {
        let message = field_guard_policy::validate_settings(settings)
            .err()
            .map(|error| error.to_string());
        json!({"valid": message.is_none(), "message": message})
    }
}

/// The structured verdict that the library gives the command, in an [`empty_cluster`].
pub fn verdict_for_the_command(settings: &Value, request: &Value) -> Verdict {
    let settings = Settings::parse(settings.to_string().as_bytes()).expect("valid settings");
    let verdict = settings.judge(
        &request.to_string(),
        &mut ClusterAdapter(&mut empty_cluster()),
    );
    verdict.expect("a request that can be read")
}

/// Asks as the module does, so that a native run records what the module would send.
impl Cluster for FakeCluster {
    fn get(&mut self, object: &ObjectRef) -> Result<(), String> {
        self.read(object, &["metadata".to_owned()]).map(drop)
    }

    fn read(&mut self, object: &ObjectRef, fields: &[String]) -> Result<String, String> {
        let lookup = Lookup {
            api_version: object.api_version.clone(),
            kind: object.kind.clone(),
            namespace: object.namespace.clone(),
            name: object.name.clone(),
            field_masks: fields.to_vec(),
        };
        FakeCluster::get(self, lookup).map_err(as_host_error)
    }

    fn list(&mut self, objects: &ListRef, fields: &[String], _: usize) -> Result<String, String> {
        let lookup = Lookup {
            api_version: objects.api_version.clone(),
            kind: objects.kind.clone(),
            namespace: objects.namespace.clone(),
            name: String::new(),
            field_masks: fields.to_vec(),
        };
        FakeCluster::get(self, lookup).map_err(as_host_error)
    }

    fn now(&mut self) -> Option<SystemTime> {
        self.read_clock()
    }
}

fn as_host_error(text: String) -> String {
    format!("Host error: Callback evaluation failure: {text}")
}
