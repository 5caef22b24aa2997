//! `protect-production.yaml`, with a namespace that is labelled as production and one that is not.

use field_guard_e2e::programs::wait_until;
use serde_json::{Value, json};

use crate::objects::{broken_glass, object};
use crate::test_cluster::TestCluster;

const PRODUCTION: &str = "shop";
const SANDBOX: &str = "sandbox";

const OPERATOR: &str = "system:serviceaccount:database-system:operator";
const CLAIM_CONTROLLER: &str = "system:serviceaccount:kube-system:pvc-protection-controller";
const NAMESPACE_CONTROLLER: &str = "system:serviceaccount:kube-system:namespace-controller";

const AS_SRE: &str = "--as-group=sre";
const PROTECTED: &str = "this object is protected";

/// Tries each rule of the example, up to retiring the production namespace.
pub fn every_rule(cluster: &TestCluster) {
    for namespace in [PRODUCTION, SANDBOX] {
        cluster.api.create_namespace(namespace);
        create_database_and_claim(cluster, namespace);
    }
    let label = format!("label namespace {PRODUCTION} env=production");
    cluster.admin.run(&label).succeeds();

    let documents = cluster.example("protect-production");
    cluster.with_policies(&documents, || {
        // Until the role is there, the module cannot read the label. The API server can.
        let deletion = |namespace| format!("delete database db -n {namespace} --dry-run=server");
        cluster
            .user
            .run(&deletion(PRODUCTION))
            .is_denied("lookup failed");
        cluster.user.run(&deletion(SANDBOX)).succeeds_silently();
        cluster.with_rbac(&documents, "namespaces", || {
            nothing_can_be_deleted(cluster);
            storage_and_versions_only_rise(cluster);
            finalizers_are_for_their_controllers(cluster);
            volumes_stay_with_their_claims(cluster);
            the_sandbox_is_free(cluster);
            sre_deletes_a_database(cluster);
            sre_retires_the_namespace(cluster);
        });
    });
}

fn create_database_and_claim(cluster: &TestCluster, namespace: &str) {
    let create = format!("create -n {namespace}");
    let spec = json!({"image": "postgres:15.8", "storage": "10Gi"});
    let mut database = object("example.com/v1", "Database", "db", spec);
    database["metadata"]["finalizers"] = json!(["example.com/backup"]);
    cluster.admin.send(&create, &database).succeeds();
    cluster.create_bound_claim(namespace, "data");
}

fn database_in(namespace: &str) -> String {
    format!("database db -n {namespace}")
}

fn claim_in(namespace: &str) -> String {
    format!("pvc data -n {namespace}")
}

/// No controller runs here to take finalizers off, so kubectl must not wait for one.
fn deletion_of(target: &str) -> String {
    format!("delete {target} --wait=false")
}

fn no_finalizers() -> Value {
    json!({"metadata": {"finalizers": null}})
}

fn break_glass_patch(hours_ago: i64) -> Value {
    json!({"metadata": {"annotations": broken_glass(hours_ago)}})
}

fn nothing_can_be_deleted(cluster: &TestCluster) {
    let TestCluster { user, admin, .. } = cluster;
    let namespace = format!("namespace {PRODUCTION}");
    for target in [
        &database_in(PRODUCTION),
        &claim_in(PRODUCTION),
        &namespace,
        "crd databases.example.com",
    ] {
        user.run(&deletion_of(target)).is_denied(PROTECTED);
    }
    let controller = admin.as_user(NAMESPACE_CONTROLLER);
    let claim = deletion_of(&claim_in(PRODUCTION));
    controller.run(&claim).is_denied(PROTECTED);
    let operator = admin.as_user(OPERATOR);
    let database = deletion_of(&database_in(PRODUCTION));
    operator.run(&database).is_denied(PROTECTED);

    for subresource in ["", "--subresource=status"] {
        for label in [Value::Null, json!("test")] {
            let patch = json!({"metadata": {"labels": {"env": label}}});
            let outcome = user.patch(&format!("{namespace} {subresource}"), &patch);
            outcome.is_denied("metadata.labels.env is create-only");
        }
    }
}

fn storage_and_versions_only_rise(cluster: &TestCluster) {
    let database = database_in(PRODUCTION);
    let change = |spec: Value| cluster.user.patch(&database, &json!({"spec": spec}));
    change(json!({"storage": "20Gi"})).succeeds_silently();
    change(json!({"storage": "15Gi"})).is_denied("spec.storage");
    for refused in ["postgres:17.2", "postgres:15.7", "postgres:latest"] {
        change(json!({"image": refused})).is_denied("spec.image");
    }
    for next in ["postgres:16.4-alpine", "postgres:17.2"] {
        change(json!({"image": next})).succeeds_silently();
    }

    let resize = |size: &str| {
        let patch = json!({"spec": {"resources": {"requests": {"storage": size}}}});
        cluster.user.patch(&claim_in(PRODUCTION), &patch)
    };
    resize("10Gi").succeeds_silently();
    resize("9Gi").is_denied("it may only increase");
}

