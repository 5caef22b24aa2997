//! API versions that a kind is not served in, and versions that have other fields under a path.

use field_guard_testkit::files;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{for_kind, settings};
use crate::support::{Run, Table, TestDir, lint_codes, policy_document};

/// A CRD that serves v1beta1 and v1, but not v1alpha1. v1beta1 calls `spec.zone` `spec.region`.
fn crd() -> Value {
    let mut crd = files::yaml(&files::read("cli/tests/cli/fixtures/widget-versions.yaml"));
    // Otherwise each rule on all of spec would also get open-scale.
    crd["spec"]["versions"][2]["subresources"] = json!({"status": {}});
    crd
}

#[track_caller]
fn assert_lints_with_crd(crd: &Value, policy: &Value, codes: &[&str]) -> Run {
    let dir = TestDir::empty();
    dir.write("p.yaml", policy.to_string());
    dir.write("crd.json", crd.to_string());
    let report = dir.run("lint p.yaml --crd crd.json -o json").json();
    assert_eq!(lint_codes(&report), codes, "{policy}: {report:#}");
    dir.run("lint p.yaml --crd crd.json")
}

#[track_caller]
fn assert_lints(mut rule: Value, codes: &[&str]) -> Run {
    rule["createOnly"] = "metadata.name".into();
    assert_lints_with_crd(&crd(), &settings(&[rule]), codes)
}

