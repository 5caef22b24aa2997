//! The shared cases on the native build. `e2e-tests` runs the same on the module.

use field_guard_testkit::engine::Native;
use field_guard_testkit::{bad_input, case};

#[test]
fn every_case_gets_its_right_answer() {
    case::assert_all_cases_pass(&Native);
}

#[test]
fn bad_input_is_refused_and_never_panics() {
    bad_input::assert_all_is_refused(&Native);
}
