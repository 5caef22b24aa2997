//! Cases that each spend the whole budget on a different kind of work, so that their times show
//! whether any kind is priced too low. Most are a hostile request under many copies of its rule.

use serde_json::{Value, json};

use super::build::*;
use super::case::{Build, HostileCase, OVER_BUDGET};
use crate::request::{managed_by, update};

/// Enough copies of any rule here to use the budget up.
const COPIES: usize = 5_000;

fn case(name: &'static str, count: usize, build: Build) -> HostileCase {
    super::case::case(name, OVER_BUDGET, count, build)
}

fn copies(rule: Value) -> Value {
    rules(COPIES, |_| rule.clone())
}

fn frozen(path: &str, compare: &str) -> Value {
    copies(json!({"createOnly": [{"path": path, "compare": compare}]}))
}

fn changing_list(count: usize, old: fn(usize) -> Value, new: fn(usize) -> Value) -> Value {
    changing(list(count, old), list(count, new))
}

/// Rules whose paths have the most steps allowed, which take the most memory for their size.
fn heavy_rules(count: usize, step: &str) -> Value {
    let path = |n| format!("z{n}{}", step.repeat(62)).into();
    rules(count, |_| json!({"forbidden": list(1_000, path)}))
}

fn with_rule(mut settings: Value, rule: Value) -> Value {
    let all = settings["rules"].as_array_mut().expect("rules");
    all.insert(0, crate::request::widget_rule(rule));
    settings
}

