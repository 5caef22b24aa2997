//! Reads and merges kubeconfig files.
//!
//! As in Go, a field that is missing, null or empty is unset. The types have no `Debug`, since they
//! hold credentials.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use base64::prelude::{BASE64_STANDARD, Engine};
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::{self, Document};
use field_guard_policy::settings::{Location, LocationSegment};
use kube::config::AuthProviderConfig;
use serde::Deserialize;
use serde_json::Value;
use serde_path_to_error::Segment;

use crate::error::{ConfigError, FieldError};
use crate::exec_plugin::ExecPlugin;

/// The content of one or more kubeconfig files. The first entry of each name counts.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Kubeconfig {
    pub current_context: String,
    contexts: Vec<Entry<Context>>,
    clusters: Vec<Entry<Cluster>>,
    users: Vec<Entry<User>>,
}

/// An item of one of a kubeconfig's lists.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Entry<T> {
    pub name: String,
    #[serde(alias = "context", alias = "cluster", alias = "user")]
    #[serde(alias = "extension")]
    pub value: T,
}

/// A cluster and a user, by name, and a default namespace.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Context {
    pub cluster: String,
    pub user: String,
    pub namespace: String,
}

/// How to reach and recognise an API server.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Cluster {
    pub server: String,
    pub tls_server_name: String,
    pub insecure_skip_tls_verify: bool,
    pub certificate_authority: PathBuf,
    pub certificate_authority_data: String,
    pub proxy_url: String,
    pub extensions: Vec<Entry<Value>>,
}

/// A user's credentials.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct User {
    pub token: String,
    #[serde(rename = "tokenFile")]
    pub token_file: PathBuf,
    pub username: String,
    pub password: String,
    pub client_certificate: PathBuf,
    pub client_certificate_data: String,
    pub client_key: PathBuf,
    pub client_key_data: String,
    pub auth_provider: Option<AuthProviderConfig>,
    pub exec: Option<ExecPlugin>,
    #[serde(flatten)]
    pub impersonation: ImpersonatedUser,
}

/// Whom a user impersonates in every request.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct ImpersonatedUser {
    #[serde(rename = "as")]
    pub user: String,
    #[serde(rename = "as-uid")]
    pub uid: String,
    #[serde(rename = "as-groups")]
    pub groups: Vec<String>,
    #[serde(rename = "as-user-extra")]
    pub extra: BTreeMap<String, Vec<String>>,
}

/// Merges the files that kubectl would, if any exists. Also returns their names, for errors.
pub fn load(explicit: Option<&Path>) -> Result<(Option<Kubeconfig>, Origin)> {
    let listed = env::var_os("KUBECONFIG").filter(|list| !list.is_empty());
    let files: Vec<PathBuf> = match (explicit, listed, env::home_dir()) {
        (Some(file), ..) => vec![file.to_owned()],
        (None, Some(list), _) => env::split_paths(&list).collect(),
        (None, None, Some(home)) => vec![home.join(".kube").join("config")],
        (None, None, None) => return Ok((None, Origin::of("~/.kube/config"))),
    };
    let mut merged: Option<Kubeconfig> = None;
    for file in &files {
        match fs::metadata(file) {
            Ok(_) => merged.get_or_insert_default().add_file(file)?,
            Err(cause) if explicit.is_none() && cause.kind() == std::io::ErrorKind::NotFound => {}
            Err(cause) => return Err(input::origin(file).error(ConfigError::Unreadable(cause))),
        }
    }
    let names: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
    Ok((merged, Origin::of(&names.join(", "))))
}

impl Kubeconfig {
    /// The context of this name. An empty name gives an empty context.
    pub fn context(&self, name: &str) -> Result<Context, ConfigError> {
        find(&self.contexts, name).ok_or_else(|| ConfigError::NoSuchContext(name.to_owned()))
    }

    /// The cluster of this name. An empty name gives an empty cluster.
    pub fn cluster(&self, name: &str) -> Result<Cluster, ConfigError> {
        find(&self.clusters, name).ok_or_else(|| ConfigError::NoSuchCluster(name.to_owned()))
    }

