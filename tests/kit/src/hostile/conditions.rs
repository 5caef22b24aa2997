//! Conditions, transitions and set members, in numbers at which trying every pair would not end.

use serde_json::{Value, json};

use super::build::*;
use super::case::{HostileCase, case};
use crate::request::{one_rule, update};

/// Items that all change, with a list beside them that conditions can read.
fn items_beside(count: usize, others: Value) -> Value {
    let object =
        |value, others| json!({"spec": {"x": list(count, |n| named(n, value)), "y": others}});
    update(object(0, others), object(1, Value::Null))
}

/// Two lists in the stored object, and a change of `spec.v`.
fn two_lists(x: Value, y: Value) -> Value {
    update(
        json!({"spec": {"x": x, "y": y, "v": 0}}),
        json!({"spec": {"v": 1}}),
    )
}

fn each_item_when(condition: Value) -> Value {
    json!({"createOnly": [{"path": "spec.x[name=*].v", "when": [condition]}]})
}

fn frozen_when(condition: Value) -> Value {
    json!({"when": [condition], "createOnly": "spec.v"})
}

/// The cases of this module.
pub fn all() -> Vec<HostileCase> {
    vec![
        case("a condition on every item", "allow", 35_000, |count| {
            let rule = each_item_when(json!({"item": "v", "in": [1]}));
            (rule, items_beside(count, Value::Null))
        }),
        case(
            "a condition on every item, reverted",
            "revert",
            35_000,
            |count| {
                let mut rule = each_item_when(json!({"item": "v", "changed": true}));
                rule["action"] = "revert".into();
                (rule, items_beside(count, Value::Null))
            },
        ),
        case("every item undecided", "deny", 35_000, |count| {
            let rule = each_item_when(json!({"item": "name", "above": 1}));
            (rule, items_beside(count, Value::Null))
        }),
        case(
            "a long list read for every item",
            "allow",
            25_000,
            |count| {
                let rule = each_item_when(json!({"path": "spec.y[*]", "in": [-1]}));
                (rule, items_beside(count, list(count, Value::from)))
            },
        ),
        case(
            "a condition on one key, repeated throughout",
            "allow",
            50_000,
            |count| {
                let all = |count| list(count, |_| json!({"name": "a", "v": 0}));
                let rule = each_item_when(json!({"item": "v", "in": [1]}));
                (rule, changing(all(count / 2), all(count * 3 / 2)))
            },
        ),
        case("a fallback for every item", "deny", 30_000, |count| {
            let entry = json!({"path": "spec.x[name=*].w", "defaultFrom": {"item": "v"}});
            (
                json!({"createOnly": [entry]}),
                items_beside(count, Value::Null),
            )
        }),
        case("an operand of many values", "allow", 120_000, |count| {
            let every_other =
                |first: usize| list(count, |n| (2 * scattered(n, count) + first).into());
            let condition = json!({"path": "spec.x[*]", "sameAs": {"path": "spec.y[*]"}});
            (
                frozen_when(condition),
                two_lists(every_other(0), every_other(1)),
            )
        }),
        case("an order between many values", "allow", 120_000, |count| {
            let from = |first: usize| list(count, |n| (scattered(n, count) + first).into());
            let condition = json!({"path": "spec.x[*]", "above": {"path": "spec.y[*]"}});
            (frozen_when(condition), two_lists(from(0), from(count)))
        }),
        case("two large sets compared whole", "deny", 120_000, |count| {
            let shuffled = list(count, |n| scattered(n, count).into());
            let condition = json!({"path": "spec.x[=*]", "sameAs": {"path": "spec.y[=*]"}});
            (
                frozen_when(condition),
                two_lists(list(count, Value::from), shuffled),
            )
        }),
        case("many transitions", "deny", 30_000, |count| {
            let pairs = list(count, |n| json!({"from": "a", "to": format!("s{n}")}));
            let entry = json!({"path": "spec.x", "transitions": pairs});
            (
                json!({"createOnly": [entry]}),
                changing(json!("a"), json!("b")),
            )
        }),
        case("a transition for every item", "allow", 35_000, |count| {
            let entry = json!({"path": "spec.x[name=*].v", "transitions": [{"from": 0, "to": 1}]});
            (
                json!({"createOnly": [entry]}),
                items_beside(count, Value::Null),
            )
        }),
        case("many texts of a set", "deny", 60_000, |count| {
            let paths = list(1_000, |n| format!("spec.x[=t{n}]").into());
            let texts = |first: usize| {
                list(count, |n| {
                    format!("t{}", scattered(n, count) + first).into()
                })
            };
            (json!({"createOnly": paths}), changing(texts(0), texts(1)))
        }),
        case(
            "an image with a very long name",
            "allow",
            1_000_000,
            |count| {
                let image = |tag| json!(format!("{}db:{tag}", "a:/".repeat(count / 3)));
                let entry =
                    json!({"path": "spec.x", "compare": "imageVersion", "allow": ["increase"]});
                (
                    json!({"createOnly": [entry]}),
                    changing(image(16), image(17)),
                )
            },
        ),
        case("another object for every item", "deny", 35_000, |count| {
            let object = json!({"apiVersion": "v1", "kind": "Pod", "name": {"item": "name"}});
            let condition = json!({"object": object, "path": "spec", "exists": true});
            (each_item_when(condition), items_beside(count, Value::Null))
        }),
    ]
}

/// The most values that fit in an object that etcd stores.
const MAX_STORED_VALUES: usize = 750_000;

/// Settings and a request that read `count` of the largest objects, and those objects. The
/// condition is false of each, so the real verdict admits the request.
pub fn reading_large_objects(count: usize) -> (Value, Value, Vec<Value>) {
    let spec = json!({"x": list(MAX_STORED_VALUES, |_| 0.into())});
    let large = |n| {
        let metadata = json!({"name": named(n, 0)["name"]});
        json!({"apiVersion": "example.com/v1", "kind": "Pool", "metadata": metadata, "spec": spec})
    };
    let object = json!({"apiVersion": "example.com/v1", "kind": "Pool", "name": {"item": "name"}});
    let rule = each_item_when(json!({"object": object, "path": "spec.x[*]", "in": [1]}));
    let request = items_beside(count, Value::Null);
    (one_rule(rule), request, (0..count).map(large).collect())
}
