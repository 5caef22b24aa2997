//! The conditions and options of entries, against the schema.

use serde_json::{Value, json};

use super::finds;

fn entry_when(path: &str, condition: Value) -> Value {
    json!({"createOnly": [{"path": path, "when": [condition]}]})
}

const PARTS: &str = "spec.parts[id=*]";

#[test]
fn every_path_is_held_against_the_schema_at_its_place() {
    let freed = json!({"path": "spec.disk", "when": [{"path": "status.phas", "exists": true}]});
    for (rule, place, words) in [
        (
            entry_when("spec.disk", json!({"path": "status.phas", "exists": true})),
            "createOnly[0].when[0]: ",
            "did you mean status.phase?",
        ),
        (
            json!({"createOnly": "spec.*", "mutable": [freed, "spec.size"]}),
            "mutable[0].when[0]: ",
            "did you mean status.phase?",
        ),
        (
            entry_when(PARTS, json!({"item": "color", "in": "red"})),
            "createOnly[0].when[0]: ",
            "spec.parts[id=*] has no field color",
        ),
        (
            entry_when(PARTS, json!({"item": "id", "sameAs": {"item": "color"}})),
            "when[0].sameAs: ",
            "did you mean colour?",
        ),
        (
            entry_when(
                "spec.disk",
                json!({"path": "spec.size", "above": {"path": "status.sise"}}),
            ),
            "when[0].above: ",
            "did you mean status.size?",
        ),
        (
            json!({"createOnly": [{"path": "spec.disk", "defaultFrom": {"path": "status.adress"}}]}),
            "createOnly[0].defaultFrom: ",
            "did you mean status.address?",
        ),
        (
            entry_when("spec.parst[id=*]", json!({"item": "colour", "in": "red"})),
            "createOnly[0]: ",
            "did you mean spec.parts[id=*]?",
        ),
    ] {
        finds(rule, 1, &["unknown-path"]).gives(1, &[place, words]);
    }
    let inner = entry_when(
        "spec.parts[id=*].colour",
        json!({"item": "id", "in": "lid"}),
    );
    finds(inner, 0, &[]);
}

#[test]
fn an_entrys_conditions_have_their_types_checked() {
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
        finds(entry_when(PARTS, condition), 1, &[code]).gives(1, &["createOnly[0].when[0]: "]);
    }
}

#[test]
fn a_transition_needs_values_that_the_path_can_hold() {
    let goes = |path: &str, to: Value, compare: &str| {
        let entry =
            json!({"path": path, "compare": compare, "transitions": [{"from": "*", "to": to}]});
        json!({"createOnly": [entry]})
    };
    for (path, to, code) in [
        ("spec.disk", json!(["a", true]), "unquoted-value"),
        ("metadata.labels.tier", json!(1), "unquoted-value"),
        ("status.size", json!("3"), "wrong-type"),
        ("status.size", json!("3*"), "wrong-type"),
    ] {
        finds(goes(path, to, "exact"), 1, &[code]).gives(1, &["transitions[0].to: "]);
    }
    finds(goes("spec.disk", json!("ssd-*"), "exact"), 0, &[]);
    finds(goes("spec.disk", json!(1024), "quantity"), 0, &[]);
    finds(goes("status.size", json!([3, "*"]), "exact"), 0, &[]);
}

#[test]
fn item_wants_a_list_that_is_paired_by_key() {
    let red = json!({"item": "colour", "in": "red"});
    finds(
        entry_when("spec.parts[*]", red.clone()),
        0,
        &["item-by-position"],
    )
    .gives(0, &["as in spec.parts[id=*]"]);
    finds(entry_when(PARTS, red), 0, &[]);
    let not_by_item = json!({"path": "spec.disk", "in": "a"});
    finds(entry_when("spec.parts[*]", not_by_item), 0, &[]);
}