    /// The user of this name. An empty name gives a user without credentials.
    pub fn user(&self, name: &str) -> Result<User, ConfigError> {
        find(&self.users, name).ok_or_else(|| ConfigError::NoSuchUser(name.to_owned()))
    }

    /// Adds what a file defines, after what is already there.
    fn add_file(&mut self, file: &Path) -> Result<()> {
        for document in input::read_objects(file, false)?.documents {
            let mut next = deserialize(&document)?;
            next.resolve_paths(file.parent().unwrap_or(file));
            if self.current_context.is_empty() {
                self.current_context = next.current_context;
            }
            self.contexts.extend(next.contexts);
            self.clusters.extend(next.clusters);
            self.users.extend(next.users);
        }
        Ok(())
    }

    /// Makes relative paths start at the kubeconfig's own folder.
    fn resolve_paths(&mut self, folder: &Path) {
        let resolve = |path: &mut PathBuf| {
            if !path.as_os_str().is_empty() {
                *path = folder.join(&path);
            }
        };
        for cluster in &mut self.clusters {
            resolve(&mut cluster.value.certificate_authority);
        }
        for Entry { value: user, .. } in &mut self.users {
            resolve(&mut user.token_file);
            resolve(&mut user.client_certificate);
            resolve(&mut user.client_key);
            // A command without a folder is looked for on PATH.
            if let Some(plugin) = &mut user.exec
                && plugin.command.components().count() > 1
            {
                resolve(&mut plugin.command);
            }
        }
    }
}

impl Cluster {
    /// The PEM of the trusted certificates, if the cluster has its own.
    pub fn authority(&self) -> Result<Option<Vec<u8>>, FieldError> {
        let (data, file) = (
            &self.certificate_authority_data,
            &self.certificate_authority,
        );
        data_or_file("certificate-authority", data, file)
    }

    /// Whether the entry says how to verify the server's certificate.
    pub fn has_tls_settings(&self) -> bool {
        self.insecure_skip_tls_verify
            || !self.certificate_authority_data.is_empty()
            || !self.certificate_authority.as_os_str().is_empty()
    }
}

/// The content of `FIELD-data`, which is base64 on any number of lines, or else of the file that
/// `FIELD` names.
pub fn data_or_file(
    field: &'static str,
    data: &str,
    file: &Path,
) -> Result<Option<Vec<u8>>, FieldError> {
    let content = if !data.is_empty() {
        let unwrapped: String = data.split_ascii_whitespace().collect();
        let decoded = BASE64_STANDARD.decode(unwrapped);
        decoded.or(Err(FieldError::NotBase64(field)))?
    } else if !file.as_os_str().is_empty() {
        fs::read(file).map_err(|cause| FieldError::Unreadable(field, cause))?
    } else {
        return Ok(None);
    };
    Ok(Some(content))
}

fn find<T: Clone + Default>(entries: &[Entry<T>], name: &str) -> Option<T> {
    let entry = entries.iter().find(|entry| entry.name == name);
    let value = entry.map(|entry| entry.value.clone());
    value.or_else(|| name.is_empty().then(T::default))
}

/// Reads one document. An error names the line, and leaves out serde's message, which would quote
/// the value.
fn deserialize(document: &Document) -> Result<Kubeconfig> {
    let mut json = document.tree.to_json();
    remove_nulls(&mut json);
    serde_path_to_error::deserialize(json).map_err(|error| {
        let segments = error.path().iter().map(|segment| match segment {
            Segment::Seq { index } => LocationSegment::Index(*index),
            other => LocationSegment::Key(other.to_string()),
        });
        let origin = document.origin_of(&Location(segments.collect()));
        origin.error(ConfigError::Malformed)
    })
}

fn remove_nulls(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(remove_nulls);
        }
        Value::Array(items) => {
            items.retain(|item| !item.is_null());
            items.iter_mut().for_each(remove_nulls);
        }
        _ => {}
    }
}