fn finalizers_are_for_their_controllers(cluster: &TestCluster) {
    let (database, claim) = (database_in(PRODUCTION), claim_in(PRODUCTION));
    for target in [&database, &claim, &format!("{claim} --subresource=status")] {
        let outcome = cluster.user.patch(target, &no_finalizers());
        outcome.is_denied("metadata.finalizers");
    }
    for (controller, target) in [(OPERATOR, database), (CLAIM_CONTROLLER, claim)] {
        let target = format!("{target} --dry-run=server");
        let controller = cluster.admin.as_user(controller);
        let outcome = controller.patch(&target, &no_finalizers());
        outcome.succeeds_silently();
    }
}

fn volumes_stay_with_their_claims(cluster: &TestCluster) {
    let TestCluster { user, admin, .. } = cluster;
    for namespace in [PRODUCTION, SANDBOX] {
        let spec = json!({
            "accessModes": ["ReadWriteOnce"],
            "capacity": {"storage": "1Gi"},
            "claimRef": {"namespace": namespace, "name": "data"},
            "csi": {"driver": "disk.example.com", "volumeHandle": namespace},
            "persistentVolumeReclaimPolicy": "Delete",
        });
        let volume = object("v1", "PersistentVolume", namespace, spec);
        admin.send("create", &volume).succeeds();
    }
    let elsewhere = deletion_of(&format!("pv {SANDBOX}"));
    user.run(&elsewhere).succeeds_silently();

    let volume = format!("pv {PRODUCTION}");
    let change = |spec: Value| user.patch(&volume, &json!({"spec": spec}));
    let deletion = deletion_of(&format!("{volume} --dry-run=server"));
    user.run(&deletion).is_denied(PROTECTED);
    change(json!({"claimRef": null})).is_denied("spec.claimRef");

    let released = json!({"status": {"phase": "Released"}});
    let status = format!("{volume} --subresource=status");
    admin.patch(&status, &released).succeeds();
    user.run(&deletion).succeeds_silently();

    change(json!({"persistentVolumeReclaimPolicy": "Retain"})).succeeds_silently();
    user.run(&deletion).is_denied("retained-volumes");
    change(json!({"persistentVolumeReclaimPolicy": "Delete"})).is_denied("retained-volumes");
}

fn the_sandbox_is_free(cluster: &TestCluster) {
    let user = &cluster.user;
    let rollback = json!({"spec": {"image": "postgres:13", "storage": "1Gi"}});
    let outcome = user.patch(&database_in(SANDBOX), &rollback);
    outcome.succeeds_silently();

    let namespace = deletion_of(&format!("namespace {SANDBOX}"));
    user.run(&namespace).succeeds_silently();
    let controller = cluster.admin.as_user(NAMESPACE_CONTROLLER);
    for target in [database_in(SANDBOX), claim_in(SANDBOX)] {
        controller.run(&deletion_of(&target)).succeeds_silently();
        user.patch(&target, &no_finalizers()).succeeds_silently();
        assert_is_gone(cluster, &target);
    }
}

fn sre_deletes_a_database(cluster: &TestCluster) {
    let (user, database) = (&cluster.user, database_in(PRODUCTION));
    let by_sre = deletion_of(&format!("{database} {AS_SRE}"));
    user.run(&by_sre).is_denied(PROTECTED);
    // It has closed, or is not open yet.
    for hours_ago in [4, -1] {
        user.patch(&database, &break_glass_patch(hours_ago))
            .succeeds_silently();
        user.run(&by_sre).is_denied(PROTECTED);
    }
    user.patch(&database, &break_glass_patch(3))
        .succeeds_silently();
    user.run(&deletion_of(&database)).is_denied(PROTECTED);
    user.run(&by_sre).warns("break-glass");

    let outcome = user.patch(&database, &no_finalizers());
    outcome.is_denied("The operator removes it");
    let operator = cluster.admin.as_user(OPERATOR);
    let outcome = operator.patch(&database, &no_finalizers());
    outcome.succeeds_silently();
    assert_is_gone(cluster, &database);
}

fn sre_retires_the_namespace(cluster: &TestCluster) {
    let (user, namespace) = (&cluster.user, format!("namespace {PRODUCTION}"));
    let mut patch = break_glass_patch(0);
    patch["metadata"]["labels"] = json!({"env": null});
    let outcome = user.patch(&format!("{namespace} {AS_SRE}"), &patch);
    outcome.warns("break-glass");
    user.run(&deletion_of(&namespace)).succeeds_silently();

    // policy-server remembers the label for a few seconds, and the controller tries again.
    let controller = cluster.admin.as_user(NAMESPACE_CONTROLLER);
    let claim = deletion_of(&claim_in(PRODUCTION));
    let is_admitted = || Ok(controller.run(&claim).succeeded);
    wait_until("the claim can be deleted", is_admitted).unwrap();
}

fn assert_is_gone(cluster: &TestCluster, target: &str) {
    let outcome = cluster
        .admin
        .run(&format!("get {target} --ignore-not-found"));
    assert_eq!(outcome.succeeds().stdout, "");
}
