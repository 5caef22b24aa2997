//! Random conditions, the rules that have them, and the other objects that they read.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::objects::{object, one_of};
use super::rules::{create_only_entry, is_valid, path, unconditional_rule};
use crate::cluster::FakeCluster;

/// The kinds that conditions read. With two, one may fail while the other answers.
pub const OTHER_KINDS: [&str; 2] = ["Pool", "Zone"];
const OTHER_VERSION: &str = "other.example.com/v1";

/// The most entries that a rule with overlapping entries has.
const MAX_OVERLAPPING_ENTRIES: usize = 4;

/// The checks whose entries may have a `when`.
const WITH_ENTRIES: [&str; 6] = [
    "createOnly",
    "mutable",
    "ownership",
    "forbidden",
    "references",
    "escapeHatches",
];

/// Objects of each other kind, named as two of the three names that list items have.
pub fn other_objects() -> impl Strategy<Value = Vec<Value>> {
    prop::array::uniform4(object()).prop_map(|objects| {
        let names = OTHER_KINDS
            .into_iter()
            .flat_map(|kind| [(kind, "x"), (kind, "y")]);
        let named = |(mut object, (kind, name)): (Value, (&str, &str))| {
            object["apiVersion"] = OTHER_VERSION.into();
            object["kind"] = kind.into();
            object["metadata"] = json!({"name": name, "namespace": "dev"});
            object
        };
        objects.into_iter().zip(names).map(named).collect()
    })
}

/// A cluster that has random objects of the other kinds.
pub fn cluster() -> impl Strategy<Value = FakeCluster> {
    other_objects().prop_map(FakeCluster::holding)
}

/// The same cluster, in which lookups of some of the other kinds fail.
pub fn unreachable(cluster: &FakeCluster, kinds: &[&str]) -> FakeCluster {
    kinds.iter().fold(cluster.clone(), |cluster, kind| {
        let kind = format!("{OTHER_VERSION}/{kind}");
        cluster.failing(&kind, "ServiceError: client error (Connect)")
    })
}

/// The path that a condition reads. It is often short, so that it selects something, and conditions
/// hold as well as fail.
fn subject_path() -> impl Strategy<Value = String> {
    let short = select(&["spec.a", "spec.b", "spec.name", "spec.*"][..]);
    prop_oneof![short.prop_map(str::to_owned), path()]
}

/// `{path}` or, in an entry, perhaps `{item}`; either may have a `from`.
fn subject(may_be_item: bool) -> impl Strategy<Value = Value> {
    let item = select(&["a", "b", "name", "*", "a[=*]"][..]);
    let from = one_of(json!([null, null, "stored", "incoming"]));
    (subject_path(), item, any::<bool>(), from).prop_map(move |(path, item, is_item, from)| {
        let mut subject = if may_be_item && is_item {
            json!({"item": item})
        } else {
            json!({"path": path})
        };
        if !from.is_null() {
            subject["from"] = from;
        }
        subject
    })
}

/// An operator with what it takes, and perhaps `compare`. All but `changed`.
fn test(may_be_item: bool) -> impl Strategy<Value = Value> {
    let with_literal = one_of(json!([
        {"in": ["x", 1, true]},
        {"in": ["x", "1Gi"], "compare": "ignoreCase"},
        {"in": ["1Gi"], "compare": "quantity"},
        {"notIn": ["x", "y"]},
        {"notIn": [0, false, ""]},
        {"matches": ["x*", "*Gi"]},
        {"notMatches": ["*"]},
        {"exists": true},
        {"exists": true},
        {"exists": false},
        {"below": 2},
        {"atMost": "1Gi", "compare": "quantity"},
        {"atLeast": 1},
        {"above": "1.2", "compare": "version"},
    ]));
    let operators = ["sameAs", "notSameAs", "below", "atMost", "atLeast", "above"];
    let with_operand = (select(operators.to_vec()), subject(may_be_item))
        .prop_map(|(operator, operand)| json!({operator: operand}));
    prop_oneof![2 => with_literal, 1 => with_operand]
}

fn merged(mut first: Value, second: Value) -> Value {
    let members = second.as_object().expect("a map").clone();
    first.as_object_mut().expect("a map").extend(members);
    first
}

/// A condition with a `path` and no `from`, which could as well be about another object.
pub fn portable_condition() -> impl Strategy<Value = Value> {
    (subject_path(), test(false)).prop_map(|(path, test)| merged(json!({"path": path}), test))
}

fn other_object(may_be_item: bool) -> impl Strategy<Value = Value> {
    let by_item = if may_be_item {
        json!({"item": "name"})
    } else {
        json!("y")
    };
    let names = json!(["x", "x", "z", by_item, {"path": "spec.name", "from": "incoming"}]);
    (select(&OTHER_KINDS[..]), one_of(names))
        .prop_map(|(kind, name)| json!({"apiVersion": OTHER_VERSION, "kind": kind, "name": name}))
}

/// Any condition. One with `item` is valid only in an entry whose path has a wildcard step.
pub fn condition(may_be_item: bool) -> impl Strategy<Value = Value> {
    let own = (subject(may_be_item), test(may_be_item)).prop_map(|(a, b)| merged(a, b));
    let changed = (subject(may_be_item), any::<bool>()).prop_map(|(mut subject, changed)| {
        subject.as_object_mut().expect("a map").remove("from");
        merged(subject, json!({"changed": changed}))
    });
    let other = (other_object(may_be_item), portable_condition())
        .prop_map(|(object, condition)| merged(json!({"object": object}), condition));
    prop_oneof![4 => own, 1 => changed, 3 => other]
}

