//! Built-in kinds are compared as the API server would store them. The cluster tests compare each
//! default with a real server. These tests cover what needs a controller or a deployment tool.

use field_guard_testkit::files;
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Run, TestDir, job, merged, object};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// A directory with one rule for every kind, and an update from `old` to `new`.
fn dir_with(mut rule: Value, old: &Value, new: &Value) -> TestDir {
    (rule["name"], rule["apiGroups"], rule["kinds"]) = ("ours".into(), "*".into(), "*".into());
    let dir = TestDir::empty();
    dir.write("policy.yaml", json!({"rules": [rule]}).to_string())
        .write("old.yaml", old.to_string())
        .write("new.yaml", new.to_string());
    dir
}

fn check_under(rule: Value, old: &Value, new: &Value) -> Run {
    dir_with(rule, old, new).check("--server-rules")
}

/// The JSON result of each update under [`freezing_all`]. Each side is an object or a list of them.
fn frozen_results(old: &Value, new: &Value) -> Vec<Value> {
    let run = dir_with(freezing_all(), old, new).check("--server-rules -o json");
    let results = run.json()["results"].as_array().unwrap().clone();
    assert_eq!(results.len(), new.as_array().map_or(1, Vec::len));
    results
}

fn freezing_all() -> Value {
    json!({"createOnly": ["*", "metadata.finalizers"]})
}

fn check_frozen(old: &Value, new: &Value) -> Run {
    check_under(freezing_all(), old, new)
}

#[track_caller]
fn assert_same(old: &Value, new: &Value) {
    for result in frozen_results(old, new) {
        assert!(
            result["verdict"] == "allow" && result["notes"] == json!([]),
            "{result:#}"
        );
    }
}

