//! The fuzzer `duration`. `field_guard_testkit::fuzz::duration` holds its assertions.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| field_guard_testkit::fuzz::duration(data));
