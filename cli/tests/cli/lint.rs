//! `field-guard lint`.

use field_guard_testkit::files::{self, example_names};
use field_guard_testkit::request::widget_rule;
use serde_json::{Value, json};

use crate::{Desk, Run, installed};

fn lint(rule: Value) -> Run {
    Desk::with_rule(rule).run("lint policy.yaml --crd @/tests/crds")
}

fn lint_kind(group: &str, kinds: Value, mut rule: Value) -> Run {
    (rule["apiGroups"], rule["kinds"]) = (group.into(), kinds);
    lint(rule)
}

fn lint_deployment(rule: Value) -> Run {
    lint_kind("apps", "Deployment".into(), rule)
}

fn lint_installed(rule: Value, spec: Value) -> Run {
    Desk::empty()
        .put("p.yaml", installed(rule, spec).to_string())
        .run("lint p.yaml --crd @/tests/crds")
}

#[test]
fn the_examples_are_clean() {
    for name in example_names() {
        for flags in ["", "--crd @/tests/crds"] {
            Desk::empty()
                .run(&format!("lint @/examples/{name}.yaml {flags}"))
                .gives(0, &["No findings."]);
        }
    }
}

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
    lint_kind("example.com", "Gadget".into(), frozen()).gives(0, &["note: no schema for Gadget"]);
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
fn a_condition_on_a_label_needs_the_label_frozen() {
    let tier = "metadata.labels.tier";
    let rule = |from: &str, frozen: Value| json!({"createOnly": frozen, "when": [{"path": tier, "in": "a", "from": from}]});
    lint(rule("stored", json!("spec.disk"))).gives(
        1,
        &["can remove or change metadata.labels.tier", "createOnly"],
    );
    lint(rule("stored", json!([{"path": tier, "allow": "set"}]))).gives(0, &[]);
    lint(rule("stored", json!([{"path": tier, "allow": "unset"}]))).gives(1, &[]);
    lint(json!({"createOnly": tier, "when": [{"path": tier, "in": [true]}]}))
        .gives(1, &["in quotes"]);
    lint(rule("incoming", json!(tier))).gives(1, &["another rule's"]);
    let rules = [
        rule("incoming", json!("spec.disk")),
        json!({"name": "labels", "createOnly": "metadata.labels"}),
    ];
    Desk::empty()
        .put(
            "s.yaml",
            json!({"rules": rules.map(widget_rule)}).to_string(),
        )
        .run("lint s.yaml")
        .gives(0, &[]);
}

#[test]
fn a_policy_document_must_give_its_rules_what_they_need() {
    let sending = |resources: Value, operation: &str| json!({"rules": [{"apiGroups": ["example.com"], "apiVersions": ["v1"], "resources": resources, "operations": [operation]}]});
    let frozen = || json!({"createOnly": "spec.disk"});
    lint_installed(frozen(), sending(json!(["*"]), "UPDATE")).gives(0, &[]);
    lint_installed(frozen(), sending(json!(["widget"]), "UPDATE"))
        .gives(1, &["never sent UPDATE of widgets", "add to spec.rules"]);
    lint_installed(
        json!({"denyDelete": true}),
        sending(json!(["widgets"]), "UPDATE"),
    )
    .gives(1, &["never sent DELETE"]);
    lint_installed(
        json!({"forbidden": "spec.disk"}),
        sending(json!(["widgets"]), "UPDATE"),
    )
    .gives(1, &["never sent CREATE"]);
    lint_installed(json!({"createOnly": "status.phase"}), json!({})).gives(1, &["widgets/status"]);
    lint_installed(
        json!({"createOnly": "status.phase"}),
        sending(json!(["widgets/*"]), "*"),
    )
    .gives(0, &[]);
    lint_installed(json!({"createOnly": "spec.size", "scale": {"resources": "widgets", "replicasPath": "spec.size"}}), json!({})).gives(1, &["widgets/scale"]);
    lint_installed(
        json!({"apiVersions": "v2", "createOnly": "spec.disk"}),
        json!({}),
    )
    .gives(1, &["apiVersions: [\"v2\"]"]);
    lint_installed(
        json!({"createOnly": "spec.disk", "action": "revert"}),
        json!({}),
    )
    .gives(1, &["set mutating: true"]);
    let reference = json!({"references": [{"path": "spec.disk", "targets": [{"apiVersion": "v1", "kind": "Secret"}]}]});
    lint_installed(reference, json!({})).gives(
        1,
        &["add {apiVersion: v1, kind: Secret} to spec.contextAwareResources"],
    );
}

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
fn only_a_rule_as_wide_and_as_strict_closes_another_rules_loophole() {
    let tier = "metadata.labels.tier";
    let both = |first: &Value, mut second: Value, narrowing: &Value| {
        second
            .as_object_mut()
            .unwrap()
            .extend(narrowing.as_object().unwrap().clone());
        let settings = json!({"rules": [widget_rule(first.clone()), widget_rule(second)]});
        Desk::empty()
            .put("s.yaml", settings.to_string())
            .run("lint s.yaml")
    };
    let conditional = json!({"createOnly": "spec.a", "when": [{"path": tier, "notIn": "dev"}]});
    let replicas = json!({"createOnly": "spec.replicas"});
    for (narrowing, code) in [
        (json!({}), 0),
        (json!({"namespaces": "x"}), 1),
        (json!({"action": "warn"}), 1),
        (json!({"apiGroups": "a.io"}), 1),
    ] {
        both(
            &conditional,
            json!({"name": "b", "forbidden": tier}),
            &narrowing,
        )
        .gives(code, &[]);
        both(
            &replicas,
            json!({"name": "b", "createOnly": "spec", "scale": {"resources": "*"}}),
            &narrowing,
        )
        .gives(code, &[]);
    }
    both(
        &conditional,
        json!({"name": "b", "createOnly": [{"path": tier, "allow": "change"}]}),
        &json!({}),
    )
    .gives(1, &["set or change"]);
}

