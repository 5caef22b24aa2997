//! The built module under the waPC host.

use field_guard_e2e::memory::MemoryGauge;
use field_guard_e2e::module::{POLICY, POLICY_WASM};
use field_guard_testkit::cluster::FakeCluster;
use field_guard_testkit::engine::{Engine, Native, payload, words};
use field_guard_testkit::request::{one_rule, update};
use field_guard_testkit::{bad_input, case, generate, hostile};
use proptest::prelude::*;

#[test]
fn every_case_gets_its_right_answer() {
    case::assert_all_cases_pass(&*POLICY);
}

#[test]
fn bad_input_is_refused_and_never_traps() {
    bad_input::assert_all_is_refused(&*POLICY);
}

#[test]
fn it_speaks_protocol_v1() {
    assert_eq!(
        POLICY
            .call("protocol_version", b"", |lookup| Err(lookup.not_found()))
            .unwrap(),
        br#""v1""#
    );
}

#[test]
fn it_is_at_most_850_kb() {
    assert!(POLICY_WASM.len() <= 850_000, "{} bytes", POLICY_WASM.len());
}

#[test]
fn hostile_requests_get_short_right_answers_within_64_mib() {
    let gauge = MemoryGauge::new(&POLICY_WASM).unwrap();
    let mut faults = Vec::new();
    for case in hostile::all() {
        let (settings, request) = case.parts(case.full_count);
        let validity = POLICY.validate_settings(settings.to_string().as_bytes());
        assert_eq!(validity["valid"], true, "{}: {validity}", case.name);
        let payload = payload(&settings, &request);
        let response = POLICY.validate(&payload, &FakeCluster::default());
        if hostile::answer_to(&response) != case.expect {
            faults.push(format!(
                "{}: not {}: {}",
                case.name,
                case.expect,
                words(&response)
            ));
        }
        assert!(words(&response).len() < 8000, "{}", case.name);
        let memory = gauge.peak(&payload).unwrap();
        println!("{}: {} MiB", case.name, memory >> 20);
        if memory > 64 << 20 {
            faults.push(format!("{}: {} MiB", case.name, memory >> 20));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn large_looked_up_objects_are_read_or_refused_within_64_mib() {
    let gauge = MemoryGauge::new(&POLICY_WASM).unwrap();
    for (count, answers) in [(1, &["allow"][..]), (32, &["allow", hostile::OVER_BUDGET])] {
        let (settings, request, objects) = hostile::conditions::reading_large_objects(count);
        let (payload, cluster) = (payload(&settings, &request), FakeCluster::holding(objects));
        let response = POLICY.validate(&payload, &cluster);
        assert!(
            answers.contains(&hostile::answer_to(&response)),
            "{count}: {response}"
        );
        let memory = gauge.peak_in(&cluster, &payload).unwrap();
        assert!(memory <= 64 << 20, "{count}: {} MiB", memory >> 20);
    }
}

/// The denial names the rule in which the budget ran out.
#[test]
fn the_module_and_the_native_build_count_work_alike() {
    let case = hostile::named("letter case");
    let (settings, request) = case.parts(case.full_count);
    let response = POLICY.judge(&settings, &request);
    assert_eq!(hostile::answer_to(&response), hostile::OVER_BUDGET);
    assert_eq!(response, Native.judge(&settings, &request));
}

proptest! {
    #![proptest_config(generate::seeded(500))]

    #[test]
    fn the_module_and_the_native_build_agree(rule in generate::rule(), (old, new) in generate::owned_update(), cluster in generate::cluster()) {
        let payload = payload(&one_rule(rule), &update(old, new));
        let run = |engine: &dyn Engine| (engine.validate(&payload, &cluster), cluster.take_lookups());
        prop_assert_eq!(run(&*POLICY), run(&Native));
    }
}
