//! Objects that the API server refuses by themselves, whatever is stored.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Run, Table, TestDir, job, merged, object};

const SERVER_SIDE: &str = "--tool kubectl-server-side";

fn check(old: &Value, new: &Value, flags: &str) -> Run {
    let dir = TestDir::empty();
    let old = if old.is_null() { "" } else { &old.to_string() };
    dir.write("old.yaml", old)
        .write("new.yaml", new.to_string());
    dir.run(&format!(
        "check --old old.yaml --new new.yaml -o json {flags}"
    ))
}

/// The denials and warnings of a run, each with its remedy.
fn violations(run: &Run) -> String {
    let report = run.json();
    let mut lines = vec![format!("allowed: {}", report["allowed"])];
    for result in report["results"].as_array().unwrap() {
        for violation in result["violations"].as_array().unwrap() {
            let [action, rule, text, remedy] =
                ["action", "rule", "text", "remedy"].map(|key| violation[key].as_str().unwrap());
            lines.push(format!("{action}: {rule}: {text}\n  {remedy}"));
        }
    }
    lines.join("\n")
}

/// What `check` says about the creation of each object.
fn creations<const N: usize>(flags: &str, cases: [(&str, Value); N]) -> Table {
    let mut table = Table::default();
    for (label, new) in cases {
        table.add(label.into(), violations(&check(&Value::Null, &new, flags)));
    }
    table
}

fn workload(kind: &str, pod: Value) -> Value {
    let pod = merged(
        &json!({"containers": [{"name": "web", "image": "web:1"}]}),
        pod,
    );
    let template = json!({"metadata": {"labels": {"app": "web"}}, "spec": pod});
    let spec = json!({"selector": {"matchLabels": {"app": "web"}}, "template": template});
    object("apps/v1", kind, json!({"spec": spec}))
}

fn deployment(patch: Value) -> Value {
    merged(&workload("Deployment", json!({})), patch)
}

fn with_container(patch: Value) -> Value {
    let container = merged(&json!({"name": "web", "image": "web:1"}), patch);
    workload("Deployment", json!({"containers": [container]}))
}

fn with_metadata(api_version: &str, kind: &str, metadata: Value) -> Value {
    merged(
        &object(api_version, kind, json!({})),
        json!({"metadata": metadata}),
    )
}

fn named(api_version: &str, kind: &str, name: &str) -> Value {
    with_metadata(api_version, kind, json!({"name": name}))
}

fn crd(property: Value) -> Value {
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"a": property}}});
    let spec = json!({
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Gizmo", "plural": "gizmos"},
        "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
    });
    let crd = named(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        "gizmos.example.com",
    );
    merged(&crd, json!({"spec": spec}))
}

#[test]
fn an_unknown_field_is_denied_with_the_field_that_may_be_meant() {
    let mut with_status = crd(json!({"type": "string"}));
    with_status["spec"]["versions"][0]["subresources"] = json!({"status": {"enabled": true}});
    let pod_field = json!({"securityContext": {"fsGroup": 1}});
    assert_snapshot!(creations(
        SERVER_SIDE,
        [
            ("misspelt", deployment(json!({"spec": {"replica": 3}}))),
            (
                "in the wrong case",
                with_container(json!({"ImagePullPolicy": "Always"}))
            ),
            (
                "indented too little",
                workload("Deployment", json!({"env": []}))
            ),
            (
                "indented too much",
                with_container(json!({"nodeSelector": {}}))
            ),
            ("the Pod's, in a container", with_container(pod_field)),
            (
                "like no other",
                deployment(json!({"spec": {"enabled": true}}))
            ),
            (
                "in a status",
                deployment(json!({"status": {"mood": "good"}}))
            ),
            (
                "in an unknown kind's metadata",
                with_metadata("example.com/v1", "Gizmo", json!({"label": {}}))
            ),
            ("in a CRD's status subresource", with_status),
            (
                "in a CRD's schema",
                crd(json!({"type": "string", "descripton": "a"}))
            ),
            (
                "under a CRD's items",
                crd(json!({"type": "array", "items": {"type": "string", "descripton": "a"}}))
            ),
        ]
    ));
}

#[test]
fn the_tool_decides_whether_an_unknown_field_fails() {
    let mut table = Table::default();
    for value in [json!(3), Value::Null] {
        let mut new = deployment(json!({}));
        new["spec"]["replica"] = value.clone();
        for tool in ["helm", "kubectl", "helm-client-side"] {
            let run = check(&Value::Null, &new, &format!("--tool {tool}"));
            table.add(format!("{value} with {tool}"), violations(&run));
        }
    }
    assert_snapshot!(table);
}

