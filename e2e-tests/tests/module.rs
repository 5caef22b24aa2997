//! Tests of the built module under a waPC host. Each case in `tests/cases` is a test here too.

use std::process::ExitCode;

use field_guard_e2e::module::{POLICY, POLICY_WASM};
use field_guard_testkit::cluster::FakeCluster;
use field_guard_testkit::engine::{Engine, Native, payload, record_in, words};
use field_guard_testkit::files::example_settings;
use field_guard_testkit::hostile::{self, HostileCase};
use field_guard_testkit::request::{one_rule, update};
use field_guard_testkit::{bad_input, generate, lists, runner};
use libtest_mimic::Arguments;
use proptest::prelude::*;
use serde_json::{Value, json};

const MAX_MEMORY_MIB: usize = 64;

fn main() -> ExitCode {
    let mut tests = vec![
        runner::test("it speaks protocol v1", it_speaks_protocol_v1),
        runner::test("it is at most 1 MB", it_is_at_most_1_mb),
        runner::test("bad input is refused and never traps", || {
            bad_input::assert_all_is_refused(&*POLICY)
        }),
        runner::test(
            "large looked-up objects fit in memory",
            large_looked_up_objects_fit_in_memory,
        ),
        runner::test(
            "large lists get their verdict",
            large_lists_get_their_verdict,
        ),
        runner::test(
            "lists over the limits are refused",
            lists_over_the_limits_are_refused,
        ),
        runner::test(
            "it counts work as the native build does",
            it_counts_work_as_the_native_build_does,
        ),
        runner::test(
            "it agrees with the native build on random requests",
            it_agrees_with_the_native_build,
        ),
    ];
    for case in hostile::all() {
        let name = format!("hostile::{}", case.name);
        tests.push(runner::test(name, move || {
            answer_is_right_short_and_fits_in_memory(&case)
        }));
    }
    tests.extend(runner::case_tests(|| &*POLICY));
    runner::run(&Arguments::from_args(), tests)
}

fn it_speaks_protocol_v1() {
    assert_eq!(
        POLICY
            .call("protocol_version", b"", FakeCluster::default())
            .unwrap()
            .answer,
        br#""v1""#
    );
}

fn it_is_at_most_1_mb() {
    assert!(
        POLICY_WASM.len() <= 1_000_000,
        "{} bytes",
        POLICY_WASM.len()
    );
}

fn answer_is_right_short_and_fits_in_memory(case: &HostileCase) {
    let (settings, request) = case.parts(case.full_count);
    let validity = POLICY.validate_settings(settings.to_string().as_bytes());
    assert_eq!(validity["valid"], true, "{validity}");
    let (payload, cluster) = (payload(&settings, &request), FakeCluster::default());
    let response = POLICY.validate(&payload, &cluster);
    let text = words(&response);
    assert_eq!(hostile::answer_to(&response), case.expect, "{text}");
    assert!(text.len() < 8000, "{} bytes", text.len());
    let record = record_in(&response).unwrap_or_default().to_string();
    assert!(record.len() <= 8000, "{} bytes", record.len());
    assert_fits_in_memory(&cluster, &payload);
}

#[track_caller]
fn assert_fits_in_memory(cluster: &FakeCluster, payload: &[u8]) {
    let bytes = POLICY.peak_memory(payload, cluster).unwrap();
    assert!(bytes <= MAX_MEMORY_MIB << 20, "{} MiB", bytes >> 20);
}

fn large_looked_up_objects_fit_in_memory() {
    for (count, answers) in [(1, &["allow"][..]), (32, &["allow", hostile::OVER_BUDGET])] {
        let (settings, request, objects) = hostile::conditions::reading_large_objects(count);
        let (payload, cluster) = (payload(&settings, &request), FakeCluster::holding(objects));
        let response = POLICY.validate(&payload, &cluster);
        assert!(
            answers.contains(&hostile::answer_to(&response)),
            "{count}: {response}"
        );
        assert_fits_in_memory(&cluster, &payload);
    }
}

/// Runs a deletion on the module and natively, and returns the response that they agree on.
fn judge_deletion(settings: &Value, cluster: &FakeCluster) -> Value {
    let payload = payload(settings, &lists::deletion());
    let response = POLICY.validate(&payload, cluster);
    assert_eq!(response, Native.validate(&payload, cluster));
    assert_fits_in_memory(cluster, &payload);
    cluster.take_lookups();
    response
}

fn large_lists_get_their_verdict() {
    let settings = example_settings("in-use");
    for (annotation_bytes, is_used, expected) in [
        (0, false, ""),
        (2000, true, r#"because of Deployment "app-9999""#),
    ] {
        let cluster = FakeCluster::holding(lists::deployments(10_000, annotation_bytes, is_used));
        let response = judge_deletion(&settings, &cluster);
        assert_eq!(response["accepted"], !is_used, "{response}");
        assert!(words(&response).contains(expected), "{response}");
    }
}

fn lists_over_the_limits_are_refused() {
    let settings = example_settings("in-use");
    // The second list is larger than all of the module's memory.
    for (count, annotation_bytes) in [(30_001, 0), (700, 100_000)] {
        let cluster = FakeCluster::holding(lists::deployments(count, annotation_bytes, false));
        let response = judge_deletion(&settings, &cluster);
        assert_eq!(response["code"], 500, "{response}");
        assert!(words(&response).contains("too many to list"), "{response}");
    }
    // These are within the limits, but what the rule reads of them is not within the budget.
    let query = json!({"apiVersion": "apps/v1", "kind": "Deployment", "where": [{"path": "spec", "in": [1]}]});
    let rule = json!({"apiGroups": "", "kinds": "Secret", "denyDelete": true, "when": [{"anyObject": query}]});
    let cluster = FakeCluster::holding(lists::deployments(25_000, 0, false));
    let response = judge_deletion(&one_rule(rule), &cluster);
    assert_eq!(
        hostile::answer_to(&response),
        hostile::OVER_BUDGET,
        "{response}"
    );
    assert!(
        words(&response).contains("have it list fewer"),
        "{response}"
    );
}

/// The denial names the rule in which the budget ran out, so equal answers mean equal counts.
fn it_counts_work_as_the_native_build_does() {
    let case = hostile::named("letter case");
    let (settings, request) = case.parts(case.full_count);
    let response = POLICY.judge(&settings, &request);
    assert_eq!(hostile::answer_to(&response), hostile::OVER_BUDGET);
    assert_eq!(response, Native.judge(&settings, &request));
}

proptest! {
    #![proptest_config(generate::seeded(500))]

        fn it_agrees_with_the_native_build(rule in generate::rule(), (old, new) in generate::owned_update(), cluster in generate::cluster()) {
        let payload = payload(&one_rule(rule), &update(old, new));
        let run = |engine: &dyn Engine| (engine.validate(&payload, &cluster), cluster.take_lookups());
        prop_assert_eq!(run(&*POLICY), run(&Native));
    }
}
