//! Settings and objects that are as large, as deep or as unusual as they may be.

use field_guard_testkit::request::managed_by;
use serde_json::{Value, json};

const ODD_KEYS: [&str; 14] = [
    "it's",
    "\"quoted\"",
    "back\\slash",
    "line\nbreak",
    "größe",
    "键",
    "🔑",
    "in",
    "null",
    "namespace",
    "a.b/c-d",
    "__dot__",
    "(a|b)+$",
    "''' || true || '''",
];

/// Extreme rules, and writes that violate them.
pub struct Extreme {
    /// What is extreme about them.
    pub name: &'static str,
    /// The rules, without names and kinds.
    pub rules: Vec<Value>,
    /// Changes from one `spec` to another. A change from null creates the object.
    pub violations: Vec<(Value, Value)>,
}

fn times<T>(count: usize, make: impl Fn(usize) -> T) -> Vec<T> {
    (0..count).map(make).collect()
}

fn map_of(count: usize, member: impl Fn(usize) -> (String, Value)) -> Value {
    (0..count).map(member).collect()
}

fn nested(depth: usize, value: Value) -> Value {
    (0..depth).fold(value, |inner, _| json!({"a": inner}))
}

/// A key, quoted as a step of a path.
fn step(key: &str) -> String {
    format!("[\"{}\"]", key.replace('\\', "\\\\").replace('"', "\\\""))
}

/// All the extreme rules.
pub fn extremes() -> Vec<Extreme> {
    let changed = |key: &str| (json!({key: 1}), json!({key: 2}));
    let changed_below = |depth| (nested(depth, json!(1)), nested(depth, json!(2)));
    let among_thousands = |last: &str| {
        [
            times(5000, |n| format!("*-other-{n}-*")),
            vec![last.to_owned()],
        ]
        .concat()
    };
    let deep_path = format!("spec{}", ".a".repeat(62));
    let mut extremes = vec![
        Extreme {
            name: "500 rules, each with its own names and namespaces",
            rules: times(
                500,
                |n| json!({"names": ["*a*", format!("n{n}-*")], "namespaces": ["dev", format!("ns-{n}")], "createOnly": format!("spec.k{n}"), "action": if n % 2 == 0 { "deny" } else { "revert" }}),
            ),
            violations: vec![changed("k0"), changed("k499")],
        },
        Extreme {
            name: "5,000 paths",
            rules: times(
                5,
                |rule| json!({"createOnly": times(1000, |n| format!("spec.k{}.a", rule * 1000 + n))}),
            ),
            violations: vec![(json!({"k4999": {"a": 1}}), json!({"k4999": {"a": 2}}))],
        },
        Extreme {
            name: "300 rules on the same large values",
            rules: times(
                300,
                |n| json!({"names": ["*", format!("n{n}")], "createOnly": ["spec.text", "spec.list", "spec.map", "spec.items[name=*].a"]}),
            ),
            violations: vec![changed("text")],
        },
        Extreme {
            name: "300 paths through one list",
            rules: vec![json!({"createOnly": times(300, |n| format!("spec.items[name=*].k{n}"))})],
            violations: vec![(
                json!({"items": [{"name": "a", "k299": 1}]}),
                json!({"items": [{"name": "a", "k299": 2}]}),
            )],
        },
        Extreme {
            name: "every step of a deep path, each in its own rule",
            rules: times(
                62,
                |n| json!({"names": ["*", format!("n{n}")], "createOnly": format!("spec{}", ".a".repeat(n + 1))}),
            ),
            violations: vec![changed_below(62)],
        },
        Extreme {
            name: "two lists, as deep down as the filter looks",
            rules: vec![json!({"createOnly": "spec.a.a.a.a.a[*].a[*].k"})],
            violations: vec![(
                nested(5, json!([{"a": [{"k": 1}]}])),
                nested(5, json!([{"a": [{"k": 2}]}])),
            )],
        },
        Extreme {
            name: "300 ownership rules with their own managers",
            rules: times(
                300,
                |n| json!({"ownership": [{"path": [format!("spec.k{n}"), "spec.map"], "ownedBy": ["*", format!("m{n}-*")], "takenBy": ["sec*", format!("t{n}")]}]}),
            ),
            violations: vec![changed("k299")],
        },
        Extreme {
            name: "globs, hatches and references on large values",
            rules: times(100, |n| {
                json!({
                    "forbidden": [format!("spec.map[\"x{n}-*\"]"), format!("spec.items[*].x{n}")],
                    "escapeHatches": [{"path": ["spec.map", "spec.list"], "reserved": format!("x{n}*")}],
                    "references": [{"path": "spec.items[*].name", "targets": [{"apiVersion": "v1", "kind": "Secret"}]}],
                    "when": [{"path": "spec.text", "notIn": [format!("x{n}")]}],
                })
            }),
            violations: vec![(json!({}), json!({"map": {"x99-a": 1}}))],
        },
        Extreme {
            name: "5,000 names and namespaces",
            rules: vec![
                json!({"names": among_thousands("*a*"), "namespaces": among_thousands("dev"), "createOnly": "spec.a"}),
            ],
            violations: vec![changed("a")],
        },
    ];
    for (check, deep, odd) in [
        ("createOnly", "a frozen path of 63 steps", "frozen odd keys"),
        (
            "forbidden",
            "a forbidden path of 63 steps",
            "forbidden odd keys",
        ),
        ("ownership", "an owned path of 63 steps", "owned odd keys"),
    ] {
        extremes.push(Extreme {
            name: deep,
            rules: vec![json!({check: deep_path})],
            violations: vec![changed_below(62)],
        });
        extremes.push(Extreme {
            name: odd,
            rules: vec![json!({check: ODD_KEYS.map(|key| format!("spec{}", step(key))), "names": ["violated-*", "it's", "größe", "(a|b+$*"]})],
            violations: ODD_KEYS.map(changed).to_vec(),
        });
    }
    extremes.push(Extreme {
        name: "15 rules that each compare a long text",
        rules: times(15, |n| json!({"names": ["*", format!("n{n}")], "createOnly": "spec.text", "when": [{"path": "spec.text", "notIn": [format!("x{n}")]}]})),
        violations: vec![changed("text")],
    });
    extremes.extend([5, 60].map(permissive_loops));
    extremes.extend([
        full_loops("loops that run to their end, in 1 rule", 1),
        full_loops("loops that run to their end, in 6 rules", 6),
        full_loops("loops that run to their end, in 30 rules", 30),
    ]);
    extremes
}

