//! The webhook configurations that Kubewarden's controller makes of ClusterAdmissionPolicies.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::api_server::OWN_NAMESPACE;
use super::{ApiServer, Client};
use crate::programs::wait_until;

/// The fields that are copied from a policy's `spec` to its webhook.
const COPIED_FIELDS: [&str; 6] = [
    "rules",
    "matchConditions",
    "matchPolicy",
    "failurePolicy",
    "objectSelector",
    "timeoutSeconds",
];

/// Webhook configurations that are in force until this is dropped.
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
    /// Registers the policies, and returns once the API server calls them on `port`.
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
            let webhooks = [
                policy_webhook(spec, calling(&id)),
                canary_webhook(&id, calling("canary")),
            ];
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

    /// Waits until the configurations are in force, or are gone. The API server sees each
    /// collection's changes in order, so it is enough to check the newest of each.
    fn wait_for_canaries(&self, is_in_force: bool) -> Result<()> {
        let mut newest: Vec<&Configuration> = self.configurations.iter().rev().collect();
        newest.sort_by_key(|configuration| configuration.collection);
        newest.dedup_by_key(|configuration| configuration.collection);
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

fn policy_webhook(spec: &Value, mut webhook: Value) -> Value {
    for key in COPIED_FIELDS {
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

/// A second webhook, which fails for one ConfigMap. It shows when the configuration is in force.
fn canary_webhook(id: &str, mut webhook: Value) -> Value {
    webhook["rules"] = json!([{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": ["CREATE"]}]);
    webhook["objectSelector"] = json!({"matchLabels": canary_label(id)});
    webhook
}

/// The label that selects a canary's ConfigMap. A policy's name may be too long for a label's
/// value, but not for the prefix of its key.
fn canary_label(id: &str) -> Value {
    json!({format!("{id}/canary"): ""})
}
