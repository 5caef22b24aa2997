//! Paths and options that do not fit the kinds.

use field_guard_testkit::files;
use serde_json::json;

use super::{codes_of, finds, for_kind, lint, lint_deployment, lint_kind};
use crate::Desk;

#[test]
fn a_path_that_the_schema_lacks_gets_the_nearest_real_one() {
    for (path, fix) in [
        ("spec.selecter", "did you mean spec.selector?"),
        (
            "spec.template.spec.containrs[name=*].imag",
            "did you mean spec.template.spec.containers[name=*].image?",
        ),
        (
            "spec.containers[*].image",
            "did you mean spec.template.spec.containers[*].image?",
        ),
        (
            "spec.template.spec.containers[nam=*].image",
            "did you mean spec.template.spec.containers[name=*].image?",
        ),
        ("metadata.lables.team", "did you mean metadata.labels.team?"),
        (
            "spec.zzz",
            "use one of the fields there: minReadySeconds, paused",
        ),
        ("spec.paused.x", "end the path at spec.paused"),
        ("spec.selector[0]", "spec.selector is not a list"),
        ("metadata.uid", "never judged"),
    ] {
        lint_deployment(json!({"createOnly": path})).gives(
            1,
            &["policy.yaml:1: rules[0].createOnly[0]: ", fix, "1 finding."],
        );
    }
    lint(json!({"forbidden": "spec.parts.color"})).gives(1, &["did you mean spec.parts.colour?"]);
    lint(json!({"createOnly": "spec.parts[name=*]"})).gives(1, &["have no key name", "colour, id"]);
    lint(json!({"denyDelete": true, "when": [{"path": "status.phas", "exists": true}]}))
        .gives(1, &["when[0]", "status.phase"]);
    lint(json!({"escapeHatches": [{"path": "spec.parts", "keyField": "idd", "shadows": {"d": "disc"}}]})).gives(1, &["did you mean id?", "did you mean disk?"]);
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
    for path in paths {
        lint(json!({"createOnly": path})).gives(0, &["No findings."]);
    }
    lint_kind(
        "run.tanzu.vmware.com",
        "KappControllerConfig".into(),
        json!({"createOnly": "spec.free[a=*].form"}),
    )
    .gives(0, &[]);
    lint_kind(
        "apps",
        json!(["Deployment", "StatefulSet"]),
        json!({"createOnly": ["spec.selector", "spec.serviceName"]}),
    )
    .gives(0, &[]);
}

#[test]
fn kinds_that_a_rule_cannot_touch_are_found() {
    let frozen = || json!({"createOnly": "spec.template.spec.hostNetwork"});
    lint_kind("batch", json!(["Job", "CronJob"]), frozen()).gives(
        1,
        &[
            "CronJob has none",
            "spec.jobTemplate.spec.template.spec.hostNetwork",
        ],
    );
    lint_kind("", "Deployment".into(), frozen()).gives(1, &["its group is \"apps\""]);
    lint_kind("apps", "Deploymnet".into(), frozen()).gives(1, &["did you mean Deployment?"]);
    lint_kind("example.com", "Widgets".into(), frozen()).gives(1, &["did you mean Widget?"]);
    lint_kind("example.com", "Gadget".into(), frozen()).gives(
        0,
        &["note: policy.yaml:1: rules[0].kinds: no schema for Gadget"],
    );
    Desk::with_rule(frozen())
        .run("lint policy.yaml --crd policy.yaml")
        .gives(2, &["no CustomResourceDefinition"]);
}

#[test]
fn an_order_on_strings_needs_compare() {
    let grows = |path: &str, compare: &str| json!({"createOnly": [{"path": path, "allow": "increase", "compare": compare}]});
    let claim = |rule| lint_kind("", "PersistentVolumeClaim".into(), rule);
    lint(grows("spec.disk", "exact")).gives(1, &["add compare"]);
    lint(grows("spec.disk", "quantity")).gives(0, &[]);
    lint(grows("status.size", "exact")).gives(0, &[]);
    claim(grows("spec.resources.requests.storage", "exact")).gives(1, &["add compare"]);
    claim(grows("spec.resources", "exact")).gives(1, &["add compare"]);
}

#[test]
fn a_shadow_starts_at_the_map_that_holds_the_hatch() {
    let hatch = |path: &str, field: &str| {
        let entry = json!({"path": format!("spec.containers[name=*].{path}"), "shadows": {"--workdir": field}});
        lint_kind("", "Pod".into(), json!({"escapeHatches": [entry]}))
    };
    for path in ["args", "args[*]", "args[=*]"] {
        hatch(path, "workingDir").gives(0, &["No findings."]);
        hatch(path, "workingDirr").gives(1, &["did you mean workingDir?"]);
    }
}

#[test]
fn an_image_is_no_version() {
    let grows = |path: &str| {
        let entry = json!({"path": path, "compare": "version", "allow": "increase"});
        for_kind("apps", "Deployment", json!({"createOnly": [entry]}))
    };
    for path in ["containers[name=*].image", "initContainers.image"] {
        finds(
            grows(&format!("spec.template.spec.{path}")),
            1,
            &["image-version"],
        )
        .gives(1, &["write compare: imageVersion"]);
    }
    finds(
        grows("metadata.labels[\"app.kubernetes.io/version\"]"),
        0,
        &[],
    );
    finds(grows("metadata.labels.image"), 0, &[]);
    let frozen = json!({"createOnly": "spec.template.spec.containers[name=*].image"});
    finds(for_kind("apps", "Deployment", frozen), 0, &[]);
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
        let report = Desk::with_rule(json!({"createOnly": [entry]}))
            .put("crd.json", crd.to_string())
            .run("lint policy.yaml --crd crd.json -o json")
            .gives(0, &[])
            .json();
        assert_eq!(codes_of(&report), codes);
    }
}
