//! What to check, and how.

use std::path::PathBuf;

use field_guard_analysis::policy::Policy;
use field_guard_manifests::excludes::Exclude;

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
    pub old: Option<PathBuf>,
    /// The objects after the change.
    pub new: Option<PathBuf>,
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
    /// The field manager that applies the objects in a live check. The default is `kubectl`.
    pub field_manager: Option<String>,
    /// Admit a request with a note, instead of denying it, if the inputs are not enough to decide it.
    pub allow_inconclusive: bool,
}