/// The cases of this module.
pub fn all() -> Vec<HostileCase> {
    vec![
        case("sets", 160_000, |count| {
            (frozen("spec.x[=*]", "exact"), shuffling(count))
        }),
        case("keyed items", 35_000, |count| {
            let all = |value| list(count, |n| named(scattered(n, count), value));
            (
                frozen("spec.x[name=*].v", "exact"),
                changing(all(0), all(1)),
            )
        }),
        case("changed items", 500_000, |count| {
            (
                frozen("spec.x[*]", "exact"),
                changing_list(count, |_| json!(0), |_| json!(1)),
            )
        }),
        case("changed keys", 100_000, |count| {
            let all = |value| map(count, "", &json!(value));
            (frozen("spec.x.*", "exact"), changing(all(0), all(1)))
        }),
        case("long equal texts", 1_000_000, |count| {
            let ending = |last: u8| nested(100, json!(["a".repeat(count), last]));
            (frozen("spec", "exact"), changing(ending(0), ending(1)))
        }),
        case("deep empty lists", 600_000, |count| {
            let mut inner = list(count, |_| json!([]));
            inner[count - 1] = json!(1);
            let deep = (0..100).fold(inner, |inner, _| json!([inner]));
            (frozen("spec.x[=*]", "exact"), changing(deep, json!([1])))
        }),
        case("fractions", 110_000, |count| {
            let (old, new) = (|n| json!(n as f64 + 0.5), |n| json!(n as f64 + 0.25));
            (
                frozen("spec.x[=*]", "exact"),
                changing_list(count, old, new),
            )
        }),
        case("quantities", 100_000, |count| {
            let (old, new) = (|n| json!(format!("{}Ei", n % 900)), |_| json!("1.5Ei"));
            (
                frozen("spec.x[=*]", "quantity"),
                changing_list(count, old, new),
            )
        }),
        case("versions", 60_000, |count| {
            let (old, new) = (|_| json!("1-a.b+c1d2.e3"), |_| json!("1-a.b+c1d2.e4"));
            (frozen("spec.x", "version"), changing_list(count, old, new))
        }),
        case("address ranges", 30_000, |count| {
            let (old, new) = (
                |_| json!("2001:db8:1:2:3:4:5:6/64"),
                |_| json!("2001:db8:1:2:3:4:5:7/64"),
            );
            (frozen("spec.x", "cidr"), changing_list(count, old, new))
        }),
        case("items with the same key", 35_000, |count| {
            let when = json!([{"path": "spec.x[name=*].v", "sameKey": true, "in": [1]}]);
            let all = |value| list(count, |n| named(scattered(n, count), value));
            (
                copies(json!({"createOnly": [{"path": "spec.x[name=*].v", "when": when}]})),
                changing(all(0), all(1)),
            )
        }),
        case("letter case", 500_000, |count| {
            let (old, new) = (json!("Ж".repeat(count)), json!("ж".repeat(count)));
            (frozen("spec.x", "ignoreCase"), changing(old, new))
        }),
        case("globs with many stars", 2_000, |count| {
            let key = |n| (format!("{}{n}c", "a".repeat(1000)), json!(0));
            let path = format!("spec.x[\"{}*b*c\"]", "*a".repeat(20));
            (
                copies(json!({"forbidden": path})),
                creating((0..count).map(key).collect()),
            )
        }),
        case("paths that all match", 100_000, |count| {
            let stars = |n: usize| (0..10).map(move |bit| ["*a", "*"][n >> bit & 1]);
            let path =
                |n| stars(n).fold("spec.x".to_owned(), |path, step| format!("{path}.{step}"));
            let all = |value| nested(9, map(count, "", &json!(value)));
            (
                json!({"createOnly": list(1_000, |n| path(n).into())}),
                changing(all(0), all(1)),
            )
        }),
        case("conditions", 500_000, |count| {
            let rule = json!({"when": [{"path": "spec.x.a", "in": [1]}], "createOnly": "spec"});
            (
                copies(rule),
                changing(list(count / 2, |_| json!({"a": 0})), json!(1)),
            )
        }),
        case("conditions on items", 35_000, |count| {
            let when = json!([{"item": "v", "in": [1]}]);
            let all = |value| list(count, |n| named(n, value));
            (
                copies(json!({"createOnly": [{"path": "spec.x[*].v", "when": when}]})),
                changing(all(0), all(1)),
            )
        }),
        case("a long operand for every item", 20_000, |count| {
            let when = json!([{"item": "name", "sameAs": {"path": "spec.x[*].v"}}]);
            let all = |value| list(count, |n| named(n, value));
            (
                json!({"createOnly": [{"path": "spec.x[*].v", "when": when}]}),
                changing(all(0), all(1)),
            )
        }),
        case("operands", 250_000, |count| {
            let when =
                json!([{"path": "spec.x[*]", "sameAs": {"path": "spec.x[*]", "from": "incoming"}}]);
            (
                copies(json!({"when": when, "createOnly": "spec"})),
                changing_list(count / 2, |n| json!(2 * n), |n| json!(2 * n + 1)),
            )
        }),
        case("globs of conditions", 50_000, |count| {
            let globs = list(count, |n| format!("*{n:x}*q*").into());
            let when = json!([{"path": "spec.x[*]", "matches": globs}]);
            (
                json!({"when": when, "createOnly": "spec"}),
                changing_list(count, |n| json!(format!("text-{n}")), |_| json!(0)),
            )
        }),
        case("transitions", 25_000, |count| {
            let pairs = list(count, |n| json!({"from": format!("*{n:x}*q*"), "to": 1}));
            (
                json!({"createOnly": [{"path": "spec.x[*]", "transitions": pairs}]}),
                changing_list(count, |n| json!(format!("text-{n}")), |_| json!(1)),
            )
        }),
        case("steps", 100_000, |count| {
            let entry = json!({"path": "spec.x", "compare": "quantity", "allow": "increase", "maxStep": "1Ei"});
            let (old, new) = (|_| json!("1e-60"), |_| json!("0.5Ei"));
            (
                copies(json!({"createOnly": [entry]})),
                changing_list(count, old, new),
            )
        }),
        case("globs of a set", 60_000, |count| {
            let paths = list(1_000, |n| format!("spec.x[=*{n}*x*]").into());
            let (old, new) = (|n| json!(format!("a{n}")), |n| json!(format!("b{n}")));
            (
                rules(20, |_| json!({"createOnly": paths})),
                changing_list(count, old, new),
            )
        }),
        case("groups and their globs", 100_000, |count| {
            let globs = list(count, |n| format!("*{n:x}*x").into());
            let exception = json!({"name": "x", "groups": globs, "action": "allow"});
            let mut request = changing(json!(0), json!(1));
            request["userInfo"]["groups"] = list(count, |_| json!("sys:x"));
            (
                json!({"createOnly": "spec", "exceptions": [exception]}),
                request,
            )
        }),
        case("hatches", 80_000, |count| {
            let entry = json!({"path": "spec.x", "keyField": "k", "ignoreCase": true});
            let (old, new) = (|n| json!({"k": n / 2}), |n| json!({"k": n / 3}));
            (
                copies(json!({"escapeHatches": [entry]})),
                changing_list(count, old, new),
            )
        }),
        case("references", 115_000, |count| {
            let names = |prefix: &str| list(count, |n| format!("{prefix}{n:x}").into());
            let rule = json!({"references": [secrets_at("spec.x")]});
            (copies(rule), changing(names("a"), names("b")))
        }),
        case("fields taken over", 48_000, |count| {
            (
                copies(json!({"ownership": "spec"})),
                every_field_taken(count),
            )
        }),
        case("items taken over", 15_000, |count| {
            (
                copies(json!({"ownership": "spec"})),
                every_item_taken(count),
            )
        }),
        case("managers", 9_000, |count| {
            let object = |prefix: &str, value: u8| {
                let entry = |n| managed_by(&format!("{prefix}{n}"), json!({"f:spec": {}}));
                json!({"metadata": {"managedFields": list(count, entry)}, "spec": value})
            };
            (
                copies(json!({"ownership": "spec"})),
                update(object("a", 0), object("b", 1)),
            )
        }),
        case("reverts", 130_000, |count| {
            let rule = json!({"createOnly": "spec.x[name=*].v", "action": "revert"});
            (
                copies(rule),
                changing_list(count, |_| json!({"v": 0}), |_| json!({"v": 1})),
            )
        }),
        case("memory: sets within sets", 170_000, |count| {
            let within = |last: Value| {
                let mut inner = list(count, |_| json!(1e17));
                inner[0] = last;
                (0..50).fold(inner, |inner, _| json!([inner]))
            };
            let rule = json!({"createOnly": format!("spec.x{}", "[=*]".repeat(50))});
            (rule, changing(within(json!(1)), within(json!(1.0))))
        }),
        case(
            "memory: references, all to one long name",
            1_000_000,
            |count| {
                let rule = json!({"references": list(1_000, |_| secrets_at("spec.x"))});
                (
                    rule,
                    changing(json!("a".repeat(count)), json!("b".repeat(count))),
                )
            },
        ),
        case(
            "memory: stored references, in a long namespace",
            520_000,
            |count| {
                let mut entry = secrets_at("spec.x");
                entry["namespace"] = "n".repeat(63).into();
                (
                    json!({"references": [entry]}),
                    changing(list(count, |_| json!("a")), json!("b")),
                )
            },
        ),
        case(
            "memory: stored clashes, with many entries",
            100_000,
            |count| {
                let entries = list(23, |_| json!({"path": "spec.x", "reserved": "*"}));
                (
                    json!({"escapeHatches": entries}),
                    changing(list(count, Value::from), json!([0])),
                )
            },
        ),
        case("memory: empty managedFields entries", 690_000, |count| {
            let incoming = json!({"metadata": {"managedFields": list(count, |_| json!({}))}});
            (json!({"ownership": "spec"}), update(json!({}), incoming))
        }),
        case(
            "memory: a long exception's name for each rule",
            500_000,
            |count| {
                let mut settings = copies(json!({"createOnly": "spec"}));
                settings["exceptions"] =
                    json!([{"name": "x".repeat(count), "users": "*", "action": "warn"}]);
                (settings, changing(json!(0), json!(1)))
            },
        ),
        case(
            "memory: the most steps, and the most edits",
            1_040_000,
            |count| {
                let rule = json!({"createOnly": "spec.x[=*]", "action": "revert"});
                (with_rule(heavy_rules(7, ".a"), rule), most_edits(count))
            },
        ),
        case(
            "memory: the most globs in paths, and the most edits",
            1_040_000,
            |count| {
                let rule = json!({"createOnly": "spec.x[=*]", "action": "revert"});
                (with_rule(heavy_rules(5, ".a*"), rule), most_edits(count))
            },
        ),
    ]
}
