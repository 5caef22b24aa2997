//! Findings about API versions, and about policies that `manifest` would have printed otherwise.

use field_guard_testkit::files::yaml_documents;
use serde_json::{Value, json};

use super::{for_kind, settings};
use crate::manifest::{manifest, manifest_documents};
use crate::support::{CRD, TestDir, lint_codes, policy_document};

#[track_caller]
fn assert_lints(policy: &Value, flags: &str, exit_code: i32, codes: &[&str]) {
    let run =
        TestDir::empty().run_with_input(&format!("lint - -o json {flags}"), &policy.to_string());
    let report = run.exits_with(exit_code).json();
    let mut found = lint_codes(&report);
    found.retain(|code| *code != "no-schema");
    assert_eq!(found, codes, "{report:#}");
}

fn sent(group: &str, resource: &str, versions: Value, operation: &str) -> Value {
    json!({"rules": [{"apiGroups": [group], "apiVersions": versions, "resources": [resource], "operations": [operation]}]})
}

#[test]
fn a_version_that_is_not_converted_is_a_bypass() {
    let widgets = |versions| sent("example.com", "widgets", versions, "UPDATE");
    let pinned = json!({"apiVersions": "v1", "createOnly": "spec.zone"});
    for flags in [CRD, ""] {
        for versions in [json!(["*"]), json!(["v1", "v1beta1"])] {
            assert_lints(
                &policy_document(pinned.clone(), widgets(versions)),
                flags,
                1,
                &["open-version"],
            );
        }
        assert_lints(
            &policy_document(pinned.clone(), widgets(json!(["v1"]))),
            flags,
            0,
            &[],
        );
    }
    let mut exact = widgets(json!(["v1"]));
    exact["matchPolicy"] = "Exact".into();
    assert_lints(&policy_document(pinned, exact), CRD, 1, &["open-version"]);

    let metrics = for_kind(
        "autoscaling",
        "HorizontalPodAutoscaler",
        json!({"createOnly": "spec.metrics"}),
    );
    let autoscalers = |version| {
        sent(
            "autoscaling",
            "horizontalpodautoscalers",
            json!([version]),
            "UPDATE",
        )
    };
    assert_lints(
        &policy_document(metrics.clone(), autoscalers("*")),
        "",
        1,
        &["open-version"],
    );
    assert_lints(&policy_document(metrics, autoscalers("v2")), "", 0, &[]);
}

#[test]
fn a_subresource_that_only_another_version_has_is_a_bypass() {
    let rule = json!({"apiVersions": "v1beta1", "createOnly": "status.id"});
    assert_lints(&settings(&[rule]), CRD, 1, &["open-version"]);
}

#[test]
fn ownership_needs_the_same_fields_in_every_version() {
    let owned = |path| settings(&[json!({"ownership": path})]);
    assert_lints(&owned("spec.zone"), CRD, 1, &["ownership-across-versions"]);
    assert_lints(&owned("status.id"), CRD, 0, &[]);
}

#[test]
fn a_filter_goes_stale_when_the_settings_beside_it_change() {
    let policy = manifest_documents(
        json!([{"createOnly": "spec.zone"}]),
        &format!("--bypass-user u {CRD}"),
    )
    .remove(0);
    let edited = |pointer: &str, value: Value| {
        let mut policy = policy.clone();
        *policy["spec"].pointer_mut(pointer).unwrap() = value;
        policy
    };
    assert_lints(&policy, CRD, 0, &[]);
    let entry = "/settings/rules/0/createOnly";
    assert_lints(
        &edited(
            entry,
            json!([{"path": "spec.zone", "compare": "ignoreCase"}]),
        ),
        CRD,
        0,
        &[],
    );
    assert_lints(
        &edited(entry, json!([{"path": "spec.zone", "allow": ["set"]}])),
        CRD,
        1,
        &["stale-filter"],
    );
    assert_lints(
        &edited(entry, json!(["spec.zone", "metadata.labels"])),
        CRD,
        1,
        &["stale-filter"],
    );
    assert_lints(
        &edited("/settings/bypass", json!({})),
        CRD,
        1,
        &["stale-filter"],
    );
    assert_lints(
        &edited("/matchConditions/1/expression", json!("false")),
        CRD,
        1,
        &["stale-filter"],
    );
    assert_lints(
        &edited("/matchConditions/1/name", json!("my-own")),
        CRD,
        0,
        &[],
    );
}

