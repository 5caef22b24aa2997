//! What a server-side apply, a client-side patch and a replace each make of a manifest. The cluster
//! tests compare the verdicts with real clients. These tests cover the messages, and what is inferred.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Table, TestDir, job, merged, object};

const SERVER_SIDE: &str = "kubectl-server-side";
const PATCHES: [&str; 2] = ["kubectl", "helm-client-side"];
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The output for each tool and each update, which has a label. A null `old` is a creation.
fn table(tools: &[&str], rule: Option<Value>, updates: &[(&str, Value, Value)]) -> Table {
    let dir = TestDir::empty();
    let policy = rule.map_or("", |mut rule| {
        (rule["name"], rule["apiGroups"], rule["kinds"]) = ("ours".into(), "*".into(), "*".into());
        dir.write("policy.yaml", json!({"rules": [rule]}).to_string());
        "policy.yaml"
    });
    let mut table = Table::default();
    for (label, old, new) in updates {
        let old = if old.is_null() {
            String::new()
        } else {
            old.to_string()
        };
        dir.write("old.yaml", old)
            .write("new.yaml", new.to_string());
        for tool in tools {
            let run = dir.run(&format!(
                "check {policy} --tool {tool} -n dev --old old.yaml --new new.yaml"
            ));
            table.add(format!("{label}: {tool}"), run);
        }
    }
    table
}

fn service(ports: Value) -> Value {
    object("v1", "Service", json!({"spec": {"ports": ports}}))
}

fn deployment(container: Value) -> Value {
    let container = merged(&json!({"name": "c", "image": "a:1"}), container);
    let labels = json!({"app": "a"});
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [container]}});
    object(
        "apps/v1",
        "Deployment",
        json!({"spec": {"selector": {"matchLabels": labels}, "template": template}}),
    )
}

fn claim(spec: Value) -> Value {
    let plain =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    object(
        "v1",
        "PersistentVolumeClaim",
        json!({"spec": merged(&plain, spec)}),
    )
}

/// An object as it is exported from a Helm release. Each owner is a manager, its operation and its fields.
fn exported(manifest: &Value, owners: &[(&str, &str, Value)]) -> Value {
    let entry = |(manager, operation, fields): &(&str, &str, Value)| json!({"manager": manager, "operation": operation, "apiVersion": manifest["apiVersion"], "fieldsV1": fields});
    let metadata = json!({
        "uid": "u", "resourceVersion": "7",
        "labels": {"app.kubernetes.io/managed-by": "Helm"},
        "annotations": {"meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": "dev"},
        "managedFields": (!owners.is_empty()).then(|| owners.iter().map(entry).collect::<Value>()),
    });
    merged(manifest, json!({"metadata": metadata}))
}

#[test]
fn a_patch_confuses_one_port_in_two_protocols() {
    let tcp = json!({"name": "dns-tcp", "port": 53});
    let udp = json!({"name": "dns", "port": 53, "protocol": "UDP"});
    let web = json!({"name": "web", "port": 80});
    let moved = |port| merged(port, json!({"targetPort": 9000}));
    let both = service(json!([tcp, udp]));
    let updates = [
        ("unchanged", both.clone(), both.clone()),
        (
            "another port",
            both.clone(),
            service(json!([tcp, udp, web])),
        ),
        ("added", service(json!([tcp])), both.clone()),
        ("removed", both.clone(), service(json!([tcp]))),
        ("second changed", both, service(json!([tcp, moved(&udp)]))),
        (
            "apart",
            service(json!([web, udp])),
            service(json!([tcp, moved(&web), moved(&udp)])),
        ),
    ];
    assert_snapshot!(table(
        &[PATCHES[0], PATCHES[1], SERVER_SIDE],
        None,
        &updates
    ));
}

#[test]
fn list_items_need_keys_of_their_own() {
    let env = |values: &[(&str, &str)]| {
        let items = values
            .iter()
            .map(|(name, value)| json!({"name": name, "value": value}));
        deployment(json!({"env": items.collect::<Value>()}))
    };
    let twice = env(&[("A", "1"), ("A", "2")]);
    let secrets = json!({"spec": {"template": {"spec": {"imagePullSecrets": [{"name": ""}]}}}});
    let nameless = merged(&deployment(json!({})), secrets);
    let blank = service(json!([{"port": 80, "protocol": ""}]));
    let updates = [
        ("created", Value::Null, twice.clone()),
        ("added", env(&[("A", "1")]), twice.clone()),
        ("unchanged", twice.clone(), twice.clone()),
        ("removed", twice, env(&[("A", "2")])),
        (
            "apart",
            env(&[("B", "1")]),
            env(&[("A", "1"), ("B", "2"), ("A", "2")]),
        ),
        ("empty name", nameless.clone(), nameless),
        ("empty protocol", blank.clone(), blank),
    ];
    assert_snapshot!(table(&[PATCHES[0], SERVER_SIDE], None, &updates));
}

