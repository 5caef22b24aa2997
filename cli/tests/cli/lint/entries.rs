//! An entry's conditions and options are checked against the schema.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::assert_lints;
use crate::support::Table;

fn entry_when(path: &str, condition: Value) -> Value {
    json!({"createOnly": [{"path": path, "when": [condition]}]})
}

const PARTS: &str = "spec.parts[id=*]";

#[test]
fn every_path_of_an_entry_is_checked_against_the_schema() {
    let freed = json!({"path": "spec.disk", "when": [{"path": "status.phas", "exists": true}]});
    let mut table = Table::default();
    for rule in [
        entry_when("spec.disk", json!({"path": "status.phas", "exists": true})),
        json!({"createOnly": "spec.*", "mutable": [freed, "spec.size"]}),
        entry_when(PARTS, json!({"item": "color", "in": "red"})),
        entry_when(PARTS, json!({"item": "id", "sameAs": {"item": "color"}})),
        entry_when(
            "spec.disk",
            json!({"path": "spec.size", "above": {"path": "status.sise"}}),
        ),
        json!({"createOnly": [{"path": "spec.disk", "defaultFrom": {"path": "status.adress"}}]}),
        entry_when("spec.parst[id=*]", json!({"item": "colour", "in": "red"})),
    ] {
        table.add(rule.to_string(), assert_lints(rule, 1, &["unknown-path"]));
    }
    assert_snapshot!(table);
    let inner = entry_when(
        "spec.parts[id=*].colour",
        json!({"item": "id", "in": "lid"}),
    );
    assert_lints(inner, 0, &[]);
}

#[test]
fn an_entrys_conditions_have_their_types_checked() {
    let mut table = Table::default();
    for (condition, code) in [
        (json!({"item": "colour", "in": true}), "unquoted-value"),
        (json!({"item": "colour", "in": "r*"}), "glob-value"),
        (json!({"item": "colour", "below": 3}), "no-order"),
        (json!({"path": "spec.size", "in": "3"}), "wrong-type"),
        (
            json!({"path": "spec.parts.colour", "notMatches": "r*"}),
            "any-item",
        ),
    ] {
        table.add(
            condition.to_string(),
            assert_lints(entry_when(PARTS, condition), 1, &[code]),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn a_transition_needs_values_that_the_path_can_hold() {
    let goes = |path: &str, to: Value, compare: &str| {
        let entry =
            json!({"path": path, "compare": compare, "transitions": [{"from": "*", "to": to}]});
        json!({"createOnly": [entry]})
    };
    let mut table = Table::default();
    for (path, to, code) in [
        ("spec.disk", json!(["a", true]), "unquoted-value"),
        ("metadata.labels.tier", json!(1), "unquoted-value"),
        ("status.size", json!("3"), "wrong-type"),
        ("status.size", json!("3*"), "wrong-type"),
    ] {
        table.add(
            format!("{path} to {to}"),
            assert_lints(goes(path, to, "exact"), 1, &[code]),
        );
    }
    assert_snapshot!(table);
    assert_lints(goes("spec.disk", json!("ssd-*"), "exact"), 0, &[]);
    assert_lints(goes("spec.disk", json!(1024), "quantity"), 0, &[]);
    assert_lints(goes("status.size", json!([3, "*"]), "exact"), 0, &[]);
}

#[test]
fn item_needs_a_list_that_is_paired_by_key() {
    let red = json!({"item": "colour", "in": "red"});
    let run = assert_lints(
        entry_when("spec.parts[*]", red.clone()),
        0,
        &["item-by-position"],
    );
    assert_snapshot!(run, @r#"
    exit_code: 0
    ----- stdout -----
    No findings.
    ----- stderr -----
    note: p.yaml:1: rules[0].createOnly[0].when[0]: spec.parts is paired by position, so removing an item shifts the others, and item then refers to the wrong one; pair the items by a key, as in spec.parts[id=*] [item-by-position]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":[{"path":"spec.parts[*]","when":[{"in":"red","item":"colour"}]}],"kinds":["Widget"],"name":"r"}]}
    "#);
    assert_lints(entry_when(PARTS, red), 0, &[]);
    let not_by_item = json!({"path": "spec.disk", "in": "a"});
    assert_lints(entry_when("spec.parts[*]", not_by_item), 0, &[]);
}