#[test]
fn the_version_decides_which_fields_and_names_exist() {
    let pod = |patch| workload("Deployment", patch);
    let cases = [
        (
            "a field of 1.37",
            pod(json!({"volumes": [{"name": "a", "emptyDir": {"mode": 448}}]})),
        ),
        (
            "a field of 1.30",
            pod(json!({"resourceClaims": [{"name": "a", "source": {}}]})),
        ),
        ("a field of no version", pod(json!({"teleport": true}))),
        ("a misspelt field", pod(json!({"hostnmae": "a"}))),
        (
            "a Service that starts with a digit",
            named("v1", "Service", "3scale"),
        ),
        (
            "a StatefulSet's Pod",
            workload("StatefulSet", json!({"nodeSelector": {"a": "b c"}})),
        ),
    ];
    let mut table = Table::default();
    for (label, new) in cases {
        for version in ["", "--kube-version 1.30", "--kube-version 1.37"] {
            let run = check(&Value::Null, &new, &format!("{SERVER_SIDE} {version}"));
            table.add(format!("{label} {version}"), violations(&run));
        }
    }
    assert_snapshot!(table);
}

#[test]
fn a_value_must_have_its_fields_type_and_format() {
    let replicas = |value: Value| deployment(json!({"spec": {"replicas": value}}));
    let memory = |value: Value| with_container(json!({"resources": {"limits": {"memory": value}}}));
    let secret = |value: &str| object("v1", "Secret", json!({"data": {"key": value}}));
    let metadata = |metadata| with_metadata("v1", "ConfigMap", metadata);
    assert_snapshot!(creations(
        SERVER_SIDE,
        [
            (
                "a number as a variable",
                with_container(json!({"env": [{"name": "PORT", "value": 8080}]}))
            ),
            (
                "a boolean as an annotation",
                metadata(json!({"annotations": {"example.com/on": true}}))
            ),
            ("a string as an integer", replicas(json!("2"))),
            ("a fraction", replicas(json!(2.5))),
            ("a whole float", replicas(json!(2.0))),
            ("an overflow", replicas(json!(1_u64 << 31))),
            (
                "an overflow that wraps around",
                replicas(json!((1_u64 << 32) + 2))
            ),
            (
                "a boolean as a port",
                with_container(json!({"livenessProbe": {"httpGet": {"port": true}}}))
            ),
            ("a map as a list", with_container(json!({"args": {}}))),
            ("a null item", with_container(json!({"env": [null]}))),
            ("a null argument", with_container(json!({"args": [null]}))),
            ("a wrong suffix", memory(json!("1GB"))),
            ("a variable", memory(json!("${MEMORY}"))),
            ("a number as a quantity", memory(json!(1e9))),
            ("base64 without padding", secret("YQ")),
            ("wrapped base64", secret("YWJj\nYQ==\n")),
            (
                "a date as a time",
                metadata(json!({"creationTimestamp": "2030-01-31"}))
            ),
            ("managedFields", metadata(json!({"managedFields": []}))),
        ]
    ));
}

#[test]
fn each_kind_has_its_own_rule_for_names() {
    let long = |length| "a".repeat(length);
    let generated =
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"generateName": "Web-"}});
    assert_snapshot!(creations(
        "--tool argocd",
        [
            ("a ConfigMap", named("v1", "ConfigMap", "my_settings")),
            ("a long part", named("v1", "ConfigMap", &long(100))),
            ("a Namespace", named("v1", "Namespace", "a.b")),
            (
                "a Role",
                named("rbac.authorization.k8s.io/v1", "Role", "system:Reader")
            ),
            ("a CronJob", named("batch/v1", "CronJob", &long(53))),
            (
                "a Job",
                merged(&job("a:1"), json!({"metadata": {"name": long(64)}}))
            ),
            (
                "a CRD",
                merged(
                    &crd(json!({"type": "string"})),
                    json!({"metadata": {"name": "gizmo.example.com"}})
                )
            ),
            ("an unknown kind", named("example.com/v1", "Gizmo", "Big")),
            (
                "an aggregated kind",
                named("user.openshift.io/v1", "Group", "Big")
            ),
            ("a generateName", generated),
            (
                "a namespace",
                with_metadata("v1", "ConfigMap", json!({"namespace": "Shop"}))
            ),
        ]
    ));
}

