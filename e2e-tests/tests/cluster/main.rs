//! What a real API server does with the module's answers.

mod everyday;
mod policies;
mod quirks;
mod stories;

use field_guard_e2e::cluster::{ApiServer, Kubectl, PROGRAMS, Webhook};
use field_guard_e2e::programs::{announce, find};
use field_guard_testkit::files;
use serde_json::{Value, json};

use policies::{Policies, Source};

/// A running cluster, and the policies that its webhook serves.
pub struct Stage {
    pub admin: Kubectl,
    pub person: Kubectl,
    pub policies: Policies,
    webhook: Webhook,
    pub api: ApiServer,
}

impl Stage {
    /// Runs `scene` while a set's policies are registered.
    pub fn under(&self, set: &str, scene: impl FnOnce()) {
        let policies = self.policies.of_kind(set, "ClusterAdmissionPolicy");
        self.webhook.register(&policies).unwrap();
        scene();
        self.webhook.unregister(&policies).unwrap();
    }
}

pub fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

/// `None` where the programs are missing, outside CI.
fn api_server(test: &str) -> Option<ApiServer> {
    if let Some(missing) = PROGRAMS.iter().find(|it| find(it).is_none()) {
        let remedy = format!(
            "{missing} is not on PATH. Install etcd, kube-apiserver and kubectl, or install micromamba \
             and let `make cluster-tests` get them from conda-forge."
        );
        assert!(std::env::var_os("CI").is_none(), "{remedy}");
        announce(&format!("SKIPPED {test}: {remedy}"));
        return None;
    }
    let api = ApiServer::start().unwrap();
    api.admin().run("create namespace dev").succeeds();
    Some(api)
}

fn install_crds(admin: &Kubectl, text: &str) {
    admin.send("create", &text).succeeds();
    admin
        .run("wait --for=condition=Established crd --all")
        .succeeds();
}

fn run_scenarios(source: Source) {
    let Some(api) = api_server("the cluster scenarios") else {
        return;
    };
    let admin = api.admin();
    for file in files::list("tests/crds", "yaml") {
        install_crds(&admin, &files::read(file));
    }
    let policies = Policies::load(source);
    let webhook = Webhook::start(&api, &policies.all()).unwrap();
    announce(&format!("\nThe webhook is {}.", webhook.description()));
    let person = admin.as_user("dev-user");
    let stage = Stage {
        admin,
        person,
        policies,
        webhook,
        api,
    };
    for (name, scenario) in stories::ALL
        .iter()
        .chain(&everyday::ALL)
        .chain(&quirks::ALL)
    {
        scenario(&stage);
        announce(&format!("  ok: {name}"));
    }
}

#[test]
fn the_examples_work() {
    run_scenarios(Source::Examples);
}

#[test]
fn generated_manifests_work() {
    run_scenarios(Source::Generated);
}

#[test]
fn examples_and_manifests_are_valid_under_kubewardens_crd() {
    let test = "validating against Kubewarden's CRD";
    let Some(crd) = std::env::var_os("KUBEWARDEN_CRD") else {
        return announce(&format!(
            "SKIPPED {test}: set KUBEWARDEN_CRD to the ClusterAdmissionPolicy CRD's file"
        ));
    };
    let Some(api) = api_server(test) else { return };
    install_crds(&api.admin(), &files::read(crd));
    let manifests = files::list("examples", "yaml").into_iter().map(files::read);
    let generated = Policies::load(Source::Generated)
        .all()
        .into_iter()
        .map(|it| it.to_string());
    for manifest in manifests.chain(generated) {
        api.admin()
            .send("apply --dry-run=server --validate=strict", &manifest)
            .succeeds_silently();
    }
}
