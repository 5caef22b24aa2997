//! Asks the cluster whether objects exist: once for each, and a limited number of times.

use std::collections::BTreeMap;

/// Each is a round trip to the API server, inside the policy's time-out.
pub const MOST_LOOKUPS: usize = 32;

/// An object that a reference names. Its name and namespace are safe in a URL.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct ObjectRef {
    /// Such as `v1` or `apps/v1`.
    pub api_version: String,
    /// Such as `Secret`.
    pub kind: String,
    /// To be ignored for a cluster-scoped kind.
    pub namespace: Option<String>,
    /// The object's `metadata.name`.
    pub name: String,
}

/// Where references are looked up.
pub trait Cluster {
    /// `Ok` if the object exists. Otherwise the error text of Kubewarden's `get_resource`, which is
    /// all that tells a missing object from a failed look-up.
    fn get(&mut self, object: &ObjectRef) -> Result<(), String>;
}

/// Why a look-up did not find its object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Miss {
    NoSuchObject,
    NoSuchKind,
    NamespaceNeeded,
    OverLimit,
    Failed(Failure),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    KindNotGranted,
    CapabilityNotGranted,
    Rbac,
    NoConnection,
    Unknown,
}

impl Miss {
    /// Only texts known to mean absence count as absence.
    fn from_host_error(text: &str) -> Miss {
        // Further lines are causes and a stack trace, which may say anything.
        let line = text.trim_start().lines().next().unwrap_or_default();
        let after = |opening: &str| {
            let (before, rest) = line.split_once(opening)?;
            (before.is_empty() || before.ends_with(": ")).then_some(rest)
        };
        let is_about_an_object = |rest: &str| {
            rest.split_once(' ')
                .is_some_and(|(_, rest)| rest.starts_with("named '"))
        };
        if line.contains("has not been granted access to Kubernetes") {
            Miss::Failed(Failure::KindNotGranted)
        } else if line.contains("has not been granted access") {
            Miss::Failed(Failure::CapabilityNotGranted)
        } else if line.contains(" is forbidden: ") || line.contains("code: 403") {
            Miss::Failed(Failure::Rbac)
        } else if line.contains("client error (Connect)") {
            Miss::Failed(Failure::NoConnection)
        } else if line.contains("is namespaced, but no namespace was provided") {
            Miss::NamespaceNeeded
        } else if after("Cannot find ").is_some_and(is_about_an_object) {
            Miss::NoSuchObject
        } else if after("Cannot find resource ").is_some()
            || after("error finding resource ")
                .is_some_and(|rest| rest.contains("ApiError: 404 ") || rest.contains("code: 404"))
        {
            Miss::NoSuchKind
        } else {
            Miss::Failed(Failure::Unknown)
        }
    }
}

/// The look-ups of one request.
pub struct Lookups<'c> {
    cluster: &'c mut dyn Cluster,
    answers: BTreeMap<ObjectRef, Result<(), Miss>>,
}

impl<'c> Lookups<'c> {
    pub fn new(cluster: &'c mut dyn Cluster) -> Self {
        let answers = BTreeMap::new();
        Lookups { cluster, answers }
    }

    pub fn find(&mut self, object: &ObjectRef) -> Result<(), Miss> {
        if let Some(answer) = self.answers.get(object) {
            return *answer;
        }
        if self.answers.len() == MOST_LOOKUPS {
            return Err(Miss::OverLimit);
        }
        let answer = self
            .cluster
            .get(object)
            .map_err(|text| Miss::from_host_error(&text));
        self.answers.insert(object.clone(), answer);
        answer
    }
}
