//! Replica counts.

use field_guard_testkit::files;
use serde_json::{Value, json};

use super::{finds, finds_in, for_kind, lint, lint_deployment, settings};
use crate::Desk;

#[test]
fn frozen_replicas_need_scale() {
    lint_deployment(json!({"createOnly": "spec"}))
        .gives(1, &["kubectl scale", "resources: [deployments]"]);
    lint_deployment(json!({"createOnly": "spec", "mutable": "spec.replicas"})).gives(0, &[]);
    lint_deployment(json!({"createOnly": "spec", "scale": {"resources": "deployments"}}))
        .gives(0, &[]);
    lint_deployment(json!({"createOnly": "spec", "scale": {"resources": "deployment"}}))
        .gives(1, &["kubectl scale"]);
    lint_deployment(json!({"createOnly": "spec.selector", "scale": {"resources": "deployments"}}))
        .gives(1, &["lets through"]);
    lint(json!({"createOnly": "spec", "scale": {"resources": "widgets"}}))
        .gives(1, &["replicasPath: spec.size"]);
    lint(json!({"kinds": "Gadget", "createOnly": "spec.replicas"}))
        .gives(1, &["resources: [gadgets]"]);
}

#[test]
fn only_what_judges_scale_requests_counts_as_guarding_them() {
    let rule = json!({
        "createOnly": [{"path": "spec.replicas", "allow": "change"}],
        "forbidden": "spec.replicas",
        "scale": {"resources": "deployments"},
    });
    lint_deployment(rule).gives(1, &["[idle-scale]"]);
}

fn deployment(rule: Value) -> Value {
    for_kind("apps", "Deployment", rule)
}

#[test]
fn forbidden_and_ownership_do_not_stop_kubectl_scale() {
    let closing = |entry: Value| {
        let autoscaler = json!({"name": "hpa", "users": "system:serviceaccount:kube-system:horizontal-pod-autoscaler", "action": "allow"});
        deployment(
            json!({"name": "count", "createOnly": [entry], "scale": {"resources": "deployments"}, "exceptions": [autoscaler]}),
        )
    };
    for rule in [
        json!({"forbidden": "spec.replicas"}),
        json!({"ownership": "spec"}),
        json!({"ownership": [{"path": "spec.replicas", "ownedBy": "kube-*"}]}),
        json!({"ownership": [{"path": "spec.replicas", "takenBy": "kubectl-client-side-apply"}]}),
    ] {
        let rule = deployment(rule);
        finds(rule.clone(), 1, &["open-scale"])
            .gives(1, &["add a rule with createOnly: [spec.replicas]"]);
        finds_in(settings(&[rule, closing(json!("spec.replicas"))]), 0, &[]);
    }
    let only_grows = closing(json!({"path": "spec.replicas", "allow": "increase"}));
    finds_in(
        settings(&[
            deployment(json!({"forbidden": "spec.replicas"})),
            only_grows,
        ]),
        1,
        &["open-scale"],
    );
    finds(json!({"forbidden": "spec.size"}), 1, &["open-scale"]);
}

#[test]
fn ownership_that_kubectl_scale_cannot_violate_is_clean() {
    for rule in [
        json!({"ownership": [{"path": "spec", "takenBy": "pulumi-*"}]}),
        json!({"ownership": [{"path": "spec", "ownedBy": "kubectl"}]}),
        json!({"ownership": "spec", "mutable": "spec.replicas"}),
        json!({"ownership": "spec.template"}),
    ] {
        finds(deployment(rule), 0, &[]);
    }
    finds(
        for_kind("apps", "DaemonSet", json!({"ownership": "spec"})),
        0,
        &[],
    );
}

#[test]
fn a_count_that_may_be_unset_is_told_as_zero() {
    let rule = |mut options: Value| {
        options["path"] = "spec.size".into();
        json!({"createOnly": [options], "scale": {"resources": "widgets", "replicasPath": "spec.size"}})
    };
    for options in [
        json!({"allow": "set"}),
        json!({"default": 1}),
        json!({"default": 3, "allow": "decrease"}),
    ] {
        finds(rule(options), 1, &["unset-count"]).gives(1, &["a default in the CRD"]);
    }
    // These give a first scale the same verdict from 0 as from unset.
    for options in [
        json!({}),
        json!({"default": 0}),
        json!({"allow": ["set", "increase"]}),
    ] {
        finds(rule(options), 0, &[]);
    }

    let crd = files::yaml(&files::read("tests/crds/widget.yaml"));
    let spec = "/spec/versions/0/schema/openAPIV3Schema/properties/spec";
    let (mut defaulted, mut required) = (crd.clone(), crd);
    defaulted.pointer_mut(spec).unwrap()["properties"]["size"]["default"] = 1.into();
    required.pointer_mut(spec).unwrap()["required"] = json!(["size"]);
    for crd in [defaulted, required] {
        Desk::with_rule(rule(json!({"allow": "set"})))
            .put("crd.json", crd.to_string())
            .run("lint policy.yaml --crd crd.json")
            .gives(0, &["No findings."]);
    }
    let built_in = json!({"createOnly": [{"path": "spec.replicas", "allow": "set"}], "scale": {"resources": "deployments"}});
    finds(deployment(built_in), 0, &[]);
}

