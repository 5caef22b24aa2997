//! The service account of the Pod that this runs in, which kubectl uses if it has no kubeconfig.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::kubeconfig::{Cluster, User};

/// Where the kubelet mounts the token, the CA and the namespace.
const MOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// A mounted service account, and the API server that it is for.
pub struct ServiceAccount {
    server: String,
    folder: PathBuf,
    /// The Pod's namespace, if it is known.
    pub namespace: Option<String>,
}

impl ServiceAccount {
    /// The account of this process, if it runs in a Pod that has a token.
    pub fn of_this_pod() -> Option<ServiceAccount> {
        ServiceAccount::find(Path::new(MOUNT), |name| env::var(name).ok())
    }

    /// The account that is mounted at `folder`. `environment` looks up a variable.
    pub fn find(
        folder: &Path,
        environment: impl Fn(&str) -> Option<String>,
    ) -> Option<ServiceAccount> {
        let variable = |name| environment(name).filter(|value| !value.is_empty());
        let host = variable("KUBERNETES_SERVICE_HOST")?;
        let port = variable("KUBERNETES_SERVICE_PORT")?;
        let server = if host.contains(':') {
            format!("https://[{host}]:{port}")
        } else {
            format!("https://{host}:{port}")
        };
        let mounted_namespace = || {
            let text = fs::read_to_string(folder.join("namespace")).ok()?;
            Some(text.trim().to_owned()).filter(|name| !name.is_empty())
        };
        folder.join("token").is_file().then(|| ServiceAccount {
            server,
            folder: folder.to_owned(),
            namespace: variable("POD_NAMESPACE").or_else(mounted_namespace),
        })
    }

    /// The Pod's own cluster. If no CA is mounted, the system's are trusted.
    pub fn cluster(&self) -> Cluster {
        let authority = Some(self.folder.join("ca.crt")).filter(|file| file.exists());
        Cluster {
            server: self.server.clone(),
            certificate_authority: authority.unwrap_or_default(),
            ..Cluster::default()
        }
    }

    /// A user with the given token, or else with the mounted one.
    pub fn user(&self, token: Option<&String>) -> User {
        let mut user = User::default();
        match token {
            Some(token) => user.token = token.clone(),
            None => user.token_file = self.folder.join("token"),
        }
        user
    }
}
