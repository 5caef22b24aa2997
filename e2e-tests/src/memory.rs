//! Measures the module's memory use. The waPC host hides that, so this drives wasmtime itself.

use field_guard_testkit::cluster::FakeCluster;
use wasmtime_provider::wasmtime::error::Context;
use wasmtime_provider::wasmtime::{
    Caller, Engine, Extern, Linker, Memory, Module, Result, Store, ensure,
};

const FUNCTION: &[u8] = b"validate";

/// A compiled module whose memory use can be measured.
pub struct MemoryGauge(Module);

/// The host's side of one call.
struct Call {
    payload: Vec<u8>,
    cluster: FakeCluster,
    /// What the last lookup gave: the object, or the error.
    answer: String,
}

impl MemoryGauge {
    /// Compiles a module.
    pub fn new(wasm: &[u8]) -> Result<Self> {
        Module::new(&Engine::default(), wasm).map(MemoryGauge)
    }

    /// The size in bytes of the instance's memory, which never shrinks, after judging a payload in
    /// a cluster that has no objects.
    pub fn peak(&self, payload: &[u8]) -> Result<usize> {
        self.peak_in(&FakeCluster::default(), payload)
    }

    /// Like [`Self::peak`], in a given cluster.
    pub fn peak_in(&self, cluster: &FakeCluster, payload: &[u8]) -> Result<usize> {
        let call = Call {
            payload: payload.to_vec(),
            cluster: cluster.clone(),
            answer: String::new(),
        };
        let mut store = Store::new(self.0.engine(), call);
        let mut linker = Linker::new(self.0.engine());
        linker.func_wrap("wapc", "__guest_request", write_request)?;
        linker.func_wrap("wapc", "__host_call", host_call)?;
        for function in ["__host_response", "__host_error"] {
            linker.func_wrap("wapc", function, write_answer)?;
            linker.func_wrap("wapc", &format!("{function}_len"), answer_length)?;
        }
        // The module's own answer is dropped.
        linker.define_unknown_imports_as_default_values(&mut store, &self.0)?;
        let instance = linker.instantiate(&mut store, &self.0)?;
        instance
            .get_typed_func::<(), ()>(&mut store, "wapc_init")?
            .call(&mut store, ())?;
        let call = instance.get_typed_func::<(u32, u32), u32>(&mut store, "__guest_call")?;
        let status = call.call(
            &mut store,
            (FUNCTION.len().try_into()?, payload.len().try_into()?),
        )?;
        ensure!(status == 1, "validate failed");
        Ok(instance
            .get_memory(&mut store, "memory")
            .context("no memory")?
            .data_size(&store))
    }
}

fn memory_of(caller: &mut Caller<'_, Call>) -> Memory {
    let export = caller.get_export("memory");
    export.and_then(Extern::into_memory).expect("a memory")
}

fn write_request(mut caller: Caller<'_, Call>, function_at: u32, payload_at: u32) -> Result<()> {
    let payload = std::mem::take(&mut caller.data_mut().payload);
    let memory = memory_of(&mut caller);
    memory.write(&mut caller, function_at as usize, FUNCTION)?;
    Ok(memory.write(&mut caller, payload_at as usize, &payload)?)
}

/// Answers a host call, which is either `log` or `get_resource`.
#[expect(clippy::too_many_arguments, reason = "waPC gives the signature")]
fn host_call(
    mut caller: Caller<'_, Call>,
    _binding_at: u32,
    _binding_length: u32,
    _namespace_at: u32,
    _namespace_length: u32,
    _operation_at: u32,
    operation_length: u32,
    body_at: u32,
    body_length: u32,
) -> Result<u32> {
    if operation_length as usize == "log".len() {
        return Ok(true.into());
    }
    let mut body = vec![0; body_length as usize];
    memory_of(&mut caller).read(&caller, body_at as usize, &mut body)?;
    let answer = caller.data().cluster.get(serde_json::from_slice(&body)?);
    let is_found = answer.is_ok();
    caller.data_mut().answer = answer.unwrap_or_else(|error| error);
    Ok(is_found.into())
}

fn answer_length(caller: Caller<'_, Call>) -> Result<u32> {
    Ok(caller.data().answer.len().try_into()?)
}

fn write_answer(mut caller: Caller<'_, Call>, answer_at: u32) -> Result<()> {
    let answer = std::mem::take(&mut caller.data_mut().answer);
    Ok(memory_of(&mut caller).write(&mut caller, answer_at as usize, answer.as_bytes())?)
}