fn when(may_be_item: bool) -> impl Strategy<Value = Value> {
    let count = prop_oneof![3 => Just(1), 1 => Just(2)];
    (prop::array::uniform2(condition(may_be_item)), count)
        .prop_map(|(conditions, count)| json!(conditions[..count]))
}

/// Something to add to a rule. A number picks one of the entries that could take it.
#[derive(Clone, Debug)]
enum Addition {
    RuleWhen(Value),
    EntryWhen(usize, Value),
    /// A path of `createOnly` again, under this key and with a `when`, so that entries tie.
    SamePath(usize, &'static str, Value),
    DefaultFrom(usize, Value),
}

fn addition() -> impl Strategy<Value = Addition> {
    let pick = || 0..60usize;
    let same_path = (pick(), select(&["createOnly", "mutable"][..]), when(true));
    let default_from = one_of(json!([{"path": "spec.b"}, {"path": "spec.a.name"}, {"item": "b"}]));
    prop_oneof![
        2 => when(false).prop_map(Addition::RuleWhen),
        5 => (pick(), when(true)).prop_map(|(pick, when)| Addition::EntryWhen(pick, when)),
        3 => same_path.prop_map(|(pick, key, when)| Addition::SamePath(pick, key, when)),
        1 => (pick(), default_from).prop_map(|(pick, default_from)| Addition::DefaultFrom(pick, default_from)),
    ]
}

/// One of the entries under some keys of a rule, in its long form.
fn entry<'r>(rule: &'r mut Value, keys: &[&str], pick: usize) -> Option<&'r mut Value> {
    let mut all = Vec::new();
    for (key, entries) in rule.as_object_mut()? {
        if keys.contains(&key.as_str()) {
            if entries.is_string() {
                *entries = json!([entries]);
            }
            all.extend(entries.as_array_mut()?);
        }
    }
    let entry = all.swap_remove(pick.checked_rem(all.len())?);
    if entry.is_string() {
        *entry = json!({"path": entry});
    }
    Some(entry)
}

impl Addition {
    /// The rule with this in it, if that is valid.
    fn added_to(self, mut rule: Value) -> Option<Value> {
        match self {
            Addition::RuleWhen(when) => rule["when"] = when,
            Addition::EntryWhen(pick, when) => {
                entry(&mut rule, &WITH_ENTRIES, pick)?["when"] = when
            }
            Addition::DefaultFrom(pick, default_from) => {
                entry(&mut rule, &["createOnly"], pick)?["defaultFrom"] = default_from;
            }
            Addition::SamePath(pick, key, when) => {
                let path = entry(&mut rule, &["createOnly"], pick)?["path"].clone();
                let mut same_path = json!({"path": path, "when": when});
                if key == "createOnly" {
                    same_path["allow"] = json!(["set", "increase"]);
                }
                rule[key].as_array_mut()?.push(same_path);
            }
        }
        is_valid(&rule).then_some(rule)
    }
}

/// A valid rule whose entries overlap on a few fields. Each entry may depend on whether its own
/// Pool exists: the first on `p0`, the second on `p1`, and so on.
pub fn contested_rule() -> impl Strategy<Value = Value> {
    let paths = [
        "spec",
        "spec.*",
        "spec.a",
        "spec.a",
        "spec.a.*",
        "spec.a.b",
        "spec.*.b",
        "spec.a[name=*]",
        "spec.a[name=x]",
        "spec.a[name=*].b",
        "spec.*[=*]",
        "spec.*[=x]",
    ];
    let keys = [
        "createOnly",
        "createOnly",
        "createOnly",
        "mutable",
        "mutable",
        "ownership",
    ];
    let entry = (
        select(keys.to_vec()),
        select(paths.to_vec()),
        create_only_entry(),
        prop::bool::weighted(0.7),
    );
    let rule = prop::collection::vec(entry, 2..=MAX_OVERLAPPING_ENTRIES).prop_map(|entries| {
        let mut rule = json!({"createOnly": [], "mutable": [], "ownership": []});
        for (number, (key, path, options, has_when)) in entries.into_iter().enumerate() {
            let mut entry = if key == "createOnly" { options } else { json!({}) };
            entry["path"] = path.into();
            if has_when {
                let pool = json!({"apiVersion": OTHER_VERSION, "kind": "Pool", "name": format!("p{number}")});
                entry["when"] = json!([{"object": pool, "path": "metadata.name", "exists": true}]);
            }
            rule[key].as_array_mut().expect("a list").push(entry);
        }
        rule
    });
    rule.prop_filter("a valid rule", is_valid)
}

/// A cluster for each way in which the conditions of a rule with overlapping entries can come out.
pub fn every_contest() -> impl Iterator<Item = FakeCluster> {
    (0..1 << MAX_OVERLAPPING_ENTRIES).map(|bits: usize| {
        let pool = |number| json!({"apiVersion": OTHER_VERSION, "kind": "Pool", "metadata": {"name": format!("p{number}")}});
        let existing = (0..MAX_OVERLAPPING_ENTRIES).filter(|number| bits >> number & 1 == 1);
        FakeCluster::holding(existing.map(pool).collect())
    })
}

/// A valid rule with any checks and any action, and with a `when` or a `defaultFrom` somewhere.
pub fn conditional_rule() -> impl Strategy<Value = Value> {
    let additions = prop::collection::vec(addition(), 1..5);
    (unconditional_rule(), additions).prop_filter_map("a valid addition", |(plain, additions)| {
        let add = |rule: Value, addition: Addition| addition.added_to(rule.clone()).unwrap_or(rule);
        let rule = additions.into_iter().fold(plain.clone(), add);
        (rule != plain).then_some(rule)
    })
}
