//! Paths and options that do not fit the kinds.

use field_guard_testkit::files;
use insta::assert_snapshot;
use serde_json::json;

use super::{assert_lints, for_kind, lint, lint_deployment, lint_kind};
use crate::support::{Table, TestDir, lint_codes};

#[test]
fn a_path_that_the_schema_lacks_gets_the_nearest_real_one() {
    let mut table = Table::default();
    for path in [
        "spec.selecter",
        "spec.template.spec.containrs[name=*].imag",
        "spec.containers[*].image",
        "spec.template.spec.containers[nam=*].image",
        "metadata.lables.team",
        "spec.zzz",
        "spec.paused.x",
        "spec.selector[0]",
        "metadata.uid",
    ] {
        table.add(
            path.to_string(),
            lint_deployment(json!({"createOnly": path})).exits_with(1),
        );
    }
    assert_snapshot!(table);
    assert_snapshot!(lint(json!({"forbidden": "spec.parts.color"})), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].forbidden[0]: spec.parts.color is not in the schema of Widget: spec.parts has no field color [unknown-path]
          1 | {"rules":[{"apiGroups":["example.com"],"forbidden":"spec.parts.color","kinds":["Widget"],"name":"r"}]}
        fix: did you mean spec.parts.colour?
    1 finding.
    "#);
    assert_snapshot!(lint(json!({"createOnly": "spec.parts[name=*]"})), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].createOnly[0]: spec.parts[name=*] is not in the schema of Widget: the items of spec.parts have no key name [unknown-path]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":"spec.parts[name=*]","kinds":["Widget"],"name":"r"}]}
        fix: use one of the fields there: colour, id
    1 finding.
    "#);
    let run = lint(json!({"denyDelete": true, "when": [{"path": "status.phas", "exists": true}]}));
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].when[0]: status.phas is not in the schema of Widget: status has no field phas [unknown-path]
          1 | {"rules":[{"apiGroups":["example.com"],"denyDelete":true,"kinds":["Widget"],"name":"r","when":[{"exists":true,"path":"status.phas"}]}]}
        fix: did you mean status.phase?
    1 finding.
    ----- stderr -----
    note: policy.yaml:1: rules[0].denyDelete: deleting a CustomResourceDefinition deletes its objects, and those deletions are not sent to any policy; add a rule with apiGroups: [apiextensions.k8s.io], kinds: [CustomResourceDefinition], names: ["widgets.example.com"] and denyDelete: true [crd-deletion]
          1 | {"rules":[{"apiGroups":["example.com"],"denyDelete":true,"kinds":["Widget"],"name":"r","when":[{"exists":true,"path":"status.phas"}]}]}
    "#);
    let run = lint(
        json!({"escapeHatches": [{"path": "spec.parts", "keyField": "idd", "shadows": {"d": "disc"}}]}),
    );
    assert_snapshot!(run, @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].escapeHatches[0].keyField: the escape hatch's items have no field idd [unknown-key-field]
          1 | {"rules":[{"apiGroups":["example.com"],"escapeHatches":[{"keyField":"idd","path":"spec.parts","shadows":{"d":"disc"}}],"kinds":["Widget"],"name":"r"}]}
        fix: did you mean id?
    finding: policy.yaml:1: rules[0].escapeHatches[0].shadows.d: disc is not in the schema of Widget: the escape hatch's parent has no field disc [unknown-path]
          1 | {"rules":[{"apiGroups":["example.com"],"escapeHatches":[{"keyField":"idd","path":"spec.parts","shadows":{"d":"disc"}}],"kinds":["Widget"],"name":"r"}]}
        fix: did you mean disk?
    2 findings.
    "#);
}

