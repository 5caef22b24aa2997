//! Labels that lift a condition with any operator, or an entry's condition.

use serde_json::{Value, json};

use super::{finds, finds_in, settings};

const TIER: &str = "metadata.labels.tier";
const LIFTABLE: &[&str] = &["liftable-condition"];

fn depending(condition: &Value, entry: Value) -> Value {
    json!({"createOnly": ["spec.disk", entry], "when": [condition]})
}

fn in_prod() -> Value {
    json!({"path": TIER, "in": "prod"})
}

#[test]
fn every_operator_on_a_label_needs_it_frozen() {
    let teams = r#"metadata.labels["team-*"]"#;
    let settings_of = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": {"path": TIER}});
    for (condition, label, words) in [
        (
            json!({"path": TIER, "matches": "prod-*"}),
            TIER,
            "remove or change",
        ),
        (
            json!({"path": TIER, "notMatches": "dev-*"}),
            TIER,
            "set or change",
        ),
        (
            json!({"path": TIER, "sameAs": {"path": "status.phase"}}),
            TIER,
            "remove or change",
        ),
        (
            json!({"path": "status.phase", "notSameAs": {"path": TIER}}),
            TIER,
            "when[0].notSameAs: ",
        ),
        (
            json!({"path": TIER, "atLeast": "1.2", "compare": "version"}),
            TIER,
            "remove or change",
        ),
        (
            json!({"path": "spec.size", "below": {"path": TIER}, "compare": "quantity"}),
            TIER,
            "when[0].below: ",
        ),
        (
            json!({"object": settings_of, "path": "data.locked", "exists": true}),
            TIER,
            "when[0].object.name: ",
        ),
        (
            json!({"path": teams, "exists": true}),
            teams,
            "can remove metadata.labels[\"team-*\"]",
        ),
    ] {
        finds(depending(&condition, json!("spec.zones")), 1, LIFTABLE).gives(1, &[words]);
        let frozen = settings(&[
            depending(&condition, json!("spec.zones")),
            json!({"name": "labels", "createOnly": label}),
        ]);
        finds_in(frozen, 0, &[]);
    }
}

#[test]
fn a_wildcard_needs_each_of_its_labels_frozen() {
    let mut rule = depending(
        &json!({"path": "metadata.labels.*", "in": "prod"}),
        json!("metadata.labels"),
    );
    finds(rule.clone(), 0, &[]);
    rule["mutable"] = TIER.into();
    finds(rule, 1, LIFTABLE);
}

#[test]
fn a_label_may_change_in_ways_that_keep_the_condition() {
    let since = json!({"path": TIER, "atLeast": "1.2", "compare": "version"});
    let moves = |word: &str| json!({"path": TIER, "compare": "version", "allow": word});
    finds(depending(&since, moves("increase")), 0, &[]);
    finds(depending(&since, moves("decrease")), 1, LIFTABLE);

    let goes =
        |from: &str, to: &str| json!({"path": TIER, "transitions": [{"from": from, "to": to}]});
    finds(depending(&in_prod(), goes("*", "prod")), 0, &[]);
    finds(depending(&in_prod(), goes("prod", "dev")), 1, LIFTABLE);
    for entry in [
        json!({"path": TIER, "emptyIsValue": true, "allow": "set"}),
        json!({"path": TIER, "defaultFrom": {"path": "metadata.namespace"}}),
    ] {
        finds(depending(&in_prod(), entry), 0, &[]);
    }
}

#[test]
fn an_entry_keeps_a_label_only_if_it_is_sure_to_be_there() {
    let sometimes = json!([{"path": "status.phase", "exists": false}]);
    finds(
        depending(&in_prod(), json!({"path": TIER, "when": sometimes})),
        1,
        LIFTABLE,
    );
    finds(
        depending(&in_prod(), json!({"path": TIER, "when": [in_prod()]})),
        0,
        &[],
    );

    let mut freed = depending(&in_prod(), json!("metadata.labels"));
    freed["mutable"] = json!([{"path": TIER, "when": [{"path": "status.phase", "in": "Draft"}]}]);
    finds(freed, 1, LIFTABLE);

    let beside = |when: Value| {
        let guard = json!({"name": "labels", "createOnly": TIER, "when": when});
        settings(&[depending(&in_prod(), json!("spec.zones")), guard])
    };
    finds_in(beside(json!([in_prod()])), 0, &[]);
    finds_in(beside(sometimes), 1, LIFTABLE);
}

