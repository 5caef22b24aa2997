//! Random rules without conditions.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::objects::{one_of, value};
use crate::engine::{Engine, Native};
use crate::request::one_rule;

/// A path in `spec`, with any kinds of steps.
pub fn path() -> impl Strategy<Value = String> {
    let steps = [
        ".a", ".a", ".a", ".b", ".b", ".b", ".*", ".*", "[name=*]", "[name=*]", "[name=x]", "[=*]",
        "[=x]", "[=*i]", "[0]",
    ];
    prop::collection::vec(select(steps.to_vec()), 0..4).prop_map(|steps| match steps.first() {
        Some(first) if first.starts_with('[') => format!("spec.a{}", steps.concat()),
        _ => format!("spec{}", steps.concat()),
    })
}

/// An entry of `createOnly`, often with options.
pub fn create_only_entry() -> impl Strategy<Value = Value> {
    let allow = [
        "set", "unset", "change", "increase", "decrease", "add", "remove",
    ];
    let option = prop_oneof![
        4 => Just(json!({})),
        4 => prop::sample::subsequence(allow.to_vec(), 1..3).prop_map(|allow| json!({"allow": allow})),
        1 => Just(json!({"compare": "quantity", "allow": ["increase"]})),
        1 => Just(json!({"compare": "ignoreCase"})),
        1 => Just(json!({"zeroIsUnset": true})),
        1 => value().prop_map(|default| json!({"default": default})),
        4 => one_of(json!([
            {"transitions": [{"from": ["x", 0, false], "to": "*"}]},
            {"transitions": [{"from": "*", "to": ["*Gi", 1]}], "allow": ["set"]},
            {"allow": ["increase"], "maxStep": 1},
            {"allow": ["decrease"], "maxStepDown": 1},
            {"allow": ["increase"], "compare": "cidr"},
            {"allow": ["increase", "unset"], "compare": "quantity", "maxStep": "1Gi"},
            {"allow": ["increase"], "compare": "version", "maxStep": "minor"},
            {"allow": ["increase"], "compare": "imageVersion", "maxStep": "major"},
            {"compare": "version", "precision": "major"},
            {"emptyIsValue": true},
            {"emptyIsValue": true, "allow": ["set"]},
        ])),
    ];
    (path(), option).prop_map(|(path, mut entry)| {
        entry["path"] = path.into();
        entry
    })
}

/// Whether the policy accepts settings with this one rule.
pub fn is_valid(rule: &Value) -> bool {
    Native.validate_settings(one_rule(rule.clone()).to_string().as_bytes())["valid"] == true
}

/// A valid rule with `createOnly`, and perhaps `mutable`.
pub fn create_only_rule() -> impl Strategy<Value = Value> {
    let entries = prop::collection::vec(create_only_entry(), 1..4);
    (entries, prop::collection::vec(path(), 0..2))
        .prop_map(|(entries, mutable)| json!({"createOnly": entries, "mutable": mutable}))
        .prop_filter("a valid rule", is_valid)
}

/// A valid rule with `createOnly` or `ownership`, the checks whose violations can be reverted.
pub fn revertible_rule() -> impl Strategy<Value = Value> {
    let ownership = (path(), prop::collection::vec(path(), 0..2))
        .prop_map(|(path, mutable)| json!({"ownership": path, "mutable": mutable}))
        .prop_filter("a valid rule", is_valid);
    prop_oneof![2 => create_only_rule(), 1 => ownership]
}

/// A valid rule with any checks and any action.
pub(super) fn unconditional_rule() -> impl Strategy<Value = Value> {
    let other_check = (path(), 0..6).prop_map(|(path, which)| match which {
        0 => ("forbidden", json!(path)),
        1 => ("escapeHatches", json!([{"path": path, "reserved": "x", "shadows": {"a": "b"}}])),
        2 => ("escapeHatches", json!([{"path": path, "keyField": "name"}])),
        3 => ("references", json!([{"path": path, "required": true, "targets": [{"apiVersion": "v1", "kind": "Secret"}]}])),
        4 => ("references", json!([{"path": path, "required": true, "otherKinds": "warn", "targets": [{"apiVersion": "v1", "kind": "Secret"}]}])),
        _ => ("denyDelete", json!(true)),
    });
    (
        revertible_rule(),
        other_check,
        select(&["deny", "warn", "revert"][..]),
    )
        .prop_map(|(mut rule, (key, entries), action)| {
            rule[key] = entries;
            rule["action"] = action.into();
            rule
        })
        .prop_filter("a valid rule", is_valid)
}
