//! A policy module under the waPC host that Kubewarden uses.

use std::sync::LazyLock;
use std::sync::mpsc::channel;

use anyhow::{Result, anyhow};
use field_guard_testkit::cluster::{FakeCluster, Lookup};
use field_guard_testkit::engine::{Engine, record_in};
use field_guard_testkit::files;
use serde_json::{Value, json};
use wapc::WapcHost;
use wasmtime_provider::{EpochDeadlines, WasmtimeEngineProviderBuilder, WasmtimeEngineProviderPre};

/// Deadlines that never expire. They make the compiled code check for time-outs, as it does in
/// policy-server, which costs time.
const DEADLINES: EpochDeadlines = EpochDeadlines {
    wapc_init: 1,
    wapc_func: 1,
};

/// The bytes of `policy.wasm`, which make builds before it runs the tests.
pub static POLICY_WASM: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let path = files::root().join("policy.wasm");
    std::fs::read(&path).unwrap_or_else(|error| {
        panic!(
            "cannot read {}: {error}. Run `make policy.wasm`.",
            path.display()
        )
    })
});

/// field-guard's module, compiled once.
pub static POLICY: LazyLock<Module> =
    LazyLock::new(|| Module::compile(&POLICY_WASM).expect("the module loads"));

/// A compiled policy.
pub struct Module(WasmtimeEngineProviderPre);

impl Module {
    /// Compiles a policy for the waPC host.
    pub fn compile(wasm: &[u8]) -> Result<Module> {
        let builder = WasmtimeEngineProviderBuilder::new().module_bytes(wasm);
        Ok(Module(
            builder.enable_epoch_interruptions(DEADLINES).build_pre()?,
        ))
    }

    /// Calls a waPC function in a fresh instance, as policy-server does for each request.
    pub fn call(
        &self,
        function: &str,
        payload: &[u8],
        get_resource: impl Fn(Lookup) -> Result<String, String> + Send + Sync + 'static,
    ) -> Result<Vec<u8>> {
        Ok(self.call_with_log(function, payload, get_resource)?.0)
    }

    /// Like [`Self::call`], but also returns the entries that the policy has logged.
    pub fn call_with_log(
        &self,
        function: &str,
        payload: &[u8],
        get_resource: impl Fn(Lookup) -> Result<String, String> + Send + Sync + 'static,
    ) -> Result<(Vec<u8>, Vec<Value>)> {
        let (log, entries) = channel();
        let callback = move |_, binding: &str, namespace: &str, operation: &str, body: &[u8]| {
            if (binding, namespace, operation) == ("kubewarden", "tracing", "log") {
                log.send(serde_json::from_slice(body)?)?;
                return Ok(Vec::new());
            }
            if (binding, namespace, operation) != ("kubewarden", "kubernetes", "get_resource") {
                return Err(
                    format!("unexpected host call {binding}/{namespace}/{operation}").into(),
                );
            }
            let object = get_resource(serde_json::from_slice(body)?)
                .map_err(|error| format!("Callback evaluation failure: {error}"))?;
            Ok(object.into_bytes())
        };
        let host = WapcHost::new(
            Box::new(self.0.rehydrate(Some(DEADLINES))?),
            Some(Box::new(callback)),
        )?;
        let answer = host
            .call(function, payload)
            .map_err(|error| anyhow!("{function} trapped or failed: {error}"))?;
        Ok((answer, entries.try_iter().collect()))
    }

    /// Returns a function's answer. Panics unless the policy has logged the record in that answer,
    /// and nothing else.
    fn answer(&self, function: &str, payload: &[u8], cluster: FakeCluster) -> Value {
        let (answer, log) = self
            .call_with_log(function, payload, move |lookup| cluster.get(lookup))
            .unwrap();
        let answer = serde_json::from_slice(&answer).expect("the answer is JSON");
        let entry = |record| json!({"level": "warning", "message": "field-guard-violation", "fieldGuard": record});
        assert_eq!(log, record_in(&answer).map(entry).as_slice());
        answer
    }
}

impl Engine for Module {
    fn validate(&self, payload: &[u8], cluster: &FakeCluster) -> Value {
        self.answer("validate", payload, cluster.clone())
    }

    fn validate_settings(&self, settings: &[u8]) -> Value {
        self.answer("validate_settings", settings, FakeCluster::default())
    }
}