#[test]
fn webhooks_that_can_never_fire_are_found() {
    let frozen = || json!({"createOnly": "spec.disk"});
    let webhook = |version: &str, scope: &str| json!({"rules": [{"apiGroups": ["*"], "apiVersions": [version], "resources": ["*"], "operations": ["*"], "scope": scope}]});
    lint_installed(frozen(), webhook("v1", "Namespaced")).gives(0, &[]);
    lint_installed(frozen(), webhook("v1", "Cluster")).gives(1, &["never sent"]);
    lint_installed(frozen(), webhook("v2", "*")).gives(1, &["never sent"]);
    lint_installed(
        frozen(),
        json!({"namespaceSelector": {"matchLabels": {"a": "b"}}}),
    )
    .gives(1, &["use matchExpressions"]);
    let mut policy = installed(
        json!({"namespaces": "prod", "createOnly": "spec.disk"}),
        json!({}),
    );
    (policy["kind"], policy["metadata"]["namespace"]) = ("AdmissionPolicy".into(), "team".into());
    Desk::empty()
        .put("p.yaml", policy.to_string())
        .run("lint p.yaml")
        .gives(1, &["make it a ClusterAdmissionPolicy"]);
    let mistyped = format!(
        "{:#}",
        installed(frozen(), json!({"rules": [{"resources": "widgets"}]}))
    );
    Desk::empty()
        .put("p.yaml", mistyped)
        .run("lint p.yaml")
        .gives(2, &["p.yaml:12: ", "rules[0].resources"]);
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
fn a_label_that_is_frozen_with_its_listed_value_as_default_can_be_removed() {
    let tier = "metadata.labels.tier";
    let rule = |default: &str| json!({"createOnly": [{"path": tier, "default": default}], "when": [{"path": tier, "in": "prod"}]});
    lint(rule("prod")).gives(1, &["[liftable-condition]"]);
    lint(rule("dev")).gives(0, &[]);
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

#[test]
fn a_policy_may_have_keys_of_a_later_kubewarden_but_no_unknown_operator() {
    let frozen = || json!({"createOnly": "spec.disk"});
    lint_installed(frozen(), json!({"newInTheNextRelease": 1, "mode": null})).gives(0, &[]);
    let labels = json!({"matchLabels": {"a": "b"}});
    let inside =
        json!({"allowInsideAdmissionControllerNamespace": true, "namespaceSelector": labels});
    lint_installed(frozen(), inside).gives(0, &[]);
    for key in ["objectSelector", "namespaceSelector"] {
        let selector = json!({"matchExpressions": [{"key": "a", "operator": "Equals"}]});
        lint_installed(frozen(), json!({key: selector})).gives(2, &[key, "DoesNotExist"]);
    }
    lint_installed(frozen(), json!({"mode": "Monitor"})).gives(2, &["mode", "monitor"]);
}

#[test]
fn the_manual_lists_every_code() {
    let source = files::read("cli/src/lint/problem.rs");
    let (_, codes) = source.split_once("pub fn code").unwrap();
    let (codes, _) = codes.split_once("pub fn").unwrap();
    let codes: Vec<&str> = codes.split('"').skip(1).step_by(2).collect();
    assert!(codes.contains(&"unknown-path"));
    let manual = files::read("docs/command.md");
    for code in codes {
        assert!(manual.contains(&format!("| `{code}` |")), "{code}");
    }
}
