//! Predictions agree with what real kubectl and Helm make of the edits in `edits.yaml`.
//!
//! Each client deploys all the old manifests, and then all the new ones. `check` must deny the writes
//! that fail, and [`predict::written`] must give the stored result of the others.

use std::fs;

use field_guard_apiserver::OnConflict;
use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::predict::{self, Migration, Update, Write, WriteMethod};
use field_guard_e2e::command::{as_stream, check, file_of};
use field_guard_e2e::programs::isolated;
use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::test_cluster::TestCluster;

const SERVER_SIDE: WriteMethod = WriteMethod::ServerSideApply(OnConflict::Fail);

/// A program that deploys manifests.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Client {
    Kubectl,
    KubectlServerSide,
    /// `kubectl replace`, which sends what Argo CD does for `Replace=true`.
    Replace,
    HelmClientSide,
    Helm,
}

pub fn kubectl(cluster: &TestCluster) {
    cluster.install_crds(&crd());
    compare(cluster, "patched", [Client::Kubectl; 2]);
    compare(cluster, "applied", [Client::KubectlServerSide; 2]);
    compare(cluster, "replaced", [Client::Kubectl, Client::Replace]);
    compare(
        cluster,
        "migrated",
        [Client::Kubectl, Client::KubectlServerSide],
    );
}

pub fn helm(cluster: &TestCluster) {
    cluster.install_crds(&crd());
    compare(cluster, "helm-patched", [Client::HelmClientSide; 2]);
    if !is_helm_3(cluster) {
        compare(
            cluster,
            "helm-migrated",
            [Client::HelmClientSide, Client::Helm],
        );
    }
}

/// The CRD of Sprocket in a group of its own, since the random writes leave objects with finalizers.
fn crd() -> String {
    include_str!("sprocket-crd.yaml").replace("apply.example.com", "edits.example.com")
}

/// Deploys the old manifests with one client and the new ones with another, and compares the outcomes.
fn compare(cluster: &TestCluster, namespace: &str, [first, second]: [Client; 2]) {
    let crd = file_of(&crd());
    let catalog = Catalog::load(&[crd.path().to_owned()]).unwrap();
    let (edits, api) = (
        files::yaml(include_str!("edits.yaml")),
        cluster.api.client(),
    );
    let cases = edits["cases"].as_array().unwrap();
    let manifests = |side: &str, client: Client| -> Vec<Value> {
        let build =
            |(index, case)| client.manifest(&edits["objects"], case, side, (namespace, index));
        cases.iter().enumerate().map(build).collect()
    };
    let (old, new) = (manifests("old", first), manifests("new", second));
    let kind_of = |manifest: &Value| {
        let group = manifest["apiVersion"]
            .as_str()
            .unwrap()
            .rsplit_once('/')
            .unwrap_or_default()
            .0;
        catalog
            .find(group, manifest["kind"].as_str().unwrap())
            .unwrap()
    };
    let path_of = |manifest: &Value| {
        let (kind, name) = (
            kind_of(manifest),
            manifest["metadata"]["name"].as_str().unwrap(),
        );
        let root = if kind.group.is_empty() { "api" } else { "apis" };
        let version = manifest["apiVersion"].as_str().unwrap();
        format!(
            "/{root}/{version}/namespaces/{namespace}/{}/{name}",
            kind.plural
        )
    };
    let read_all = || -> Vec<Value> {
        old.iter()
            .map(|old| api.get(&path_of(old)).json())
            .collect()
    };

    cluster.api.create_namespace(namespace);
    first.deploy(cluster, namespace, &old);
    for claim in old
        .iter()
        .filter(|old| old["kind"] == "PersistentVolumeClaim")
    {
        let path = format!("{}?fieldManager=kube-controller-manager", path_of(claim));
        api.merge_patch(&path, &json!({"spec": {"volumeName": "disk"}}))
            .succeeds();
    }
    let live = read_all();
    second.deploy(cluster, namespace, &new);
    let after = read_all();

    let (mut disagreements, mut failures) = (Vec::new(), 0);
    // A server-side apply does not create an object that has duplicate keys.
    let created: Vec<_> = (0..cases.len())
        .filter(|&index| live[index]["kind"] != "Status")
        .collect();
    // A manifest stands for an object that the same client has created.
    let shows_stored = first == second || second == Client::Replace;
    for (stored, is_live) in [(&live, true)]
        .into_iter()
        .chain(shows_stored.then_some((&old, false)))
    {
        let [old_file, new_file] = [stored, &new].map(|objects| {
            let objects: Vec<_> = created
                .iter()
                .map(|&index| objects[index].clone())
                .collect();
            file_of(&as_stream(&objects))
        });
        let [old_path, new_path, crd_path] =
            [&old_file, &new_file, &crd].map(|file| file.path().to_str().unwrap());
        let report = check(&[
            "--kube-version=1.34",
            "--tool",
            second.tool(),
            "--crd",
            crd_path,
            "--old",
            old_path,
            "--new",
            new_path,
        ]);
        for &index in &created {
            let mut results = report["results"].as_array().unwrap().iter();
            let result = results
                .find(|result| result["name"] == new[index]["metadata"]["name"])
                .unwrap();
            let (case, after) = (&cases[index], &after[index]);
            // `managedFields` do not show the empty values in Helm's previous manifest.
            if is_live && second == Client::HelmClientSide && case["needsPreviousManifest"] == true
            {
                continue;
            }
            let inputs = Update {
                stored: stored[index].clone(),
                incoming: new[index].clone(),
            };
            let prediction = predict::written(
                inputs,
                &second.write(),
                Some(kind_of(after)),
                &mut Vec::new(),
            )
            .unwrap();
            let has_failed = after["metadata"]["labels"]["revision"] != "new";
            let is_silent = prediction
                .refusals
                .iter()
                .any(|refusal| refusal.text.contains("confuses"));
            // kubectl only warns if the apply after its migration fails, and the first one then stands.
            let first_apply = prediction
                .before_migration
                .filter(|_| case["failsAfterMigration"] == true);
            let predicted = first_apply.unwrap_or(prediction.update.incoming);
            let difference = json_patch::diff(&comparable(&predicted), &comparable(after));
            if (result["allowed"] == false) != (has_failed || is_silent) {
                disagreements.push(format!(
                    "{case}\n  live: {is_live}, failed: {has_failed}, {result}"
                ));
            } else if !has_failed && !difference.is_empty() {
                disagreements.push(format!(
                    "{case}\n  live: {is_live}, the prediction needs {difference}"
                ));
            }
            failures += usize::from(has_failed && is_live);
        }
    }
    assert!(
        disagreements.is_empty(),
        "{first:?}, then {second:?}:\n{}",
        disagreements.join("\n")
    );
    assert!(
        (4..created.len() - 4).contains(&failures),
        "{second:?}: {failures} failures"
    );
}

