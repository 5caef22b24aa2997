//! A policy module, compiled by the wasmtime that Kubewarden uses.

use std::sync::LazyLock;

use anyhow::Result;
use field_guard_testkit::cluster::FakeCluster;
use field_guard_testkit::engine::{Engine, record_in};
use field_guard_testkit::files;
use serde_json::{Value, json};
use wasmtime::{Config, InstancePre};

use crate::wapc::{self, Call, CallResult, Host};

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
pub struct Module(InstancePre<Call>);

impl Module {
    /// Compiles a policy. Its code checks for time-outs, as it does in policy-server, which costs time.
    pub fn compile(wasm: &[u8]) -> Result<Module> {
        let engine = wasmtime::Engine::new(Config::new().epoch_interruption(true))?;
        let module = wasmtime::Module::new(&engine, wasm)?;
        Ok(Module(wapc::linker(&engine)?.instantiate_pre(&module)?))
    }

    /// Calls a waPC function in a fresh instance, as policy-server does for each request.
    pub fn call(&self, function: &str, payload: &[u8], host: impl Host) -> Result<CallResult> {
        Ok(wapc::call(&self.0, function, payload, Box::new(host))?)
    }

    /// The size in bytes of the instance's memory, which never shrinks, after judging a payload.
    pub fn peak_memory(&self, payload: &[u8], cluster: &FakeCluster) -> Result<usize> {
        Ok(self.call("validate", payload, cluster.clone())?.memory)
    }

    /// Returns a function's answer. Panics unless the policy has logged the record in that answer,
    /// and nothing else.
    fn answer(&self, function: &str, payload: &[u8], cluster: FakeCluster) -> Value {
        let CallResult { answer, log, .. } = self.call(function, payload, cluster).unwrap();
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
