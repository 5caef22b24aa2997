//! A running cluster, and the scenarios that play on it one after another.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::sleep;
use std::time::Duration;

use field_guard_e2e::cluster::{ApiServer, Kubectl, Webhook, missing_program};
use field_guard_e2e::command::manifest;
use field_guard_e2e::programs::announce;
use field_guard_testkit::files;
use serde_json::Value;

pub type Scenario = (&'static str, fn(&Stage));

/// Gives the command the custom kinds that every stage has.
pub const WITH_CRDS: &[&str] = &[
    "--crd=tests/crds",
    "--crd=e2e-tests/tests/cluster/gadget.yaml",
];

#[derive(Clone, Copy)]
pub enum Examples {
    /// The files in `examples`.
    AsWritten,
    /// What `field-guard manifest` makes of their settings.
    Generated,
}

pub struct Stage {
    pub admin: Kubectl,
    pub person: Kubectl,
    examples: Examples,
    pub api: ApiServer,
}

impl Stage {
    pub fn example(&self, name: &str) -> Vec<Value> {
        match self.examples {
            Examples::AsWritten => {
                files::yaml_documents(&files::read(format!("examples/{name}.yaml")))
            }
            Examples::Generated => manifest(name, &files::example_settings(name), WITH_CRDS),
        }
    }

    /// Runs `scene` while the policies among the documents are in force.
    pub fn under(&self, documents: &[Value], scene: impl FnOnce()) {
        let _webhook = Webhook::install(&self.api, documents).unwrap();
        scene();
    }

    pub fn under_example(&self, name: &str, scene: impl FnOnce()) {
        self.under(&self.example(name), scene);
    }

    /// Runs `scene` while the policies are registered, and nothing answers for them.
    pub fn during_outage(&self, documents: &[Value], scene: impl FnOnce()) {
        let _webhook = Webhook::install_stopped(&self.api, documents).unwrap();
        scene();
    }

    /// Asserts that repeating a write stores nothing, even once `managedFields` would get a new time.
    pub fn assert_writes_nothing(&self, target: &str, write: impl Fn()) {
        let before = self.admin.get(target);
        sleep(Duration::from_millis(1100));
        write();
        assert_eq!(self.admin.get(target), before);
    }
}

/// A cluster with the namespace `dev`. `None` where the programs are missing, outside CI.
pub fn api_server(test: &str) -> Option<ApiServer> {
    if let Some(missing) = missing_program() {
        let remedy = format!(
            "{missing} is not on PATH. Install etcd, kube-apiserver and kubectl, or install micromamba \
             and let `make cluster-tests` get them from conda-forge."
        );
        assert!(std::env::var_os("CI").is_none(), "{remedy}");
        announce(&format!("SKIPPED {test}: {remedy}"));
        return None;
    }
    let api = ApiServer::start().unwrap();
    api.create_namespace("dev");
    Some(api)
}

pub fn install_crds(admin: &Kubectl, text: &str) {
    admin.send("create", &text).succeeds();
    admin
        .run("wait --for=condition=Established crd --all")
        .succeeds();
}

pub fn announce_webhook() {
    announce(&format!("\nThe webhook is {}.", Webhook::description()));
}

/// Goes on after a scenario fails, since a cluster takes long to start.
pub fn play(examples: Examples, scenarios: &[&[Scenario]]) {
    let wanted = std::env::var("SCENARIO").unwrap_or_default();
    let mut scenarios = scenarios.concat();
    scenarios.retain(|(name, _)| name.contains(&wanted));
    if scenarios.is_empty() {
        return announce(&format!("SKIPPED: no scenario here is named {wanted:?}"));
    }
    let Some(api) = api_server("the cluster scenarios") else {
        return;
    };
    let admin = api.admin();
    let mut crds = Vec::from_iter(files::list("tests/crds", "yaml").iter().map(files::read));
    crds.push(include_str!("gadget.yaml").to_owned());
    install_crds(&admin, &crds.join("---\n"));
    announce_webhook();
    let stage = Stage {
        person: admin.as_user("dev-user"),
        admin,
        examples,
        api,
    };
    let mut failed = Vec::new();
    for (name, scenario) in scenarios {
        if catch_unwind(AssertUnwindSafe(|| scenario(&stage))).is_ok() {
            announce(&format!("  ok: {name}"));
        } else {
            announce(&format!("  FAILED: {name}"));
            failed.push(name);
        }
    }
    assert!(failed.is_empty(), "these scenarios failed: {failed:#?}");
}
