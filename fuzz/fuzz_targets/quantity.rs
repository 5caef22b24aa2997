//! The fuzzer `quantity`. `field_guard_testkit::fuzz::quantity` holds its assertions.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| field_guard_testkit::fuzz::quantity(data));
