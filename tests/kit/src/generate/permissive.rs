//! Rules whose entries allow some changes, and updates on both sides of what they allow.
//!
//! The general generators seldom give an entry a value of the type that its `allow` is about. These
//! give each field of `spec` a usual type, and now and then a wrong one.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, subsequence};
use serde_json::{Value, json};

use super::objects::one_of;
use super::rules::is_valid;

/// The paths into the objects of [`near_update`]. They are also those of a Pod.
const PATHS: &[&str] = &[
    "spec",
    "spec.*",
    "spec.containers",
    "spec.containers.image",
    "spec.priority",
    "spec.hostname",
    "spec.overhead",
    "spec.overhead.cpu",
    "spec.overhead.*",
    "spec.overhead[\"c*\"]",
    "spec.securityContext.supplementalGroups",
    "spec.securityContext.supplementalGroups[=*]",
    "spec.tolerations[=*]",
    "spec.containers[name=*]",
    "spec.containers[name=*].image",
    "spec.containers[name=a].image",
    "spec.containers[name=*].args[*]",
    "spec.containers[name=*].args[0]",
    "spec.containers[name=*].command[=*]",
    "spec.containers[name=*].command[=x*]",
    "spec.containers[name=*].ports[containerPort=*,protocol=*]",
    "spec.containers[name=*].resources.limits",
    "spec.containers[name=*].resources.limits.cpu",
    "spec.containers[name=*].resources.*.cpu",
    "spec.initContainers[0].image",
    "spec.initContainers[1].resources.limits.cpu",
    "spec.initContainers[*].image",
    "spec.initContainers[*].resources.limits.*",
];

/// A valid rule with `createOnly`, most of whose entries have an `allow`.
pub fn permissive_rule() -> impl Strategy<Value = Value> {
    let allow = [
        "set", "unset", "change", "increase", "decrease", "add", "remove",
    ];
    let options = one_of(json!([
        {}, {}, {}, {}, {},
        {"compare": "quantity"}, {"compare": "quantity"}, {"compare": "quantity"},
        {"compare": "ignoreCase"},
        {"compare": "version"},
        {"zeroIsUnset": true},
        {"zeroIsUnset": true, "compare": "quantity"},
        {"emptyIsValue": true},
        {"default": 1},
        {"defaultFrom": {"path": "spec.priority"}},
        {"maxStep": 1},
        {"maxStepDown": 1},
        {"compare": "cidr"},
        {"when": [{"path": "spec.hostname", "in": ["x"]}]},
    ]));
    // The first paths cover so much that most changes under them violate the rule.
    let narrow = &PATHS[4..];
    let paths = prop_oneof![
        1 => subsequence(PATHS, 1),
        5 => subsequence(narrow, 1),
        2 => subsequence(narrow, 2..5),
    ];
    let entry = (paths, subsequence(allow.to_vec(), 0..6), options)
        .prop_map(|(paths, allow, mut entry)| {
            (entry["path"], entry["allow"]) = (json!(paths), json!(allow));
            entry
        })
        .prop_filter("a valid entry", |entry| {
            is_valid(&json!({"createOnly": [entry]}))
        });
    let mutable = prop_oneof![3 => Just(Vec::new()), 1 => subsequence(PATHS, 1)];
    (vec(entry, 1..4), mutable)
        .prop_map(|(entries, mutable)| json!({"createOnly": entries, "mutable": mutable}))
        .prop_filter("a valid rule", is_valid)
}

/// A stored `spec`, and an incoming one that is one or two edits away. If `is_typed`, both can be
/// decoded as a PodSpec.
pub fn near_update(is_typed: bool) -> impl Strategy<Value = (Value, Value)> {
    let edits = |count| vec(any::<[Index; 3]>(), count);
    (edits(0..5), prop_oneof![3 => edits(1..2), 1 => edits(2..4)]).prop_map(
        move |(before, between)| {
            let edited = |spec, edits: &[[Index; 3]]| {
                let edit = |spec, choices| edit(spec, choices, is_typed);
                edits.iter().copied().fold(spec, edit)
            };
            let old = edited(usual_spec(), &before);
            (old.clone(), edited(old, &between))
        },
    )
}