#[test]
fn real_paths_are_clean() {
    let paths = [
        "spec.options.any",
        "spec.*.colour",
        "spec.zones[=*]",
        "metadata.labels.a.b/c",
        "metadata.ownerReferences[uid=*]",
        "kind",
        "spec[\"d*\"]",
    ];
    let mut table = Table::default();
    for path in paths {
        table.add(
            path.to_string(),
            lint(json!({"createOnly": path})).exits_with(0),
        );
    }
    assert_snapshot!(table);
    lint_kind(
        "run.tanzu.vmware.com",
        "KappControllerConfig".into(),
        json!({"createOnly": "spec.free[a=*].form"}),
    )
    .exits_with(0);
    lint_kind(
        "apps",
        json!(["Deployment", "StatefulSet"]),
        json!({"createOnly": ["spec.selector", "spec.serviceName"]}),
    )
    .exits_with(0);
}

#[test]
fn kinds_that_a_rule_cannot_affect_are_found() {
    let frozen = || json!({"createOnly": "spec.template.spec.hostNetwork"});
    assert_snapshot!(lint_kind("batch", json!(["Job", "CronJob"]), frozen()), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].kinds[1]: CronJob has none of the rule's paths, such as spec.template.spec.hostNetwork [untouched-kind]
          1 | {"rules":[{"apiGroups":"batch","createOnly":"spec.template.spec.hostNetwork","kinds":["Job","CronJob"],"name":"r"}]}
        fix: did you mean spec.jobTemplate.spec.template.spec.hostNetwork?
    1 finding.
    "#);
    assert_snapshot!(lint_kind("", "Deployment".into(), frozen()), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].kinds[0]: the rule's groups and versions have no kind Deployment [unknown-kind]
          1 | {"rules":[{"apiGroups":"","createOnly":"spec.template.spec.hostNetwork","kinds":"Deployment","name":"r"}]}
        fix: its group is "apps"
    1 finding.
    "#);
    assert_snapshot!(lint_kind("apps", "Deploymnet".into(), frozen()), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].kinds[0]: the rule's groups and versions have no kind Deploymnet [unknown-kind]
          1 | {"rules":[{"apiGroups":"apps","createOnly":"spec.template.spec.hostNetwork","kinds":"Deploymnet","name":"r"}]}
        fix: did you mean Deployment?
    1 finding.
    "#);
    assert_snapshot!(lint_kind("example.com", "Widgets".into(), frozen()), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].kinds[0]: the rule's groups and versions have no kind Widgets [unknown-kind]
          1 | {"rules":[{"apiGroups":"example.com","createOnly":"spec.template.spec.hostNetwork","kinds":"Widgets","name":"r"}]}
        fix: did you mean Widget?
    1 finding.
    "#);
    assert_snapshot!(lint_kind("example.com", "Gadget".into(), frozen()), @r#"
    exit_code: 0
    ----- stdout -----
    No findings.
    ----- stderr -----
    note: policy.yaml:1: rules[0].kinds: no schema for Gadget, so the paths of rule r are not checked; --crd adds schemas [no-schema]
          1 | {"rules":[{"apiGroups":"example.com","createOnly":"spec.template.spec.hostNetwork","kinds":"Gadget","name":"r"}]}
    "#);
    let run = TestDir::with_rule(frozen()).run("lint policy.yaml --crd policy.yaml");
    assert_snapshot!(run, @"
    exit_code: 2
    ----- stderr -----
    error: policy.yaml: no CustomResourceDefinition found
    ");
}

#[test]
fn an_order_on_strings_needs_compare() {
    let grows = |path: &str, compare: &str| json!({"createOnly": [{"path": path, "allow": "increase", "compare": compare}]});
    let claim = |rule| lint_kind("", "PersistentVolumeClaim".into(), rule);
    assert_snapshot!(lint(grows("spec.disk", "exact")), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].createOnly[0]: spec.disk is a string, so it cannot increase or decrease without compare [no-order]
          1 | {"rules":[{"apiGroups":["example.com"],"createOnly":[{"allow":"increase","compare":"exact","path":"spec.disk"}],"kinds":["Widget"],"name":"r"}]}
        fix: add compare: quantity, duration or version
    1 finding.
    "#);
    lint(grows("spec.disk", "quantity")).exits_with(0);
    lint(grows("status.size", "exact")).exits_with(0);
    assert_snapshot!(claim(grows("spec.resources.requests.storage", "exact")), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].createOnly[0]: spec.resources.requests.storage is a string, so it cannot increase or decrease without compare [no-order]
          1 | {"rules":[{"apiGroups":"","createOnly":[{"allow":"increase","compare":"exact","path":"spec.resources.requests.storage"}],"kinds":"PersistentVolumeClaim","name":…
        fix: add compare: quantity, duration or version
    1 finding.
    "#);
    assert_snapshot!(claim(grows("spec.resources", "exact")), @r#"
    exit_code: 1
    ----- stdout -----
    finding: policy.yaml:1: rules[0].createOnly[0]: spec.resources is a string, so it cannot increase or decrease without compare [no-order]
          1 | {"rules":[{"apiGroups":"","createOnly":[{"allow":"increase","compare":"exact","path":"spec.resources"}],"kinds":"PersistentVolumeClaim","name":"r"}]}
        fix: add compare: quantity, duration or version
    1 finding.
    "#);
}

#[test]
fn a_shadowed_path_is_relative_to_the_escape_hatchs_parent() {
    let hatch = |path: &str, field: &str| {
        let entry = json!({"path": format!("spec.containers[name=*].{path}"), "shadows": {"--workdir": field}});
        lint_kind("", "Pod".into(), json!({"escapeHatches": [entry]}))
    };
    let mut table = Table::default();
    for path in ["args", "args[*]", "args[=*]"] {
        table.add(
            format!("{path}: workingDir"),
            hatch(path, "workingDir").exits_with(0),
        );
        table.add(
            format!("{path}: workingDirr"),
            hatch(path, "workingDirr").exits_with(1),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn an_image_cannot_be_compared_as_a_version() {
    let grows = |path: &str| {
        let entry = json!({"path": path, "compare": "version", "allow": "increase"});
        for_kind("apps", "Deployment", json!({"createOnly": [entry]}))
    };
    let mut table = Table::default();
    for path in ["containers[name=*].image", "initContainers.image"] {
        table.add(
            path.to_string(),
            assert_lints(
                grows(&format!("spec.template.spec.{path}")),
                1,
                &["image-version"],
            ),
        );
    }
    assert_snapshot!(table);
    assert_lints(
        grows("metadata.labels[\"app.kubernetes.io/version\"]"),
        0,
        &[],
    );
    assert_lints(grows("metadata.labels.image"), 0, &[]);
    let frozen = json!({"createOnly": "spec.template.spec.containers[name=*].image"});
    assert_lints(for_kind("apps", "Deployment", frozen), 0, &[]);
}

#[test]
fn an_int_or_string_has_an_order_only_while_it_is_a_number() {
    let mut crd = files::yaml(&files::read("tests/crds/widget.yaml"));
    let disk = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/disk";
    *crd.pointer_mut(disk).unwrap() = json!({"x-kubernetes-int-or-string": true});
    for (entry, codes) in [
        (
            json!({"path": "spec.disk", "allow": "increase"}),
            &["int-or-string-order"][..],
        ),
        (
            json!({"path": "spec.disk", "allow": "increase", "compare": "quantity"}),
            &[],
        ),
        (json!({"path": "spec.disk"}), &[]),
        (json!({"path": "status.size", "allow": "increase"}), &[]),
    ] {
        let report = TestDir::with_rule(json!({"createOnly": [entry]}))
            .write("crd.json", crd.to_string())
            .run("lint policy.yaml --crd crd.json -o json")
            .exits_with(0)
            .json();
        assert_eq!(lint_codes(&report), codes);
    }
}
