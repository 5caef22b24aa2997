//! `in-use.yaml`.

use field_guard_e2e::programs::{Daemon, isolated, wait_until};
use field_guard_testkit::files;
use serde_json::json;

use crate::lists::wait_for_verdict;
use crate::objects::object;
use crate::test_cluster::TestCluster;

const WORKLOADS: [(&str, &str); 4] = [
    ("Deployment", "web"),
    ("StatefulSet", "search"),
    ("DaemonSet", "agent"),
    ("CronJob", "backup"),
];

/// Creates a namespace with the Secret `db`, the ConfigMap `settings`, and workloads that use both.
fn create_application(cluster: &TestCluster, namespace: &str) {
    cluster.api.create_namespace(namespace);
    for object in ["secret generic db", "configmap settings"] {
        cluster
            .admin
            .run(&format!("create {object} -n {namespace}"))
            .succeeds();
    }
    let mut list = files::yaml(&files::read("examples/tests/objects/workloads.yaml"));
    for workload in list["items"].as_array_mut().unwrap() {
        workload["metadata"]["namespace"] = namespace.into();
    }
    cluster.admin.send("create", &list).succeeds();
}

/// Each protected object stays until nothing needs it.
pub fn objects_stay(cluster: &TestCluster) {
    let TestCluster { admin, user, .. } = cluster;
    create_application(cluster, "in-use");
    cluster.create_bound_claim("in-use", "data");
    let database = object("example.com/v1", "Database", "db", json!({}));
    admin.send("create -n in-use", &database).succeeds();
    let deletion = |target: &str| format!("delete {target} --dry-run=server");

    cluster.with_lists(&cluster.example("in-use"), "cronjobs", || {
        let both = ["secret db -n in-use", "configmap settings -n in-use"].map(deletion);
        for (kind, name) in WORKLOADS {
            for deletion in &both {
                let cause = format!("(because of {kind} \"{name}\")");
                let is_named = || Ok(user.run(deletion).stderr.contains(&cause));
                wait_until(&cause, is_named).unwrap();
            }
            admin
                .run(&format!("delete {kind} {name} -n in-use"))
                .succeeds();
        }
        both.iter()
            .for_each(|deletion| wait_for_verdict(cluster, deletion, true));

        let crd = deletion("crd databases.example.com");
        user.run(&crd).is_denied("(because of 1 Database)");
        admin.run("delete database db -n in-use").succeeds();
        wait_for_verdict(cluster, &crd, true);

        let namespace = deletion("namespace in-use");
        user.run(&namespace)
            .is_denied(r#"(because of PersistentVolumeClaim "data")"#);
        admin
            .run("delete pvc data -n in-use --wait=false")
            .succeeds();
        user.run(&namespace).is_denied("namespace-with-claims");
        let no_finalizers = json!({"metadata": {"finalizers": null}});
        admin.patch("pvc data -n in-use", &no_finalizers).succeeds();
        wait_for_verdict(cluster, &namespace, true);
    });
}

/// Kubernetes' own namespace controller empties a namespace whose objects use each other, with its own
/// service account and without.
pub fn namespace_goes(cluster: &TestCluster) {
    cluster.with_lists(&cluster.example("in-use"), "cronjobs", || {
        for has_own_account in [true, false] {
            let namespace = format!("retired-{has_own_account}");
            create_application(cluster, &namespace);
            let secret = format!("delete secret db -n {namespace}");
            cluster.user.run(&secret).is_denied("Stop using it first.");

            let _controller = start_namespace_controller(cluster, has_own_account);
            let deletion = format!("delete namespace {namespace} --timeout=90s");
            cluster.user.run(&deletion).succeeds_silently();
        }
    });
}

fn start_namespace_controller(cluster: &TestCluster, has_own_account: bool) -> Daemon {
    let folder = cluster.api.folder();
    let mut command = isolated("kube-controller-manager", folder).unwrap();
    command
        .args([
            "--controllers=namespace-controller",
            "--leader-elect=false",
            "--secure-port=0",
        ])
        .arg(format!(
            "--use-service-account-credentials={has_own_account}"
        ))
        .arg("--kubeconfig")
        .arg(cluster.api.admin_kubeconfig());
    Daemon::start(&mut command, folder.join("controller.log"), || true).unwrap()
}
