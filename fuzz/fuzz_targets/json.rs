//! The fuzzer `json`. `field_guard_testkit::fuzz::json` holds its assertions.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| field_guard_testkit::fuzz::json(data));
