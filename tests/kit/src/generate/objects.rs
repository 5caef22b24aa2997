//! Random objects, and random updates of them.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Map, Value, json};

use crate::request::managed_by;

const KEYS: [&str; 3] = ["a", "b", "name"];

/// One item of a JSON list.
pub(super) fn one_of(list: Value) -> impl Strategy<Value = Value> {
    select(list.as_array().expect("a list").clone())
}

/// A small JSON value: a scalar, a map, a list, or a list of named items.
pub fn value() -> impl Strategy<Value = Value> {
    let scalar = one_of(json!([
        null,
        true,
        false,
        0,
        1,
        2,
        1.5,
        "",
        "x",
        "X",
        "y",
        "1Gi",
        "1024Mi",
        "2Gi",
        "1.2",
        "1.4.1",
        "x:1.2",
        "y:2",
        "10.0.0.0/8",
        "10.1.0.0/16"
    ]));
    scalar.prop_recursive(3, 24, 3, |inner| {
        prop_oneof![
            2 => map_of(inner.clone()),
            1 => prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            2 => prop::collection::vec(named_item(inner), 0..4).prop_map(Value::from),
        ]
    })
}

fn map_of(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    let members = prop::collection::btree_map(select(&KEYS[..]), values, 0..=3);
    members.prop_map(|members| json!(members))
}

fn named_item(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    (map_of(values), select(&["x", "y", "z"][..])).prop_map(|(mut item, name)| {
        item["name"] = name.into();
        item
    })
}

/// An object with a random `spec`.
pub fn object() -> impl Strategy<Value = Value> {
    map_of(value()).prop_map(|spec| json!({"spec": spec}))
}

/// A change somewhere in an object's `spec`.
#[derive(Clone, Debug)]
pub struct Change {
    route: Vec<usize>,
    kind: ChangeKind,
    value: Value,
}

/// What a change does at the end of its route. Where that is impossible, it replaces the value.
#[derive(Clone, Copy, Debug, PartialEq)]
enum ChangeKind {
    Remove,
    Insert,
    Reverse,
    Replace,
}

/// A random change, which can be applied to any object.
pub fn change() -> impl Strategy<Value = Change> {
    let route = prop::collection::vec(0..12usize, 1..4);
    use ChangeKind::{Insert, Remove, Replace, Reverse};
    let kind = (0..4u8).prop_map(|index| [Remove, Insert, Reverse, Replace][usize::from(index)]);
    (route, kind, value()).prop_map(|(route, kind, value)| Change { route, kind, value })
}

impl Change {
    /// The object after this change.
    pub fn applied_to(&self, mut object: Value) -> Value {
        self.apply(&mut object["spec"], &self.route);
        object
    }

    fn apply(&self, target: &mut Value, route: &[usize]) {
        match (target, route) {
            (Value::Object(map), [last]) if self.kind == ChangeKind::Remove => {
                drop(map.remove(KEYS[last % 3]))
            }
            (Value::Object(map), [next, rest @ ..]) => {
                self.apply(map.entry(KEYS[next % 3]).or_insert(Value::Null), rest)
            }
            (Value::Array(list), [next, rest @ ..]) if !list.is_empty() => {
                let position = next % list.len();
                match (self.kind, rest) {
                    (ChangeKind::Remove, []) => drop(list.remove(position)),
                    (ChangeKind::Insert, []) => list.insert(position, self.value.clone()),
                    (ChangeKind::Reverse, []) => list.reverse(),
                    _ => self.apply(&mut list[position], rest),
                }
            }
            (target, _) => *target = self.value.clone(),
        }
    }
}

/// A stored object, and an incoming one a few changes away.
pub fn update() -> impl Strategy<Value = (Value, Value)> {
    (object(), prop::collection::vec(change(), 1..4)).prop_map(|(old, changes)| {
        let new = changes
            .iter()
            .fold(old.clone(), |object, change| change.applied_to(object));
        (old, new)
    })
}

/// An update whose only change is one that equality in CEL may miss, on some version of Kubernetes.
pub fn look_alike_update() -> impl Strategy<Value = (Value, Value)> {
    let pairs = one_of(json!([
        [9_007_199_254_740_993_i64, 9_007_199_254_740_992.0],
        [1e-9, 2e-9],
        ["1Gi", "1073741824"],
        [["x"], null],
        [{"a": "x"}, null],
        [[], null],
        [{}, null],
    ]));
    let route = prop::collection::vec(0..12usize, 1..4);
    (object(), route, pairs, 0..2usize).prop_map(|(object, route, pair, stored)| {
        let with = |value: &Value| {
            let replacement = Change {
                route: route.clone(),
                kind: ChangeKind::Replace,
                value: value.clone(),
            };
            replacement.applied_to(object.clone())
        };
        (with(&pair[stored]), with(&pair[1 - stored]))
    })
}

/// An update with `managedFields`: `first` owns all of the stored object, and `second` applies.
pub fn owned_update() -> impl Strategy<Value = (Value, Value)> {
    (update(), any::<bool>()).prop_map(|((mut old, mut new), shares)| {
        let (stored, incoming) = (old["spec"].clone(), new["spec"].clone());
        let entry = |manager, set: Option<Value>| {
            set.map(|set| managed_by(manager, json!({"f:spec": set})))
        };
        let kept = entry("first", field_set(&stored, Some(&incoming), &|same| same));
        let taken = entry(
            "second",
            field_set(&incoming, Some(&stored), &|same| shares || !same),
        );
        let all = entry("first", field_set(&stored, None, &|_| true));
        old["metadata"] = json!({"managedFields": all.as_slice()});
        new["metadata"] =
            json!({"managedFields": kept.into_iter().chain(taken).collect::<Vec<_>>()});
        (old, new)
    })
}

/// The FieldsV1 of those leaves of `value` that `wanted` picks by whether `other` has the same.
fn field_set(value: &Value, other: Option<&Value>, wanted: &dyn Fn(bool) -> bool) -> Option<Value> {
    let Some(map) = value.as_object().filter(|map| !map.is_empty()) else {
        return wanted(other == Some(value)).then(|| json!({}));
    };
    let members = map.iter().filter_map(|(key, value)| {
        Some((
            format!("f:{key}"),
            field_set(value, other.and_then(|other| other.get(key)), wanted)?,
        ))
    });
    Some(members.collect::<Map<_, _>>())
        .filter(|members| !members.is_empty())
        .map(Value::from)
}
