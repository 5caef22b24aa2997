//! The host's functions that the module imports by itself, because no library call fits.

#![expect(unsafe_code, reason = "this is the wasm boundary")]

use std::time::Duration;

#[link(wasm_import_module = "wapc")]
unsafe extern "C" {
    fn __host_call(
        binding: *const u8,
        binding_length: usize,
        namespace: *const u8,
        namespace_length: usize,
        operation: *const u8,
        operation_length: usize,
        payload: *const u8,
        payload_length: usize,
    ) -> usize;
    safe fn __host_response_len() -> usize;
    fn __host_response(buffer: *mut u8);
    safe fn __host_error_len() -> usize;
    fn __host_error(buffer: *mut u8);
}

#[link(wasm_import_module = "wasi_snapshot_preview1")]
unsafe extern "C" {
    fn clock_time_get(clock: u32, precision: u64, nanoseconds: *mut u64) -> u32;
}

/// Why a host call has no answer.
pub enum CallError {
    /// The answer is over the limit.
    TooLarge,
    /// The host's own error.
    Host(String),
}

/// Calls one of Kubewarden's `kubernetes` operations. `wapc_guest::host_call` would allocate an answer
/// of any size, and so could exceed the module's memory limit, which ends it with no explanation.
pub fn call_kubernetes(
    operation: &str,
    payload: &[u8],
    max_bytes: usize,
) -> Result<String, CallError> {
    let (binding, namespace) = ("kubewarden", "kubernetes");
    // SAFETY: the host only reads the slices, each within its length.
    let status = unsafe {
        __host_call(
            binding.as_ptr(),
            binding.len(),
            namespace.as_ptr(),
            namespace.len(),
            operation.as_ptr(),
            operation.len(),
            payload.as_ptr(),
            payload.len(),
        )
    };
    if status != 1 {
        let mut error = vec![0; __host_error_len()];
        // SAFETY: the host writes as many bytes as it has just announced.
        unsafe { __host_error(error.as_mut_ptr()) };
        return Err(CallError::Host(
            String::from_utf8_lossy(&error).into_owned(),
        ));
    }
    let length = __host_response_len();
    if length > max_bytes {
        return Err(CallError::TooLarge);
    }
    let mut answer = vec![0; length];
    // SAFETY: the host writes as many bytes as it has just announced.
    unsafe { __host_response(answer.as_mut_ptr()) };
    String::from_utf8(answer).or(Err(CallError::Host("the answer is not UTF-8".to_owned())))
}

/// Reads WASI's real-time clock. This target's `SystemTime::now` would panic.
pub fn time_since_epoch() -> Option<Duration> {
    const REAL_TIME: u32 = 0;
    let mut nanoseconds = 0;
    // SAFETY: the host writes one `u64`.
    let error_number = unsafe { clock_time_get(REAL_TIME, 1, &raw mut nanoseconds) };
    (error_number == 0).then(|| Duration::from_nanos(nanoseconds))
}
