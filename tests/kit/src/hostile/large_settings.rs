//! Settings and requests whose costs would multiply if each part of one were compared with each
//! part of the other. The count scales both.

use serde_json::{Value, json};

use super::build::*;
use super::case::{HostileCase, case};
use crate::request::update;

/// A list of command-line flags. They have nine bytes each, so that 100,000 fit in each object.
fn flags(count: usize) -> Value {
    list(count, |n| format!("--{n:05x}").into())
}

fn with_one_more(mut list: Value, item: Value) -> Value {
    list.as_array_mut().expect("a list").push(item);
    list
}

fn keyed_paths(count: usize) -> Value {
    list(count, |n| format!("spec.x[name=item-{n}].v").into())
}

/// An update in which every item changes, but not in the field `v`.
fn items_changing_elsewhere(count: usize) -> Value {
    let item = |n, other: u8| json!({"name": format!("item-{n}"), "v": 0, "w": other});
    changing(list(count, |n| item(n, 0)), list(count, |n| item(n, 1)))
}

fn every_key_changing(count: usize) -> Value {
    let all = |value| map(count, "key/", &json!(value));
    changing(all(0), all(1))
}

/// The cases of this module.
pub fn all() -> Vec<HostileCase> {
    vec![
        case(
            "2,000 more items of a key whose item has 10,000 entries",
            "allow",
            10_000,
            |count| {
                let stored =
                    json!({"name": "a", "env": list(count, |n| json!({"name": format!("E{n}")}))});
                let repeats = (0..count / 5).map(|_| json!({"name": "a"}));
                let incoming = [stored.clone()].into_iter().chain(repeats).collect();
                (
                    json!({"createOnly": "spec.x[name=*].env[name=X].value"}),
                    changing(json!([stored]), incoming),
                )
            },
        ),
        case(
            "1,000 keyed paths, for another kind",
            "allow",
            1_000,
            |count| {
                let rule = json!({"kinds": "Other", "createOnly": keyed_paths(count)});
                (rule, changing(json!(0), json!(1)))
            },
        ),
        case(
            "1,000 keyed paths on 22,000 changed items",
            "allow",
            1_000,
            |count| {
                (
                    json!({"createOnly": keyed_paths(count)}),
                    items_changing_elsewhere(count * 22),
                )
            },
        ),
        case(
            "1,000 fields of 22,000 changed items",
            "allow",
            1_000,
            |count| {
                let paths = list(count, |n| format!("spec.x[name=*].f{n}").into());
                (
                    json!({"createOnly": paths}),
                    items_changing_elsewhere(count * 22),
                )
            },
        ),
        case(
            "1,000 keys and globs on 60,000 changed keys",
            "deny",
            1_000,
            |count| {
                let star = |n: usize| if n.is_multiple_of(2) { "/*" } else { "" };
                let paths = list(count, |n| format!("spec.x[\"key/{n}{}\"]", star(n)).into());
                (json!({"createOnly": paths}), every_key_changing(count * 60))
            },
        ),
        case(
            "notIn with 20,000 values, through 35,000 items",
            "deny",
            20_000,
            |count| {
                let listed = list(count, |n| format!("other-{n}").into());
                let all = |value| list(count * 7 / 4, |n| named(n, value));
                (
                    json!({"when": [{"path": "spec.x.name", "notIn": listed}], "createOnly": "spec"}),
                    changing(all(0), all(1)),
                )
            },
        ),
        case(
            "1,000 reserved globs on 100,000 keys",
            "deny",
            1_000,
            |count| {
                let glob = |n| match n % 4 {
                    0 => format!("flag-x{n}-*"),
                    1 => format!("*-x{n}"),
                    2 => format!("*x{n}x*"),
                    _ => format!("flag-*-y{n}"),
                };
                let mut keys = map(count * 100, "flag-", &json!(0));
                keys["flag-x0-a"] = json!(0);
                let entry = json!({"path": "spec.x", "reserved": list(count, |n| glob(n).into())});
                (json!({"escapeHatches": [entry]}), creating(keys))
            },
        ),
        case(
            "16 hatch entries on 100,000 old clashes",
            "deny",
            100_000,
            |count| {
                let entries = list(16, |_| json!({"path": "spec.x", "reserved": "--*"}));
                let incoming = with_one_more(flags(count), json!("--new"));
                (
                    json!({"escapeHatches": entries}),
                    changing(flags(count), incoming),
                )
            },
        ),
        case(
            "five rules on one shuffled set",
            "allow",
            160_000,
            |count| {
                (
                    rules(5, |_| json!({"createOnly": "spec.x[=*]"})),
                    shuffling(count),
                )
            },
        ),
        case(
            "5,000 rules with 5,000 shared exceptions",
            "deny",
            5_000,
            |count| {
                let mut settings = rules(count, |n| json!({"createOnly": format!("spec.f{n}")}));
                let exception =
                    |n| json!({"name": "x", "users": format!("user-{n}"), "action": "allow"});
                settings["exceptions"] = list(count, exception);
                (settings, update(json!({}), json!({"spec": {"f0": 1}})))
            },
        ),
        case(
            "the most rules for other kinds, and the most values",
            "deny",
            12_000,
            |count| {
                let kind = |n| if n == 0 { "Widget" } else { "Other" };
                let settings = rules(count, |n| json!({"kinds": kind(n), "createOnly": "spec.x"}));
                (
                    settings,
                    changing(list(count * 86, |_| 0.into()), json!([1])),
                )
            },
        ),
        case(
            "too much work, on an update that changes nothing",
            "allow",
            1_000,
            |count| {
                let rule = |_| json!({"escapeHatches": [{"path": "spec.x", "reserved": "*"}]});
                (
                    rules(count, rule),
                    changing(flags(count * 100), flags(count * 100)),
                )
            },
        ),
    ]
}
