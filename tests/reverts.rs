//! A revert undoes the violations and nothing else, by a model that shares no code with the policy.
//!
//! The objects have a map, a list paired by key, a list paired by position, and the last inside the
//! second. An object is compared as its scalars, each under the path that a message would print.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_testkit::engine::{Engine, Native, verdict_for_the_command, words};
use field_guard_testkit::generate::{is_valid, seeded};
use field_guard_testkit::request::{one_rule, update};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Map, Value, json};

type Scalars = BTreeMap<String, Value>;

/// A map of some of these members, which is never empty.
fn map_of(members: Vec<(&'static str, BoxedStrategy<Value>)>) -> BoxedStrategy<Value> {
    let optional = |(key, values): (&'static str, BoxedStrategy<Value>)| {
        prop::option::weighted(0.8, values.prop_map(move |value| (key.to_owned(), value)))
    };
    let members: Vec<_> = members.into_iter().map(optional).collect();
    members
        .prop_map(|members| members.into_iter().flatten().collect::<Map<_, _>>())
        .prop_filter("not empty", |map| !map.is_empty())
        .prop_map(Value::from)
        .boxed()
}

fn spec() -> BoxedStrategy<Value> {
    let number = || (0..3).prop_map(Value::from).boxed();
    let pair = || map_of(vec![("a", number()), ("b", number())]);
    let by_position = || {
        prop::collection::vec(pair(), 1..4)
            .prop_map(Value::from)
            .boxed()
    };
    let disk = map_of(vec![
        ("a", number()),
        ("net", pair()),
        ("hosts", by_position()),
    ]);
    let names = subsequence(vec!["x", "y", "z"], 1..=3).prop_shuffle();
    let disks = (names, prop::collection::vec(disk, 3)).prop_map(|(names, disks)| {
        let named = names.into_iter().zip(disks).map(|(name, mut disk)| {
            disk["name"] = name.into();
            disk
        });
        named.collect::<Value>()
    });
    map_of(vec![
        ("a", number()),
        ("net", map_of(vec![("a", number()), ("net", pair())])),
        ("hosts", by_position()),
        ("disks", disks.boxed()),
    ])
}

/// A value that takes some of its parts from one value, and the rest from another.
fn mixed(own: &Value, other: &Value, choices: &mut impl Iterator<Item = u8>) -> Value {
    match (own, other, choices.next().unwrap_or(0)) {
        (_, _, 0..=1) => own.clone(),
        (Value::Object(own), Value::Object(other), 2..=8) => {
            let members = own.iter().map(|(key, value)| match other.get(key) {
                Some(other) if key != "name" => (key.clone(), mixed(value, other, choices)),
                _ => (key.clone(), value.clone()),
            });
            members.collect::<Map<_, _>>().into()
        }
        (Value::Array(own), Value::Array(other), 2..=7) => {
            let items = own.iter().zip(other.iter().cycle());
            let is_named = |item: &Value| item.get("name").is_some();
            let mix = |(own, other): (&Value, &Value)| {
                let mut item = mixed(own, other, choices);
                if is_named(own) {
                    item["name"] = own["name"].clone();
                }
                item
            };
            items.map(mix).collect()
        }
        _ => other.clone(),
    }
}

fn change() -> impl Strategy<Value = (Value, Value)> {
    (spec(), spec(), prop::collection::vec(0..10u8, 64)).prop_map(|(old, other, choices)| {
        let new = mixed(&old, &other, &mut choices.into_iter());
        (json!({"spec": old}), json!({"spec": new}))
    })
}

fn rule() -> impl Strategy<Value = Value> {
    let paths = vec![
        "spec",
        "spec.a",
        "spec.net.a",
        "spec.net.net",
        "spec.net.net.b",
        "spec.hosts",
        "spec.hosts.a",
        "spec.hosts[*].b",
        "spec.disks[name=*]",
        "spec.disks[name=x].a",
        "spec.disks[name=*].net.a",
        "spec.disks[name=*].hosts.a",
    ];
    let allow = select(vec![
        json!([]),
        json!([]),
        json!(["increase"]),
        json!(["set"]),
    ]);
    let entries = (
        subsequence(paths.clone(), 1..4),
        prop::collection::vec(allow, 3),
    );
    (entries, subsequence(paths, 0..2))
        .prop_map(|((paths, allow), mutable)| {
            let entries = paths.into_iter().zip(allow);
            let entries = entries.map(|(path, allow)| json!({"path": path, "allow": allow}));
            // No object has this field. The path makes every rule pair the disks by name.
            let pairing = json!("spec.disks[name=*].absent");
            json!({"createOnly": entries.chain([pairing]).collect::<Value>(), "mutable": mutable})
        })
        .prop_filter("a valid rule", is_valid)
}

fn scalars(object: &Value) -> Scalars {
    fn collect(value: &Value, path: String, all: &mut Scalars) {
        match value {
            Value::Object(map) => map
                .iter()
                .for_each(|(key, member)| collect(member, format!("{path}.{key}"), all)),
            Value::Array(items) => {
                for (position, item) in items.iter().enumerate() {
                    let by_name = item["name"].as_str().map(|name| format!("name={name}"));
                    let step = by_name.unwrap_or_else(|| position.to_string());
                    collect(item, format!("{path}[{step}]"), all);
                }
            }
            scalar => drop(all.insert(path, scalar.clone())),
        }
    }
    let mut all = Scalars::new();
    collect(&object["spec"], "spec".to_owned(), &mut all);
    all
}

fn is_within(path: &str, outer: &str) -> bool {
    let rest = path.strip_prefix(outer);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// The paths of the list items that a path goes through, the outermost first.
fn items_in(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices(']').map(|(end, _)| &path[..=end])
}

/// The expected result of a revert, worked out from the violations that a denial lists.
struct RevertModel {
    old: Scalars,
    new: Scalars,
    /// The violations' paths, or the paths of the added and removed items that they are in.
    undone: Vec<String>,
}

impl RevertModel {
    fn new(rule: &Value, old: &Value, new: &Value) -> RevertModel {
        let denial =
            verdict_for_the_command(&one_rule(rule.clone()), &update(old.clone(), new.clone()));
        let (old, new) = (scalars(old), scalars(new));
        let has = |object: &Scalars, item: &str| object.keys().any(|path| is_within(path, item));
        let undone = denial.violations.iter().map(|violation| {
            let mut items = items_in(&violation.path);
            let added_or_removed = items.find(|item| has(&old, item) != has(&new, item));
            added_or_removed.unwrap_or(&violation.path).to_owned()
        });
        let undone = undone.collect();
        RevertModel { old, new, undone }
    }

    fn is_undone(&self, path: &str) -> bool {
        self.undone.iter().any(|undone| is_within(path, undone))
    }

    fn expected(&self) -> Scalars {
        let stored = self.old.iter().filter(|(path, _)| self.is_undone(path));
        let incoming = self.new.iter().filter(|(path, _)| !self.is_undone(path));
        (stored
            .chain(incoming)
            .map(|(path, value)| (path.clone(), value.clone())))
        .collect()
    }

    /// Whether each list that is paired by position, and has a violation, can be reverted.
    fn is_revertible(&self) -> bool {
        let mut lists = self.undone.iter().filter_map(|path| {
            let (before, _) = path.split_once("hosts[")?;
            Some(format!("{before}hosts"))
        });
        lists.all(|list| {
            let in_list = |object: &'_ Scalars| -> Vec<String> {
                object
                    .keys()
                    .filter(|path| is_within(path, &list))
                    .cloned()
                    .collect()
            };
            let items = |paths: &[String]| {
                let items = paths.iter().filter_map(|path| items_in(path).last());
                items.collect::<BTreeSet<_>>().len()
            };
            let (old, new) = (in_list(&self.old), in_list(&self.new));
            let mut changed = [old.clone(), new.clone()].concat();
            changed.retain(|path| self.old.get(path) != self.new.get(path));
            changed.iter().all(|path| self.is_undone(path))
                || (items(&old) == items(&new) && items(&changed) == 1)
        })
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn outside_the_violations_the_stored_object_is_the_incoming_one(mut rule in rule(), (old, new) in change()) {
        let model = RevertModel::new(&rule, &old, &new);
        prop_assume!(!model.undone.is_empty());
        rule["action"] = "revert".into();
        let response = Native.judge(&one_rule(rule), &update(old, new));
        if model.is_revertible() {
            prop_assert!(response["accepted"] == true, "{response}");
            prop_assert_eq!(scalars(&response["mutated_object"]), model.expected());
        } else {
            prop_assert!(response["accepted"] == false, "{response}");
            prop_assert!(words(&response).contains("pair that list by a key"), "{response}");
        }
    }
}
