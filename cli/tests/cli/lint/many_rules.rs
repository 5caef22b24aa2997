//! Among many rules, `lint` still finds the one that prevents a bypass of another.

use serde_json::{Value, json};

use super::{assert_lints, settings};
use crate::support::TestDir;

const TEAMS: usize = 40;
/// The one team that has no rule to prevent the bypass.
const OPEN_TEAM: usize = 17;

/// The rules that get a finding with this code, where each team but one has a closing rule.
fn rules_with(code: &str, open: fn(usize) -> Value, closing: fn(usize) -> Value) -> Vec<Value> {
    let named = |prefix: &str, team: usize, mut rule: Value| {
        rule["name"] = format!("{prefix}-{team}").into();
        rule
    };
    let mut rules: Vec<Value> = (0..TEAMS)
        .map(|team| named("open", team, open(team)))
        .collect();
    let closed = (0..TEAMS).filter(|team| *team != OPEN_TEAM);
    rules.extend(closed.map(|team| named("closing", team, closing(team))));
    let run = TestDir::empty().run_with_input("lint - -o json", &settings(&rules).to_string());
    (run.json()["findings"].as_array().unwrap().iter())
        .filter(|finding| finding["code"] == code)
        .map(|finding| finding["rule"].clone())
        .collect()
}

#[test]
fn a_label_is_kept_by_the_rule_for_its_namespaces() {
    let open = |team| json!({"namespaces": format!("team-{team}-prod"), "when": [{"path": "metadata.labels.tier", "in": "gold"}], "createOnly": "spec.disk"});
    let closing = |team| json!({"kinds": "W*", "namespaces": format!("team-{team}-*"), "createOnly": "metadata.labels"});
    assert_eq!(rules_with("liftable-condition", open, closing), ["open-17"]);
}

#[test]
fn a_crd_is_protected_by_the_rule_with_its_name() {
    let open = |team| json!({"kinds": format!("Team{team}Index"), "denyDelete": true});
    let closing = |team| json!({"apiGroups": "apiextensions.k8s.io", "kinds": "CustomResourceDefinition", "names": format!("team{team}indices.example.com"), "denyDelete": true});
    assert_eq!(rules_with("crd-deletion", open, closing), ["open-17"]);
}

#[test]
fn a_count_is_guarded_by_the_rule_for_its_resource() {
    let open = |team| json!({"kinds": format!("Team{team}Pool"), "createOnly": "spec.replicas"});
    let closing = |team| json!({"kinds": "Other", "createOnly": "spec.*", "scale": {"resources": format!("team{team}pools")}});
    assert_eq!(rules_with("open-scale", open, closing), ["open-17"]);
}

#[test]
fn a_namespace_label_is_kept_by_the_rule_for_that_namespace() {
    let open = |team| {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "name": {"path": "metadata.namespace"}});
        json!({"namespaces": format!("team-{team}"), "when": [{"object": namespace, "path": "metadata.labels.tier", "in": "gold"}], "createOnly": "spec.disk"})
    };
    let closing = |team| json!({"apiGroups": "", "kinds": "Namespace", "names": format!("team-{team}"), "createOnly": "metadata.labels.tier"});
    assert_eq!(
        rules_with("liftable-namespace-label", open, closing),
        ["open-17"]
    );
}

#[test]
fn a_label_that_may_increase_can_turn_off_an_equality_condition() {
    let level = "metadata.labels.level";
    let growing = json!({"path": level, "allow": ["increase"], "compare": "quantity"});
    let rule =
        |condition: Value| json!({"when": [condition], "createOnly": ["spec.disk", growing]});
    assert_lints(
        rule(json!({"path": level, "in": "5", "compare": "quantity"})),
        1,
        &["liftable-condition"],
    );
    assert_lints(
        rule(json!({"path": level, "atLeast": "5", "compare": "quantity"})),
        0,
        &[],
    );
}
