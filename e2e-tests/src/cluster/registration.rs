//! The webhook configurations that Kubewarden's controller makes of ClusterAdmissionPolicies.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::api_server::OWN_NAMESPACE;
use super::{ApiServer, Client};
use crate::programs::wait_until;

/// What a policy's `spec` hands on to its webhook unchanged.
const COPIED: [&str; 6] = [
    "rules",
    "matchConditions",
    "matchPolicy",
    "failurePolicy",
    "objectSelector",
    "timeoutSeconds",
];

/// The configurations are in force for as long as this lives.
pub struct Registration {
    client: Client,
    configurations: Vec<Configuration>,
}

struct Configuration {
    collection: &'static str,
    id: String,
}

/// The name that Kubewarden gives a policy in policy-server and in its webhook.
pub fn id_of(policy: &Value) -> String {
    let name = policy["metadata"]["name"].as_str();
    format!("clusterwide-{}", name.expect("a policy has a name"))
}

impl Registration {
    /// Returns once the API server calls the policies on `port`.
    pub fn new(api: &ApiServer, policies: &[&Value], port: u16) -> Result<Registration> {
        let mut registration = Registration {
            client: api.client(),
            configurations: Vec::new(),
        };
        let bundle = api.certificates.bundle();
        let calling = |id: &str| {
            json!({
                "name": format!("{id}.kubewarden.admission"),
                "clientConfig": {"url": format!("https://127.0.0.1:{port}/validate/{id}"), "caBundle": bundle},
                "admissionReviewVersions": ["v1"],
                "sideEffects": "None",
            })
        };
        for policy in policies {
            let (id, spec) = (id_of(policy), &policy["spec"]);
            let webhooks = [as_in(spec, calling(&id)), as_canary(&id, calling("canary"))];
            let collection = collection_for(spec);
            let configuration = json!({"metadata": {"name": id}, "webhooks": webhooks});
            let reply = registration.client.post(collection, &configuration);
            ensure!(reply.is_success(), "{id} is refused: {}", reply.summary());
            registration
                .configurations
                .push(Configuration { collection, id });
        }
        registration.wait_for_canaries(true)?;
        Ok(registration)
    }

    /// The API server learns of each collection's changes in order, so the last of each tells.
    fn wait_for_canaries(&self, is_in_force: bool) -> Result<()> {
        let mut newest: Vec<&Configuration> = self.configurations.iter().rev().collect();
        newest.sort_by_key(|it| it.collection);
        newest.dedup_by_key(|it| it.collection);
        let config_maps = format!("/api/v1/namespaces/{OWN_NAMESPACE}/configmaps?dryRun=All");
        for Configuration { id, .. } in newest {
            let canary = json!({"metadata": {"name": "canary", "labels": canary_label(id)}});
            wait_until("the API server has seen the webhook change", || {
                Ok(self.client.post(&config_maps, &canary).is_failed_call() == is_in_force)
            })?;
        }
        Ok(())
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        for Configuration { collection, id } in &self.configurations {
            self.client.delete(&format!("{collection}/{id}")).succeeds();
        }
        self.wait_for_canaries(false).expect("the webhooks go");
    }
}

fn collection_for(spec: &Value) -> &'static str {
    if spec["mutating"] == true {
        "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"
    } else {
        "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
    }
}

fn as_in(spec: &Value, mut webhook: Value) -> Value {
    for key in COPIED {
        webhook[key] = spec[key].clone();
    }
    // Kubewarden 1.36 keeps only the expressions of a namespaceSelector.
    let own = json!({"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": [OWN_NAMESPACE]});
    let chosen = spec["namespaceSelector"]["matchExpressions"].as_array();
    let expressions: Vec<&Value> = [&own]
        .into_iter()
        .chain(chosen.into_iter().flatten())
        .collect();
    webhook["namespaceSelector"] = json!({"matchExpressions": expressions});
    webhook
}

/// A second webhook that always fails, for one ConfigMap, shows when the first is in force.
fn as_canary(id: &str, mut webhook: Value) -> Value {
    webhook["rules"] = json!([{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": ["CREATE"]}]);
    webhook["objectSelector"] = json!({"matchLabels": canary_label(id)});
    webhook
}

/// A policy's name may be too long for a label's value, but not for the prefix of its key.
fn canary_label(id: &str) -> Value {
    json!({format!("{id}/canary"): ""})
}
