//! Serves ClusterAdmissionPolicies to the API server, as Kubewarden would.

use anyhow::{Result, ensure};
use field_guard_testkit::files;
use serde_json::{Map, Value, json};

use super::ApiServer;
use super::adapter::Adapter;
use super::api_server::POLICY_SERVER_TOKEN;
use super::registration::{Registration, id_of};
use crate::module::POLICY_WASM;
use crate::policy_server::{PolicyServer, write_annotated};
use crate::programs::find;

enum WebhookServer {
    Real(PolicyServer),
    Adapter(Adapter),
}

/// Policies that are in force until this is dropped.
pub struct Webhook {
    _registration: Registration,
    server: Option<WebhookServer>,
}

impl Webhook {
    /// Which server the tests use on this machine, for printing.
    pub fn description() -> &'static str {
        match find("policy-server") {
            Some(_) => "the real policy-server",
            None => "the waPC adapter (policy-server is not on PATH)",
        }
    }

    /// Serves the policies among the documents, from policy-server if it is on PATH.
    pub fn install(api: &ApiServer, documents: &[Value]) -> Result<Webhook> {
        Webhook::install_with_flags(api, documents, &[])
    }

    /// Like [`Self::install`], with more flags for the real policy-server.
    pub fn install_with_flags(
        api: &ApiServer,
        documents: &[Value],
        flags: &[&str],
    ) -> Result<Webhook> {
        let policies = policies_among(documents);
        let server = WebhookServer::start(api, &policies, flags)?;
        Ok(Webhook {
            _registration: Registration::new(api, &policies, server.port())?,
            server: Some(server),
        })
    }

    /// Registers the policies with a server that is already down.
    pub fn install_stopped(api: &ApiServer, documents: &[Value]) -> Result<Webhook> {
        let port = Adapter::start(api, Map::new())?.port;
        Ok(Webhook {
            _registration: Registration::new(api, &policies_among(documents), port)?,
            server: None,
        })
    }

    /// The real policy-server's log. The adapter has none.
    pub fn log(&self) -> Option<String> {
        match self.server.as_ref()? {
            WebhookServer::Real(server) => Some(server.log()),
            WebhookServer::Adapter(_) => None,
        }
    }

    /// The real policy-server's process ID.
    pub fn process_id(&self) -> Option<u32> {
        match self.server.as_ref()? {
            WebhookServer::Real(server) => Some(server.id()),
            WebhookServer::Adapter(_) => None,
        }
    }

    /// Begins an outage: the policies stay registered, and every call to them fails.
    pub fn stop(&mut self) {
        drop(self.server.take());
    }
}

fn policies_among(documents: &[Value]) -> Vec<&Value> {
    let is_policy = |document: &&Value| document["kind"] == "ClusterAdmissionPolicy";
    documents.iter().filter(is_policy).collect()
}

impl WebhookServer {
    fn start(api: &ApiServer, policies: &[&Value], flags: &[&str]) -> Result<WebhookServer> {
        let folder = api.folder();
        let module = write_annotated(&folder.join("policy.wasm"), &POLICY_WASM, "kubewarden-wapc")?;
        let entry = |policy: &&Value| {
            let spec = &policy["spec"];
            let entry = json!({
                "module": module,
                "settings": spec["settings"],
                "policyMode": spec["mode"].as_str().unwrap_or("protect"),
                "allowedToMutate": spec["mutating"] == true,
                "contextAwareResources": spec.get("contextAwareResources").unwrap_or(&json!([])),
                "timeoutEvalSeconds": spec["timeoutEvalSeconds"],
                "hostCapabilities": files::yaml(&files::read("metadata.yml"))["hostCapabilities"],
            });
            (id_of(policy), entry)
        };
        let entries: Map<String, Value> = policies.iter().map(entry).collect();
        ensure!(entries.len() == policies.len(), "two policies share a name");
        Ok(match find("policy-server") {
            None => WebhookServer::Adapter(Adapter::start(api, entries)?),
            Some(_) => WebhookServer::Real(PolicyServer::start(folder, entries, |command| {
                command.args(["--cert-file=server.crt", "--key-file=server.key"]);
                command.args(flags);
                command.env("KUBECONFIG", folder.join(POLICY_SERVER_TOKEN));
            })?),
        })
    }

    fn port(&self) -> u16 {
        match self {
            WebhookServer::Real(server) => server.port,
            WebhookServer::Adapter(adapter) => adapter.port,
        }
    }
}
