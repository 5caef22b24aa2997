//! The recipe's steps for a Helm release under `protect-production.yaml`, with the real Helm.

use std::fs;

use field_guard_e2e::cluster::Outcome;
use field_guard_e2e::programs::{announce, find, isolated};
use serde_json::{Value, json};

use crate::objects::object;
use crate::stage::Stage;

const NAMESPACE: &str = "charts";

/// Expects the example to be in force, and policy-server to be able to read Namespaces.
pub fn uninstall_and_recover(stage: &Stage) {
    if find("helm").is_none() {
        return announce("SKIPPED the Helm steps of protect-production: helm is not on PATH");
    }
    stage.api.create_namespace(NAMESPACE);
    let label = format!("label namespace {NAMESPACE} env=production");
    stage.admin.run(&label).succeeds();
    write_chart(stage, "plain", json!({}));
    write_chart(stage, "keeping", json!({"helm.sh/resource-policy": "keep"}));

    helm(stage, "install shop ./plain").succeeds();
    let database = uid_of(stage, "database orders");
    assert!(database.is_some());

    // An annotation on the live object is not enough, since Helm reads the manifest that it stored.
    let keep = format!("annotate database orders -n {NAMESPACE} helm.sh/resource-policy=keep");
    stage.admin.run(&keep).succeeds();
    get_stuck(stage);
    let upgrade = helm(stage, "upgrade --install shop ./keeping");
    assert!(!upgrade.succeeded, "{upgrade:#?}");

    // One way out brings the release back.
    helm(stage, "rollback shop 1").succeeds();
    assert_eq!(status(stage), "deployed");
    assert!(uid_of(stage, "configmap settings").is_some());

    // The other makes Helm forget it. A later install adopts what is left.
    get_stuck(stage);
    let forget = format!("delete secret -n {NAMESPACE} -l owner=helm,name=shop");
    stage.admin.run(&forget).succeeds();
    helm(stage, "install shop ./plain").succeeds();

    helm(stage, "upgrade shop ./keeping").succeeds();
    helm(stage, "uninstall shop").succeeds();
    assert!(!helm(stage, "status shop").succeeded);
    assert_eq!(uid_of(stage, "configmap settings"), None);
    assert_eq!(uid_of(stage, "database orders"), database);
}

/// Runs an uninstall that deletes the ConfigMap, and is denied the Database.
fn get_stuck(stage: &Stage) {
    let uninstall = helm(stage, "uninstall shop");
    assert!(!uninstall.succeeded, "{uninstall:#?}");
    assert_eq!(status(stage), "uninstalling");
    assert_eq!(uid_of(stage, "configmap settings"), None);
}

/// Writes a chart with a ConfigMap, and a Database that has these annotations.
fn write_chart(stage: &Stage, name: &str, annotations: Value) {
    let chart = json!({"apiVersion": "v2", "name": "shop", "version": "1.0.0"});
    let settings =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}});
    let spec = json!({"image": "postgres:15.8", "storage": "10Gi"});
    let mut database = object("example.com/v1", "Database", "orders", spec);
    database["metadata"]["annotations"] = annotations;

    let folder = stage.api.folder().join(name);
    fs::create_dir_all(folder.join("templates")).unwrap();
    for (file, content) in [
        ("Chart.yaml", chart),
        ("templates/settings.yaml", settings),
        ("templates/database.yaml", database),
    ] {
        fs::write(folder.join(file), format!("{content:#}")).unwrap();
    }
}

fn helm(stage: &Stage, arguments: &str) -> Outcome {
    let output = isolated("helm", stage.api.folder())
        .unwrap()
        .env("KUBECONFIG", stage.api.admin_kubeconfig())
        .args(["--namespace", NAMESPACE])
        .args(arguments.split(' '))
        .output()
        .unwrap();
    Outcome {
        succeeded: output.status.success(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

fn status(stage: &Stage) -> Value {
    let printed = helm(stage, "status shop --output=json").succeeds().stdout;
    let release: Value = serde_json::from_str(&printed).unwrap();
    release["info"]["status"].clone()
}

/// The object's UID, or `None` if it does not exist.
fn uid_of(stage: &Stage, target: &str) -> Option<String> {
    let get =
        format!("get {target} -n {NAMESPACE} --ignore-not-found -o jsonpath={{.metadata.uid}}");
    let uid = stage.admin.run(&get).succeeds().stdout;
    (!uid.is_empty()).then_some(uid)
}
