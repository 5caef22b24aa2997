//! One small rule, and a request that is built to be expensive.

use serde_json::{Map, Value, json};

use super::build::*;
use super::case::{HostileCase, case};
use crate::request::{managed_by, update};

/// The cases of this module.
pub fn all() -> Vec<HostileCase> {
    vec![
        case("keyed items reversed", "allow", 35_000, |count| {
            let (old, new) = (
                list(count, |n| named(n, 0)),
                list(count, |n| named(count - 1 - n, 0)),
            );
            (json!({"createOnly": "spec.x[name=*]"}), changing(old, new))
        }),
        case("a set shuffled", "allow", 160_000, |count| {
            (json!({"createOnly": "spec.x[=*]"}), shuffling(count))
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
        case(
            "tiny maps by position, reverted",
            "revert",
            130_000,
            |count| {
                let all = |value| list(count, |_| json!({"v": value}));
                (
                    json!({"createOnly": "spec.x.v", "action": "revert"}),
                    changing(all(0), all(1)),
                )
            },
        ),
        case(
            "items by position that may have moved",
            "deny",
            35_000,
            |count| {
                let all = |shift: usize, value| list(count, |n| named(n + shift, value));
                (
                    json!({"createOnly": "spec.x.v", "action": "revert"}),
                    changing(all(0, 0), all(1, 1)),
                )
            },
        ),
        case("every item changed and redacted", "deny", 35_000, |count| {
            let all = |value| list(count, |n| named(n, value));
            (
                json!({"createOnly": "spec.x[name=*].v", "redactPaths": "spec.x.v"}),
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
            let entry = secrets_at("spec.x");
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
                (
                    json!({"createOnly": "spec.x[=*]", "action": "revert"}),
                    most_edits(count),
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
