//! Names and globs that select nothing.

use insta::assert_snapshot;
use serde_json::json;

use super::{assert_lints, for_kind, lint, lint_deployment, lint_kind};
use crate::support::Table;

#[test]
fn misspelled_names_are_found() {
    let target = |kind: &str| json!({"references": [{"path": "spec.disk", "targets": [{"apiVersion": "v1", "kind": kind}]}]});
    assert_snapshot!(lint(json!({"kinds": "Widgit", "denyDelete": true})), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].kinds[0]: the rule's groups and versions have no kind Widgit [unknown-kind]
          1 | {"rules":[{"apiGroups":["example.com"],"denyDelete":true,"kinds":"Widgit","name":"r"}]}
        fix: did you mean Widget?
    1 finding.
    ----- stderr -----
    note: policy.yaml:1: rules[0].denyDelete: deleting a CustomResourceDefinition deletes its objects, and those deletions are not sent to any policy; add a rule with apiGroups: [apiextensions.k8s.io], kinds: [CustomResourceDefinition], names: ["widgits.example.com"] and denyDelete: true [crd-deletion]
          1 | {"rules":[{"apiGroups":["example.com"],"denyDelete":true,"kinds":"Widgit","name":"r"}]}
    "#);
    assert_snapshot!(lint(json!({"apiGroups": "exmaple.com", "denyDelete": true})), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].apiGroups[0]: there is no group exmaple.com [unknown-group]
          1 | {"rules":[{"apiGroups":"exmaple.com","denyDelete":true,"kinds":["Widget"],"name":"r"}]}
        fix: did you mean "example.com"?
    1 finding.
    ----- stderr -----
    note: policy.yaml:1: rules[0].denyDelete: deleting a CustomResourceDefinition deletes its objects, and those deletions are not sent to any policy; add a rule with apiGroups: [apiextensions.k8s.io], kinds: [CustomResourceDefinition], names: ["widgets.exmaple.com"] and denyDelete: true [crd-deletion]
          1 | {"rules":[{"apiGroups":"exmaple.com","denyDelete":true,"kinds":["Widget"],"name":"r"}]}
    "#);
    let run = lint_kind("networking", "Ingress".into(), json!({"denyDelete": true}));
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].apiGroups[0]: there is no group networking [unknown-group]
          1 | {"rules":[{"apiGroups":"networking","denyDelete":true,"kinds":"Ingress","name":"r"}]}
        fix: did you mean "networking.k8s.io"?
    1 finding.
    "#);
    assert_snapshot!(lint(target("ServiceAcount")), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].references[0].targets[0]: v1 has no kind ServiceAcount [unknown-target]
          1 | {"rules":[{"apiGroups":["example.com"],"kinds":["Widget"],"name":"r","references":[{"path":"spec.disk","targets":[{"apiVersion":"v1","kind":"ServiceAcount"}]}]}…
        fix: did you mean ServiceAccount?
    1 finding.
    "#);
    assert_snapshot!(lint(target("PriorityClass")), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].references[0].targets[0]: v1 has no kind PriorityClass [unknown-target]
          1 | {"rules":[{"apiGroups":["example.com"],"kinds":["Widget"],"name":"r","references":[{"path":"spec.disk","targets":[{"apiVersion":"v1","kind":"PriorityClass"}]}]}…
        fix: its group is "scheduling.k8s.io"
    1 finding.
    "#);
    let run = lint_deployment(
        json!({"createOnly": "spec", "scale": {"resources": ["deployments", "statefulset"]}}),
    );
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].scale.resources[1]: there is no resource statefulset [unknown-resource]
          1 | {"rules":[{"apiGroups":"apps","createOnly":"spec","kinds":"Deployment","name":"r","scale":{"resources":["deployments","statefulset"]}}]}
        fix: did you mean statefulsets?
    1 finding.
    "#);
    let run = lint_kind(
        "",
        "PersistentVolume".into(),
        json!({"namespaces": "prod", "denyDelete": true}),
    );
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].namespaces: PersistentVolume is cluster-scoped, so it is in none of these namespaces [cluster-scoped]
          1 | {"rules":[{"apiGroups":"","denyDelete":true,"kinds":"PersistentVolume","name":"r","namespaces":"prod"}]}
        fix: add "" to namespaces
    1 finding.
    "#);
    let run = lint_kind("", "Secret".into(), json!({"createOnly": "stringData"}));
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].createOnly[0]: the API server moves stringData into data before admission [string-data]
          1 | {"rules":[{"apiGroups":"","createOnly":"stringData","kinds":"Secret","name":"r"}]}
        fix: write data in its place
    1 finding.
    "#);
}

