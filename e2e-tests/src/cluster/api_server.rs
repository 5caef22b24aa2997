//! Starts etcd and kube-apiserver in a temporary folder.

use std::fs;
use std::net::TcpStream;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use tempfile::TempDir;

use super::certificates::Certificates;
use super::{Client, Kubectl};
use crate::programs::{Daemon, find, free_ports, isolated};

/// Where Kubewarden would be installed.
pub(super) const OWN_NAMESPACE: &str = "kubewarden";

/// Each token is also the name of its kubeconfig. They open nothing but this server.
pub(super) const POLICY_SERVER_TOKEN: &str = "policy-server";
const ADMIN_TOKEN: &str = "admin";

/// A program that the cluster needs and that is not installed.
pub fn missing_program() -> Option<&'static str> {
    let needed = ["etcd", "kube-apiserver", "kubectl"];
    needed.into_iter().find(|it| find(it).is_none())
}

/// Fields drop in order: the servers stop before their folder goes.
pub struct ApiServer {
    _api_server: Daemon,
    _etcd: Daemon,
    url: String,
    pub(super) certificates: Certificates,
    folder: TempDir,
}

impl ApiServer {
    pub fn start() -> Result<ApiServer> {
        let folder = TempDir::new()?;
        let home = folder.path();
        let [etcd_port, peer_port, port] = free_ports()?;
        let url = format!("https://127.0.0.1:{port}");
        let certificates = Certificates::generate()?;
        write_credentials(home, &url, &certificates)?;

        let [etcd_url, peer_url] =
            [etcd_port, peer_port].map(|it| format!("http://127.0.0.1:{it}"));
        let mut etcd = isolated("etcd", home)?;
        etcd.args([
            "--unsafe-no-fsync",
            "--data-dir",
            "etcd",
            "--initial-cluster",
            &format!("default={peer_url}"),
        ])
        .args([
            "--listen-client-urls",
            &etcd_url,
            "--advertise-client-urls",
            &etcd_url,
        ])
        .args([
            "--listen-peer-urls",
            &peer_url,
            "--initial-advertise-peer-urls",
            &peer_url,
        ]);
        let is_listening = || TcpStream::connect(("127.0.0.1", etcd_port)).is_ok();
        let _etcd = Daemon::start(&mut etcd, home.join("etcd.log"), is_listening)?;

        let mut server = isolated("kube-apiserver", home)?;
        server
            .args([
                format!("--etcd-servers={etcd_url}"),
                format!("--secure-port={port}"),
            ])
            .args([
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.0.0.0/24",
                "--authorization-mode=RBAC",
                "--token-auth-file=tokens.csv",
                "--tls-cert-file=server.crt",
                "--tls-private-key-file=server.key",
                "--service-account-key-file=server.crt",
                "--service-account-signing-key-file=server.key",
                "--service-account-issuer=https://127.0.0.1",
            ]);
        let admin = Client::new(&url, &certificates, ADMIN_TOKEN);
        let is_ready = || {
            admin
                .try_get("/readyz")
                .is_ok_and(|reply| reply.is_success())
        };
        let _api_server = Daemon::start(&mut server, home.join("kube-apiserver.log"), is_ready)?;
        let api = ApiServer {
            _api_server,
            _etcd,
            url,
            certificates,
            folder,
        };
        api.create_namespace(OWN_NAMESPACE);
        Ok(api)
    }

    /// With the account that Pods need, which no controller makes here.
    pub fn create_namespace(&self, name: &str) {
        let named = |name| json!({"metadata": {"name": name}});
        let client = self.client();
        client.post("/api/v1/namespaces", &named(name)).succeeds();
        let accounts = format!("/api/v1/namespaces/{name}/serviceaccounts");
        client.post(&accounts, &named("default")).succeeds();
    }

    /// The administrator, over HTTP.
    pub fn client(&self) -> Client {
        Client::new(&self.url, &self.certificates, ADMIN_TOKEN)
    }

    pub(super) fn policy_server_client(&self) -> Client {
        Client::new(&self.url, &self.certificates, POLICY_SERVER_TOKEN)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn admin_kubeconfig(&self) -> PathBuf {
        self.folder().join(ADMIN_TOKEN)
    }

    pub fn admin(&self) -> Kubectl {
        Kubectl::new(self.folder(), ADMIN_TOKEN)
    }

    /// kubectl with no more rights than policy-server has.
    pub fn policy_server_account(&self) -> Kubectl {
        Kubectl::new(self.folder(), POLICY_SERVER_TOKEN)
    }
}

fn write_credentials(home: &Path, url: &str, certificates: &Certificates) -> Result<()> {
    fs::write(home.join("server.crt"), certificates.server.pem())?;
    fs::write(
        home.join("server.key"),
        certificates.server_key.serialize_pem(),
    )?;
    let users = format!(
        "{ADMIN_TOKEN},admin,1,system:masters\n{POLICY_SERVER_TOKEN},system:serviceaccount:kubewarden:policy-server,2\n"
    );
    fs::write(home.join("tokens.csv"), users)?;
    for token in [ADMIN_TOKEN, POLICY_SERVER_TOKEN] {
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "dev"}}],
            "clusters": [{"name": "test", "cluster": {"server": url, "certificate-authority-data": certificates.bundle()}}],
            "users": [{"name": "test", "user": {"token": token}}],
        });
        fs::write(home.join(token), kubeconfig.to_string())?;
    }
    Ok(())
}
