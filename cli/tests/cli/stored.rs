//! Built-in kinds are compared as the API server would store them. The cluster tests hold each
//! default against the server; these cover what takes a controller or a deployment tool.

use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::server_rules::{job, object};
use crate::{Desk, Run};

const NO_RECORD: &str = "--show-managed-fields";
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

fn under(mut rule: Value, old: &Value, new: &Value) -> Run {
    (rule["name"], rule["apiGroups"], rule["kinds"]) = ("ours".into(), "*".into(), "*".into());
    let desk = Desk::empty();
    desk.put("policy.yaml", json!({"rules": [rule]}).to_string())
        .put("old.yaml", old.to_string())
        .put("new.yaml", new.to_string())
        .check("--server-rules")
}

fn frozen(old: &Value, new: &Value) -> Run {
    under(
        json!({"createOnly": ["*", "metadata.finalizers"]}),
        old,
        new,
    )
}

#[track_caller]
fn assert_same(old: &Value, new: &Value) {
    let run = frozen(old, new).gives(0, &["1 admitted"]);
    assert!(!run.stdout.contains("note"), "{run:?}");
}

/// Applies a JSON merge patch.
pub fn with(object: &Value, patch: Value) -> Value {
    let Value::Object(members) = patch else {
        return patch;
    };
    let mut patched = object.as_object().cloned().unwrap_or_default();
    for (key, value) in members {
        match value {
            Value::Null => patched.remove(&key),
            value => patched.insert(key.clone(), with(&object[&key], value)),
        };
    }
    patched.into()
}

