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

/// A time in each combination of the windows that rules and exceptions get. The first two are on a
/// Saturday.
pub const TIMES: [&str; 4] = [
    "2030-01-05T03:00:00Z",
    "2029-12-29T12:00:00Z",
    "2030-01-07T12:00:00Z",
    "2029-12-31T12:00:00Z",
];

/// A cluster that has random objects of the other kinds, at one of [`TIMES`].
pub fn cluster() -> impl Strategy<Value = FakeCluster> {
    (other_objects(), select(&TIMES[..]))
        .prop_map(|(objects, time)| FakeCluster::holding(objects).at(time))
}

fn during() -> impl Strategy<Value = Value> {
    one_of(json!([
        [{"days": ["Sat"]}],
        [{"from": "2030-01-01T00:00:00Z"}],
        [{"days": ["Fri"], "from": "18:00", "until": "06:00"}, {"until": "2029-12-30T00:00:00Z"}],
    ]))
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

/// A path with `sameKey`. It is valid only in an entry whose path gives its members keys.
fn keyed_subject() -> impl Strategy<Value = Value> {
    let paths = [
        "spec.*",
        "spec.b.*",
        "spec.*.b",
        "spec.a[name=*]",
        "spec.b[name=*].a",
        "spec.b[=*]",
    ];
    select(paths.to_vec()).prop_map(|path| json!({"path": path, "sameKey": true}))
}

fn request_field() -> impl Strategy<Value = Value> {
    let paths = [
        "userInfo.username",
        "userInfo.groups[*]",
        "operation",
        "dryRun",
        "options.a",
    ];
    select(paths.to_vec()).prop_map(|path| json!({"request": path}))
}

/// Any operand of an operator.
fn operand(may_be_item: bool) -> impl Strategy<Value = Value> {
    let in_other_object = (other_object(may_be_item), subject_path())
        .prop_map(|(object, path)| json!({"object": object, "path": path}));
    prop_oneof![
        6 => subject(may_be_item),
        2 => in_other_object,
        1 => request_field(),
        u32::from(may_be_item) => keyed_subject(),
    ]
    .boxed()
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
    let with_operand = (select(operators.to_vec()), operand(may_be_item))
        .prop_map(|(operator, operand)| json!({operator: operand}));
    prop_oneof![2 => with_literal, 1 => with_operand].boxed()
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
    (select(&OTHER_KINDS[..]), one_of(names), namespace()).prop_map(|(kind, name, namespace)| {
        json!({"apiVersion": OTHER_VERSION, "kind": kind, "name": name, "namespace": namespace})
    })
}

/// The `namespace` of an `object` or a list, which is mostly left out.
fn namespace() -> impl Strategy<Value = Value> {
    one_of(json!([null, null, null, null, "dev", {"path": "spec.name"}]))
}

/// An `anyObject` or a `noObject`.
pub fn list_condition(may_be_item: bool) -> impl Strategy<Value = Value> {
    let subject = prop_oneof![
        4 => subject_path().prop_map(|path| json!({"path": path})),
        u32::from(may_be_item) => keyed_subject(),
    ];
    let clause = (subject, test(may_be_item)).prop_map(|(subject, test)| merged(subject, test));
    (
        select(&["anyObject", "noObject"][..]),
        select(&OTHER_KINDS[..]),
        prop_oneof![4 => namespace(), 1 => Just(json!("*"))],
        prop::collection::vec(clause, 0..3),
    )
        .prop_map(|(key, kind, namespace, clauses)| {
            json!({key: {"apiVersion": OTHER_VERSION, "kind": kind, "namespace": namespace, "where": clauses}})
        })
}

/// Any condition. One with `item` is valid only in an entry whose path has a wildcard step.
///
/// This and its parts are boxed, since their values would otherwise overflow a test's stack.
pub fn condition(may_be_item: bool) -> impl Strategy<Value = Value> {
    let own_subject =
        || prop_oneof![4 => subject(may_be_item), u32::from(may_be_item) => keyed_subject()];
    let own = (own_subject(), test(may_be_item)).prop_map(|(a, b)| merged(a, b));
    let request = (request_field(), test(may_be_item)).prop_map(|(a, b)| merged(a, b));
    let changed = (own_subject(), any::<bool>()).prop_map(|(mut subject, changed)| {
        subject.as_object_mut().expect("a map").remove("from");
        merged(subject, json!({"changed": changed}))
    });
    let other = (other_object(may_be_item), portable_condition())
        .prop_map(|(object, condition)| merged(json!({"object": object}), condition));
    prop_oneof![8 => own, 2 => changed, 5 => other, 4 => list_condition(may_be_item), 1 => request]
        .boxed()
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
    During(Value),
}

fn addition() -> impl Strategy<Value = Addition> {
    let pick = || 0..60usize;
    let same_path = (pick(), select(&["createOnly", "mutable"][..]), when(true));
    let default_from = one_of(
        json!([{"path": "spec.b"}, {"path": "spec.a.name"}, {"item": "b"}, {"request": "userInfo.username"}, {"path": "spec.b[name=*].a", "sameKey": true}]),
    );
    prop_oneof![
        2 => when(false).prop_map(Addition::RuleWhen),
        5 => (pick(), when(true)).prop_map(|(pick, when)| Addition::EntryWhen(pick, when)),
        1 => during().prop_map(Addition::During),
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
            Addition::During(windows) => rule["during"] = windows,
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

/// A valid rule with any checks and any action, and with a `when`, a `during` or a `defaultFrom` somewhere.
pub fn conditional_rule() -> impl Strategy<Value = Value> {
    let additions = prop::collection::vec(addition(), 1..5);
    (unconditional_rule(), additions).prop_filter_map("a valid addition", |(plain, additions)| {
        let add = |rule: Value, addition: Addition| addition.added_to(rule.clone()).unwrap_or(rule);
        let rule = additions.into_iter().fold(plain.clone(), add);
        (rule != plain).then_some(rule)
    })
}
