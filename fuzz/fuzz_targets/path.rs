//! The fuzzer `path`. `field_guard_testkit::fuzz::path` holds its assertions.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| field_guard_testkit::fuzz::path(data));
