//! The fuzzer `validate`. `field_guard_testkit::fuzz::validate` holds its assertions.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| field_guard_testkit::fuzz::validate(data));
