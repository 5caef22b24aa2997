//! The fuzzer `fields_v1`. `field_guard_testkit::fuzz::fields_v1` holds its assertions.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| field_guard_testkit::fuzz::fields_v1(data));
