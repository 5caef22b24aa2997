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

/// The namespace in which Kubewarden would be installed.
pub(super) const OWN_NAMESPACE: &str = "kubewarden";

/// policy-server's bearer token, and the file name of its kubeconfig. It is valid only on the
/// test's own server.
pub(super) const POLICY_SERVER_TOKEN: &str = "policy-server";
/// The same for the administrator.
const ADMIN_TOKEN: &str = "admin";

/// The only namespace whose requests are in the audit log.
pub const AUDITED_NAMESPACE: &str = "audited";

/// A program that the cluster needs and that is not installed.
pub fn missing_program() -> Option<&'static str> {
    let needed = ["etcd", "kube-apiserver", "kubectl"];
    needed.into_iter().find(|name| find(name).is_none())
}

/// A running kube-apiserver with its etcd. Both stop when this is dropped.
pub struct ApiServer {
    // Fields drop in order, so the servers stop before their folder is removed.
    _api_server: Daemon,
    _etcd: Daemon,
    url: String,
    /// The server's certificates, which the webhook uses too.
    pub certificates: Certificates,
    folder: TempDir,
}

impl ApiServer {
    /// Starts both servers, and returns once the API server is ready.
    pub fn start() -> Result<ApiServer> {
        let folder = TempDir::new()?;
        let home = folder.path();
        let [etcd_port, peer_port, port] = free_ports()?;
        let url = format!("https://127.0.0.1:{port}");
        let certificates = Certificates::generate()?;
        write_credentials(home, &url, &certificates)?;

        let [etcd_url, peer_url] =
            [etcd_port, peer_port].map(|port| format!("http://127.0.0.1:{port}"));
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

        let audited = json!({"level": "Request", "namespaces": [AUDITED_NAMESPACE]});
        let policy = json!({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [audited]});
        fs::write(home.join("audit-policy.json"), policy.to_string())?;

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
                "--audit-policy-file=audit-policy.json",
                "--audit-log-path=audit.log",
                "--token-auth-file=tokens.csv",
                "--client-ca-file=ca.crt",
                "--tls-cert-file=server.crt",
                "--tls-private-key-file=server.key",
                "--service-account-key-file=server.crt",
                "--service-account-signing-key-file=server.key",
                "--service-account-issuer=https://127.0.0.1",
            ]);
        // A client gets one of these by asking for its name, and can find it in `NAME.crt`.
        for (name, certificate) in certificates.marked_as_authority()? {
            fs::write(home.join(format!("{name}.crt")), certificate)?;
            server.arg(format!("--tls-sni-cert-key={name}.crt,server.key:{name}"));
        }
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

    /// Creates a namespace with its `default` ServiceAccount. Pods need that, and no controller
    /// runs here to create it.
    pub fn create_namespace(&self, name: &str) {
        let named = |name| json!({"metadata": {"name": name}});
        let client = self.client();
        client.post("/api/v1/namespaces", &named(name)).succeeds();
        let accounts = format!("/api/v1/namespaces/{name}/serviceaccounts");
        client.post(&accounts, &named("default")).succeeds();
    }

    /// An HTTP client with the administrator's rights.
    pub fn client(&self) -> Client {
        Client::new(&self.url, &self.certificates, ADMIN_TOKEN)
    }

    /// An HTTP client with no more rights than policy-server has.
    pub(super) fn policy_server_client(&self) -> Client {
        Client::new(&self.url, &self.certificates, POLICY_SERVER_TOKEN)
    }

    /// The server's address.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The cluster's temporary folder, which tests may write files to.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The path of the administrator's kubeconfig.
    pub fn admin_kubeconfig(&self) -> PathBuf {
        self.folder().join(ADMIN_TOKEN)
    }

    /// kubectl as the administrator.
    pub fn admin(&self) -> Kubectl {
        Kubectl::new(self.folder(), ADMIN_TOKEN)
    }

    /// kubectl with no more rights than policy-server has.
    pub fn policy_server_account(&self) -> Kubectl {
        Kubectl::new(self.folder(), POLICY_SERVER_TOKEN)
    }
}

fn write_credentials(home: &Path, url: &str, certificates: &Certificates) -> Result<()> {
    fs::write(home.join("ca.crt"), certificates.authority.pem())?;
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