fn workload(kind: &str, container: Value) -> Value {
    let container = with(&json!({"name": "c", "image": "a:1"}), container);
    let template =
        json!({"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [container]}});
    let spec = json!({"selector": {"matchLabels": {"app": "a"}}, "template": template});
    object("apps/v1", kind, json!({"spec": spec}))
}

fn with_pod(workload: &Value, spec: Value) -> Value {
    with(workload, json!({"spec": {"template": {"spec": spec}}}))
}

fn service(spec: Value) -> Value {
    let spec = with(&json!({"ports": [{"port": 80}]}), spec);
    object("v1", "Service", json!({"spec": spec}))
}

/// Each manifest of `stored/`, with what a running cluster made of it.
fn exports() -> Vec<(Value, Value)> {
    let read = |name| files::yaml_documents(&files::read(format!("cli/tests/cli/stored/{name}")));
    let (manifests, live) = (read("manifests.yaml"), read("live.yaml"));
    assert_eq!(manifests.len(), live.len());
    manifests.into_iter().zip(live).collect()
}

fn export_of(kind: &str) -> (Value, Value) {
    let mut all = exports().into_iter();
    all.find(|(it, _)| it["kind"] == kind).unwrap()
}

fn without_managers(live: &Value) -> Value {
    with(live, json!({"metadata": {"managedFields": null}}))
}

#[test]
fn an_empty_value_that_go_cannot_tell_from_none_is_no_change() {
    let plain = workload("Deployment", json!({}));
    assert_same(&plain, &workload("Deployment", json!({"resources": {}})));
    for spec in [
        json!({"nodeSelector": {}}),
        json!({"securityContext": {}}),
        json!({"hostNetwork": false}),
        json!({"tolerations": []}),
    ] {
        assert_same(&plain, &with_pod(&plain, spec.clone()));
        assert_same(&with_pod(&plain, spec), &plain);
    }
    let map = |rest| object("v1", "ConfigMap", rest);
    assert_same(&map(json!({})), &map(json!({"data": {}})));
}

#[test]
fn an_empty_value_that_go_keeps_is_a_change() {
    let plain = workload("Deployment", json!({}));
    let secured = workload("Deployment", json!({"securityContext": {}}));
    frozen(&plain, &secured).gives(1, &["containers[0].securityContext"]);
    let unmounted = with_pod(&plain, json!({"automountServiceAccountToken": false}));
    frozen(&plain, &unmounted).gives(1, &["automountServiceAccountToken"]);
}

#[test]
fn a_quantity_is_compared_in_its_canonical_spelling() {
    let of = |cpu: Value| workload("Deployment", json!({"resources": {"limits": {"cpu": cpu}}}));
    assert_same(&of(0.5.into()), &of("500m".into()));
    assert_same(&of(1.into()), &of("1000m".into()));
    frozen(&of(0.5.into()), &of("600m".into()))
        .gives(1, &["resources.limits.cpu", r#""500m" to "600m""#]);
}

#[test]
fn a_secret_is_compared_by_its_bytes() {
    let secret = |rest| object("v1", "Secret", rest);
    let plain = secret(json!({"data": {"k": "aGVsbG8gd29ybGQ="}}));
    assert_same(
        &plain,
        &secret(json!({"data": {"k": "aGVsbG8g\nd29ybGQ=\n"}})),
    );
    assert_same(&plain, &secret(json!({"stringData": {"k": "hello world"}})));
    frozen(&plain, &secret(json!({"stringData": {"k": "hello"}}))).gives(1, &["data.k"]);
}

#[test]
fn a_default_written_out_is_no_change() {
    let plain = workload("StatefulSet", json!({}));
    let managed = |how| with(&plain, json!({"spec": {"podManagementPolicy": how}}));
    assert_same(&plain, &managed("OrderedReady"));
    assert_same(&managed("OrderedReady"), &plain);
    frozen(&plain, &managed("Parallel")).gives(1, &[r#""OrderedReady" to "Parallel""#]);
}

#[test]
fn a_crds_default_written_out_is_no_change() {
    let spec = json!({"type": "object", "properties": {"size": {"type": "integer", "default": 3}}});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    let definition = json!({"spec": {
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
    }});
    let crd = object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        definition,
    );
    let desk = Desk::with_rule(json!({"createOnly": "spec"}));
    desk.put("crd.yaml", crd.to_string())
        .change(json!({"spec": {}}), json!({"spec": {"size": 3}}));
    desk.check("").gives(1, &["spec.size"]);
    desk.check("--crd crd.yaml").gives(0, &[]);
}

#[test]
fn a_field_that_has_a_default_is_already_set() {
    let set_once = json!({"createOnly": [{"path": "spec.type", "allow": ["set"]}]});
    let exposed = service(json!({"type": "NodePort"}));
    under(set_once, &service(json!({})), &exposed).gives(1, &[r#""ClusterIP" to "NodePort""#]);
}

#[test]
fn a_helm_hook_is_not_judged_as_an_update() {
    let mark = json!({"metadata": {"annotations": {"helm.sh/hook": "pre-upgrade"}}});
    let hook = |image| with(&job(image), mark.clone());
    frozen(&hook("a:1"), &hook("a:2")).gives(0, &["CREATE", "a Helm hook"]);
    frozen(&job("a:1"), &job("a:2")).gives(1, &["UPDATE"]);
}

#[test]
fn a_live_object_does_not_differ_from_its_own_manifest() {
    for (manifest, live) in exports() {
        let bare = without_managers(&live);
        let record = json!({"metadata": {"annotations": {LAST_APPLIED: manifest.to_string()}}});
        for live in [with(&bare, record), bare, live] {
            assert_same(&live, &manifest);
            assert_same(&manifest, &live);
        }
    }
}

#[test]
fn what_a_deployment_tool_adds_is_not_taken_as_removed() {
    let manifest = object("v1", "ConfigMap", json!({"data": {"a": "b"}}));
    let sent = json!({"metadata": {
        "annotations": {"meta.helm.sh/release-name": "shop", "argocd.argoproj.io/tracking-id": "x"},
        "labels": {"app.kubernetes.io/managed-by": "Helm", "helm.toolkit.fluxcd.io/name": "shop"},
    }});
    let sent = with(&manifest, sent);
    let bare = with(&sent, json!({"metadata": {"uid": "u"}}));
    let record = json!({"metadata": {"annotations": {LAST_APPLIED: sent.to_string()}}});
    assert_same(&bare, &manifest);
    assert_same(&with(&bare, record), &manifest);
}

#[test]
fn what_was_applied_and_is_left_out_is_removed() {
    let (manifest, live) = export_of("Deployment");
    let shorter = with(&manifest, json!({"spec": {"minReadySeconds": null}}));
    let recorded = frozen(&live, &shorter).gives(1, &["spec.minReadySeconds"]);
    assert!(!recorded.stdout.contains(NO_RECORD), "{recorded:?}");
    frozen(&without_managers(&live), &shorter).gives(1, &["spec.minReadySeconds", NO_RECORD]);
}

#[test]
fn manifests_that_began_as_exports_are_still_manifests() {
    let stamp = json!({"metadata": {"creationTimestamp": "2026-01-01T00:00:00Z"}});
    let plain = with(&workload("Deployment", json!({})), stamp);
    let scaled = with(&plain, json!({"spec": {"replicas": 3}}));
    let run = frozen(&scaled, &plain).gives(1, &["spec.replicas"]);
    assert!(!run.stdout.contains(NO_RECORD), "{run:?}");
}

#[test]
fn a_live_object_as_the_new_one_replaces_the_stored_one() {
    let (_, claim) = export_of("PersistentVolumeClaim");
    let unbound = with(&claim, json!({"spec": {"volumeName": null}}));
    frozen(&claim, &unbound).gives(1, &["claim-spec: spec.volumeName"]);

    // Even then, the server puts a Service's addresses back.
    let (_, service) = export_of("Service");
    let patch = json!({"spec": {"clusterIP": null, "clusterIPs": null}});
    assert_same(&service, &with(&service, patch));
}

#[test]
fn a_field_behind_a_feature_gate_is_for_policies_alone_until_a_live_object_has_it() {
    let named = |name| with_pod(&job("a:1"), json!({"hostnameOverride": name}));
    let other_field = || json!({"createOnly": "spec.backoffLimit"});
    under(other_field(), &named("a"), &named("b"))
        .gives(0, &["HostnameOverride is taken to be off"]);
    frozen(&named("a"), &named("b")).gives(1, &["ours: spec.template.spec.hostnameOverride"]);
    let live = with(&named("a"), json!({"metadata": {"uid": "u"}}));
    under(other_field(), &live, &named("b")).gives(1, &["job-template"]);

    let volumes = json!({"volumes": [{"name": "v", "image": {"reference": "b:1"}}]});
    under(other_field(), &job("a:1"), &with_pod(&job("a:1"), volumes)).gives(0, &["ImageVolume"]);
}

#[test]
fn a_default_that_an_apply_keeps_can_get_in_the_way() {
    let other_field = || json!({"createOnly": "spec.replicas"});
    let plain = workload("StatefulSet", json!({}));
    let mut manual = with(
        &plain,
        json!({"spec": {"updateStrategy": {"type": "OnDelete"}}}),
    );
    under(other_field(), &plain, &manual).gives(1, &["statefulset-strategy"]);
    manual["spec"]["updateStrategy"]["rollingUpdate"] = Value::Null;
    under(other_field(), &plain, &manual).gives(0, &["a server-side apply"]);
}

#[test]
fn only_a_server_side_apply_is_refused_for_recreate() {
    let other_field = || json!({"createOnly": "spec.replicas"});
    let with_strategy = |strategy: Value| {
        let plain = workload("Deployment", json!({}));
        with(&plain, json!({"spec": {"strategy": strategy}}))
    };
    let (plain, recreate) = (
        with_strategy(Value::Null),
        with_strategy(json!({"type": "Recreate"})),
    );
    under(other_field(), &plain, &recreate).gives(0, &["a server-side apply"]);

    let named = with_strategy(json!({"rollingUpdate": {"maxSurge": 1}}));
    let run = under(other_field(), &named, &recreate).gives(0, &[]);
    assert!(!run.stdout.contains("note"), "{run:?}");

    let applied = json!({"manager": "flux", "operation": "Apply", "fieldsV1": {"f:spec": {"f:selector": {}}}});
    let live = with(
        &plain,
        json!({"metadata": {"uid": "u", "managedFields": [applied]}}),
    );
    under(other_field(), &live, &recreate).gives(1, &["deployment-strategy"]);
}

#[test]
fn a_headless_service_cannot_become_a_load_balancer() {
    let service = |spec| {
        let plain = json!({"spec": {"selector": {"app": "a"}, "ports": [{"port": 80}]}});
        with(&object("v1", "Service", plain), json!({"spec": spec}))
    };
    let (headless, balanced) = (
        service(json!({"clusterIP": "None"})),
        service(json!({"type": "LoadBalancer"})),
    );
    let other_field = || json!({"createOnly": "spec.selector"});
    under(other_field(), &headless, &balanced).gives(1, &["headless-service-type"]);
    under(other_field(), &service(json!({})), &balanced).gives(0, &[]);
}

#[test]
fn a_claims_source_comes_back_from_its_alias() {
    let claim = |spec| object("v1", "PersistentVolumeClaim", json!({"spec": spec}));
    let source = json!({"apiGroup": "example.com", "kind": "Seed", "name": "a"});
    assert_same(&claim(json!({"dataSourceRef": source})), &claim(json!({})));
}

#[test]
fn a_value_of_the_wrong_type_is_compared_as_it_is_written() {
    for (manifest, _) in exports() {
        for odd in [
            json!("text"),
            json!([1]),
            json!({"ports": [1], "containers": [1], "template": 1}),
        ] {
            let broken = with(&manifest, json!({"spec": odd}));
            frozen(&manifest, &broken).gives(1, &["ours: spec"]);
            frozen(&broken, &manifest).gives(1, &["ours: spec"]);
        }
    }
}
