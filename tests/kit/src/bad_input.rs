//! Payloads and settings that cannot be read, each with the cause that its answer must name.

use serde_json::{Value, json};

use crate::cluster::FakeCluster;
use crate::engine::{Engine, payload, words};
use crate::request::{one_rule, update, widget_rule};

const SECRET: &str = "hunter2";

/// Asserts that each bad input is refused with a short message that names the cause, and that does
/// not quote the payload.
pub fn assert_all_is_refused(engine: &dyn Engine) {
    for (payload, cause) in payloads() {
        let response = engine.validate(&payload, &FakeCluster::default());
        let message = words(&response);
        assert!(
            response["accepted"] == false && message.contains(cause),
            "expected {cause:?}: {response}"
        );
        assert!(
            !message.contains(SECRET) && message.len() < 300,
            "echoes the payload: {response}"
        );
    }
    for (settings, cause) in settings() {
        let answer = engine.validate_settings(&settings);
        let message = words(&answer);
        assert!(
            answer["valid"] == false && message.contains(cause),
            "expected {cause:?}: {answer}"
        );
        assert!(message.len() < 1000, "{answer}");
    }
}

fn brackets(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

fn payloads() -> Vec<(Vec<u8>, &'static str)> {
    let settings = one_rule(json!({"createOnly": "spec.a", "ownership": "spec"}));
    let request = update(
        json!({"data": SECRET}),
        json!({"data": SECRET, "metadata": {"managedFields": "M"}, "x": "X"}),
    );
    let whole = String::from_utf8(payload(&settings, &request)).unwrap();
    let with = |pointer: &str, value: Value| {
        let mut request = request.clone();
        *request.pointer_mut(pointer).unwrap() = value;
        payload(&settings, &request)
    };
    // A rule for another kind is read too, so that a mistake in it is noticed.
    let beside_a_good_rule = |mut rule: Value| {
        rule["kinds"] = json!("Other");
        let rules = [settings["rules"][0].clone(), widget_rule(rule)];
        payload(&json!({"rules": rules}), &request)
    };
    let mut scale = update(json!({}), json!({"spec": {"replicas": [SECRET]}}));
    scale["subResource"] = json!("scale");
    vec![
        (Vec::new(), "not valid JSON"),
        (whole[..whole.len() / 2].into(), "not valid JSON"),
        (
            format!("{whole} {SECRET}").into(),
            "unexpected character at byte",
        ),
        ([whole.as_bytes(), b"\xff"].concat(), "not UTF-8"),
        (whole.replace("\"X\"", "1e999").into(), "oversized number"),
        (
            whole.replace("\"X\"", r#""\ud800""#).into(),
            "not valid JSON",
        ),
        (whole.replace("\"X\"", &brackets(100_000)).into(), "nested"),
        (whole.replace("\"M\"", &brackets(100_000)).into(), "nested"),
        (json!(SECRET).to_string().into(), "has no request"),
        (with("", json!([SECRET])), "has no request"),
        (with("/object", Value::Null), "request.object is missing"),
        (
            with("/oldObject", Value::Null),
            "request.oldObject is missing",
        ),
        (
            with("/object", json!(SECRET)),
            "request.object is not a map",
        ),
        (with("/operation", json!(SECRET)), "request.operation"),
        (with("/kind", json!(SECRET)), "request.kind.kind is missing"),
        (
            with("/kind/kind", json!("K".repeat(254))),
            "request.kind.kind is not a Kubernetes name",
        ),
        (
            with("/dryRun", json!(SECRET)),
            "request.dryRun is not true or false",
        ),
        (
            with("/userInfo/groups", json!(SECRET)),
            "request.userInfo.groups is not a list",
        ),
        (
            with("/namespace", json!([SECRET])),
            "request.namespace is not a string",
        ),
        (payload(&settings, &scale), "spec.replicas is not a count"),
        (
            payload(&json!({"rules": []}), &request),
            "invalid settings: rules: must not be empty",
        ),
        (
            beside_a_good_rule(json!({"createonly": "spec"})),
            "invalid settings: rules[1].createonly: unknown key",
        ),
        (
            beside_a_good_rule(json!({"createOnly": "spec..a"})),
            "invalid settings: rules[1].createOnly: ",
        ),
        (
            beside_a_good_rule(json!({"when": [{"path": "a"}]})),
            "rules[1].when[0]: a condition needs exactly one",
        ),
        (
            payload(&json!({}), &request),
            "invalid settings: settings: rules is required",
        ),
    ]
}

fn settings() -> Vec<(Vec<u8>, &'static str)> {
    let rule = |rule| one_rule(rule).to_string().into_bytes();
    let paths = |count: usize| (0..count).map(|n| format!("spec.a{n}")).collect::<Vec<_>>();
    vec![
        (Vec::new(), "not valid JSON"),
        (b"\xff".into(), "not valid JSON"),
        (b"null".into(), "rules is required"),
        (br#"{"rules": [], "rules": []}"#.into(), "given twice"),
        (brackets(100_000).into(), "nested over the limit of 128"),
        (
            rule(json!({"createOnly": paths(1001)})),
            "over the limit of 1000 paths",
        ),
        (
            rule(json!({"createOnly": paths(100_000)})),
            "over the limit of 1048576 bytes",
        ),
        (
            rule(json!({"createOnly": "a.".repeat(100) + "a"})),
            "over 63 steps",
        ),
        (
            rule(json!({"createOnly": "a".repeat(100_000)})),
            "4096 bytes",
        ),
        (rule(json!({"x".repeat(100_000): 1})), "unknown key"),
    ]
}