#[test]
fn a_label_can_turn_an_entry_off_or_a_mutable_one_on() {
    let entry = json!({"path": "spec.disk", "when": [in_prod()]});
    finds(json!({"createOnly": [entry]}), 1, LIFTABLE)
        .gives(1, &["createOnly[0].when[0]: ", "turn the entry off"]);
    finds(json!({"createOnly": [entry, TIER]}), 0, &[]);
    // The next in line guards as much.
    finds(json!({"createOnly": [entry, "spec.disk"]}), 0, &[]);

    finds(
        json!({"createOnly": "spec.*", "mutable": [entry, "spec.size"]}),
        1,
        LIFTABLE,
    )
    .gives(1, &["set or change", "make these paths mutable"]);
    finds(
        json!({"createOnly": ["spec.*", TIER], "mutable": [entry, "spec.size"]}),
        0,
        &[],
    );
}

#[test]
fn a_condition_on_a_labels_new_value_is_no_switch() {
    for condition in [
        json!({"path": TIER, "from": "incoming", "notSameAs": {"path": "status.phase"}}),
        json!({"path": TIER, "from": "incoming", "notMatches": "prod-*"}),
        json!({"path": TIER, "from": "incoming", "below": {"path": TIER}, "compare": "version"}),
    ] {
        finds(json!({"createOnly": TIER, "when": [condition]}), 0, &[]);
        finds(
            json!({"createOnly": [{"path": TIER, "when": [condition]}]}),
            0,
            &[],
        );
    }
}

#[test]
fn a_label_must_be_frozen_as_finely_as_it_is_tested() {
    let rule = |mut condition: Value, mut entry: Value| {
        (condition["path"], entry["path"]) = (TIER.into(), TIER.into());
        depending(&condition, entry)
    };
    let any_case = json!({"compare": "ignoreCase"});
    let major = json!({"compare": "version", "precision": "major"});
    for (condition, entry) in [
        (json!({"in": "gold"}), &any_case),
        (json!({"notIn": "gold"}), &any_case),
        (json!({"matches": "gold-*"}), &any_case),
        (json!({"in": "1Gi"}), &json!({"compare": "quantity"})),
        (json!({"in": "1h"}), &json!({"compare": "duration"})),
        (json!({"in": "1.2"}), &json!({"compare": "version"})),
        (json!({"in": "1.2", "compare": "version"}), &major),
        (json!({"atLeast": "1.2", "compare": "version"}), &major),
    ] {
        finds(rule(condition.clone(), entry.clone()), 1, LIFTABLE).gives(1, &["no compare"]);
        finds(rule(condition, json!({})), 0, &[]);
    }
    for (condition, entry) in [
        (json!({"in": "gold", "compare": "ignoreCase"}), &any_case),
        (json!({"in": "42"}), &any_case),
        (json!({"exists": true}), &major),
        (json!({"in": "gold"}), &major),
    ] {
        finds(rule(condition, entry.clone()), 0, &[]);
    }
}

#[test]
fn an_incoming_item_can_claim_its_own_exemption() {
    let (parts, colour) = ("spec.parts[id=*]", "spec.parts[id=*].colour");
    let red = |from: &str| json!({"item": "colour", "from": from, "in": "red"});
    let rule = |frozen: Value, freed: &str, when: Value| json!({"createOnly": frozen, "mutable": [{"path": freed, "when": when}]});
    let (all, claimed) = (json!("spec.parts"), json!([red("incoming")]));
    finds(
        rule(all.clone(), parts, claimed.clone()),
        0,
        &["claimable-exemption"],
    );
    for near_miss in [
        rule(all.clone(), parts, json!([red("stored")])),
        rule(all.clone(), parts, json!([red("incoming"), red("stored")])),
        rule(all, colour, claimed.clone()),
        rule(json!(["spec.parts", colour]), parts, claimed),
    ] {
        finds(near_miss, 0, &[]);
    }
}
