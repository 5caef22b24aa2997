//! Labels that a user can change to turn off a rule's or an entry's condition.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{assert_lints, assert_policy_lints, settings};
use crate::support::Table;

const TIER: &str = "metadata.labels.tier";
const LIFTABLE: &[&str] = &["liftable-condition"];

fn conditional_rule(condition: &Value, entry: Value) -> Value {
    json!({"createOnly": ["spec.disk", entry], "when": [condition]})
}

fn in_prod() -> Value {
    json!({"path": TIER, "in": "prod"})
}

#[test]
fn every_operator_on_a_label_needs_it_frozen() {
    let teams = r#"metadata.labels["team-*"]"#;
    let settings_of = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": {"path": TIER}});
    let mut table = Table::default();
    for (condition, label) in [
        (json!({"path": TIER, "matches": "prod-*"}), TIER),
        (json!({"path": TIER, "notMatches": "dev-*"}), TIER),
        (
            json!({"path": TIER, "sameAs": {"path": "status.phase"}}),
            TIER,
        ),
        (
            json!({"path": "status.phase", "notSameAs": {"path": TIER}}),
            TIER,
        ),
        (
            json!({"path": TIER, "atLeast": "1.2", "compare": "version"}),
            TIER,
        ),
        (
            json!({"path": "spec.size", "below": {"path": TIER}, "compare": "quantity"}),
            TIER,
        ),
        (
            json!({"object": settings_of, "path": "data.locked", "exists": true}),
            TIER,
        ),
        (json!({"path": teams, "exists": true}), teams),
    ] {
        table.add(
            condition.to_string(),
            assert_lints(
                conditional_rule(&condition, json!("spec.zones")),
                1,
                LIFTABLE,
            ),
        );
        let frozen = settings(&[
            conditional_rule(&condition, json!("spec.zones")),
            json!({"name": "labels", "createOnly": label}),
        ]);
        assert_policy_lints(frozen, 0, &[]);
    }
    assert_snapshot!(table);
}

#[test]
fn a_wildcard_needs_each_of_its_labels_frozen() {
    let mut rule = conditional_rule(
        &json!({"path": "metadata.labels.*", "in": "prod"}),
        json!("metadata.labels"),
    );
    assert_lints(rule.clone(), 0, &[]);
    rule["mutable"] = TIER.into();
    assert_lints(rule, 1, LIFTABLE);
}

#[test]
fn a_label_may_change_in_ways_that_keep_the_condition() {
    let since = json!({"path": TIER, "atLeast": "1.2", "compare": "version"});
    let moves = |word: &str| json!({"path": TIER, "compare": "version", "allow": word});
    assert_lints(conditional_rule(&since, moves("increase")), 0, &[]);
    assert_lints(conditional_rule(&since, moves("decrease")), 1, LIFTABLE);

    let goes =
        |from: &str, to: &str| json!({"path": TIER, "transitions": [{"from": from, "to": to}]});
    assert_lints(conditional_rule(&in_prod(), goes("*", "prod")), 0, &[]);
    assert_lints(
        conditional_rule(&in_prod(), goes("prod", "dev")),
        1,
        LIFTABLE,
    );
    for entry in [
        json!({"path": TIER, "emptyIsValue": true, "allow": "set"}),
        json!({"path": TIER, "defaultFrom": {"path": "metadata.namespace"}}),
    ] {
        assert_lints(conditional_rule(&in_prod(), entry), 0, &[]);
    }
}

#[test]
fn an_entry_protects_a_label_only_if_it_is_sure_to_apply() {
    let sometimes = json!([{"path": "status.phase", "exists": false}]);
    assert_lints(
        conditional_rule(&in_prod(), json!({"path": TIER, "when": sometimes})),
        1,
        LIFTABLE,
    );
    assert_lints(
        conditional_rule(&in_prod(), json!({"path": TIER, "when": [in_prod()]})),
        0,
        &[],
    );

    let mut freed = conditional_rule(&in_prod(), json!("metadata.labels"));
    freed["mutable"] = json!([{"path": TIER, "when": [{"path": "status.phase", "in": "Draft"}]}]);
    assert_lints(freed, 1, LIFTABLE);

    let beside = |when: Value| {
        let guard = json!({"name": "labels", "createOnly": TIER, "when": when});
        settings(&[conditional_rule(&in_prod(), json!("spec.zones")), guard])
    };
    assert_policy_lints(beside(json!([in_prod()])), 0, &[]);
    assert_policy_lints(beside(sometimes), 1, LIFTABLE);
}

