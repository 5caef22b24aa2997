//! The host's side of waPC, with Kubewarden's host calls and WASI's clock.
//!
//! The `wapc` crate can neither be given a clock nor tell how much memory an instance has.

use std::time::SystemTime;

use field_guard_testkit::cluster::{FakeCluster, Lookup};
use serde_json::Value;
use wasmtime::error::Context;
use wasmtime::{Caller, Engine, Extern, InstancePre, Linker, Memory, Result, Store, bail, ensure};

/// WASI's error number for a clock that cannot be read.
const NOT_SUPPORTED: u32 = 58;

/// What a policy can ask its host.
pub trait Host: 'static {
    /// Answers a lookup or a list call with JSON, or with an error text.
    fn answer(&self, lookup: Lookup) -> Result<String, String>;
    /// The time, if the clock can be read.
    fn now(&self) -> Option<SystemTime>;
}

impl Host for FakeCluster {
    fn answer(&self, lookup: Lookup) -> Result<String, String> {
        self.get(lookup)
    }

    fn now(&self) -> Option<SystemTime> {
        self.read_clock()
    }
}

/// One call of a waPC function, in progress.
pub struct Call {
    function: String,
    payload: Vec<u8>,
    host: Box<dyn Host>,
    /// The answer or the error of the last host call.
    host_answer: String,
    /// The function's answer, or its error.
    answer: Vec<u8>,
    log: Vec<Value>,
}

/// What a call has produced.
pub struct CallResult {
    /// The function's answer.
    pub answer: Vec<u8>,
    /// The entries that the policy has logged.
    pub log: Vec<Value>,
    /// The size of the instance's memory in bytes.
    pub memory: usize,
}

/// Calls a function in a fresh instance.
pub fn call(
    module: &InstancePre<Call>,
    function: &str,
    payload: &[u8],
    host: Box<dyn Host>,
) -> Result<CallResult> {
    let lengths = (function.len().try_into()?, payload.len().try_into()?);
    let call = Call {
        function: function.to_owned(),
        payload: payload.to_vec(),
        host,
        host_answer: String::new(),
        answer: Vec::new(),
        log: Vec::new(),
    };
    let mut store = Store::new(module.module().engine(), call);
    // Nothing advances the epoch, so this deadline never expires.
    store.set_epoch_deadline(1);
    let instance = module.instantiate(&mut store)?;
    let init = instance.get_typed_func::<(), ()>(&mut store, "wapc_init")?;
    init.call(&mut store, ())?;
    let guest_call = instance.get_typed_func::<(u32, u32), u32>(&mut store, "__guest_call")?;
    let status = guest_call.call(&mut store, lengths)?;
    let memory = instance
        .get_memory(&mut store, "memory")
        .context("no memory")?;
    let memory = memory.data_size(&store);
    let Call { answer, log, .. } = store.into_data();
    ensure!(
        status == 1,
        "{function} failed: {}",
        String::from_utf8_lossy(&answer)
    );
    Ok(CallResult {
        answer,
        log,
        memory,
    })
}

/// The functions that a policy may import.
pub fn linker(engine: &Engine) -> Result<Linker<Call>> {
    let mut linker = Linker::new(engine);
    linker.func_wrap("wapc", "__guest_request", write_request)?;
    linker.func_wrap("wapc", "__host_call", host_call)?;
    for function in ["__guest_response", "__guest_error"] {
        linker.func_wrap("wapc", function, read_answer)?;
    }
    for function in ["__host_response", "__host_error"] {
        linker.func_wrap("wapc", function, write_host_answer)?;
        linker.func_wrap("wapc", &format!("{function}_len"), host_answer_length)?;
    }
    linker.func_wrap("wasi_snapshot_preview1", "clock_time_get", write_time)?;
    Ok(linker)
}

fn memory_of(caller: &mut Caller<'_, Call>) -> Result<Memory> {
    let export = caller.get_export("memory");
    export.and_then(Extern::into_memory).context("no memory")
}

fn read(caller: &mut Caller<'_, Call>, at: u32, length: u32) -> Result<Vec<u8>> {
    let mut bytes = vec![0; length as usize];
    memory_of(caller)?.read(caller, at as usize, &mut bytes)?;
    Ok(bytes)
}

fn write(caller: &mut Caller<'_, Call>, at: u32, bytes: &[u8]) -> Result<()> {
    Ok(memory_of(caller)?.write(caller, at as usize, bytes)?)
}

fn write_request(mut caller: Caller<'_, Call>, function_at: u32, payload_at: u32) -> Result<()> {
    let function = caller.data().function.clone();
    let payload = std::mem::take(&mut caller.data_mut().payload);
    write(&mut caller, function_at, function.as_bytes())?;
    write(&mut caller, payload_at, &payload)
}

fn read_answer(mut caller: Caller<'_, Call>, at: u32, length: u32) -> Result<()> {
    caller.data_mut().answer = read(&mut caller, at, length)?;
    Ok(())
}

/// Answers a host call, and returns whether it has succeeded. One that the policy should never make is
/// a trap.
#[expect(clippy::too_many_arguments, reason = "waPC gives the signature")]
fn host_call(
    mut caller: Caller<'_, Call>,
    binding_at: u32,
    binding_length: u32,
    namespace_at: u32,
    namespace_length: u32,
    operation_at: u32,
    operation_length: u32,
    body_at: u32,
    body_length: u32,
) -> Result<u32> {
    let name = [
        read(&mut caller, binding_at, binding_length)?,
        read(&mut caller, namespace_at, namespace_length)?,
        read(&mut caller, operation_at, operation_length)?,
    ];
    let name = String::from_utf8(name.join(&b'/'))?;
    let body: Value = serde_json::from_slice(&read(&mut caller, body_at, body_length)?)?;
    let call = caller.data_mut();
    if name == "kubewarden/tracing/log" {
        call.log.push(body);
        call.host_answer.clear();
        return Ok(true.into());
    }
    let has_selector = !body["label_selector"].is_null() || !body["field_selector"].is_null();
    let lookup: Lookup = serde_json::from_value(body)?;
    if has_selector || name != format!("kubewarden/kubernetes/{}", lookup.operation()) {
        bail!("unexpected host call {name} with {lookup:?}");
    }
    let answer = call.host.answer(lookup);
    let has_succeeded = answer.is_ok();
    call.host_answer =
        answer.unwrap_or_else(|error| format!("Callback evaluation failure: {error}"));
    Ok(has_succeeded.into())
}

fn host_answer_length(caller: Caller<'_, Call>) -> Result<u32> {
    Ok(caller.data().host_answer.len().try_into()?)
}

fn write_host_answer(mut caller: Caller<'_, Call>, at: u32) -> Result<()> {
    let answer = std::mem::take(&mut caller.data_mut().host_answer);
    write(&mut caller, at, answer.as_bytes())
}

/// Writes the real time in nanoseconds, and returns WASI's error number.
fn write_time(mut caller: Caller<'_, Call>, clock: u32, _precision: u64, at: u32) -> Result<u32> {
    ensure!(clock == 0, "clock {clock} is not the real-time clock");
    let Some(time) = caller.data().host.now() else {
        return Ok(NOT_SUPPORTED);
    };
    let nanoseconds = u64::try_from(time.duration_since(SystemTime::UNIX_EPOCH)?.as_nanos())?;
    write(&mut caller, at, &nanoseconds.to_le_bytes())?;
    Ok(0)
}
