//! The fuzzer `validate_settings`. `field_guard_testkit::fuzz::validate_settings` holds its assertions.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| field_guard_testkit::fuzz::validate_settings(data));
