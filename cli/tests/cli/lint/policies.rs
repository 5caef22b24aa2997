//! Policy documents, alone and as parts of one installation.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{assert_policy_lints, lint_policy, policy_in_installation, settings};
use crate::support::{Table, TestDir, policy_document};

#[test]
fn a_policy_document_must_give_its_rules_what_they_need() {
    let sending = |resources: Value, operation: &str| json!({"rules": [{"apiGroups": ["example.com"], "apiVersions": ["v1"], "resources": resources, "operations": [operation]}]});
    let frozen = || json!({"createOnly": "spec.disk"});
    lint_policy(frozen(), sending(json!(["*"]), "UPDATE")).exits_with(0);
    assert_snapshot!(lint_policy(frozen(), sending(json!(["widget"]), "UPDATE")), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: p is never sent UPDATE of widgets (Widget), which rule r needs [never-sent]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"name":"p"},"spec":{"module":"registry://registry.example.com/renamed:v1",…
        fix: add to spec.rules: {apiGroups: ["example.com"], apiVersions: ["*"], resources: ["widgets"], operations: [UPDATE]}
    1 finding.
    "#);
    let run = lint_policy(
        json!({"denyDelete": true}),
        sending(json!(["widgets"]), "UPDATE"),
    );
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: p is never sent DELETE of widgets (Widget), which rule r needs [never-sent]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"name":"p"},"spec":{"module":"registry://registry.example.com/renamed:v1",…
        fix: add to spec.rules: {apiGroups: ["example.com"], apiVersions: ["*"], resources: ["widgets"], operations: [DELETE]}
    1 finding.
    ----- stderr -----
    note: p.yaml:1: rules[0].denyDelete: deleting a CustomResourceDefinition deletes its objects, and those deletions are not sent to any policy; add a rule with apiGroups: [apiextensions.k8s.io], kinds: [CustomResourceDefinition], names: ["widgets.example.com"] and denyDelete: true [crd-deletion]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"name":"p"},"spec":{"module":"registry://registry.example.com/renamed:v1",…
    "#);
    let run = lint_policy(
        json!({"forbidden": "spec.disk"}),
        sending(json!(["widgets"]), "UPDATE"),
    );
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: p is never sent CREATE of widgets (Widget), which rule r needs [never-sent]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"name":"p"},"spec":{"module":"registry://registry.example.com/renamed:v1",…
        fix: add to spec.rules: {apiGroups: ["example.com"], apiVersions: ["*"], resources: ["widgets"], operations: [CREATE]}
    1 finding.
    ----- stderr -----
    note: p.yaml:1: the audit scanner skips p, since it has no webhook rule that lists CREATE and is free of wildcards; list only versions and resources that exist together, or set backgroundAudit: false [not-audited]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"name":"p"},"spec":{"module":"registry://registry.example.com/renamed:v1",…
    "#);
    assert_snapshot!(lint_policy(json!({"createOnly": "status.phase"}), json!({})), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: p is never sent UPDATE of widgets/status (Widget), which rule r needs [never-sent]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"name":"p"},"spec":{"module":"registry://registry.example.com/renamed:v1",…
        fix: add to spec.rules: {apiGroups: ["example.com"], apiVersions: ["*"], resources: ["widgets/status"], operations: [UPDATE]}
    1 finding.
    "#);
    lint_policy(
        json!({"createOnly": "status.phase"}),
        sending(json!(["widgets/*"]), "*"),
    )
    .exits_with(0);
    let run = lint_policy(
        json!({"createOnly": "spec.size", "scale": {"resources": "widgets", "replicasPath": "spec.size"}}),
        json!({}),
    );
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: p is never sent UPDATE of widgets/scale (widgets), which rule r needs [never-sent]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"name":"p"},"spec":{"module":"registry://registry.example.com/renamed:v1",…
        fix: add to spec.rules: {apiGroups: ["example.com"], apiVersions: ["*"], resources: ["widgets/scale"], operations: [UPDATE]}
    1 finding.
    "#);
    let run = lint_policy(
        json!({"apiVersions": "v2", "createOnly": "spec.disk"}),
        json!({}),
    );
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].kinds[0]: Widget is not served in v2 [unknown-version]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"name":"p"},"spec":{"module":"registry://registry.example.com/renamed:v1",…
        fix: its version is v1
    finding: p.yaml:1: p is never sent UPDATE of widgets (Widget), which rule r needs [never-sent]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"name":"p"},"spec":{"module":"registry://registry.example.com/renamed:v1",…
        fix: add to spec.rules: {apiGroups: ["example.com"], apiVersions: ["v2"], resources: ["widgets"], operations: [UPDATE]}
    2 findings.
    "#);
    let run = lint_policy(
        json!({"createOnly": "spec.disk", "action": "revert"}),
        json!({}),
    );
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rule r reverts, but p may not mutate, so each revert becomes a denial [cannot-mutate]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"name":"p"},"spec":{"module":"registry://registry.example.com/renamed:v1",…
        fix: generate both policies with field-guard manifest, or set mutating: true and keep a second policy with mutating: false
    1 finding.
    "#);
    let reference = json!({"references": [{"path": "spec.disk", "targets": [{"apiVersion": "v1", "kind": "Secret"}]}]});
    assert_snapshot!(lint_policy(reference, json!({})), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: p may not look up v1 Secret, so every such lookup fails [not-granted]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"name":"p"},"spec":{"module":"registry://registry.example.com/renamed:v1",…
        fix: add {apiVersion: v1, kind: Secret} to spec.contextAwareResources
    1 finding.
    "#);
}

#[test]
fn webhooks_that_can_never_fire_are_found() {
    let frozen = || json!({"createOnly": "spec.disk"});
    let webhook = |version: &str, scope: &str| json!({"rules": [{"apiGroups": ["*"], "apiVersions": [version], "resources": ["*"], "operations": ["*"], "scope": scope}]});
    lint_policy(frozen(), webhook("v1", "Namespaced")).exits_with(0);
    assert_snapshot!(lint_policy(frozen(), webhook("v1", "Cluster")), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: p is never sent UPDATE of widgets (Widget), which rule r needs [never-sent]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"name":"p"},"spec":{"module":"registry://registry.example.com/renamed:v1",…
        fix: add to spec.rules: {apiGroups: ["example.com"], apiVersions: ["*"], resources: ["widgets"], operations: [UPDATE]}
    1 finding.
    "#);
    assert_snapshot!(lint_policy(frozen(), webhook("v2", "*")), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: p is never sent UPDATE of widgets (Widget), which rule r needs [never-sent]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"name":"p"},"spec":{"module":"registry://registry.example.com/renamed:v1",…
        fix: add to spec.rules: {apiGroups: ["example.com"], apiVersions: ["*"], resources: ["widgets"], operations: [UPDATE]}
    1 finding.
    "#);
    let run = lint_policy(
        frozen(),
        json!({"namespaceSelector": {"matchLabels": {"a": "b"}}}),
    );
    assert_snapshot!(run, @r#"
    exit_code: 0
    ----- stdout -----
    No findings.
    ----- stderr -----
    note: p.yaml:1: anyone who may update a Namespace can edit its label a, and so turn p off there; select by kubernetes.io/metadata.name, or freeze the label in a rule for Namespaces and run field-guard manifest again [liftable-namespace-selector]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"name":"p"},"spec":{"module":"registry://registry.example.com/renamed:v1",…
    note: p.yaml:1: Kubewarden 1.36 drops matchLabels from the namespaceSelector of p, which then applies more widely; use matchExpressions [dropped-match-labels]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"name":"p"},"spec":{"module":"registry://registry.example.com/renamed:v1",…
    "#);
    let mut policy = policy_document(
        json!({"namespaces": "prod", "createOnly": "spec.disk"}),
        json!({}),
    );
    (policy["kind"], policy["metadata"]["namespace"]) = ("AdmissionPolicy".into(), "team".into());
    let run = TestDir::empty()
        .write("p.yaml", policy.to_string())
        .run("lint p.yaml");
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: p is sent only its own namespace's objects, and rule r selects none of them [outside-namespace]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"AdmissionPolicy","metadata":{"name":"p","namespace":"team"},"spec":{"module":"registry://registry.example.com/…
        fix: make it a ClusterAdmissionPolicy
    1 finding.
    ----- stderr -----
    note: p.yaml:1: rules[0].kinds: no schema for Widget in example.com, so the paths of rule r are not checked; --crd adds schemas [no-schema]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"AdmissionPolicy","metadata":{"name":"p","namespace":"team"},"spec":{"module":"registry://registry.example.com/…
    "#);
    let mistyped = format!(
        "{:#}",
        policy_document(frozen(), json!({"rules": [{"resources": "widgets"}]}))
    );
    let run = TestDir::empty()
        .write("p.yaml", mistyped)
        .run("lint p.yaml");
    assert_snapshot!(run, @r#"
    exit_code: 2
    ----- stderr -----
    error: p.yaml:12: not a valid policy: rules[0].resources: invalid type: string "widgets", expected a sequence
    "#);
}

#[test]
fn a_policy_may_have_keys_of_a_later_kubewarden_but_no_unknown_operator() {
    let frozen = || json!({"createOnly": "spec.disk"});
    lint_policy(frozen(), json!({"newInTheNextRelease": 1, "mode": null})).exits_with(0);
    let labels = json!({"matchLabels": {"a": "b"}});
    let inside =
        json!({"allowInsideAdmissionControllerNamespace": true, "namespaceSelector": labels});
    lint_policy(frozen(), inside).exits_with(0);
    let mut table = Table::default();
    for key in ["objectSelector", "namespaceSelector"] {
        let selector = json!({"matchExpressions": [{"key": "a", "operator": "Equals"}]});
        table.add(
            key.to_string(),
            lint_policy(frozen(), json!({key: selector})).exits_with(2),
        );
    }
    assert_snapshot!(table);
    assert_snapshot!(lint_policy(frozen(), json!({"mode": "Monitor"})), @"
    exit_code: 2
    ----- stderr -----
    error: p.yaml:1: not a valid policy: mode: unknown variant `Monitor`, expected `protect` or `monitor`
    ");
}

const TIER: &str = "metadata.labels.tier";

fn with_spec(mut policy: Value, key: &str, value: Value) -> Value {
    policy["spec"][key] = value;
    policy
}

#[test]
fn a_subresource_that_is_not_sent_is_an_error() {
    let policy = |resources: Value| {
        let rule = json!({"apiGroups": "", "kinds": "Service", "createOnly": TIER});
        let webhook = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": resources, "operations": ["UPDATE"]});
        policy_document(rule, json!({"rules": [webhook]}))
    };
    assert_policy_lints(policy(json!(["services"])), 1, &["open-subresource"]);
    assert_policy_lints(policy(json!(["services", "services/status"])), 0, &[]);
}

#[test]
fn a_policy_that_may_admit_everything_gets_a_warning() {
    let policy = |key: &str, value: &str| {
        policy_document(json!({"createOnly": "spec.disk"}), json!({key: value}))
    };
    assert_policy_lints(policy("failurePolicy", "Ignore"), 0, &["fails-open"]);
    assert_policy_lints(policy("failurePolicy", "Fail"), 0, &[]);
    assert_policy_lints(policy("mode", "monitor"), 0, &["monitor-mode"]);
    assert_policy_lints(policy("mode", "protect"), 0, &[]);

    let mut on_trial = policy("failurePolicy", "Ignore");
    on_trial["spec"]["settings"]["trial"] = true.into();
    assert_policy_lints(on_trial, 0, &["trial"]);
}

#[test]
fn an_object_selector_needs_its_label_frozen() {
    let policy = |frozen: Value, selector: &Value| {
        policy_document(
            json!({"createOnly": frozen}),
            json!({"objectSelector": selector}),
        )
    };
    let opt_in = json!({"matchLabels": {"tier": "prod"}});
    let opt_out = json!({"matchExpressions": [{"key": "tier", "operator": "DoesNotExist"}]});
    let mut table = Table::default();
    for selector in [&opt_in, &opt_out] {
        table.add(
            selector.to_string(),
            assert_policy_lints(
                policy(json!("spec.disk"), selector),
                1,
                &["liftable-object-selector"],
            ),
        );
        assert_policy_lints(policy(json!(["spec.disk", TIER]), selector), 0, &[]);
    }
    assert_snapshot!(table);
    let set_once = || json!([{"path": TIER, "allow": "set"}]);
    assert_policy_lints(policy(set_once(), &opt_in), 0, &[]);
    assert_policy_lints(
        policy(set_once(), &opt_out),
        1,
        &["liftable-object-selector"],
    );
}

#[test]
fn a_namespace_selector_gets_a_warning_unless_its_label_is_frozen() {
    let by = |label: &str| json!({"matchExpressions": [{"key": label, "operator": "NotIn", "values": ["dev"]}]});
    let policy = |selector| {
        with_spec(
            policy_in_installation("p", None, &[json!({"createOnly": "spec.disk"})]),
            "namespaceSelector",
            selector,
        )
    };
    let warning = "liftable-namespace-selector";
    assert_policy_lints(policy(by("kubernetes.io/metadata.name")), 0, &[]);
    assert_policy_lints(policy(by("tier")), 0, &[warning]);
    let guard = policy_in_installation(
        "guard",
        None,
        &[json!({"apiGroups": "", "kinds": "Namespace", "createOnly": TIER})],
    );
    assert_policy_lints(json!([policy(by("tier")), guard]), 0, &[]);
    let narrowed = with_spec(guard, "namespaceSelector", by("tier"));
    assert_policy_lints(
        json!([policy(by("tier")), narrowed]),
        0,
        &[warning, warning],
    );
    let labels = json!({"matchLabels": {"kubernetes.io/metadata.name": "prod"}});
    assert_policy_lints(policy(labels), 0, &["dropped-match-labels"]);
}

#[test]
fn a_rule_in_another_policy_of_the_installation_prevents_a_bypass() {
    let cleanup = json!({"name": "cleanup", "users": "system:serviceaccount:kube-system:namespace-controller", "action": "allow"});
    for (open, closing, exit_code, code) in [
        (
            json!({"createOnly": "spec.disk", "when": [{"path": TIER, "in": "prod"}]}),
            json!({"name": "b", "createOnly": TIER}),
            1,
            "liftable-condition",
        ),
        (
            json!({"forbidden": "spec.size"}),
            json!({"name": "b", "createOnly": "spec.size", "scale": {"resources": "widgets", "replicasPath": "spec.size"}}),
            1,
            "open-scale",
        ),
        (
            json!({"denyDelete": true}),
            json!({"name": "b", "apiGroups": "apiextensions.k8s.io", "kinds": "CustomResourceDefinition", "denyDelete": true}),
            0,
            "crd-deletion",
        ),
        (
            json!({"apiGroups": "", "kinds": "Secret", "denyDelete": true, "exceptions": [cleanup]}),
            json!({"name": "b", "apiGroups": "", "kinds": "Namespace", "denyDelete": true}),
            0,
            "namespace-deletion",
        ),
    ] {
        let first = |label| policy_in_installation("one", label, std::slice::from_ref(&open));
        let second = |label| policy_in_installation("two", label, std::slice::from_ref(&closing));
        let (ours, theirs) = (Some("ours"), Some("theirs"));
        assert_policy_lints(json!([first(ours), second(ours)]), 0, &[]);
        assert_policy_lints(json!([first(ours), second(theirs)]), exit_code, &[code]);
        assert_policy_lints(json!([first(None), second(None)]), exit_code, &[code]);
        let mutating = with_spec(second(ours), "mutating", true.into());
        assert_policy_lints(
            json!([first(ours), mutating]),
            exit_code,
            &[code, "judges-too-early"],
        );
        let monitoring = with_spec(second(ours), "mode", "monitor".into());
        assert_policy_lints(
            json!([first(ours), monitoring]),
            exit_code,
            &[code, "monitor-mode"],
        );
    }
}

#[test]
fn a_rule_in_several_policies_gives_each_finding_once() {
    let misspelled = json!({"createOnly": "spec.disc"});
    let other = json!({"name": "other", "createOnly": "spec.disk"});
    let one = policy_in_installation("one", Some("ours"), std::slice::from_ref(&misspelled));
    let two = policy_in_installation("two", Some("ours"), &[other, misspelled.clone()]);
    assert_policy_lints(json!([one, two]), 1, &["unknown-path"]);
    let (one, two) = (one.to_string(), two.to_string());
    let run = TestDir::empty()
        .write("all/one.yaml", one)
        .write("all/two.yaml", two)
        .run("lint all --crd @/tests/crds");
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: all/one.yaml:1: rules[0].createOnly[0]: spec.disc is not in the schema of Widget: spec has no field disc [unknown-path]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"labels":{"field-guard/installation":"ours"},"name":"one"},"spec":{"backgr…
        fix: did you mean spec.disk?
    1 finding.
    "#);
    let again = json!({"name": "again", "createOnly": "spec.disc"});
    assert_policy_lints(
        settings(&[misspelled, again]),
        1,
        &["unknown-path", "unknown-path"],
    );
}
