//! Versions of a CRD that lack a field, with no webhook to convert them.

use field_guard_testkit::files;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Run, Table, TestDir, lint_codes};

const OLDER_SPEC: &str = "/spec/versions/1/schema/openAPIV3Schema/properties/spec";

/// v1 is stored and has `spec.zone`. v1beta1 has `spec.region` in its place.
fn unconverted() -> Value {
    let mut crd = files::yaml(&files::read("cli/tests/cli/fixtures/widget-versions.yaml"));
    crd["spec"].as_object_mut().unwrap().remove("conversion");
    crd
}

fn lint_with(crd: &Value, rule: &Value, flags: &str) -> Run {
    TestDir::with_rule(rule.clone())
        .write("crd.json", crd.to_string())
        .run(&format!("lint policy.yaml --crd crd.json{flags}"))
}

fn is_pruned(crd: &Value, rule: &Value) -> bool {
    lint_codes(&lint_with(crd, rule, " -o json").json()).contains(&"pruned-field")
}

#[test]
fn a_field_that_a_served_version_lacks_can_be_pruned() {
    let zoned = json!([{"path": "spec.zone", "in": "a"}]);
    let mut table = Table::default();
    for rule in [
        json!({"createOnly": "spec.zone"}),
        json!({"createOnly": "spec.zone", "apiVersions": "v1"}),
        json!({"createOnly": "spec", "mutable": "spec.size"}),
        json!({"denyDelete": true, "when": zoned}),
        json!({"forbidden": [{"path": "metadata.labels.a", "when": zoned}]}),
    ] {
        table.add(
            rule.to_string(),
            lint_with(&unconverted(), &rule, "").exits_with(1),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn the_fix_and_the_help_say_that_kustomize_adds_the_webhook() {
    assert_snapshot!(lint_with(&unconverted(), &json!({"createOnly": "spec.zone"}), ""), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].createOnly[0]: v1beta1 of Widget lacks spec.zone, and no webhook converts it, so a write or delete through v1beta1 drops the field before any policy sees it [pruned-field]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.zone","kinds":["Widget"],"name":"r"}]}
        fix: add spec.zone to v1beta1, use a conversion webhook, or stop serving and storing v1beta1; if the CRD is from Kubebuilder's config/crd/bases, Kustomize may add the webhook later, so give --crd the output of kustomize build config/crd, or use --live
    1 finding.
    "#);
    let help = TestDir::empty().run("lint --help").exits_with(0).stdout;
    assert!(help.contains("config/crd/bases"), "{help}");
}

#[test]
fn what_loses_nothing_by_pruning_is_clean() {
    for rule in [
        json!({"createOnly": "spec.size"}),
        json!({"createOnly": "metadata"}),
        json!({"createOnly": "spec", "mutable": "spec.zone"}),
        json!({"forbidden": "spec.zone"}),
        json!({"denyDelete": true, "when": [{"path": "spec", "exists": true}]}),
    ] {
        assert!(!is_pruned(&unconverted(), &rule), "{rule}");
    }
}

#[test]
fn each_fix_ends_the_pruning() {
    let changed = |pointer: &str, key: &str, value: Value| {
        let mut crd = unconverted();
        crd.pointer_mut(pointer).unwrap()[key] = value;
        crd
    };
    let older_fields = format!("{OLDER_SPEC}/properties");
    for rule in [
        json!({"createOnly": "spec.zone"}),
        json!({"createOnly": "spec"}),
    ] {
        for crd in [
            changed("/spec", "conversion", json!({"strategy": "Webhook"})),
            changed("/spec/versions/1", "served", json!(false)),
            changed(&older_fields, "zone", json!({"type": "string"})),
            changed(
                OLDER_SPEC,
                "x-kubernetes-preserve-unknown-fields",
                json!(true),
            ),
        ] {
            assert!(!is_pruned(&crd, &rule), "{crd}");
        }
        for crd in [
            changed("/spec", "conversion", json!({"strategy": "None"})),
            changed(OLDER_SPEC, "properties", Value::Null),
        ] {
            assert!(is_pruned(&crd, &rule), "{crd}");
        }
    }
}