#[test]
fn a_write_cannot_remove_what_the_cluster_has_assigned() {
    let (plain, empty) = (claim(json!({})), claim(json!({"volumeName": ""})));
    let mut stamped = job("a:1");
    stamped["spec"]["template"]["metadata"] = json!({"creationTimestamp": null});
    let node_port = merged(
        &service(json!([{"port": 80}])),
        json!({"spec": {"type": "NodePort"}}),
    );
    let blank = json!({"spec": {"clusterIP": "", "ports": [{"port": 80, "nodePort": 0}]}});
    let updates = [
        ("empty volume", empty.clone(), empty.clone()),
        ("empty volume dropped", empty, plain.clone()),
        (
            "empty class",
            plain.clone(),
            claim(json!({"storageClassName": ""})),
        ),
        ("null timestamp dropped", stamped, job("a:1")),
        (
            "empty address",
            node_port.clone(),
            merged(&node_port, blank),
        ),
    ];
    assert_snapshot!(table(&[PATCHES[0], SERVER_SIDE], None, &updates));

    let replace =
        json!({"metadata": {"annotations": {"argocd.argoproj.io/sync-options": "Replace=true"}}});
    let replaced =
        |label, manifest: Value| (label, manifest.clone(), merged(&manifest, replace.clone()));
    let updates = [
        replaced("claim", plain),
        replaced(
            "claim that names its volume",
            claim(json!({"volumeName": "disk"})),
        ),
        replaced("Job", job("a:1")),
        replaced("Service", node_port),
    ];
    assert_snapshot!(
        "a_replace_removes_what_the_cluster_has_assigned",
        table(&["argocd"], None, &updates)
    );
}

#[test]
fn a_manifest_with_the_metadata_of_an_export_may_be_refused() {
    let plain = object(
        "policy/v1",
        "PodDisruptionBudget",
        json!({"spec": {"minAvailable": 1}}),
    );
    let with = |metadata| merged(&plain, json!({"metadata": metadata}));
    let live = exported(&plain, &[]);
    let updates = [
        ("created with a uid", Value::Null, with(json!({"uid": "u"}))),
        (
            "created with a version",
            Value::Null,
            with(json!({"resourceVersion": "7"})),
        ),
        ("foreign uid", plain.clone(), with(json!({"uid": "u"}))),
        (
            "own uid and version",
            live.clone(),
            with(json!({"uid": "u", "resourceVersion": "7"})),
        ),
        ("stale version", live, with(json!({"resourceVersion": "6"}))),
        (
            "empty version",
            plain.clone(),
            with(json!({"resourceVersion": ""})),
        ),
        (
            "managers",
            plain.clone(),
            with(json!({"managedFields": []})),
        ),
    ];
    assert_snapshot!(table(&[PATCHES[0], SERVER_SIDE], None, &updates));
}

#[test]
fn a_conflict_is_found_without_the_kinds_crd() {
    let disks = |size| {
        object(
            "example.com/v1",
            "Pool",
            json!({"spec": {"disks": [{"name": "a", "size": size}]}}),
        )
    };
    let item = |fields| json!({"f:spec": {"f:disks": {r#"k:{"name":"a"}"#: fields}}});
    let live = exported(
        &disks(2),
        &[
            ("helm", "Apply", item(json!({".": {}, "f:name": {}}))),
            ("resizer", "Update", item(json!({"f:size": {}}))),
        ],
    );
    let updates = [
        ("other value", live.clone(), disks(1)),
        ("same value", live, disks(2)),
    ];
    assert_snapshot!(table(&["helm", "helm --force-conflicts"], None, &updates));
}

#[test]
fn a_port_that_someone_has_renumbered_clashes_with_the_manifests() {
    let port = |number| service(json!([{"name": "web", "port": number}]));
    let owned = json!({"f:spec": {"f:ports": {r#"k:{"port":81,"protocol":"TCP"}"#: {".": {}, "f:name": {}}}}});
    let live = exported(&port(81), &[("kubectl-edit", "Update", owned)]);
    assert_snapshot!(table(
        &["helm", PATCHES[0], PATCHES[1]],
        None,
        &[("renumbered", live, port(80))]
    ));
}

#[test]
fn what_is_removed_from_a_live_object_depends_on_its_records() {
    let config = |data| object("v1", "ConfigMap", json!({"data": data}));
    let (old, new) = (
        config(json!({"a": "1", "b": "1"})),
        config(json!({"a": "1"})),
    );
    let data = json!({"f:data": {"f:a": {}, "f:b": {}}});
    let annotation = json!({"f:metadata": {"f:annotations": {format!("f:{LAST_APPLIED}"): {}}}});
    let annotated = merged(
        &old,
        json!({"metadata": {"annotations": {LAST_APPLIED: old.to_string()}}}),
    );
    let by_kubectl = [(
        "kubectl-client-side-apply",
        "Update",
        merged(&data, annotation),
    )];
    let stored = [
        (
            "by Helm 3",
            exported(&old, &[("helm", "Update", data.clone())]),
        ),
        ("by kubectl", exported(&annotated, &by_kubectl)),
        (
            "by another",
            exported(&old, &[("operator", "Update", data)]),
        ),
        ("no record", exported(&old, &[])),
    ];
    let updates = stored.map(|(label, old)| (label, old, new.clone()));
    let tools = ["helm", PATCHES[1], PATCHES[0], SERVER_SIDE, "flux"];
    assert_snapshot!(table(&tools, Some(json!({"createOnly": "data"})), &updates));
}

#[test]
fn helms_patch_leaves_an_adopted_custom_resource_as_it_is() {
    let pool = |size| object("example.com/v1", "Pool", json!({"spec": {"size": size}}));
    let live = exported(
        &pool(2),
        &[("resizer", "Update", json!({"f:spec": {"f:size": {}}}))],
    );
    let rule = json!({"createOnly": "spec.size"});
    assert_snapshot!(table(&PATCHES, Some(rule), &[("adopted", live, pool(1))]));
}