#[test]
fn metadata_is_validated_in_any_kind_and_in_templates() {
    let built_in = |metadata| with_metadata("v1", "ConfigMap", metadata);
    let custom = |metadata| with_metadata("example.com/v1", "Gizmo", metadata);
    let owner = |uid: &str| json!({"apiVersion": "v1", "kind": "Pod", "name": "a", "uid": uid, "controller": true});
    let large = "a".repeat(256 << 10);
    let copy = json!({"kubectl.kubernetes.io/last-applied-configuration": large});
    let template = json!({"metadata": {"annotations": {"a/b/c": ""}}});
    assert_snapshot!(creations(
        SERVER_SIDE,
        [
            (
                "a label value",
                custom(json!({"labels": {"version": "1.2.3+build"}}))
            ),
            (
                "a long label value",
                built_in(json!({"labels": {"sum": "a".repeat(64)}}))
            ),
            (
                "a label key",
                built_in(json!({"labels": {"Example.com/a": ""}}))
            ),
            (
                "capitals in an annotation's prefix",
                built_in(json!({"annotations": {"Example.com/a": ""}}))
            ),
            (
                "a template's annotation",
                deployment(json!({"spec": {"template": template}}))
            ),
            (
                "large annotations",
                built_in(json!({"annotations": {"a": large}}))
            ),
            (
                "kubectl's large annotation",
                built_in(json!({"annotations": copy}))
            ),
            (
                "a built-in kind's finalizer",
                built_in(json!({"finalizers": ["cleanup"]}))
            ),
            (
                "a custom kind's finalizer",
                custom(json!({"finalizers": ["cleanup"]}))
            ),
            (
                "an owner with no uid",
                custom(json!({"ownerReferences": [owner("")]}))
            ),
            (
                "two controllers",
                custom(json!({"ownerReferences": [owner("1"), owner("2")]}))
            ),
        ]
    ));
}

#[test]
fn a_selector_must_be_valid_and_match_its_template() {
    let expression =
        |expression| deployment(json!({"spec": {"selector": {"matchExpressions": [expression]}}}));
    let mut empty = deployment(json!({}));
    empty["spec"]["selector"] = json!({"matchLabels": {}});
    let job_with = |spec| merged(&job("a:1"), json!({"spec": spec}));
    let selector = json!({"matchLabels": {"app": "a"}});
    assert_snapshot!(creations(
        SERVER_SIDE,
        [
            (
                "another value",
                deployment(json!({"spec": {"selector": selector}}))
            ),
            (
                "an unmet expression",
                expression(json!({"key": "tier", "operator": "Exists"}))
            ),
            (
                "a met expression",
                expression(json!({"key": "tier", "operator": "NotIn", "values": ["a"]}))
            ),
            (
                "an unknown operator",
                expression(json!({"key": "app", "operator": "Equals"}))
            ),
            (
                "no values",
                expression(json!({"key": "app", "operator": "In"}))
            ),
            ("empty", empty),
            (
                "no selector",
                object("apps/v1", "Deployment", json!({"spec": {"replicas": 1}}))
            ),
            (
                "no template",
                object(
                    "apps/v1",
                    "Deployment",
                    json!({"spec": {"selector": selector}})
                )
            ),
            ("a Job's own", job_with(json!({"selector": selector}))),
            (
                "a Job's manual one",
                job_with(json!({"selector": selector, "manualSelector": true}))
            ),
        ]
    ));
}

#[test]
fn unions_ports_and_names_in_a_spec_are_validated() {
    let pod = |patch| workload("Deployment", patch);
    let service = |ports| object("v1", "Service", json!({"spec": {"ports": ports}}));
    let config_map = |data| object("v1", "ConfigMap", json!({"data": data}));
    let probe = json!({"httpGet": {"port": 80}, "tcpSocket": {"port": 80}});
    let budget = json!({"spec": {"minAvailable": 1, "maxUnavailable": 0}});
    let resources = json!({"requests": {"cpu": 2}, "limits": {"cpu": "500m"}});
    assert_snapshot!(creations(
        "--tool helm-client-side",
        [
            (
                "two handlers",
                with_container(json!({"livenessProbe": probe}))
            ),
            (
                "an empty value beside valueFrom",
                with_container(
                    json!({"env": [{"name": "A", "value": "", "valueFrom": {"secretKeyRef": {}}}]})
                )
            ),
            (
                "two sources",
                pod(json!({"volumes": [{"name": "a", "emptyDir": {}, "secret": {}}]}))
            ),
            (
                "two budgets",
                object("policy/v1", "PodDisruptionBudget", budget)
            ),
            (
                "a profile of another type",
                pod(
                    json!({"securityContext": {"seccompProfile": {"type": "RuntimeDefault", "localhostProfile": "a"}}})
                )
            ),
            (
                "a container's name twice",
                pod(json!({"initContainers": [{"name": "web"}]}))
            ),
            (
                "a long port name",
                with_container(
                    json!({"ports": [{"name": "prometheus-metrics", "containerPort": 80}]})
                )
            ),
            (
                "a mount with no volume",
                with_container(json!({"volumeMounts": [{"name": "a", "mountPath": "/a"}]}))
            ),
            (
                "a request over its limit",
                with_container(json!({"resources": resources}))
            ),
            ("a port out of range", service(json!([{"port": 70_000}]))),
            (
                "a quoted port",
                service(json!([{"port": 80, "targetPort": "8080"}]))
            ),
            (
                "a node port in a ClusterIP",
                service(json!([{"port": 80, "nodePort": 30_000}]))
            ),
            ("a path as a key", config_map(json!({"conf/a.ini": ""}))),
            ("1 MiB", config_map(json!({"a": "a".repeat(1 << 20)}))),
            (
                "over 1 MiB",
                config_map(json!({"a": "a".repeat(1 << 20), "b": "b"}))
            ),
        ]
    ));
}

