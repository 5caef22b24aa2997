//! What each fuzzer asserts. The test suite replays `fuzz/seeds` through the same functions.

use std::cmp::Ordering;

use field_guard_policy::path::Path;
use field_guard_policy::testing::{Compare, order, rewritten, rewritten_object};
use field_guard_policy::{Cluster, ListRef, ObjectRef};
use serde_json::{Value, json};

use crate::cluster::FakeCluster;
use crate::engine::{Engine, Native, payload, words};
use crate::request::{managed_by, one_rule, request, update};

/// A fuzzer's name, and the function that checks one input.
pub type FuzzTarget = (&'static str, fn(&[u8]));

/// Every fuzzer in `fuzz/fuzz_targets`.
pub const TARGETS: [FuzzTarget; 9] = [
    ("json", json),
    ("path", path),
    ("quantity", quantity),
    ("duration", duration),
    ("cidr", cidr),
    ("list", list),
    ("fields_v1", fields_v1),
    ("validate", validate),
    ("validate_settings", validate_settings),
];

/// Asserts that the policy's scanner and `serde_json` accept the same input, and read the same
/// values.
pub fn json(data: &[u8]) {
    let Ok(text) = str::from_utf8(data) else {
        return;
    };
    let theirs = serde_json::from_str::<Value>(text);
    // serde_json stops one level earlier, and gives one key a meaning of its own.
    if theirs
        .as_ref()
        .is_err_and(|error| error.to_string().contains("recursion"))
        || text.contains("$serde_json")
    {
        return drop(rewritten(text));
    }
    let ours =
        rewritten(text).map(|written| serde_json::from_str::<Value>(&written.unwrap()).unwrap());
    assert_eq!(ours.ok(), theirs.as_ref().ok().cloned(), "{text:?}");

    // Left unread, valid text is still taken, and all that is taken can be written out.
    let object = format!(r#"{{"metadata":{{"managedFields":{text}}}}}"#);
    match rewritten_object(&object) {
        Ok(written) => drop(written.unwrap()),
        Err(error) => assert!(
            theirs.is_err() || error.to_string().contains("nested"),
            "{text:?}"
        ),
    }
}

/// Asserts that a path that parses is printed in a form that parses to the same path.
pub fn path(data: &[u8]) {
    match String::from_utf8_lossy(data).parse::<Path>() {
        Ok(path) => match path.to_string().parse::<Path>() {
            Ok(again) => assert!(again == path && overlaps_itself(&path), "{path}"),
            Err(error) => assert!(error.to_string().contains("4096 bytes"), "{error}"),
        },
        Err(error) => assert!(!error.to_string().contains('\n'), "{error}"),
    }
}

/// Whether validation finds that a path overlaps itself. A `mutable` path is valid only if it
/// overlaps a guarded one.
fn overlaps_itself(path: &Path) -> bool {
    let rule = json!({"ownership": path.to_string(), "mutable": path.to_string()});
    let answer = Native.validate_settings(one_rule(rule).to_string().as_bytes());
    !words(&answer).contains("overlaps no")
}

/// Asserts that quantities are ordered consistently.
pub fn quantity(data: &[u8]) {
    assert_is_an_order(Compare::Quantity, data);
}

/// Asserts that durations are ordered consistently.
pub fn duration(data: &[u8]) {
    assert_is_an_order(Compare::Duration, data);
}

/// Asserts that address ranges are ordered consistently.
pub fn cidr(data: &[u8]) {
    assert_is_an_order(Compare::Cidr, data);
}

/// Takes the input as the host's answer to a list call. Asserts that a deletion is admitted only if
/// that is a list without the matching object, and that the message shows none of its fields.
pub fn list(data: &[u8]) {
    struct Answering<'a>(&'a str);
    impl Cluster for Answering<'_> {
        fn get(&mut self, _: &ObjectRef) -> Result<(), String> {
            unreachable!("the rule has no reference")
        }

        fn read(&mut self, _: &ObjectRef, _: &[String]) -> Result<String, String> {
            unreachable!("the rule reads no single object")
        }

        fn list(&mut self, _: &ListRef, _: &[String], _: usize) -> Result<String, String> {
            Ok(self.0.to_owned())
        }
    }
    let text = String::from_utf8_lossy(data).replace("SECRET", &looked_up_value());
    let clauses = json!([{"path": "spec.uses", "sameAs": {"path": "metadata.name"}}]);
    let query = json!({"apiVersion": "v1", "kind": "Pool", "namespace": "*", "where": clauses});
    let settings = one_rule(json!({"denyDelete": true, "when": [{"anyObject": query}]}));
    let payload = payload(&settings, &request(Some(json!({})), None));
    let response = field_guard_policy::validate(&payload, &mut Answering(&text));

    let list = serde_json::from_str::<Value>(&text).unwrap_or_default();
    let items = list["items"].as_array().map_or(&[][..], Vec::as_slice);
    let is_a_match = |item: &Value| item["spec"]["uses"] == "w";
    assert!(
        !response.accepted || !items.iter().any(is_a_match),
        "{text}"
    );
    let is_in_a_name = |item: &Value| {
        item["metadata"]["name"]
            .to_string()
            .contains(&looked_up_value())
    };
    let answer = serde_json::to_string(&response).unwrap();
    assert!(
        !answer.contains(&looked_up_value()) || items.iter().any(is_in_a_name),
        "{answer}"
    );
}

