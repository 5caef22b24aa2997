//! The recipe's steps for a Helm release under `protect-production.yaml`, with the real Helm.

use std::fs;

use field_guard_e2e::cluster::CommandOutput;
use field_guard_e2e::programs::isolated;
use serde_json::{Value, json};

use crate::objects::object;
use crate::test_cluster::TestCluster;

const NAMESPACE: &str = "charts";

/// A denied uninstall leaves a release stuck, and each way out in the recipe works.
pub fn uninstall_and_recover(cluster: &TestCluster) {
    let documents = cluster.example("protect-production");
    cluster.with_policies(&documents, || {
        cluster.with_rbac(&documents, "namespaces", || follow_the_recipe(cluster));
    });
}

fn follow_the_recipe(cluster: &TestCluster) {
    cluster.api.create_namespace(NAMESPACE);
    let label = format!("label namespace {NAMESPACE} env=production");
    cluster.admin.run(&label).succeeds();
    write_chart(cluster, "plain", json!({}));
    write_chart(
        cluster,
        "keeping",
        json!({"helm.sh/resource-policy": "keep"}),
    );

    helm(cluster, "install shop ./plain").succeeds();
    let database = uid_of(cluster, "database orders");
    assert!(database.is_some());

    // An annotation on the live object is not enough, since Helm reads the manifest that it stored.
    let keep = format!("annotate database orders -n {NAMESPACE} helm.sh/resource-policy=keep");
    cluster.admin.run(&keep).succeeds();
    get_stuck(cluster);
    let upgrade = helm(cluster, "upgrade --install shop ./keeping");
    assert!(!upgrade.succeeded, "{upgrade:#?}");

    // One way out brings the release back.
    helm(cluster, "rollback shop 1").succeeds();
    assert_eq!(status(cluster), "deployed");
    assert!(uid_of(cluster, "configmap settings").is_some());

    // The other makes Helm forget it. A later install adopts what is left.
    get_stuck(cluster);
    let forget = format!("delete secret -n {NAMESPACE} -l owner=helm,name=shop");
    cluster.admin.run(&forget).succeeds();
    helm(cluster, "install shop ./plain").succeeds();

    helm(cluster, "upgrade shop ./keeping").succeeds();
    helm(cluster, "uninstall shop").succeeds();
    assert!(!helm(cluster, "status shop").succeeded);
    assert_eq!(uid_of(cluster, "configmap settings"), None);
    assert_eq!(uid_of(cluster, "database orders"), database);
}

/// Runs an uninstall that deletes the ConfigMap, and fails on the protected Database.
fn get_stuck(cluster: &TestCluster) {
    let uninstall = helm(cluster, "uninstall shop");
    assert!(!uninstall.succeeded, "{uninstall:#?}");
    assert_eq!(status(cluster), "uninstalling");
    assert_eq!(uid_of(cluster, "configmap settings"), None);
}

/// Writes a chart with a ConfigMap, and a Database that has these annotations.
fn write_chart(cluster: &TestCluster, name: &str, annotations: Value) {
    let chart = json!({"apiVersion": "v2", "name": "shop", "version": "1.0.0"});
    let settings =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}});
    let spec = json!({"image": "postgres:15.8", "storage": "10Gi"});
    let mut database = object("example.com/v1", "Database", "orders", spec);
    database["metadata"]["annotations"] = annotations;

    let folder = cluster.api.folder().join(name);
    fs::create_dir_all(folder.join("templates")).unwrap();
    for (file, content) in [
        ("Chart.yaml", chart),
        ("templates/settings.yaml", settings),
        ("templates/database.yaml", database),
    ] {
        fs::write(folder.join(file), format!("{content:#}")).unwrap();
    }
}

fn helm(cluster: &TestCluster, arguments: &str) -> CommandOutput {
    let output = isolated("helm", cluster.api.folder())
        .unwrap()
        .env("KUBECONFIG", cluster.api.admin_kubeconfig())
        .args(["--namespace", NAMESPACE])
        .args(arguments.split(' '))
        .output()
        .unwrap();
    output.into()
}

fn status(cluster: &TestCluster) -> Value {
    let printed = helm(cluster, "status shop --output=json").succeeds().stdout;
    let release: Value = serde_json::from_str(&printed).unwrap();
    release["info"]["status"].clone()
}

/// The object's UID, or `None` if it does not exist.
fn uid_of(cluster: &TestCluster, target: &str) -> Option<String> {
    let get =
        format!("get {target} -n {NAMESPACE} --ignore-not-found -o jsonpath={{.metadata.uid}}");
    let uid = cluster.admin.run(&get).succeeds().stdout;
    (!uid.is_empty()).then_some(uid)
}