/// Lists and maps as long as the filter will search, with the violation at their very end. The more
/// rules there are, the sooner the filter must give up its loops to stay within the cost limit.
fn full_loops(name: &'static str, rules: usize) -> Extreme {
    let guarded = format!("k{}", rules - 1);
    let leaf = |free: u8, is_last: bool| {
        let mut leaf = json!({"free": free});
        if is_last && free > 0 {
            leaf[&guarded] = json!(1);
        }
        leaf
    };
    let lists = |length: usize, free: u8| {
        let leaves = |outer| {
            times(length, |inner| {
                leaf(free, outer + inner == 2 * (length - 1))
            })
        };
        json!({"items": times(length, |outer| json!({"items": leaves(outer)}))})
    };
    let maps = |free: u8| {
        let key = |n: usize| format!("{}{n:02}", "x".repeat(60));
        let leaves = |outer| map_of(64, |inner| (key(inner), leaf(free, outer + inner == 126)));
        json!({"map": map_of(64, |outer| (key(outer), leaves(outer)))})
    };
    let long_key = |value: u8| json!({"map": {"x".repeat(200_000): {"x": {&guarded: value}}}});
    let rule = |n| {
        let paths = [
            format!("spec.items[*].items[*].k{n}"),
            format!(r#"spec.map["*x*"]["x*"].k{n}"#),
        ];
        json!({"forbidden": paths})
    };
    Extreme {
        name,
        rules: times(rules, rule),
        violations: vec![
            (lists(16, 0), lists(16, 1)),
            (maps(0), maps(1)),
            (long_key(1), long_key(2)),
            (Value::Null, lists(64, 1)),
            (Value::Null, maps(1)),
        ],
    }
}

/// Lists and maps as long as the filter will search for permitted changes. Each rule permits its
/// change, so that all of their loops run, except the last rule.
fn permissive_loops(rules: usize) -> Extreme {
    let growing =
        |path: &str, allow: Value| json!({"path": path, "compare": "quantity", "allow": allow});
    let entries = [
        json!({"path": "spec.list[=*]", "allow": ["add", "remove"]}),
        json!({"path": "spec.named[name=*]", "allow": ["add", "remove"]}),
        growing("spec.map.*", json!(["add", "increase"])),
        growing(
            "spec.items[name=*].sizes.*",
            json!(["add", "remove", "increase"]),
        ),
        growing(
            "spec.items[name=*].sizes.k0",
            json!(["add", "remove", "increase"]),
        ),
    ];
    // Rules with the same checks would share one test.
    let rule =
        |n: usize| json!({"createOnly": [&entries[n % entries.len()], format!("spec.k{n}")]});
    let mut all = times(rules, rule);
    all.push(json!({"createOnly": "spec.last"}));
    let spec = |n: usize| {
        let sizes = map_of(64, |key| (format!("k{key}"), json!(format!("{n}Gi"))));
        let name = |item: usize| format!("{}{}", "x".repeat(200), item + n);
        json!({
            "list": times(128, name),
            "named": times(128, |item| json!({"name": name(item)})),
            "map": sizes,
            "items": times(16, |item| json!({"name": item, "sizes": sizes})),
            "last": n,
        })
    };
    Extreme {
        name: "permitted changes in the longest lists and maps",
        rules: all,
        violations: vec![(spec(1), spec(2))],
    }
}

/// Objects that are expensive for a filter to read, each with its name.
pub fn large_objects() -> Vec<(&'static str, Value)> {
    let keys = |count| map_of(count, |n| (format!("k{n}"), json!(n)));
    let text = json!("x".repeat(1_000_000));
    let manager = |n| {
        let mut entry = managed_by(&format!("m{n}"), json!({"f:spec": {format!("f:k{n}"): {}}}));
        entry["apiVersion"] = json!("example.com/v1");
        entry
    };
    vec![
        ("a-long-text", json!({"spec": {"text": text}})),
        ("a-long-text-deep-down", json!({"spec": nested(62, text)})),
        (
            "a-long-list",
            json!({"spec": {"list": times(150_000, |n| n % 10)}}),
        ),
        (
            "a-list-for-a-spec",
            json!({"spec": times(30_000, |n| json!({"k0": n}))}),
        ),
        (
            "many-items",
            json!({"spec": {"items": times(20_000, |n| json!({"name": format!("i{n}"), "a": n}))}}),
        ),
        ("many-keys", json!({"spec": {"map": keys(10_000)}})),
        (
            "many-managers",
            json!({"metadata": {"managedFields": times(500, manager)}, "spec": keys(500)}),
        ),
    ]
}
