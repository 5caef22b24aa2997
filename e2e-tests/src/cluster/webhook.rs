//! Serves ClusterAdmissionPolicies and registers them, as Kubewarden's controller would.

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};

use super::adapter::Adapter;
use super::api_server::POLICY_SERVER_TOKEN;
use super::{ApiServer, Kubectl};
use crate::module::POLICY_WASM;
use crate::policy_server::{PolicyServer, write_annotated};
use crate::programs::{find, wait_until};

enum Server {
    Real(PolicyServer),
    Adapter(Adapter),
}

pub struct Webhook {
    server: Server,
    admin: Kubectl,
    bundle: String,
}

fn name_of(policy: &Value) -> &str {
    policy["metadata"]["name"]
        .as_str()
        .expect("a policy has a name")
}

impl Webhook {
    /// Serves the policies from policy-server if it is on PATH, else from the adapter.
    pub fn start(api: &ApiServer, policies: &[Value]) -> Result<Webhook> {
        let module = write_annotated(
            &api.folder().join("policy.wasm"),
            &POLICY_WASM,
            "kubewarden-wapc",
        )?;
        let entry = |policy: &Value| {
            let spec = &policy["spec"];
            let entry = json!({
                "module": module,
                "settings": spec["settings"],
                "allowedToMutate": spec["mutating"],
                "contextAwareResources": spec.get("contextAwareResources").unwrap_or(&json!([])),
                "hostCapabilities": ["kubernetes/get_resource"],
            });
            (name_of(policy).to_owned(), entry)
        };
        let entries: Map<String, Value> = policies.iter().map(entry).collect();
        ensure!(entries.len() == policies.len(), "two policies share a name");
        let server = match find("policy-server") {
            None => Server::Adapter(Adapter::start(api, entries)?),
            Some(_) => Server::Real(PolicyServer::start(api.folder(), entries, |command| {
                command.args(["--cert-file=server.crt", "--key-file=server.key"]);
                command.env("KUBECONFIG", api.folder().join(POLICY_SERVER_TOKEN));
            })?),
        };
        let (admin, bundle) = (api.admin(), api.certificates.bundle());
        Ok(Webhook {
            server,
            admin,
            bundle,
        })
    }

    pub fn description(&self) -> &'static str {
        match self.server {
            Server::Real(_) => "the real policy-server",
            Server::Adapter(_) => "the waPC adapter (policy-server is not on PATH)",
        }
    }

    /// Returns once the API server calls the policies.
    pub fn register(&self, policies: &[Value]) -> Result<()> {
        self.change("create", policies, true)
    }

    pub fn unregister(&self, policies: &[Value]) -> Result<()> {
        self.change("delete", policies, false)
    }

    fn change(&self, verb: &str, policies: &[Value], is_active: bool) -> Result<()> {
        for policy in policies {
            let _ = self
                .admin
                .send(verb, &self.configuration(policy))
                .succeeds();
            let labels = json!({"canary": name_of(policy)});
            let canary = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "canary", "labels": labels}});
            let is_refused = || {
                self.admin
                    .send("create --dry-run=server", &canary)
                    .stderr
                    .contains("canary.")
            };
            wait_until("the API server has seen the webhook change", || {
                Ok(is_refused() == is_active)
            })?;
        }
        Ok(())
    }

    /// A second webhook that always fails, for one ConfigMap, shows when the first is in force.
    fn configuration(&self, policy: &Value) -> Value {
        let port = match &self.server {
            Server::Real(server) => server.port,
            Server::Adapter(adapter) => adapter.port,
        };
        let webhook = |id: &str, rules: &Value| {
            json!({
                "name": format!("{id}.kubewarden.admission"),
                "clientConfig": {"url": format!("https://127.0.0.1:{port}/validate/{id}"), "caBundle": self.bundle},
                "rules": rules,
                "admissionReviewVersions": ["v1"],
                "sideEffects": "None",
            })
        };
        let on_config_maps = json!([{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": ["CREATE"]}]);
        let mut canary = webhook("canary", &on_config_maps);
        canary["objectSelector"] = json!({"matchLabels": {"canary": name_of(policy)}});
        let sort = if policy["spec"]["mutating"] == true {
            "Mutating"
        } else {
            "Validating"
        };
        json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": format!("{sort}WebhookConfiguration"),
            "metadata": {"name": name_of(policy)},
            "webhooks": [webhook(name_of(policy), &policy["spec"]["rules"]), canary],
        })
    }
}