fn container(name: &str) -> Value {
    json!({
        "name": name,
        "image": "x",
        "args": ["x", "y"],
        "command": ["x", "y"],
        "ports": [{"containerPort": 1, "protocol": "x"}],
        "resources": {"limits": {"cpu": "2", "memory": "1Gi"}},
    })
}

fn usual_spec() -> Value {
    json!({
        "priority": 1,
        "hostname": "x",
        "overhead": {"cpu": "2", "memory": "1Gi"},
        "securityContext": {"supplementalGroups": [1, 2]},
        "tolerations": [{"key": "x"}],
        "containers": [container("a"), container("b")],
        "initContainers": [container("a")],
    })
}

/// Makes one edit, at a place that is chosen from all of a value's fields and items.
fn edit(mut spec: Value, [place, kind, choice]: [Index; 3], is_typed: bool) -> Value {
    let mut pointers = Vec::new();
    collect_pointers(&spec, "", &mut pointers);
    if pointers.is_empty() {
        return usual_spec();
    }
    let pointer = place.get(&pointers);
    let (parent, key) = pointer.rsplit_once('/').expect("a pointer below the root");
    let value = spec.pointer(pointer).expect("a value").clone();
    let replacement = choice.get(&replacements(key, &value, is_typed)).clone();
    match (spec.pointer_mut(parent).expect("a parent"), kind.index(6)) {
        (Value::Object(map), 0) => drop(map.remove(key)),
        (Value::Array(items), kind @ 0..4) => {
            let position: usize = key.parse().expect("a position");
            match kind {
                0 => drop(items.remove(position)),
                1 => items.insert(position, replacement),
                2 => items.push(replacement),
                _ => items.swap(0, position),
            }
        }
        _ => *spec.pointer_mut(pointer).expect("a value") = replacement,
    }
    spec
}

fn collect_pointers(value: &Value, pointer: &str, pointers: &mut Vec<String>) {
    let members = value.as_object().into_iter().flatten();
    let items = value.as_array().into_iter().flatten().enumerate();
    let members = members.map(|(key, member)| (key.clone(), member));
    for (key, child) in members.chain(items.map(|(position, item)| (position.to_string(), item))) {
        let pointer = format!("{pointer}/{key}");
        collect_pointers(child, &pointer, pointers);
        pointers.push(pointer);
    }
}

/// The values that may take the place of one under `key`.
fn replacements(key: &str, value: &Value, is_typed: bool) -> Vec<Value> {
    let with = |key: &str, member: Value| {
        let mut map = value.clone();
        map[key] = member;
        map
    };
    let alike = match value {
        Value::String(_) if ["cpu", "memory"].contains(&key) => json!([
            "0",
            "2",
            "3",
            "1500m",
            "2.5",
            "1Gi",
            "1024Mi",
            "2Gi",
            "1G",
            "10E",
            "20Ei",
            "2.0000000001",
            "2.0000000002",
        ]),
        Value::String(_) => json!(["", "a", "b", "c", "A", "x", "X", "xx", "y"]),
        Value::Number(_) => json!([-1, 0, 1, 2, 3]),
        Value::Object(map) if map.contains_key("name") => {
            json!([value, container("a"), container("c"), {"name": "d"}, with("name", json!("A"))])
        }
        Value::Object(map) if map.contains_key("containerPort") => {
            json!([value, with("containerPort", json!(2)), {"containerPort": 1}])
        }
        Value::Object(map) if map.contains_key("key") => json!([value, {"key": "y"}]),
        Value::Object(_) if ["limits", "overhead"].contains(&key) => {
            json!([with("cpu", json!("3")), with("core", json!("1")), {"cpu": "1", "memory": "2Gi"}])
        }
        _ => json!([value]),
    };
    let odd = json!([
        null, [], [null], {}, "", "1", 0, 1.5, 2, false, [{"cpu": "2"}], {"a": 1},
        9_007_199_254_740_993_i64, 9_007_199_254_740_992.0,
    ]);
    let [alike, odd] = [alike, odd].map(|list| list.as_array().expect("a list").clone());
    if is_typed {
        return alike;
    }
    // Most edits keep the type.
    let mut all: Vec<Value> = alike.iter().cycle().take(2 * odd.len()).cloned().collect();
    all.extend(odd);
    all
}
