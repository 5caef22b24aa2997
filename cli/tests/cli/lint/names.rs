//! Names and globs that select nothing.

use serde_json::json;

use super::{finds, for_kind, lint, lint_deployment, lint_kind};

#[test]
fn misspelt_names_are_found() {
    let target = |kind: &str| json!({"references": [{"path": "spec.disk", "targets": [{"apiVersion": "v1", "kind": kind}]}]});
    lint(json!({"kinds": "Widgit", "denyDelete": true})).gives(1, &["did you mean Widget?"]);
    lint(json!({"apiGroups": "exmaple.com", "denyDelete": true}))
        .gives(1, &["did you mean \"example.com\"?"]);
    lint_kind("networking", "Ingress".into(), json!({"denyDelete": true}))
        .gives(1, &["\"networking.k8s.io\""]);
    lint(target("ServiceAcount")).gives(1, &["targets[0]", "did you mean ServiceAccount?"]);
    lint(target("PriorityClass")).gives(1, &["scheduling.k8s.io"]);
    lint_deployment(
        json!({"createOnly": "spec", "scale": {"resources": ["deployments", "statefulset"]}}),
    )
    .gives(1, &["did you mean statefulsets?"]);
    lint_kind(
        "",
        "PersistentVolume".into(),
        json!({"namespaces": "prod", "denyDelete": true}),
    )
    .gives(1, &["cluster-scoped"]);
    lint_kind("", "Secret".into(), json!({"createOnly": "stringData"})).gives(1, &["write data"]);
}

#[test]
fn a_group_with_no_crd_may_have_a_kind_of_a_built_in_name() {
    let rule = json!({"apiGroups": ["", "serving.knative.dev"], "kinds": "Service", "createOnly": "spec.template"});
    lint(rule).gives(0, &["no schema for Service in serving.knative.dev"]);
}

#[test]
fn a_pattern_that_no_name_can_match_gets_the_right_spelling() {
    for (key, pattern, fix) in [
        (
            "namespaces",
            "!dev-*",
            "manifest --namespace-selector 'kubernetes.io/metadata.name notin (A,B)'",
        ),
        (
            "namespaces",
            "!dev",
            "{path: metadata.namespace, notMatches: [A, B-*]}",
        ),
        ("namespaces", "^dev-.*$", r#"write ["dev-*"]"#),
        ("namespaces", "team-(a|b)", r#"write ["team-a", "team-b"]"#),
        ("namespaces", "dev, prod", r#"write ["dev", "prod"]"#),
        ("namespaces", "Prod", r#"write ["prod"]"#),
        (
            "namespaces",
            "dev-[0-9]",
            "list each namespace that is meant",
        ),
        (
            "names",
            "!web",
            "{path: metadata.name, notMatches: [A, B-*]}",
        ),
        ("names", "web-.*", r#"write ["web-*"]"#),
    ] {
        finds(
            json!({key: pattern, "createOnly": "spec.disk"}),
            1,
            &["impossible-name"],
        )
        .gives(1, &[fix]);
    }
    for (key, pattern, fix) in [
        ("kinds", "Widget|Gadget", r#"write ["Widget", "Gadget"]"#),
        ("kinds", "!Gadget", "list each kind that is meant"),
        (
            "apiGroups",
            r".*\.example\.com",
            r#"write ["*.example.com"]"#,
        ),
        (
            "apiVersions",
            "v1(alpha|beta)1",
            r#"write ["v1alpha1", "v1beta1"]"#,
        ),
    ] {
        finds(
            json!({key: pattern, "createOnly": "spec.disk"}),
            1,
            &["impossible-name", "no-schema"],
        )
        .gives(1, &[fix]);
    }
}

#[test]
fn patterns_that_some_name_can_match_are_clean() {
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
        lint(json!({key: patterns, "createOnly": "spec.disk"})).gives(0, &["No findings."]);
    }
    let named = |group, kind, name| {
        for_kind(
            group,
            kind,
            json!({"names": name, "createOnly": "metadata.labels"}),
        )
    };
    let rbac = "rbac.authorization.k8s.io";
    finds(named(rbac, "ClusterRole", "system:Node (old)!"), 0, &[]);
    finds(named(rbac, "Role", "dev/reader"), 1, &["impossible-name"]);
    finds(
        named("networking.k8s.io", "IPAddress", "2001:db8::*"),
        0,
        &[],
    );
    finds(
        named("user.example.org", "User", "Alice@example.org"),
        0,
        &["no-schema"],
    );
    finds(
        named("user.example.org", "User", "^alice$"),
        1,
        &["impossible-name", "no-schema"],
    );
}

#[test]
fn a_namespace_is_left_out_by_its_name() {
    let of_namespaces = |key: &str, value| json!({"apiGroups": "", "kinds": "Namespace", "denyDelete": true, key: value});
    finds(
        of_namespaces("namespaces", json!("!dev-*")),
        1,
        &["impossible-name"],
    )
    .gives(1, &["{path: metadata.name, notMatches"]);
    let mended = json!([{"path": "metadata.name", "notMatches": "dev-*"}]);
    finds(of_namespaces("when", mended), 0, &[]);
}
