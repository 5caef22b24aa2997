//! The fuzzer `list`. `field_guard_testkit::fuzz::list` holds its assertions.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| field_guard_testkit::fuzz::list(data));