fn scaled(entry: Value) -> Value {
    deployment(json!({"createOnly": [entry], "scale": {"resources": "deployments"}}))
}

#[test]
fn a_count_that_is_guarded_only_in_part_is_not_idle() {
    for mut entry in [
        json!({"allow": ["increase", "decrease"], "maxStep": 5}),
        json!({"transitions": [{"from": [1, 2], "to": [1, 2]}]}),
        json!({"when": [{"path": "metadata.namespace", "in": "prod"}]}),
        json!({"when": [{"path": "spec.replicas", "from": "incoming", "in": 7}]}),
    ] {
        entry["path"] = "spec.replicas".into();
        finds(scaled(entry.clone()), 0, &[]);
        finds(
            deployment(json!({"createOnly": [entry]})),
            1,
            &["open-scale"],
        )
        .gives(1, &["write scale: "]);
    }
    let any = json!({"path": "spec.replicas", "transitions": [{"from": "*", "to": "*"}]});
    finds(scaled(any), 1, &["idle-scale"]);
}

#[test]
fn another_rule_closes_scale_only_where_it_is_sure_to_judge() {
    let paused = json!({"path": "spec.paused", "in": true});
    let rule = deployment(json!({"createOnly": "spec.replicas", "when": [paused]}));
    finds(rule.clone(), 1, &["open-scale"]).gives(
        1,
        &["add a rule with createOnly: [spec.replicas] and scale"],
    );

    let beside = |when: Value| {
        let mut guard = scaled(json!({"path": "spec.replicas", "when": when}));
        guard["name"] = "count".into();
        settings(&[rule.clone(), guard])
    };
    let mut of_parent = paused;
    of_parent["object"] =
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": {"path": "metadata.name"}});
    finds_in(beside(json!([])), 0, &[]);
    finds_in(beside(json!([of_parent])), 0, &[]);
    finds_in(
        beside(json!([{"path": "metadata.name", "notIn": "web"}])),
        1,
        &["open-scale"],
    );
}

const TIER: &str = "metadata.labels.tier";

fn in_parent(mut condition: Value) -> Value {
    condition["object"] =
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": {"path": "metadata.name"}});
    condition
}

#[test]
fn a_label_that_is_looked_up_in_the_parent_needs_freezing() {
    let gold = in_parent(json!({"path": TIER, "in": "gold"}));
    let to_zero = json!({"path": "spec.replicas", "from": "incoming", "below": 1});
    let rule = |when: Value, frozen: Value| {
        deployment(
            json!({"when": when, "createOnly": frozen, "scale": {"resources": "deployments"}}),
        )
    };
    let liftable = &["liftable-condition"];
    finds(rule(json!([gold]), json!("spec.replicas")), 1, liftable).gives(1, &["this rule's"]);
    finds(rule(json!([gold]), json!(["spec.replicas", TIER])), 0, &[]);

    let only_at_zero = rule(json!([to_zero, gold]), json!(["spec.replicas", TIER]));
    finds(only_at_zero.clone(), 1, liftable).gives(1, &["another rule's"]);
    let labels = deployment(json!({"name": "labels", "createOnly": TIER}));
    finds_in(settings(&[only_at_zero, labels]), 0, &[]);

    let entry = json!({"path": "spec.replicas", "when": [to_zero, gold]});
    finds(rule(json!([]), json!([entry])), 1, liftable);
    finds(rule(json!([]), json!([entry, TIER])), 0, &[]);

    let mut of_another = gold;
    of_another["object"]["name"] = "main".into();
    finds(rule(json!([of_another]), json!("spec.replicas")), 0, &[]);
}

#[test]
fn the_fix_for_a_labelled_count_looks_the_parent_up() {
    let gold = json!({"path": TIER, "in": "gold"});
    let grows = json!({"path": "spec.replicas", "allow": "increase"});
    let rule = deployment(json!({"createOnly": [grows, TIER], "when": [gold]}));
    finds(rule.clone(), 1, &["open-scale"]).gives(
        1,
        &[
            "is restricted",
            "the same createOnly entry",
            "metadata.labels.tier object: {apiVersion: apps/v1, kind: Deployment, name: {path: metadata.name}}",
        ],
    );
    let mut guard = scaled(grows);
    (guard["name"], guard["when"]) = ("count".into(), json!([in_parent(gold)]));
    finds_in(settings(&[rule, guard]), 0, &[]);

    // A looked-up object has only one state.
    let changed = json!([{"path": "spec.paused", "changed": true}]);
    let rule = deployment(json!({"createOnly": "spec.replicas", "when": changed}));
    finds(rule, 1, &["open-scale"]).gives(1, &["is frozen", "guards more than this rule"]);
}
