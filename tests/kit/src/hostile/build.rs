//! The parts that hostile requests are made of.

use serde_json::{Map, Value, json};

use crate::request::{managed_by, request, update, widget_rule};

/// Settings with one rule for each number.
pub fn rules(count: usize, rule: impl Fn(usize) -> Value) -> Value {
    let named = |n| {
        let mut rule = widget_rule(rule(n));
        rule["name"] = format!("r{n}").into();
        rule
    };
    json!({"rules": list(count, named)})
}

/// An entry of `references` that requires the Secrets named at a path.
pub fn secrets_at(path: &str) -> Value {
    json!({"path": path, "required": true, "targets": [{"apiVersion": "v1", "kind": "Secret"}]})
}

/// An update that shuffles a list of the numbers `0..count`.
pub fn shuffling(count: usize) -> Value {
    changing(
        list(count, Value::from),
        list(count, |n| scattered(n, count).into()),
    )
}

/// An update whose revert needs as many edits as are allowed, in an object of as many values as
/// fit.
pub fn most_edits(count: usize) -> Value {
    let zeros = |count| list(count, |_| 0.into());
    let mut request = takeover(zeros(count * 19 / 100), json!([1]), json!({}));
    request["object"]["spec"]["y"] = zeros(count * 81 / 100);
    request
}

/// A list with an item for each number in `0..count`.
pub fn list(count: usize, item: impl Fn(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

/// A map of `count` keys that start with `prefix`, all with the same value.
pub fn map(count: usize, prefix: &str, value: &Value) -> Value {
    (0..count)
        .map(|n| (format!("{prefix}{n:x}"), value.clone()))
        .collect::<Map<_, _>>()
        .into()
}

/// Spreads `0..count` so that sorting it is real work.
pub fn scattered(n: usize, count: usize) -> usize {
    n * 7919 % count
}

/// A value inside `depth` maps, each with the one key `a`.
pub fn nested(depth: usize, inner: Value) -> Value {
    (0..depth).fold(inner, |inner, _| [("a", inner)].into_iter().collect())
}

/// An update of `spec.x`.
pub fn changing(old: Value, new: Value) -> Value {
    update(json!({"spec": {"x": old}}), json!({"spec": {"x": new}}))
}

/// A CREATE with this `spec.x`.
pub fn creating(value: Value) -> Value {
    request(None, Some(json!({"spec": {"x": value}})))
}

/// The list item `item-N`, with a value in its field `v`.
pub fn named(n: usize, value: u8) -> Value {
    json!({"name": format!("item-{n}"), "v": value})
}

/// An update in which the manager `second` changes `spec.x`, and takes its `fields` from `first`.
pub fn takeover(old: Value, new: Value, fields: Value) -> Value {
    let object = |value, manager| {
        let entry = managed_by(manager, json!({"f:spec": {"f:x": fields}}));
        json!({"metadata": {"managedFields": [entry]}, "spec": {"x": value}})
    };
    update(object(old, "first"), object(new, "second"))
}

/// A takeover of every key of a map.
pub fn every_field_taken(count: usize) -> Value {
    takeover(
        map(count, "", &json!(0)),
        map(count, "", &json!(1)),
        map(count, "f:", &json!({})),
    )
}

/// A takeover of a field in every item of a keyed list.
pub fn every_item_taken(count: usize) -> Value {
    let member = |n| (format!("k:{{\"name\":\"item-{n}\"}}"), json!({"f:v": {}}));
    let fields = (0..count).map(member).collect::<Map<_, _>>().into();
    takeover(
        list(count, |n| named(n, 0)),
        list(count, |n| named(n, 1)),
        fields,
    )
}