impl Client {
    fn tool(self) -> &'static str {
        match self {
            Client::Kubectl => "kubectl",
            Client::KubectlServerSide => "kubectl-server-side",
            Client::Replace => "argocd",
            Client::HelmClientSide => "helm-client-side",
            Client::Helm => "helm",
        }
    }

    fn write(self) -> Write<'static> {
        let (method, manager) = match self {
            Client::Kubectl => (WriteMethod::ClientSideApply, "kubectl-client-side-apply"),
            Client::KubectlServerSide => (SERVER_SIDE, "kubectl"),
            Client::Replace => (WriteMethod::Replace, "kubectl-replace"),
            Client::HelmClientSide => (WriteMethod::HelmPatch, "helm"),
            Client::Helm => (SERVER_SIDE, "helm"),
        };
        let migration = Migration {
            takes_over: |entry| {
                ["helm", "kubectl-client-side-apply"].contains(&entry.manager.as_str())
            },
            is_before_apply: self == Client::Helm,
            may_fail: self == Client::KubectlServerSide,
        };
        Write {
            method,
            manager,
            migration: Some(migration),
            previous: None,
        }
    }

    /// One side of a case. Its `revision` label shows whether it was stored.
    fn manifest(
        self,
        objects: &Value,
        case: &Value,
        side: &str,
        (namespace, index): (&str, usize),
    ) -> Value {
        let mut manifest = objects[case["object"].as_str().unwrap()].clone();
        let name = format!("case-{index}");
        manifest["metadata"] =
            json!({"name": name, "namespace": namespace, "labels": {"revision": side}});
        if self == Client::Replace {
            manifest["metadata"]["annotations"]["argocd.argoproj.io/sync-options"] =
                "Replace=true".into();
        }
        if let Some(value) = case.get(side) {
            let (parent, key) = case["at"].as_str().unwrap().rsplit_once('/').unwrap();
            manifest.pointer_mut(parent).unwrap()[key] = value.clone();
        }
        manifest
    }

    /// Deploys manifests. Each client goes on to the next object after a failure.
    fn deploy(self, cluster: &TestCluster, namespace: &str, manifests: &[Value]) {
        let arguments = match self {
            Client::Kubectl => "apply --validate=false",
            Client::KubectlServerSide => "apply --validate=false --server-side",
            Client::Replace => "replace --validate=false",
            Client::HelmClientSide if is_helm_3(cluster) => "",
            Client::HelmClientSide => "--server-side=false",
            Client::Helm => "--server-side=true",
        };
        let list = json!({"apiVersion": "v1", "kind": "List", "items": manifests});
        if !matches!(self, Client::Helm | Client::HelmClientSide) {
            cluster.admin.send(arguments, &list);
            return;
        }
        let chart = cluster.api.folder().join("edits");
        fs::create_dir_all(chart.join("templates")).unwrap();
        fs::write(
            chart.join("Chart.yaml"),
            "{apiVersion: v2, name: edits, version: 1.0.0}",
        )
        .unwrap();
        fs::write(chart.join("templates/all.yaml"), format!("{list:#}")).unwrap();
        let upgrade = format!(
            "upgrade --install edits ./edits -n {namespace} --qps=1000 --disable-openapi-validation"
        );
        run_helm(cluster, &format!("{upgrade} {arguments}"));
    }
}

fn is_helm_3(cluster: &TestCluster) -> bool {
    run_helm(cluster, "version --short").starts_with(b"v3.")
}

/// Runs Helm, and returns its standard output.
fn run_helm(cluster: &TestCluster, arguments: &str) -> Vec<u8> {
    let mut helm = isolated("helm", cluster.api.folder()).unwrap();
    helm.env("KUBECONFIG", cluster.api.admin_kubeconfig())
        .current_dir(cluster.api.folder());
    helm.args(arguments.split_whitespace())
        .output()
        .unwrap()
        .stdout
}

/// An object's spec, without the values that the cluster has generated or assigned.
fn comparable(object: &Value) -> Value {
    let mut spec = object["spec"].clone();
    let assigned = json!({"clusterIP": null, "clusterIPs": null, "volumeName": null});
    json_patch::merge(&mut spec, &assigned);
    if object["kind"] == "Job" {
        let labels = json!({"controller-uid": null, "batch.kubernetes.io/controller-uid": null});
        json_patch::merge(
            &mut spec,
            &json!({"selector": null, "template": {"metadata": {"labels": labels}}}),
        );
    }
    spec
}