#[test]
fn white_space_counts_inside_a_string_and_nowhere_else() {
    let on_hold = json!([{"path": "spec.zone", "in": ["on hold"]}]);
    let mut policy = manifest_documents(
        json!([{"when": on_hold, "createOnly": "metadata.labels.a"}]),
        CRD,
    )
    .remove(0);
    let mut unspaced = policy.clone();
    unspaced["spec"]["settings"]["rules"][0]["when"][0]["in"] = json!(["onhold"]);
    assert_lints(&unspaced, CRD, 1, &["stale-filter"]);

    let filter = &mut policy["spec"]["matchConditions"][0]["expression"];
    let reflowed = filter.as_str().unwrap().replace("&&", "\n\t&&  ");
    assert_ne!(*filter, reflowed);
    *filter = reflowed.into();
    assert_lints(&policy, CRD, 0, &[]);
    policy["spec"]["matchConditions"][0]["expression"] = "object.spec.(".into();
    assert_lints(&policy, CRD, 1, &["stale-filter"]);
}

#[test]
fn a_bypass_is_stale_although_only_a_space_differs() {
    let flags = format!("--bypass-group oncall {CRD}");
    let mut policy = manifest_documents(json!([{"createOnly": "spec.zone"}]), &flags).remove(0);
    policy["spec"]["settings"]["bypass"]["groups"] = json!(["on call"]);
    assert_lints(&policy, CRD, 1, &["stale-filter"]);
}

#[test]
fn the_policy_for_namespaces_counts_as_one_with_the_namespace_selector() {
    let on_namespaces = |rule: Value| for_kind("", "Namespace", rule);
    let flags = format!("--namespace-selector env=prod {CRD}");
    let protected = on_namespaces(json!({"denyDelete": true}));
    let unfrozen = manifest_documents(json!([protected]), &flags);
    assert_lints(&json!(unfrozen), CRD, 0, &["liftable-namespace-selector"]);

    let namespace =
        json!({"apiVersion": "v1", "kind": "Namespace", "name": {"path": "metadata.namespace"}});
    let in_gold = json!([{"object": namespace, "path": "metadata.labels.tier", "in": "gold"}]);
    let rules = json!([
        {"when": in_gold, "createOnly": "spec.zone"},
        on_namespaces(json!({"createOnly": ["metadata.labels.env", "metadata.labels.tier"]})),
    ]);
    assert_lints(&json!(manifest_documents(rules, &flags)), CRD, 0, &[]);
}

#[test]
fn each_role_needs_the_other() {
    let rules = json!([{"createOnly": "spec.zone", "action": "revert"}]);
    let both = manifest_documents(rules.clone(), CRD);
    assert_lints(&json!(both), CRD, 0, &[]);
    assert_lints(&both[0], CRD, 1, &["no-validator"]);
    assert_lints(&both[1], CRD, 1, &["cannot-mutate"]);
    let trial = yaml_documents(&manifest(rules, &format!("--trial {CRD}")).stdout);
    assert_lints(&json!(trial), CRD, 0, &["trial"]);
}

#[test]
fn webhook_rules_that_the_audit_scanner_skips_get_a_warning() {
    let audited = |versions| {
        let mut spec = sent("example.com", "widgets", versions, "CREATE");
        spec["rules"][0]["operations"] = json!(["CREATE", "UPDATE"]);
        policy_document(json!({"forbidden": "metadata.labels.a"}), spec)
    };
    assert_lints(&audited(json!(["v1"])), CRD, 0, &[]);
    assert_lints(&audited(json!(["*"])), CRD, 0, &["not-audited"]);
    assert_lints(&audited(json!(["v1", "v2"])), CRD, 0, &["not-audited"]);
    let mut unasked = audited(json!(["*"]));
    unasked["spec"]["backgroundAudit"] = false.into();
    assert_lints(&unasked, CRD, 0, &[]);
}
