//! How much memory the module takes. The waPC host hides that, so this drives wasmtime itself.

use wasmtime_provider::wasmtime::error::Context;
use wasmtime_provider::wasmtime::{Caller, Engine, Extern, Linker, Module, Result, Store, ensure};

const FUNCTION: &[u8] = b"validate";

pub struct MemoryGauge(Module);

impl MemoryGauge {
    pub fn new(wasm: &[u8]) -> Result<Self> {
        Module::new(&Engine::default(), wasm).map(MemoryGauge)
    }

    /// The size in bytes of the instance's memory, which never shrinks, after judging a payload.
    pub fn peak(&self, payload: &[u8]) -> Result<usize> {
        let mut store = Store::new(self.0.engine(), payload.to_vec());
        let mut linker = Linker::new(self.0.engine());
        linker.func_wrap("wapc", "__guest_request", hand_over_request)?;
        // Every look-up fails, and the answer is dropped.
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

fn hand_over_request(
    mut caller: Caller<'_, Vec<u8>>,
    function_at: u32,
    payload_at: u32,
) -> Result<()> {
    let payload = std::mem::take(caller.data_mut());
    let memory = caller
        .get_export("memory")
        .and_then(Extern::into_memory)
        .expect("a memory");
    memory.write(&mut caller, function_at as usize, FUNCTION)?;
    Ok(memory.write(&mut caller, payload_at as usize, &payload)?)
}
