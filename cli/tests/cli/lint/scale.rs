//! Replica counts.

use field_guard_testkit::files;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{assert_lints, assert_policy_lints, for_kind, lint, lint_deployment, settings};
use crate::support::{Table, TestDir};

#[test]
fn frozen_replicas_need_scale() {
    assert_snapshot!(lint_deployment(json!({"createOnly": "spec"})), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].createOnly[0]: spec.replicas of Deployment is frozen, but kubectl scale can still change it [open-scale]
          1 | {"rules":[{"apiGroups":"apps","createOnly":"spec","kinds":"Deployment","name":"r"}]}
        fix: write scale: {resources: [deployments], replicasPath: spec.replicas}, or make spec.replicas mutable
    1 finding.
    "#);
    lint_deployment(json!({"createOnly": "spec", "mutable": "spec.replicas"})).exits_with(0);
    lint_deployment(json!({"createOnly": "spec", "scale": {"resources": "deployments"}}))
        .exits_with(0);
    let run = lint_deployment(json!({"createOnly": "spec", "scale": {"resources": "deployment"}}));
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].scale.resources[0]: there is no resource deployment [unknown-resource]
          1 | {"rules":[{"apiGroups":"apps","createOnly":"spec","kinds":"Deployment","name":"r","scale":{"resources":"deployment"}}]}
        fix: did you mean deployments?
    finding: policy.yaml:1: rules[0].createOnly[0]: spec.replicas of Deployment is frozen, but kubectl scale can still change it [open-scale]
          1 | {"rules":[{"apiGroups":"apps","createOnly":"spec","kinds":"Deployment","name":"r","scale":{"resources":"deployment"}}]}
        fix: write scale: {resources: [deployments], replicasPath: spec.replicas}, or make spec.replicas mutable
    2 findings.
    "#);
    let run = lint_deployment(
        json!({"createOnly": "spec.selector", "scale": {"resources": "deployments"}}),
    );
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].scale: scale requests are checked as a change of spec.replicas, which createOnly does not guard [idle-scale]
          1 | {"rules":[{"apiGroups":"apps","createOnly":"spec.selector","kinds":"Deployment","name":"r","scale":{"resources":"deployments"}}]}
        fix: add spec.replicas to createOnly, or correct replicasPath
    1 finding.
    "#);
    let run = lint(json!({"createOnly": "spec", "scale": {"resources": "widgets"}}));
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].createOnly[0]: spec.size of Widget is frozen, but kubectl scale can still change it [open-scale]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec","kinds":["Widget"],"name":"r","scale":{"resources":"widgets"}}]}
        fix: write scale: {resources: [widgets], replicasPath: spec.size}, or make spec.size mutable
    1 finding.
    "#);
    assert_snapshot!(lint(json!({"kinds": "Gadget", "createOnly": "spec.replicas"})), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].createOnly[0]: spec.replicas of Gadget is frozen, but kubectl scale can still change it [open-scale]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.replicas","kinds":"Gadget","name":"r"}]}
        fix: write scale: {resources: [gadgets], replicasPath: spec.replicas}, or make spec.replicas mutable
    1 finding.
    ----- stderr -----
    note: policy.yaml:1: rules[0].kinds: no schema for Gadget, so the paths of rule r are not checked; --crd adds schemas [no-schema]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.replicas","kinds":"Gadget","name":"r"}]}
    "#);
}

