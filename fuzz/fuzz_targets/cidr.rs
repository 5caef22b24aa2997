//! The fuzzer `cidr`. `field_guard_testkit::fuzz::cidr` holds its assertions.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| field_guard_testkit::fuzz::cidr(data));