fn workload(kind: &str, container: Value) -> Value {
    let container = merged(&json!({"name": "c", "image": "a:1"}), container);
    let template =
        json!({"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [container]}});
    let spec = json!({"selector": {"matchLabels": {"app": "a"}}, "template": template});
    object("apps/v1", kind, json!({"spec": spec}))
}

fn with_pod(workload: &Value, spec: Value) -> Value {
    merged(workload, json!({"spec": {"template": {"spec": spec}}}))
}

fn service(spec: Value) -> Value {
    let spec = merged(&json!({"ports": [{"port": 80}]}), spec);
    object("v1", "Service", json!({"spec": spec}))
}

/// Each manifest in `fixtures/exports`, with its export from a running cluster.
fn exports() -> Vec<(Value, Value)> {
    let read = |name| {
        files::yaml_documents(&files::read(format!(
            "cli/tests/cli/fixtures/exports/{name}"
        )))
    };
    let (manifests, live) = (read("manifests.yaml"), read("live.yaml"));
    assert_eq!(manifests.len(), live.len());
    manifests.into_iter().zip(live).collect()
}

fn export_of(kind: &str) -> (Value, Value) {
    let mut all = exports().into_iter();
    all.find(|(manifest, _)| manifest["kind"] == kind).unwrap()
}

fn without_managers(live: &Value) -> Value {
    merged(live, json!({"metadata": {"managedFields": null}}))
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
    assert_snapshot!(check_frozen(&plain, &secured), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Deployment default/x (new.yaml:1)
      deny: ours: spec.template.spec.containers[0].securityContext is create-only: cannot set it to {}
    1 request: 1 denied
    ");
    let unmounted = with_pod(&plain, json!({"automountServiceAccountToken": false}));
    assert_snapshot!(check_frozen(&plain, &unmounted), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Deployment default/x (new.yaml:1)
      deny: ours: spec.template.spec.automountServiceAccountToken is create-only: cannot set it to false
    1 request: 1 denied
    ");
}

#[test]
fn a_quantity_is_compared_in_its_canonical_spelling() {
    let of = |cpu: Value| workload("Deployment", json!({"resources": {"limits": {"cpu": cpu}}}));
    assert_same(&of(0.5.into()), &of("500m".into()));
    assert_same(&of(1.into()), &of("1000m".into()));
    assert_snapshot!(check_frozen(&of(0.5.into()), &of("600m".into())), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Deployment default/x (new.yaml:1)
      deny: ours: spec.template.spec.containers[0].resources.limits.cpu is create-only: cannot change "500m" to "600m"
    1 request: 1 denied
    "#);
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
    assert_snapshot!(check_frozen(&plain, &secret(json!({"stringData": {"k": "hello"}}))), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Secret default/x (new.yaml:1)
      deny: ours: data.k is create-only: cannot change <redacted> to <redacted>
    1 request: 1 denied
    ");
}

#[test]
fn a_default_written_out_is_no_change() {
    let plain = workload("StatefulSet", json!({}));
    let managed = |how| merged(&plain, json!({"spec": {"podManagementPolicy": how}}));
    assert_same(&plain, &managed("OrderedReady"));
    assert_same(&managed("OrderedReady"), &plain);
    assert_snapshot!(check_frozen(&plain, &managed("Parallel")), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE StatefulSet default/x (new.yaml:1)
      deny: statefulset-identity: spec.podManagementPolicy is create-only: cannot change "OrderedReady" to "Parallel"
      remedy: Delete the StatefulSet with --cascade=orphan, and apply it again. It adopts the Pods that its selector matches, so relabel or delete the others.
      deny: ours: spec.podManagementPolicy is create-only: cannot change "OrderedReady" to "Parallel"
    1 request: 1 denied
    "#);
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
    let dir = TestDir::with_rule(json!({"createOnly": "spec"}));
    dir.write("crd.yaml", crd.to_string())
        .write_update(json!({"spec": {}}), json!({"spec": {"size": 3}}));
    assert_snapshot!(dir.check(""), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Widget dev/w (new.yaml:1)
      deny: r: spec.size is create-only: cannot set it to 3
    1 request: 1 denied
    ");
    dir.check("--crd crd.yaml").exits_with(0);
}

#[test]
fn a_field_that_has_a_default_is_already_set() {
    let set_once = json!({"createOnly": [{"path": "spec.type", "allow": ["set"]}]});
    let exposed = service(json!({"type": "NodePort"}));
    assert_snapshot!(check_under(set_once, &service(json!({})), &exposed), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Service default/x (new.yaml:1)
      deny: ours: spec.type is restricted: cannot change "ClusterIP" to "NodePort" (it may only be set once)
    1 request: 1 denied
    "#);
}

#[test]
fn a_helm_hook_is_not_judged_as_an_update() {
    let mark = json!({"metadata": {"annotations": {"helm.sh/hook": "pre-upgrade"}}});
    let hook = |image| merged(&job(image), mark.clone());
    assert_snapshot!(check_frozen(&hook("a:1"), &hook("a:2")), @"
    exit_code: 0
    ----- stdout -----
    admitted CREATE Job default/x (new.yaml:1)
    1 request: 1 admitted
    ");
    assert_snapshot!(check_frozen(&job("a:1"), &job("a:2")), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Job default/x (new.yaml:1)
      deny: job-template: spec.template.spec.containers[0].image is create-only: cannot change "a:1" to "a:2"
      remedy: Delete the Job and apply it again, or give each version a name of its own. In a chart, make it a hook.
      deny: ours: spec.template.spec.containers[0].image is create-only: cannot change "a:1" to "a:2"
    1 request: 1 denied
    "#);
}

#[test]
fn a_live_object_does_not_differ_from_its_own_manifest() {
    let (manifests, live): (Vec<Value>, Vec<Value>) = exports().into_iter().unzip();
    let bare: Vec<Value> = live.iter().map(without_managers).collect();
    let annotated = bare.iter().zip(&manifests).map(|(object, manifest)| {
        let annotations = json!({LAST_APPLIED: manifest.to_string()});
        merged(object, json!({"metadata": {"annotations": annotations}}))
    });
    for live in [annotated.collect(), json!(bare), json!(live)] {
        assert_same(&live, &json!(manifests));
        assert_same(&json!(manifests), &live);
    }
}

#[test]
fn what_a_deployment_tool_adds_is_not_taken_as_removed() {
    let manifest = object("v1", "ConfigMap", json!({"data": {"a": "b"}}));
    let sent = json!({"metadata": {
        "annotations": {"meta.helm.sh/release-name": "shop", "argocd.argoproj.io/tracking-id": "x"},
        "labels": {"app.kubernetes.io/managed-by": "Helm", "helm.toolkit.fluxcd.io/name": "shop"},
    }});
    let sent = merged(&manifest, sent);
    let bare = merged(&sent, json!({"metadata": {"uid": "u"}}));
    let record = json!({"metadata": {"annotations": {LAST_APPLIED: sent.to_string()}}});
    assert_same(&bare, &manifest);
    assert_same(&merged(&bare, record), &manifest);
}

#[test]
fn an_applied_field_that_the_manifest_omits_is_removed() {
    let (manifest, live) = export_of("Deployment");
    let shorter = merged(&manifest, json!({"spec": {"minReadySeconds": null}}));
    assert_snapshot!(check_frozen(&live, &shorter), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Deployment shop/web (new.yaml:1)
      deny: ours: spec.minReadySeconds is create-only: cannot remove 5
    1 request: 1 denied
    ");

    assert_snapshot!(check_frozen(&without_managers(&live), &shorter), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Deployment shop/web (new.yaml:1)
      deny: ours: spec.minReadySeconds is create-only: cannot remove 5
      note: the stored object does not say which fields were applied, so those that the manifest omits are treated as removed; export it with --show-managed-fields
    1 request: 1 denied
    ");
}

#[test]
fn manifests_that_began_as_exports_are_still_manifests() {
    let stamp = json!({"metadata": {"creationTimestamp": "2026-01-01T00:00:00Z"}});
    let plain = merged(&workload("Deployment", json!({})), stamp);
    let scaled = merged(&plain, json!({"spec": {"replicas": 3}}));
    assert_snapshot!(check_frozen(&scaled, &plain), @"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Deployment default/x (new.yaml:1)
      deny: ours: spec.replicas is create-only: cannot change 3 to 1
    1 request: 1 denied
    ");
}

#[test]
fn a_live_object_as_the_new_one_replaces_the_stored_one() {
    let (_, claim) = export_of("PersistentVolumeClaim");
    let unbound = merged(&claim, json!({"spec": {"volumeName": null}}));
    assert_snapshot!(check_frozen(&claim, &unbound), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE PersistentVolumeClaim shop/data (new.yaml:1)
      deny: claim-spec: spec.volumeName is restricted: cannot remove "disk" (it may only be set once)
      remedy: Create another claim, and copy the data. Deleting this one may delete its volume too, by the volume's reclaim policy.
      deny: ours: spec.volumeName is create-only: cannot remove "disk"
    1 request: 1 denied
    "#);

    // Even then, the server puts a Service's addresses back.
    let (_, service) = export_of("Service");
    let patch = json!({"spec": {"clusterIP": null, "clusterIPs": null}});
    assert_same(&service, &merged(&service, patch));
}

#[test]
fn a_feature_gate_is_assumed_off_until_a_live_object_has_its_field() {
    let named = |name| with_pod(&job("a:1"), json!({"hostnameOverride": name}));
    let on_1_34 = |rule, old: &Value, new: &Value| {
        dir_with(rule, old, new).check("--server-rules --kube-version 1.34")
    };
    let other_field = || json!({"createOnly": "spec.backoffLimit"});
    assert_snapshot!(on_1_34(other_field(), &named("a"), &named("b")), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Job default/x (new.yaml:1)
      note: the feature gate HostnameOverride is assumed to be off, as in Kubernetes 1.34, so its fields are dropped; if it is on, the verdict may differ
    1 request: 1 admitted
    ");
    assert_snapshot!(on_1_34(freezing_all(), &named("a"), &named("b")), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Job default/x (new.yaml:1)
      deny: ours: spec.template.spec.hostnameOverride is create-only: cannot change "a" to "b"
      note: the feature gate HostnameOverride is assumed to be off, as in Kubernetes 1.34, so its fields are dropped; if it is on, the verdict may differ
    1 request: 1 denied
    "#);
    let live = merged(&named("a"), json!({"metadata": {"uid": "u"}}));
    assert_snapshot!(on_1_34(other_field(), &live, &named("b")), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Job default/x (new.yaml:1)
      deny: job-template: spec.template.spec.hostnameOverride is create-only: cannot change "a" to "b"
      remedy: Delete the Job and apply it again, or give each version a name of its own. In a chart, make it a hook.
    1 request: 1 denied
    "#);

    let volumes = json!({"volumes": [{"name": "v", "image": {"reference": "b:1"}}]});
    assert_snapshot!(on_1_34(other_field(), &job("a:1"), &with_pod(&job("a:1"), volumes)), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Job default/x (new.yaml:1)
      note: the feature gate ImageVolume is assumed to be off, as in Kubernetes 1.34, so its fields are dropped; if it is on, the verdict may differ
    1 request: 1 admitted
    ");
}

#[test]
fn a_default_that_an_apply_keeps_can_cause_a_denial() {
    let other_field = || json!({"createOnly": "spec.replicas"});
    let plain = workload("StatefulSet", json!({}));
    let mut manual = merged(
        &plain,
        json!({"spec": {"updateStrategy": {"type": "OnDelete"}}}),
    );
    assert_snapshot!(check_under(other_field(), &plain, &manual), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE StatefulSet default/x (new.yaml:1)
      deny: update-strategy: spec.updateStrategy.rollingUpdate may not be set when the type is OnDelete
      remedy: Remove rollingUpdate from the manifest. A server-side apply keeps the stored rollingUpdate, even if you set it to null. In that case, run this first: kubectl patch statefulset NAME --type=merge -p '{"spec":{"updateStrategy":{"rollingUpdate":null,"type":"OnDelete"}}}'.
    1 request: 1 denied
    "#);
    manual["spec"]["updateStrategy"]["rollingUpdate"] = Value::Null;
    assert_snapshot!(check_under(other_field(), &plain, &manual), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE StatefulSet default/x (new.yaml:1)
      deny: update-strategy: spec.updateStrategy.rollingUpdate may not be set when the type is OnDelete
      remedy: Remove rollingUpdate from the manifest. A server-side apply keeps the stored rollingUpdate, even if you set it to null. In that case, run this first: kubectl patch statefulset NAME --type=merge -p '{"spec":{"updateStrategy":{"rollingUpdate":null,"type":"OnDelete"}}}'.
      deny: tool: this fails with a server-side apply, as by Helm 4, Flux or kubectl apply --server-side; it passes with a client-side apply, as by Helm 3, Argo CD or kubectl apply
      remedy: Say with --tool how the objects are deployed.
    1 request: 1 denied
    "#);
}

#[test]
fn only_a_server_side_apply_is_refused_for_recreate() {
    let other_field = || json!({"createOnly": "spec.replicas"});
    let with_strategy = |strategy: Value| {
        let plain = workload("Deployment", json!({}));
        merged(&plain, json!({"spec": {"strategy": strategy}}))
    };
    let (plain, recreate) = (
        with_strategy(Value::Null),
        with_strategy(json!({"type": "Recreate"})),
    );
    assert_snapshot!(check_under(other_field(), &plain, &recreate), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Deployment default/x (new.yaml:1)
      deny: update-strategy: spec.strategy.rollingUpdate may not be set when the type is Recreate
      remedy: Remove rollingUpdate from the manifest. A server-side apply keeps the stored rollingUpdate, even if you set it to null. In that case, run this first: kubectl patch deployment NAME --type=merge -p '{"spec":{"strategy":{"rollingUpdate":null,"type":"Recreate"}}}'.
      deny: tool: this fails with a server-side apply, as by Helm 4, Flux or kubectl apply --server-side; it passes with a client-side apply, as by Helm 3, Argo CD or kubectl apply
      remedy: Say with --tool how the objects are deployed.
    1 request: 1 denied
    "#);

    let named = with_strategy(json!({"rollingUpdate": {"maxSurge": 1}}));
    assert_snapshot!(check_under(other_field(), &named, &recreate), @"
    exit_code: 0
    ----- stdout -----
    admitted UPDATE Deployment default/x (new.yaml:1)
    1 request: 1 admitted
    ");

    let applied = json!({"manager": "flux", "operation": "Apply", "fieldsV1": {"f:spec": {"f:selector": {}}}});
    let live = merged(
        &plain,
        json!({"metadata": {"uid": "u", "managedFields": [applied]}}),
    );
    assert_snapshot!(check_under(other_field(), &live, &recreate), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Deployment default/x (new.yaml:1)
      deny: update-strategy: spec.strategy.rollingUpdate may not be set when the type is Recreate
      remedy: Remove rollingUpdate from the manifest. A server-side apply keeps the stored rollingUpdate, even if you set it to null. In that case, run this first: kubectl patch deployment NAME --type=merge -p '{"spec":{"strategy":{"rollingUpdate":null,"type":"Recreate"}}}'.
    1 request: 1 denied
    "#);
}

#[test]
fn a_headless_service_cannot_become_a_load_balancer() {
    let service = |spec| {
        let plain = json!({"spec": {"selector": {"app": "a"}, "ports": [{"port": 80}]}});
        merged(&object("v1", "Service", plain), json!({"spec": spec}))
    };
    let (headless, balanced) = (
        service(json!({"clusterIP": "None"})),
        service(json!({"type": "LoadBalancer"})),
    );
    let other_field = || json!({"createOnly": "spec.selector"});
    assert_snapshot!(check_under(other_field(), &headless, &balanced), @r#"
    exit_code: 1
    ----- stdout -----
    denied   UPDATE Service default/x (new.yaml:1)
      deny: headless-service-type: spec.type is create-only: cannot change "ClusterIP" to "LoadBalancer"
      remedy: A headless Service stays headless. Delete it and apply it again, or add a second Service.
    1 request: 1 denied
    "#);
    check_under(other_field(), &service(json!({})), &balanced).exits_with(0);
}

#[test]
fn a_claims_data_source_is_restored_from_its_alias() {
    let claim = |spec| object("v1", "PersistentVolumeClaim", json!({"spec": spec}));
    let source = json!({"apiGroup": "example.com", "kind": "Seed", "name": "a"});
    assert_same(&claim(json!({"dataSourceRef": source})), &claim(json!({})));
}

#[test]
fn a_value_of_the_wrong_type_is_compared_as_it_is_written() {
    let manifests: Value = exports()
        .into_iter()
        .map(|(manifest, _)| manifest)
        .collect();
    let is_ours = |violation: &Value| {
        violation["rule"] == "ours" && violation["path"].as_str().unwrap().starts_with("spec")
    };
    for spec in [
        json!("text"),
        json!([1]),
        json!({"ports": [1], "containers": [1], "template": 1}),
    ] {
        let with_spec = |manifest| merged(manifest, json!({"spec": spec}));
        let broken: Value = manifests
            .as_array()
            .unwrap()
            .iter()
            .map(with_spec)
            .collect();
        let both_ways = [
            frozen_results(&manifests, &broken),
            frozen_results(&broken, &manifests),
        ];
        for result in both_ways.concat() {
            let violations = result["violations"].as_array().unwrap();
            assert!(
                result["verdict"] == "deny" && violations.iter().any(is_ours),
                "{result:#}"
            );
        }
    }
}
