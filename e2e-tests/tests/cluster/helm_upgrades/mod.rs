//! Real `helm upgrade`s, each compared with what the command predicts of it.
//!
//! Each case runs server-side and client-side, in a namespace of its own. With Helm 3 on PATH, only
//! what that can do is run.

mod case;
mod cases;
mod charts;
mod release;

use std::sync::Mutex;
use std::thread;

use serde_json::json;

use crate::harness::{Prerequisite, Scenario};
use crate::test_cluster::TestCluster;
use case::Case;
use charts::web;
use release::{Release, is_helm_3};

const HELM: Prerequisite = Prerequisite::Program("helm");

pub const SCENARIOS: &[Scenario] = &[
    Scenario::new("updates", |cluster| run(cluster, &cases::updates())).needs(HELM),
    Scenario::new("releases", |cluster| run(cluster, &cases::releases())).needs(HELM),
    Scenario::new("hooks", |cluster| run(cluster, &cases::hooks())).needs(HELM),
    Scenario::new("crds", |cluster| run(cluster, &cases::crds())).needs(HELM),
    Scenario::new("a user who may not create namespaces", limited_user).needs(HELM),
    Scenario::new("plugin", plugin).needs(HELM),
];

/// How many cases run at once. Helm spends much of its time waiting.
const THREADS: usize = 4;

/// Runs every case in both ways, and reports all that disagree.
fn run(cluster: &TestCluster, cases: &[Case]) {
    let is_helm_3 = is_helm_3(&cluster.api);
    let runs = cases.iter().flat_map(|case| [(case, true), (case, false)]);
    let runs =
        Mutex::new(runs.filter(|(case, is_server_side)| {
            !(is_helm_3 && (*is_server_side || case.needs_helm_4()))
        }));
    let faults = Mutex::new(Vec::new());
    let next = || runs.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                while let Some((case, is_server_side)) = next() {
                    let found = case.run(&cluster.api, is_server_side, is_helm_3);
                    faults.lock().unwrap().extend(found);
                }
            });
        }
    });
    let faults = faults.into_inner().unwrap();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

/// `--create-namespace` writes the Namespace even if it exists.
fn limited_user(cluster: &TestCluster) {
    let release = Release::new(&cluster.api, "limited");
    cluster.api.create_namespace(&release.namespace);
    for arguments in [
        "create role deployer -n limited --verb=* --resource=deployments,secrets",
        "create rolebinding ann -n limited --role=deployer --user=ann",
    ] {
        cluster.admin.run(arguments).succeeds();
    }
    release.write_chart("v1", &[web(json!({}))]);
    for (flags, code) in [("--create-namespace", 2), ("", 0)] {
        let install = format!("upgrade shop v1 --install --kube-as-user ann {flags}");
        let predicted = release.field_guard(&format!("helm {install}"));
        assert_eq!(predicted.status.code(), Some(code), "{predicted:#?}");
        assert_eq!(release.helm(&install).succeeded, code == 0);
    }
}

/// Helm installs the plugin from the repository, and gives it its own flags as variables.
fn plugin(cluster: &TestCluster) {
    let release = Release::new(&cluster.api, "plugin");
    cluster.api.create_namespace(&release.namespace);
    release.write_chart("v1", &[web(json!({}))]);
    release.write_chart("v2", &[charts::web_with_other_selector()]);
    release.helm("install shop v1").succeeds();
    release.install_plugin();

    let same = release.helm("field-guard upgrade shop v1").succeeds();
    assert!(
        same.stdout
            .contains("admitted UPDATE Deployment plugin/web"),
        "{same:#?}"
    );
    let changed = release.helm("field-guard --quiet upgrade shop v2");
    let heading = "denied   UPDATE Deployment plugin/web (v2/templates/web.yaml)";
    assert!(
        !changed.succeeded && changed.stdout.contains(heading),
        "{changed:#?}"
    );
    let forbidden = release.helm("field-guard upgrade shop v1 --kube-as-user nobody");
    assert!(
        !forbidden.succeeded && forbidden.stderr.contains("forbidden"),
        "{forbidden:#?}"
    );
}