#[test]
fn a_label_can_turn_an_entry_off_or_a_mutable_one_on() {
    let entry = json!({"path": "spec.disk", "when": [in_prod()]});
    assert_snapshot!(assert_lints(json!({"createOnly": [entry]}), 1, LIFTABLE), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].createOnly[0].when[0]: anyone who may update the object can remove or change metadata.labels.tier, and so turn the entry off [liftable-condition]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":[{"path":"spec.disk","when":[{"in":"prod","path":"metadata.labels.tier"}]}],"kinds":["Widget"],"name":"r"}]}
        fix: add metadata.labels.tier to this rule's createOnly
    1 finding.
    "#);
    assert_lints(json!({"createOnly": [entry, TIER]}), 0, &[]);
    // The second entry guards the same field unconditionally.
    assert_lints(json!({"createOnly": [entry, "spec.disk"]}), 0, &[]);

    let run = assert_lints(
        json!({"createOnly": "spec.*", "mutable": [entry, "spec.size"]}),
        1,
        LIFTABLE,
    );
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].mutable[0].when[0]: anyone who may update the object can set or change metadata.labels.tier, and so make these paths mutable [liftable-condition]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.*","kinds":["Widget"],"mutable":[{"path":"spec.disk","when":[{"in":"prod","path":"metadata.labels.tier…
        fix: add metadata.labels.tier to this rule's createOnly
    1 finding.
    "#);
    assert_lints(
        json!({"createOnly": ["spec.*", TIER], "mutable": [entry, "spec.size"]}),
        0,
        &[],
    );
}

#[test]
fn a_condition_on_a_labels_incoming_value_is_clean() {
    for condition in [
        json!({"path": TIER, "from": "incoming", "notSameAs": {"path": "status.phase"}}),
        json!({"path": TIER, "from": "incoming", "notMatches": "prod-*"}),
        json!({"path": TIER, "from": "incoming", "below": {"path": TIER}, "compare": "version"}),
    ] {
        assert_lints(json!({"createOnly": TIER, "when": [condition]}), 0, &[]);
        assert_lints(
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
        conditional_rule(&condition, entry)
    };
    let any_case = json!({"compare": "ignoreCase"});
    let major = json!({"compare": "version", "precision": "major"});
    let mut table = Table::default();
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
        table.add(
            format!("{condition}, {entry}"),
            assert_lints(rule(condition.clone(), entry.clone()), 1, LIFTABLE),
        );
        assert_lints(rule(condition, json!({})), 0, &[]);
    }
    assert_snapshot!(table);
    for (condition, entry) in [
        (json!({"in": "gold", "compare": "ignoreCase"}), &any_case),
        (json!({"in": "42"}), &any_case),
        (json!({"exists": true}), &major),
        (json!({"in": "gold"}), &major),
    ] {
        assert_lints(rule(condition, entry.clone()), 0, &[]);
    }
}

#[test]
fn an_incoming_item_can_claim_its_own_exemption() {
    let (parts, colour) = ("spec.parts[id=*]", "spec.parts[id=*].colour");
    let red = |from: &str| json!({"item": "colour", "from": from, "in": "red"});
    let rule = |frozen: Value, freed: &str, when: Value| json!({"createOnly": frozen, "mutable": [{"path": freed, "when": when}]});
    let (all, claimed) = (json!("spec.parts"), json!([red("incoming")]));
    assert_lints(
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
        assert_lints(near_miss, 0, &[]);
    }
}