#[test]
fn an_update_is_judged_with_the_stored_object() {
    let live = |object: &Value| merged(object, json!({"metadata": {"uid": "u"}}));
    let probe = |handler: &str| with_container(json!({"livenessProbe": {handler: {"port": 80}}}));
    let probes = with_container(
        json!({"livenessProbe": {"httpGet": {"port": 80}, "tcpSocket": {"port": 80}}}),
    );
    let bad_label = deployment(json!({"metadata": {"labels": {"a": "b c"}}}));
    let selector = json!({"matchExpressions": [{"key": "a", "operator": "In", "values": ["b c"]}]});
    let budget = object(
        "policy/v1",
        "PodDisruptionBudget",
        json!({"spec": {"selector": selector}}),
    );
    let stateful_set = |value: &str| workload("StatefulSet", json!({"nodeSelector": {"a": value}}));
    let exported = merged(
        &live(&probe("httpGet")),
        json!({"status": {"mood": "good"}}),
    );
    let cases = [
        ("a status from a newer cluster", exported.clone(), exported),
        ("a second handler", probe("httpGet"), probes),
        (
            "a label that was never deployed",
            bad_label.clone(),
            bad_label.clone(),
        ),
        ("a label that the cluster has", live(&bad_label), bad_label),
        (
            "a selector's value that was once allowed",
            budget.clone(),
            budget,
        ),
        (
            "a StatefulSet that becomes invalid",
            stateful_set("b"),
            stateful_set("b c"),
        ),
        (
            "a StatefulSet that was invalid",
            stateful_set("b d"),
            stateful_set("b c"),
        ),
    ];
    let mut table = Table::default();
    for (label, old, new) in cases {
        table.add(
            label.into(),
            violations(&check(&old, &new, "--tool kubectl")),
        );
    }
    assert_snapshot!(table);
}

#[test]
fn no_message_shows_a_secret_or_a_redacted_value() {
    let dir = TestDir::empty();
    let rule = json!({
        "name": "ours", "apiGroups": [""], "kinds": ["ConfigMap"],
        "createOnly": ["metadata.labels"], "redact": true,
    });
    let objects = json!([
        object(
            "v1",
            "Secret",
            json!({"data": {"a": "hunter2!"}, "stringData": {"b": 271_828}})
        ),
        with_container(json!({"env": ["PASSWORD=hunter2", {"name": "PIN", "value": 271_828}]})),
        with_metadata("v1", "ConfigMap", json!({"labels": {"a": "hunter2!"}})),
    ]);
    dir.write("policy.yaml", json!({"rules": [rule]}).to_string())
        .write("old.yaml", "")
        .write("new.yaml", objects.to_string());
    let run = dir.run("check policy.yaml --server-rules --old old.yaml --new new.yaml -o json");
    assert_eq!(violations(&run).matches("deny: ").count(), 5, "{run}");
    assert!(
        !run.stdout.contains("hunter2") && !run.stdout.contains("271828"),
        "{run}"
    );
}

#[test]
fn a_long_list_of_errors_ends_with_a_count() {
    let data: Value = (0..1000)
        .map(|index| (format!("key{index}"), index))
        .collect();
    let new = object("v1", "ConfigMap", json!({"data": data}));
    let listed = violations(&check(&Value::Null, &new, SERVER_SIDE));
    assert_eq!(listed.matches("deny: ").count(), 20);
    assert!(listed.contains("(and 980 more in this object)"), "{listed}");
}
