//! Requests built to be expensive, each with its right answer.

use serde_json::{Map, Value, json};

use crate::engine::payload;
use crate::request::{managed_by, one_rule, request, update};

/// policy-server refuses a larger request.
pub const LARGEST_REQUEST: usize = 2 * 1024 * 1024;

pub struct Hostile {
    pub name: &'static str,
    /// `allow`, `warn`, `revert` or `deny`.
    pub expect: &'static str,
    /// How many things make a request of up to 2 MiB.
    pub full_count: usize,
    build: fn(usize) -> (Value, Value),
}

impl Hostile {
    pub fn payload(&self, count: usize) -> Vec<u8> {
        let (rule, request) = (self.build)(count);
        let payload = payload(&one_rule(rule), &request);
        assert!(
            payload.len() <= LARGEST_REQUEST,
            "{}: {} bytes",
            self.name,
            payload.len()
        );
        payload
    }
}

fn list(count: usize, item: impl Fn(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

fn map(count: usize, prefix: &str, value: &Value) -> Value {
    (0..count)
        .map(|n| (format!("{prefix}{n:x}"), value.clone()))
        .collect::<Map<_, _>>()
        .into()
}

/// Spreads `0..count` so that sorting it is real work.
fn scattered(n: usize, count: usize) -> usize {
    n * 7919 % count
}

fn nested(depth: usize, inner: Value) -> Value {
    (0..depth).fold(inner, |inner, _| {
        Value::from(Map::from_iter([("a".to_owned(), inner)]))
    })
}

fn changing(old: Value, new: Value) -> Value {
    update(json!({"spec": {"x": old}}), json!({"spec": {"x": new}}))
}

fn creating(value: Value) -> Value {
    request(None, Some(json!({"spec": {"x": value}})))
}

fn named(n: usize, value: u8) -> Value {
    json!({"name": format!("item-{n}"), "v": value})
}

/// `second` changes every field of `first`, and takes it.
fn takeover(old: Value, new: Value, fields: Value) -> Value {
    let object = |value, manager| {
        let entry = managed_by(manager, json!({"f:spec": {"f:x": fields}}));
        json!({"metadata": {"managedFields": [entry]}, "spec": {"x": value}})
    };
    update(object(old, "first"), object(new, "second"))
}

fn every_field_taken(count: usize) -> Value {
    takeover(
        map(count, "", &json!(0)),
        map(count, "", &json!(1)),
        map(count, "f:", &json!({})),
    )
}

fn every_item_taken(count: usize) -> Value {
    let member = |n| (format!("k:{{\"name\":\"item-{n}\"}}"), json!({"f:v": {}}));
    let fields = (0..count).map(member).collect::<Map<_, _>>().into();
    takeover(
        list(count, |n| named(n, 0)),
        list(count, |n| named(n, 1)),
        fields,
    )
}

pub fn all() -> Vec<Hostile> {
    let case = |name, expect, full_count, build| Hostile {
        name,
        expect,
        full_count,
        build,
    };
    vec![
        case("keyed items reversed", "allow", 35_000, |count| {
            let (old, new) = (
                list(count, |n| named(n, 0)),
                list(count, |n| named(count - 1 - n, 0)),
            );
            (json!({"createOnly": "spec.x[name=*]"}), changing(old, new))
        }),
        case("a set shuffled", "allow", 160_000, |count| {
            let (old, new) = (
                list(count, Value::from),
                list(count, |n| scattered(n, count).into()),
            );
            (json!({"createOnly": "spec.x[=*]"}), changing(old, new))
        }),
        case("one key repeated throughout", "deny", 55_000, |count| {
            let all = |count, value| list(count, |_| json!({"name": "a", "v": value}));
            (
                json!({"createOnly": "spec.x[name=*].v"}),
                changing(all(count / 2, 0), all(count * 3 / 2, 1)),
            )
        }),
        case(
            "the most values that fit, as a set",
            "warn",
            1_040_000,
            |count| {
                let digits = list(count, |n| (scattered(n, count) % 10).into());
                (
                    json!({"createOnly": "spec.x[=*]", "action": "warn"}),
                    changing(digits, json!([1])),
                )
            },
        ),
        case(
            "the most values that fit, reverted",
            "revert",
            1_040_000,
            |count| {
                let zeros = list(count, |_| 0.into());
                (
                    json!({"createOnly": "spec.x", "action": "revert"}),
                    changing(zeros, json!([1])),
                )
            },
        ),
        case("every item reverted", "revert", 35_000, |count| {
            let all = |value| list(count, |n| named(n, value));
            (
                json!({"createOnly": "spec.x[name=*].v", "action": "revert"}),
                changing(all(0), all(1)),
            )
        }),
        case("tiny maps, reverted", "revert", 130_000, |count| {
            let all = |value| list(count, |_| json!({"v": value}));
            (
                json!({"createOnly": "spec.x[name=*].v", "action": "revert"}),
                changing(all(0), all(1)),
            )
        }),
        case("every field taken over", "deny", 48_000, |count| {
            (json!({"ownership": "spec"}), every_field_taken(count))
        }),
        case(
            "every field taken over, reverted",
            "revert",
            48_000,
            |count| {
                (
                    json!({"ownership": "spec", "action": "revert"}),
                    every_field_taken(count),
                )
            },
        ),
        case(
            "every item taken over, reverted",
            "revert",
            15_000,
            |count| {
                (
                    json!({"ownership": "spec", "action": "revert"}),
                    every_item_taken(count),
                )
            },
        ),
        case("thousands of managers", "deny", 9_000, |count| {
            let object = |prefix: &str, value: u8| {
                let entries = list(count, |n| {
                    managed_by(&format!("{prefix}{n}"), json!({"f:spec": {"f:x": {}}}))
                });
                json!({"metadata": {"managedFields": entries}, "spec": {"x": value}})
            };
            (
                json!({"ownership": "spec"}),
                update(object("a", 0), object("b", 1)),
            )
        }),
        case("thousands of references", "deny", 115_000, |count| {
            let names = |prefix: &str| list(count, |n| format!("{prefix}{n:x}").into());
            let entry = json!({"path": "spec.x", "required": true, "targets": [{"apiVersion": "v1", "kind": "Secret"}]});
            (
                json!({"references": [entry]}),
                changing(names("a"), names("b")),
            )
        }),
        case("every key of a hatch clashes", "deny", 100_000, |count| {
            let entry = json!({"path": "spec.x", "reserved": "*"});
            (
                json!({"escapeHatches": [entry]}),
                changing(map(count, "", &json!(0)), map(count, "", &json!(1))),
            )
        }),
        case(
            "every item of a hatch has its own key",
            "allow",
            160_000,
            |count| {
                let entry = json!({"path": "spec.x", "keyField": "k"});
                (
                    json!({"escapeHatches": [entry]}),
                    creating(list(count, |n| json!({"k": n}))),
                )
            },
        ),
        case("every item of a hatch clashes", "deny", 500_000, |count| {
            let entry = json!({"path": "spec.x", "reserved": "*"});
            (
                json!({"escapeHatches": [entry]}),
                changing(
                    list(count / 3, Value::from),
                    list(count * 9 / 10, |_| 0.into()),
                ),
            )
        }),
        case(
            "the most values that fit, beside a reverted takeover",
            "revert",
            1_040_000,
            |count| {
                let mut request = takeover(json!(0), json!(1), json!({}));
                request["object"]["spec"]["y"] = list(count, |_| 0.into());
                (json!({"ownership": "spec", "action": "revert"}), request)
            },
        ),
        case(
            "the most edits, among the most values",
            "revert",
            1_040_000,
            |count| {
                let zeros = |count| list(count, |_| 0.into());
                let mut request = takeover(zeros(count * 19 / 100), json!([1]), json!({}));
                request["object"]["spec"]["y"] = zeros(count * 81 / 100);
                (
                    json!({"createOnly": "spec.x[=*]", "action": "revert"}),
                    request,
                )
            },
        ),
        case(
            "a huge key above many changed leaves",
            "deny",
            50_000,
            |count| {
                let under = |value| json!({"k".repeat(count * 10): map(count, "", &json!(value))});
                (json!({"createOnly": "spec"}), changing(under(0), under(1)))
            },
        ),
        case(
            "a change after many leaves, 120 deep",
            "deny",
            500_000,
            |count| {
                let ending =
                    |last: usize| nested(120, list(count, |n| (last * (n / (count - 1))).into()));
                (
                    json!({"createOnly": "spec"}),
                    changing(ending(0), ending(1)),
                )
            },
        ),
        case("every quantity respelt", "allow", 100_000, |count| {
            let all = |factor, unit: &str| {
                list(count, |n| format!("{}{unit}", (n % 900) * factor).into())
            };
            (
                json!({"createOnly": [{"path": "spec.x", "compare": "quantity"}]}),
                changing(all(1, "Gi"), all(1024, "Mi")),
            )
        }),
        case("a glob with many stars", "allow", 2_000, |count| {
            let keys = (0..count).map(|n| (format!("{}{n}c", "a".repeat(1000)), json!(0)));
            let path = format!("spec.x[\"{}*b*c\"]", "*a".repeat(200));
            (
                json!({"forbidden": path}),
                creating(keys.collect::<Map<_, _>>().into()),
            )
        }),
    ]
}