/// Asserts that the order of up to three space-separated values is antisymmetric and transitive,
/// and that a set pairs exactly the values that are equal.
fn assert_is_an_order(compare: Compare, data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let values: Vec<Value> = text.split(' ').take(3).map(Value::from).collect();
    let order_of = |a: &Value, b: &Value| order(compare, &a.to_string(), &b.to_string()).unwrap();
    let items = || values.iter();
    for (a, b) in items().flat_map(|a| items().map(move |b| (a, b))) {
        let order = order_of(a, b);
        assert_eq!(order, order_of(b, a).map(Ordering::reverse));
        for c in items().filter(|c| order.is_some() && order_of(b, c) == order) {
            assert_eq!(order_of(a, c), order);
        }
    }
    if let [old, new, ..] = values.as_slice() {
        let name = format!("{compare:?}").to_lowercase();
        let settings = one_rule(json!({"createOnly": [{"path": "spec[=*]", "compare": name}]}));
        let response = Native.judge(
            &settings,
            &update(json!({"spec": [old]}), json!({"spec": [new]})),
        );
        assert_eq!(
            response["accepted"],
            order_of(old, new) == Some(Ordering::Equal)
        );
    }
}

/// Runs reverts on any `managedFields`. The input is a list of four FieldsV1 sets: two managers'
/// before the update, and the same managers' after it.
pub fn fields_v1(data: &[u8]) {
    let Ok(sets) = serde_json::from_slice::<[Value; 4]>(data) else {
        return;
    };
    let object = |sets: &[Value], value: u8| {
        let owners = [
            managed_by("a", sets[0].clone()),
            managed_by("b", sets[1].clone()),
        ];
        let spec = json!({"a": value, "m": {"a": 1, "b": value}, "c": [{"name": "x", "a": value}, {"name": "y"}], "z": [1, value]});
        json!({"metadata": {"managedFields": owners}, "spec": spec})
    };
    let request = update(object(&sets[..2], 1), object(&sets[2..], 2));
    for rule in [
        json!({"ownership": "spec", "mutable": "spec.m.b", "action": "revert"}),
        json!({"createOnly": ["spec.c[name=*].a", "spec.z[=*]", "spec.m.b"], "action": "revert"}),
    ] {
        validate(&payload(&one_rule(rule), &request));
    }
}

/// A value of a looked-up object. It is made as it runs, so a fuzzer is unlikely to spell it.
fn looked_up_value() -> String {
    "qz".repeat(8)
}

/// The Pool `x`, which the seeds' conditions read and list, on a Saturday. Lookups of Zones fail.
fn cluster() -> FakeCluster {
    let spec =
        json!({"a": 1, "b": looked_up_value(), "c": [{"name": "x", "a": "1Gi"}], "z": [1, 2]});
    let pool = json!({"apiVersion": "v1", "kind": "Pool", "metadata": {"name": "x"}, "spec": spec});
    let cluster = FakeCluster::holding(vec![pool]).at("2030-01-05T03:00:00Z");
    cluster.failing("v1/Zone", "ServiceError: client error (Connect)")
}

/// Asserts that any payload gets a short, consistent answer that shows no looked-up value, and that
/// a reverted object is not reverted again.
pub fn validate(data: &[u8]) {
    let response = field_guard_policy::validate(data, &mut cluster());
    let (answer, secret) = (serde_json::to_string(&response).unwrap(), looked_up_value());
    assert!(!answer.contains(&secret) || String::from_utf8_lossy(data).contains(&secret));
    assert_eq!(response.accepted, response.message.is_none());
    assert!(response.accepted || response.mutated_object.is_none());
    assert!(response.message.as_ref().is_none_or(
        |message| message.len() < 8000 && !message.contains("the reverted object cannot")
    ));
    assert!(response.warnings.len() <= 11);
    assert!(
        response
            .warnings
            .iter()
            .all(|warning| warning.len() <= 256 && !warning.contains(char::is_control))
    );

    let reverted = response
        .mutated_object
        .and_then(|object| serde_json::from_str::<Value>(&object).ok());
    if let (Some(object), Ok(mut payload)) = (reverted, serde_json::from_slice::<Value>(data)) {
        payload["request"]["object"] = object;
        let again = field_guard_policy::validate(payload.to_string().as_bytes(), &mut cluster());
        assert!(
            again.accepted && again.mutated_object.is_none(),
            "{again:?}"
        );
    }
}

/// Asserts that an error in the settings is reported in one short line.
pub fn validate_settings(data: &[u8]) {
    let message = words(&Native.validate_settings(data));
    assert!(
        message.len() < 8000 && !message.contains(char::is_control),
        "{message}"
    );
}