#[test]
fn a_group_with_no_crd_may_have_a_kind_of_a_built_in_name() {
    let rule = json!({"apiGroups": ["", "serving.knative.dev"], "kinds": "Service", "createOnly": "spec.template"});
    assert_snapshot!(lint(rule), @r#"
    exit_code: 0
    ----- stdout -----
    No findings.
    ----- stderr -----
    note: policy.yaml:1: rules[0].kinds: no schema for Service in serving.knative.dev, so the paths of rule r are not checked; --crd adds schemas [no-schema]
          1 | {"rules":[{"apiGroups":["","serving.knative.dev"],"createOnly":"spec.template","kinds":"Service","name":"r"}]}
    "#);
}

#[test]
fn a_pattern_that_no_name_can_match_gets_the_right_spelling() {
    let mut table = Table::default();
    for (key, pattern) in [
        ("namespaces", "!dev-*"),
        ("namespaces", "!dev"),
        ("namespaces", "^dev-.*$"),
        ("namespaces", "team-(a|b)"),
        ("namespaces", "dev, prod"),
        ("namespaces", "Prod"),
        ("namespaces", "dev-[0-9]"),
        ("names", "!web"),
        ("names", "web-.*"),
    ] {
        table.add(
            format!("{key}, {pattern}"),
            assert_lints(
                json!({key: pattern, "createOnly": "spec.disk"}),
                1,
                &["impossible-name"],
            ),
        );
    }
    for (key, pattern) in [
        ("kinds", "Widget|Gadget"),
        ("kinds", "!Gadget"),
        ("apiGroups", r".*\.example\.com"),
        ("apiVersions", "v1(alpha|beta)1"),
    ] {
        table.add(
            format!("{key}, {pattern}"),
            assert_lints(
                json!({key: pattern, "createOnly": "spec.disk"}),
                1,
                &["impossible-name", "no-schema"],
            ),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn patterns_that_some_name_can_match_are_clean() {
    let mut table = Table::default();
    for (key, patterns) in [
        ("namespaces", json!(["", "*", "dev-*", "*-prod", "0"])),
        (
            "names",
            json!(["web.*", "*.example.com", "generated-", "a".repeat(100)]),
        ),
        ("apiGroups", json!(["example.com", "*.com", "example.*"])),
        ("apiVersions", json!(["v1*", "*beta*"])),
        ("kinds", json!(["W*t"])),
    ] {
        table.add(
            format!("{key}, {patterns}"),
            lint(json!({key: patterns, "createOnly": "spec.disk"})).exits_with(0),
        );
    }
    assert_snapshot!(table);
    let named = |group, kind, name| {
        for_kind(
            group,
            kind,
            json!({"names": name, "createOnly": "metadata.labels"}),
        )
    };
    let rbac = "rbac.authorization.k8s.io";
    assert_lints(named(rbac, "ClusterRole", "system:Node (old)!"), 0, &[]);
    assert_lints(named(rbac, "Role", "dev/reader"), 1, &["impossible-name"]);
    assert_lints(
        named("networking.k8s.io", "IPAddress", "2001:db8::*"),
        0,
        &[],
    );
    assert_lints(
        named("user.example.org", "User", "Alice@example.org"),
        0,
        &["no-schema"],
    );
    assert_lints(
        named("user.example.org", "User", "^alice$"),
        1,
        &["impossible-name", "no-schema"],
    );
}

#[test]
fn a_namespace_is_left_out_by_its_name() {
    let of_namespaces = |key: &str, value| json!({"apiGroups": "", "kinds": "Namespace", "denyDelete": true, key: value});
    let run = assert_lints(
        of_namespaces("namespaces", json!("!dev-*")),
        1,
        &["impossible-name"],
    );
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: rules[0].namespaces[0]: no namespace can match "!dev-*", because only * is special in a glob [impossible-name]
          1 | {"rules":[{"apiGroups":"","denyDelete":true,"kinds":"Namespace","name":"r","namespaces":"!dev-*"}]}
        fix: leave Namespaces out with when: [{path: metadata.name, notMatches: [A, B-*]}], in a rule for that kind alone
    1 finding.
    "#);
    let resolved = json!([{"path": "metadata.name", "notMatches": "dev-*"}]);
    assert_lints(of_namespaces("when", resolved), 0, &[]);
}