#[test]
fn only_what_judges_scale_requests_counts_as_guarding_them() {
    let rule = json!({
        "createOnly": [{"path": "spec.replicas", "allow": "change"}],
        "forbidden": "spec.replicas",
        "scale": {"resources": "deployments"},
    });
    assert_snapshot!(lint_deployment(rule), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].scale: scale requests are checked as a change of spec.replicas, which createOnly does not guard [idle-scale]
          1 | {"rules":[{"apiGroups":"apps","createOnly":[{"allow":"change","path":"spec.replicas"}],"forbidden":"spec.replicas","kinds":"Deployment","name":"r","scale":{"res…
        fix: add spec.replicas to createOnly, or correct replicasPath
    finding: policy.yaml:1: rules[0].forbidden[0]: kubectl scale can still change spec.replicas of Deployment, since only createOnly checks scale requests [open-scale]
          1 | {"rules":[{"apiGroups":"apps","createOnly":[{"allow":"change","path":"spec.replicas"}],"forbidden":"spec.replicas","kinds":"Deployment","name":"r","scale":{"res…
        fix: add a rule with createOnly: [spec.replicas] and scale: {resources: [deployments], replicasPath: spec.replicas}, and an exception for those who may scale
    2 findings.
    "#);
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
    let mut table = Table::default();
    for rule in [
        json!({"forbidden": "spec.replicas"}),
        json!({"ownership": "spec"}),
        json!({"ownership": [{"path": "spec.replicas", "ownedBy": "kube-*"}]}),
        json!({"ownership": [{"path": "spec.replicas", "takenBy": "kubectl-client-side-apply"}]}),
    ] {
        let rule = deployment(rule);
        table.add(
            rule.to_string(),
            assert_lints(rule.clone(), 1, &["open-scale"]),
        );
        assert_policy_lints(settings(&[rule, closing(json!("spec.replicas"))]), 0, &[]);
    }
    assert_snapshot!(table);
    let only_grows = closing(json!({"path": "spec.replicas", "allow": "increase"}));
    assert_policy_lints(
        settings(&[
            deployment(json!({"forbidden": "spec.replicas"})),
            only_grows,
        ]),
        1,
        &["open-scale"],
    );
    assert_lints(json!({"forbidden": "spec.size"}), 1, &["open-scale"]);
}

#[test]
fn ownership_that_kubectl_scale_cannot_violate_is_clean() {
    for rule in [
        json!({"ownership": [{"path": "spec", "takenBy": "pulumi-*"}]}),
        json!({"ownership": [{"path": "spec", "ownedBy": "kubectl"}]}),
        json!({"ownership": "spec", "mutable": "spec.replicas"}),
        json!({"ownership": "spec.template"}),
    ] {
        assert_lints(deployment(rule), 0, &[]);
    }
    assert_lints(
        for_kind("apps", "DaemonSet", json!({"ownership": "spec"})),
        0,
        &[],
    );
}

#[test]
fn an_unset_replica_count_is_sent_as_zero() {
    let rule = |mut options: Value| {
        options["path"] = "spec.size".into();
        json!({"createOnly": [options], "scale": {"resources": "widgets", "replicasPath": "spec.size"}})
    };
    let mut table = Table::default();
    for options in [
        json!({"allow": "set"}),
        json!({"default": 1}),
        json!({"default": 3, "allow": "decrease"}),
    ] {
        table.add(
            options.to_string(),
            assert_lints(rule(options), 1, &["unset-count"]),
        );
    }
    // These give a first scale the same verdict from 0 as from unset.
    for options in [
        json!({}),
        json!({"default": 0}),
        json!({"allow": ["set", "increase"]}),
    ] {
        assert_lints(rule(options), 0, &[]);
    }

    let crd = files::yaml(&files::read("tests/crds/widget.yaml"));
    let spec = "/spec/versions/0/schema/openAPIV3Schema/properties/spec";
    let (mut defaulted, mut required) = (crd.clone(), crd);
    defaulted.pointer_mut(spec).unwrap()["properties"]["size"]["default"] = 1.into();
    required.pointer_mut(spec).unwrap()["required"] = json!(["size"]);
    for (name, crd) in [("defaulted", defaulted), ("required", required)] {
        table.add(
            format!("the count is {name}"),
            TestDir::with_rule(rule(json!({"allow": "set"})))
                .write("crd.json", crd.to_string())
                .run("lint policy.yaml --crd crd.json")
                .exits_with(0),
        );
    }
    assert_snapshot!(table);
    let built_in = json!({"createOnly": [{"path": "spec.replicas", "allow": "set"}], "scale": {"resources": "deployments"}});
    assert_lints(deployment(built_in), 0, &[]);
}

fn scaled(entry: Value) -> Value {
    deployment(json!({"createOnly": [entry], "scale": {"resources": "deployments"}}))
}

#[test]
fn a_count_that_is_guarded_only_in_part_is_not_idle() {
    let mut table = Table::default();
    for mut entry in [
        json!({"allow": ["increase", "decrease"], "maxStep": 5}),
        json!({"transitions": [{"from": [1, 2], "to": [1, 2]}]}),
        json!({"when": [{"path": "metadata.namespace", "in": "prod"}]}),
        json!({"when": [{"path": "spec.replicas", "from": "incoming", "in": 7}]}),
    ] {
        entry["path"] = "spec.replicas".into();
        assert_lints(scaled(entry.clone()), 0, &[]);
        table.add(
            entry.to_string(),
            assert_lints(
                deployment(json!({"createOnly": [entry]})),
                1,
                &["open-scale"],
            ),
        );
    }
    assert_snapshot!(table);
    let any = json!({"path": "spec.replicas", "transitions": [{"from": "*", "to": "*"}]});
    assert_lints(scaled(any), 1, &["idle-scale"]);
}

#[test]
fn another_rule_guards_scale_only_where_it_is_sure_to_apply() {
    let paused = json!({"path": "spec.paused", "in": true});
    let rule = deployment(json!({"createOnly": "spec.replicas", "when": [paused]}));
    assert_snapshot!(assert_lints(rule.clone(), 1, &["open-scale"]), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].createOnly[0]: spec.replicas of Deployment is frozen, but kubectl scale can still change it [open-scale]
          1 | {"rules":[{"apiGroups":"apps","createOnly":"spec.replicas","kinds":"Deployment","name":"r","when":[{"in":true,"path":"spec.paused"}]}]}
        fix: add a rule with createOnly: [spec.replicas] and scale: {resources: [deployments], replicasPath: spec.replicas}, and the same conditions; in each condition on spec.paused, add object: {apiVersion: apps/v1, kind: Deployment, name: {path: metadata.name}} and remove any from: stored or from: incoming, or make spec.replicas mutable
    1 finding.
    "#);

    let beside = |when: Value| {
        let mut guard = scaled(json!({"path": "spec.replicas", "when": when}));
        guard["name"] = "count".into();
        settings(&[rule.clone(), guard])
    };
    let mut of_parent = paused;
    of_parent["object"] =
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": {"path": "metadata.name"}});
    assert_policy_lints(beside(json!([])), 0, &[]);
    assert_policy_lints(beside(json!([of_parent])), 0, &[]);
    assert_policy_lints(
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
    assert_snapshot!(assert_lints(rule(json!([gold]), json!("spec.replicas")), 1, liftable), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].when[0]: anyone who may update the object can remove or change metadata.labels.tier, and so turn the rule off [liftable-condition]
          1 | {"rules":[{"apiGroups":"apps","createOnly":"spec.replicas","kinds":"Deployment","name":"r","scale":{"resources":"deployments"},"when":[{"in":"gold","object":{"a…
        fix: add metadata.labels.tier to this rule's createOnly
    1 finding.
    "#);
    assert_lints(rule(json!([gold]), json!(["spec.replicas", TIER])), 0, &[]);

    let only_at_zero = rule(json!([to_zero, gold]), json!(["spec.replicas", TIER]));
    assert_snapshot!(assert_lints(only_at_zero.clone(), 1, liftable), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].when[1]: anyone who may update the object can remove or change metadata.labels.tier, and so turn the rule off [liftable-condition]
          1 | {"rules":[{"apiGroups":"apps","createOnly":["spec.replicas","metadata.labels.tier"],"kinds":"Deployment","name":"r","scale":{"resources":"deployments"},"when":[…
        fix: add metadata.labels.tier to another rule's createOnly
    1 finding.
    "#);
    let labels = deployment(json!({"name": "labels", "createOnly": TIER}));
    assert_policy_lints(settings(&[only_at_zero, labels]), 0, &[]);

    let entry = json!({"path": "spec.replicas", "when": [to_zero, gold]});
    assert_lints(rule(json!([]), json!([entry])), 1, liftable);
    assert_lints(rule(json!([]), json!([entry, TIER])), 0, &[]);

    let mut of_another = gold;
    of_another["object"]["name"] = "main".into();
    assert_lints(rule(json!([of_another]), json!("spec.replicas")), 0, &[]);
}

#[test]
fn the_fix_for_a_labelled_count_looks_the_parent_up() {
    let gold = json!({"path": TIER, "in": "gold"});
    let grows = json!({"path": "spec.replicas", "allow": "increase"});
    let rule = deployment(json!({"createOnly": [grows, TIER], "when": [gold]}));
    assert_snapshot!(assert_lints(rule.clone(), 1, &["open-scale"]), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].createOnly[0]: spec.replicas of Deployment is restricted, but kubectl scale can still change it [open-scale]
          1 | {"rules":[{"apiGroups":"apps","createOnly":[{"allow":"increase","path":"spec.replicas"},"metadata.labels.tier"],"kinds":"Deployment","name":"r","when":[{"in":"g…
        fix: add a rule with the same createOnly entry for spec.replicas and scale: {resources: [deployments], replicasPath: spec.replicas}, and the same conditions; in each condition on metadata.labels.tier, add object: {apiVersion: apps/v1, kind: Deployment, name: {path: metadata.name}} and remove any from: stored or from: incoming, or make spec.replicas mutable
    1 finding.
    "#);
    let mut guard = scaled(grows);
    (guard["name"], guard["when"]) = ("count".into(), json!([in_parent(gold)]));
    assert_policy_lints(settings(&[rule, guard]), 0, &[]);

    // A looked-up object has only one state.
    let changed = json!([{"path": "spec.paused", "changed": true}]);
    let rule = deployment(json!({"createOnly": "spec.replicas", "when": changed}));
    assert_snapshot!(assert_lints(rule, 1, &["open-scale"]), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].createOnly[0]: spec.replicas of Deployment is frozen, but kubectl scale can still change it [open-scale]
          1 | {"rules":[{"apiGroups":"apps","createOnly":"spec.replicas","kinds":"Deployment","name":"r","when":[{"changed":true,"path":"spec.paused"}]}]}
        fix: add a rule with createOnly: [spec.replicas] and scale: {resources: [deployments], replicasPath: spec.replicas}; omit the conditions that a scale request cannot decide, which makes it stricter than this rule, or make spec.replicas mutable
    1 finding.
    "#);
}
