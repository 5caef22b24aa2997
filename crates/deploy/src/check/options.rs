//! What to check, and how.

use std::path::PathBuf;
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use field_guard_analysis::policy::Policy;
use field_guard_apiserver::KubeVersion;
use field_guard_manifests::error::Origin;
use field_guard_manifests::excludes::Exclude;
use field_guard_manifests::{input, kustomization};

use crate::admission::Clock;
use crate::tools::ToolOptions;

/// A deployment to check, and the policies to check it against.
///
/// Each `run` method passes the results to a callback one by one, with the location of the change
/// that caused each, so that a large deployment is never unpacked all at once. One change can cause
/// two requests, if a tool deletes and recreates the object. Notes that are not about one request go
/// to `notes`.
#[derive(Default)]
pub struct DeploymentCheck {
    /// The policies. With none, only the API server's own rules are checked.
    pub policies: Vec<Policy>,
    /// Where the objects and CRDs are.
    pub files: InputFiles,
    /// How the requests are sent and evaluated.
    pub options: CheckOptions,
}

/// The inputs of a check. Each path is a file, a folder, or `-` for standard input.
#[derive(Default)]
pub struct InputFiles {
    /// The objects before the change.
    pub old: Option<Manifests>,
    /// The objects after the change.
    pub new: Option<Manifests>,
    /// Other objects, which references and conditions can look up.
    pub objects: Vec<PathBuf>,
    /// The CustomResourceDefinitions that are installed.
    pub crds: Vec<PathBuf>,
    /// The parts of a folder of objects to skip.
    pub excludes: Vec<Exclude>,
    /// The namespace for objects that have none.
    pub namespace: Option<String>,
    /// Accept that `new` has no objects, so that everything in `old` is deleted.
    pub allow_empty: bool,
}

impl InputFiles {
    /// Whether the new objects are written in the order of their files, if the tool does not sort
    /// them. Kustomize puts Namespaces and CRDs first.
    pub(super) fn keeps_order(&self) -> bool {
        !matches!(&self.new, Some(Manifests::Path(path)) if kustomization::is_in(path))
    }
}

/// Where the objects on one side of a change are.
pub enum Manifests {
    /// In a file, a folder or standard input.
    Path(PathBuf),
    /// In a program's output.
    Text {
        /// What messages call it.
        name: String,
        /// The YAML.
        text: String,
    },
}

impl Manifests {
    /// How they are named in messages.
    pub(super) fn origin(&self) -> Origin {
        match self {
            Manifests::Path(path) => input::origin(path),
            Manifests::Text { name, .. } => Origin::of(name),
        }
    }
}

impl From<PathBuf> for Manifests {
    fn from(path: PathBuf) -> Self {
        Manifests::Path(path)
    }
}

/// How the requests of a check are sent and evaluated.
#[derive(Default)]
pub struct CheckOptions {
    /// Check the API server's own rules even though there are policies. A live check always does.
    pub server_rules: bool,
    /// The user who makes the change. By default it is a recorded request's own, the cluster's
    /// current user in a live check, and otherwise a user with no name.
    pub user: Option<String>,
    /// That user's groups.
    pub groups: Vec<String>,
    /// Whether the requests are dry runs. By default they are not, unless they were recorded as such.
    pub dry_run: Option<bool>,
    /// How the objects are deployed.
    pub tool: ToolOptions,
    /// The version of Kubernetes. The default is the cluster's in a live check, and otherwise the newest.
    pub kube_version: Option<KubeVersion>,
    /// Warn of data loss, instead of denying it.
    pub allow_data_loss: bool,
    /// Admit a request with a note, instead of denying it, if the inputs are not enough to decide it.
    pub allow_inconclusive: bool,
    /// The time that `during` is compared with. The default is the current time.
    pub now: Option<DateTime<Utc>>,
}

impl CheckOptions {
    /// The time at which the requests are made.
    pub(super) fn clock(&self) -> Clock {
        let current = || Clock::Current(SystemTime::now().into());
        self.now.map_or_else(current, Clock::Given)
    }
}