#[test]
fn a_kind_that_is_served_in_none_of_the_versions_is_an_error() {
    let mut table = Table::default();
    for rule in [
        json!({"apiVersions": "v2"}),
        json!({"apiVersions": "v1alpha1"}),
        json!({"apiVersions": ["v2*", "v3"]}),
        json!({"apiVersions": "v2", "kinds": "*"}),
        json!({"apiVersions": "v2", "apiGroups": "*.com"}),
    ] {
        table.add(
            rule.to_string(),
            assert_lints(rule, &["unknown-version"]).exits_with(1),
        );
    }
    let in_v2 = |groups: Value, kinds: Value| json!({"apiGroups": groups, "kinds": kinds, "apiVersions": "v2"});
    for rule in [
        in_v2(json!("apps"), json!("Deployment")),
        in_v2(json!("apps"), json!("Deploy*")),
        in_v2(
            json!(["apps", "autoscaling"]),
            json!(["HorizontalPodAutoscaler", "Deployment"]),
        ),
    ] {
        table.add(
            rule.to_string(),
            assert_lints(rule, &["unknown-kind"]).exits_with(1),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn one_wrong_version_among_several_is_an_error() {
    let mut table = Table::default();
    for rule in [
        json!({"apiVersions": ["v1", "v1bta1"]}),
        json!({"apiVersions": ["v1", "v1alpha1"]}),
        for_kind(
            "batch",
            "CronJob",
            json!({"apiVersions": ["v1", "v1beta1"]}),
        ),
    ] {
        table.add(
            rule.to_string(),
            assert_lints(rule, &["unknown-version"]).exits_with(1),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn a_version_that_some_kind_has_or_may_have_is_clean() {
    assert_lints(json!({"apiVersions": ["v1", "v1beta1", "v2*"]}), &[]);
    let two_kinds = json!({"apiGroups": ["apps", "example.com"], "kinds": ["Deployment", "Widget"], "apiVersions": ["v1", "v1beta1"]});
    assert_lints(two_kinds, &[]);
    for rule in [
        json!({"kinds": ["Widget", "Sprocket"], "apiVersions": ["v1", "v2"]}),
        json!({"apiGroups": "*", "kinds": "Service", "apiVersions": "v1alpha1"}),
    ] {
        assert_lints(rule, &["no-schema"]).exits_with(0);
    }
}

#[test]
fn a_target_in_a_version_that_is_not_served_is_an_error() {
    for (api_version, kind, codes) in [
        ("example.com/v2", "Widget", &["unknown-target"][..]),
        ("example.com/v1alpha1", "Widget", &["unknown-target"]),
        ("apps/v1beta1", "Deployment", &["unknown-target"]),
        ("v2", "Secret", &["unknown-target"]),
        ("example.com/v1beta1", "Widget", &[]),
    ] {
        let target = json!({"apiVersion": api_version, "kind": kind});
        let reference = json!({"path": "metadata.labels.a", "targets": [target]});
        assert_lints(json!({"references": [reference]}), codes);
        let object = json!({"apiVersion": api_version, "kind": kind, "name": "a"});
        let condition = json!({"object": object, "path": "metadata.name", "exists": true});
        assert_lints(json!({"when": [condition]}), codes);
    }
}

/// A policy that is sent updates of Widgets in these versions.
fn sent_in(versions: &[&str], rule: Value) -> Value {
    let webhook = json!({"apiGroups": ["example.com"], "apiVersions": versions, "resources": ["widgets"], "operations": ["UPDATE"]});
    policy_document(rule, json!({"rules": [webhook]}))
}

#[test]
fn a_version_with_other_fields_under_a_frozen_path_is_still_judged() {
    let settable = json!({"path": "spec.zone", "allow": ["set"]});
    let mut table = Table::default();
    for frozen in [json!("spec"), json!(["spec", settable])] {
        let policy = sent_in(&["*"], json!({"createOnly": frozen}));
        table.add(
            format!("lint: {frozen}"),
            assert_lints_with_crd(&crd(), &policy, &["unconverted-version"]).exits_with(0),
        );

        let widget = |region: &str| json!({"apiVersion": "example.com/v1beta1", "kind": "Widget", "metadata": {"name": "w"}, "spec": {"region": region}});
        table.add(
            format!("check: {frozen}"),
            TestDir::empty()
                .write("policy.yaml", policy.to_string())
                .write("old.yaml", widget("a").to_string())
                .write("new.yaml", widget("b").to_string())
                .check("--crd @/cli/tests/cli/fixtures/widget-versions.yaml")
                .exits_with(1),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn a_version_that_hides_a_field_from_the_rule_is_a_bypass() {
    let zoned = json!([{"path": "spec.zone", "in": "a"}]);
    for policy in [
        sent_in(&["*"], json!({"createOnly": "spec.zone"})),
        sent_in(&["*"], json!({"createOnly": "spec", "when": zoned})),
        // A write in v1 is converted, and loses spec.zone on the way.
        sent_in(&["v1beta1"], json!({"createOnly": "spec"})),
    ] {
        assert_lints_with_crd(&crd(), &policy, &["open-version"]).exits_with(1);
    }
    let mut autoscalers = sent_in(
        &["*"],
        for_kind(
            "autoscaling",
            "HorizontalPodAutoscaler",
            json!({"createOnly": "spec"}),
        ),
    );
    autoscalers["spec"]["rules"][0]["apiGroups"] = json!(["autoscaling"]);
    autoscalers["spec"]["rules"][0]["resources"] = json!(["horizontalpodautoscalers"]);
    assert_lints_with_crd(&crd(), &autoscalers, &["open-version"]);
}

#[test]
fn an_event_in_the_other_group_passes_unless_it_is_converted() {
    let policy = |rule_groups: Value, sent_groups: Value| {
        let rule = json!({"apiGroups": rule_groups, "kinds": "Event", "createOnly": "reason"});
        let mut policy = sent_in(&["v1"], rule);
        policy["spec"]["rules"][0]["apiGroups"] = sent_groups;
        policy["spec"]["rules"][0]["resources"] = json!(["events"]);
        policy
    };
    let both = json!(["", "events.k8s.io"]);
    assert_lints_with_crd(&crd(), &policy(json!(""), json!([""])), &[]);
    assert_lints_with_crd(&crd(), &policy(both.clone(), both.clone()), &[]);
    assert_snapshot!(assert_lints_with_crd(&crd(), &policy(json!(""), both), &["open-version"]), @r#"
    exit_code: 1
    ----- stdout -----
    finding: p.yaml:1: an Event that is written in the API group "events.k8s.io" bypasses rule r, since it is not converted to the rule's group [open-version]
          1 | {"apiVersion":"policies.kubewarden.io/v1","kind":"ClusterAdmissionPolicy","metadata":{"name":"p"},"spec":{"module":"registry://registry.example.com/renamed:v1",…
        fix: generate the policies with field-guard manifest, or put the rule in a policy with matchPolicy: Equivalent whose webhook rules do not match events in "events.k8s.io"
    1 finding.
    "#);
    assert_lints_with_crd(
        &crd(),
        &policy(json!("events.k8s.io"), json!(["*"])),
        &["open-version"],
    );
}
