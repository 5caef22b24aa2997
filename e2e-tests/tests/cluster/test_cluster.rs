//! The running cluster that a scenario is given.

use std::thread::sleep;
use std::time::Duration;

use field_guard_e2e::cluster::{ApiServer, Kubectl, Webhook};
use field_guard_e2e::command::manifest;
use field_guard_e2e::programs::wait_until;
use field_guard_testkit::files;
use serde_json::{Value, json};

use crate::objects::object;

/// The flags that give the command the CRDs of [`TestCluster::with_crds`].
pub const WITH_CRDS: &[&str] = &[
    "--crd=tests/crds",
    "--crd=e2e-tests/tests/cluster/gadget.yaml",
];

/// Where [`TestCluster::example`] gets an example's policies.
#[derive(Clone, Copy)]
pub enum ExampleSource {
    /// The files in `examples`.
    Committed,
    /// The output of `field-guard manifest` for the example's settings.
    Generated,
}

/// An API server with the namespace `dev`, which is kubectl's default.
pub struct TestCluster {
    /// kubectl as the cluster's administrator.
    pub admin: Kubectl,
    /// kubectl as `dev-user`, whom only admission can stop.
    pub user: Kubectl,
    /// The API server itself.
    pub api: ApiServer,
    examples: ExampleSource,
}

impl TestCluster {
    /// Starts a cluster with no CRDs.
    pub fn empty() -> Self {
        let api = ApiServer::start().unwrap();
        api.create_namespace("dev");
        TestCluster {
            admin: api.admin(),
            user: api.admin().as_user("dev-user"),
            api,
            examples: ExampleSource::Committed,
        }
    }

    /// Starts a cluster with the CRDs in `tests/crds` and `gadget.yaml`.
    pub fn with_crds(examples: ExampleSource) -> Self {
        let cluster = TestCluster {
            examples,
            ..Self::empty()
        };
        let mut crds: Vec<_> = files::list("tests/crds", "yaml")
            .iter()
            .map(files::read)
            .collect();
        crds.push(include_str!("gadget.yaml").to_owned());
        cluster.install_crds(&crds.join("---\n"));
        cluster
    }

    /// Installs the CRDs in a YAML stream. An earlier CRD of the same name is deleted first, and its
    /// objects with it.
    pub fn install_crds(&self, yaml: &str) {
        self.admin
            .send("delete --ignore-not-found", &yaml)
            .succeeds();
        self.admin.send("create", &yaml).succeeds();
        self.admin
            .send("wait --for=condition=Established", &yaml)
            .succeeds();
    }

    /// Creates a claim of 1Gi that the API server lets grow, and shrink again to above that capacity.
    pub fn create_bound_claim(&self, namespace: &str, name: &str) {
        let class = json!({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "growing"}, "provisioner": "p", "allowVolumeExpansion": true});
        self.admin.send("apply", &class).succeeds();
        let spec = json!({"accessModes": ["ReadWriteOnce"], "storageClassName": "growing", "resources": {"requests": {"storage": "1Gi"}}});
        let claim = object("v1", "PersistentVolumeClaim", name, spec);
        let create = format!("create -n {namespace}");
        self.admin.send(&create, &claim).succeeds();
        let bound = json!({"status": {"phase": "Bound", "capacity": {"storage": "1Gi"}}});
        let status = format!("pvc {name} -n {namespace} --subresource=status");
        self.admin.patch(&status, &bound).succeeds();
    }

    /// The documents that install an example, given by its file's name without the extension.
    pub fn example(&self, name: &str) -> Vec<Value> {
        match self.examples {
            ExampleSource::Committed => {
                files::yaml_documents(&files::read(format!("examples/{name}.yaml")))
            }
            ExampleSource::Generated => manifest(name, &files::example_settings(name), WITH_CRDS),
        }
    }

    /// Runs `test` while the policies among the documents are in force.
    pub fn with_policies(&self, documents: &[Value], test: impl FnOnce()) {
        let _webhook = Webhook::install(&self.api, documents).unwrap();
        test();
    }

    /// Runs `test` while an example's policies are in force.
    pub fn with_example(&self, name: &str, test: impl FnOnce()) {
        self.with_policies(&self.example(name), test);
    }

    /// Runs `test` while the policies are registered, and their server is down.
    pub fn during_outage(&self, documents: &[Value], test: impl FnOnce()) {
        let _webhook = Webhook::install_stopped(&self.api, documents).unwrap();
        test();
    }

    /// Runs `test` while the RBAC objects among the documents let policy-server read `resource`.
    pub fn with_rbac(&self, documents: &[Value], resource: &str, test: impl FnOnce()) {
        self.with_permission(documents, &format!("get {resource}"), test);
    }

    /// Runs `test` while the documents are installed, and let policy-server list `resource`.
    pub fn with_lists(&self, documents: &[Value], resource: &str, test: impl FnOnce()) {
        let permission = format!("watch {resource}");
        self.with_permission(documents, &permission, || {
            self.with_policies(documents, test)
        });
    }

    /// Runs `test` while the RBAC objects among the documents give policy-server a permission, which is
    /// a verb and a resource.
    fn with_permission(&self, documents: &[Value], permission: &str, test: impl FnOnce()) {
        let change_rbac = |verb: &str, is_granted: bool| {
            let is_rbac = |document: &&Value| document["kind"] != "ClusterAdmissionPolicy";
            for document in documents.iter().filter(is_rbac) {
                self.admin.send(verb, document).succeeds();
            }
            let account = self.api.policy_server_account();
            let question = format!("auth can-i {permission}");
            let is_in_force = || Ok(account.run(&question).succeeded == is_granted);
            wait_until("RBAC is in force", is_in_force).unwrap();
        };
        change_rbac("create", true);
        test();
        change_rbac("delete", false);
    }

    /// Asserts that `write` leaves the stored object as it is.
    pub fn assert_writes_nothing(&self, target: &str, write: impl Fn()) {
        let before = self.admin.get(target);
        // Times in `managedFields` are in whole seconds, so an earlier write could hide a new time.
        sleep(Duration::from_millis(1100));
        write();
        assert_eq!(self.admin.get(target), before);
    }
}
