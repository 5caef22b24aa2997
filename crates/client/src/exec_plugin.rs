//! Runs a kubeconfig's credential plugin.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::DateTime;
use field_guard_manifests::error::Origin;
use field_guard_manifests::input;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::CredentialError;
use crate::kubeconfig::Cluster;
use crate::tls::ClientCertificate;

/// The name of the cluster's extension that is passed to the plugin.
const CLUSTER_EXTENSION: &str = "client.authentication.k8s.io/exec";

/// A user's `exec`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExecPlugin {
    pub command: PathBuf,
    args: Vec<String>,
    env: Vec<Variable>,
    api_version: String,
    install_hint: String,
    interactive_mode: String,
    provide_cluster_info: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Variable {
    name: String,
    value: String,
}

/// What a plugin printed: a token, a certificate, or both.
pub struct ExecCredential {
    /// The bearer token, which may be empty.
    pub token: String,
    pub certificate: Option<ClientCertificate>,
    pub expiry: Option<SystemTime>,
}

impl ExecPlugin {
    /// Runs the plugin. Its standard error is shown, since that is where it asks the user to log in.
    pub fn run(&self, cluster: &Cluster) -> Result<ExecCredential, CredentialError> {
        // A standard input that is not a terminal may hold the manifests.
        let is_interactive = self.interactive_mode != "Never" && io::stdin().is_terminal();
        let mut request = json!({
            "apiVersion": self.api_version,
            "kind": "ExecCredential",
            "spec": {"interactive": is_interactive},
        });
        if self.provide_cluster_info {
            request["spec"]["cluster"] = cluster_info(cluster)?;
        }
        let mut command = Command::new(&self.command);
        command
            .args(&self.args)
            .envs(self.env.iter().map(|entry| (&entry.name, &entry.value)))
            .env("KUBERNETES_EXEC_INFO", request.to_string())
            .stderr(Stdio::inherit());
        if is_interactive {
            command.stdin(Stdio::inherit());
        }
        let output = command
            .output()
            .map_err(|cause| CredentialError::PluginNotStarted {
                cause,
                install_hint: self.install_hint.clone(),
            })?;
        if !output.status.success() {
            return Err(CredentialError::PluginFailed(output.status));
        }
        read_credential(&output.stdout).ok_or(CredentialError::NoExecCredential)
    }
}

/// The `spec.cluster` of the plugin's input.
fn cluster_info(cluster: &Cluster) -> Result<Value, CredentialError> {
    let mut extensions = cluster.extensions.iter();
    let extension = extensions.find(|extension| extension.name == CLUSTER_EXTENSION);
    let mut info = json!({"config": extension.map(|extension| &extension.value)});
    let authority = BASE64_STANDARD.encode(cluster.authority()?.unwrap_or_default());
    for (key, text) in [
        ("server", &cluster.server),
        ("tls-server-name", &cluster.tls_server_name),
        ("certificate-authority-data", &authority),
        ("proxy-url", &cluster.proxy_url),
    ] {
        if !text.is_empty() {
            info[key] = text.as_str().into();
        }
    }
    if cluster.insecure_skip_tls_verify {
        info["insecure-skip-tls-verify"] = true.into();
    }
    Ok(info)
}

/// Reads a plugin's output, which is JSON or YAML. No error is kept, since it might quote a secret.
fn read_credential(output: &[u8]) -> Option<ExecCredential> {
    let documents = input::read_text(str::from_utf8(output).ok()?, &Origin::of("exec")).ok()?;
    let status = documents.first()?.get("status")?;
    let field = |key| status.text(key).filter(|text| !text.is_empty());
    let certificate = match (field("clientCertificateData"), field("clientKeyData")) {
        (Some(chain), Some(key)) => Some(ClientCertificate {
            chain: chain.into(),
            key: key.into(),
        }),
        (None, None) if field("token").is_some() => None,
        _ => return None,
    };
    let expiry = field("expirationTimestamp").map(DateTime::parse_from_rfc3339);
    let expiry = expiry.transpose().ok()?.map(|time| {
        let seconds = u64::try_from(time.timestamp()).unwrap_or_default();
        SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)
    });
    Some(ExecCredential {
        token: field("token").unwrap_or_default().to_owned(),
        certificate,
        expiry,
    })
}
