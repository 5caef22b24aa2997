//! The public way to answer look-ups: in the words of Kubewarden's host. No other file knows them.

use crate::lookup::{Failure, Miss, ObjectRef, Objects};

/// What a cluster that has no [`Cluster::read`] of its own says of an object that exists.
const NO_CONTENT: &str = "this cluster does not give the content of objects";

/// Where references, and the objects that conditions read, are looked up.
pub trait Cluster {
    /// `Ok` if the object exists. Otherwise the error text of Kubewarden's `get_resource`, which is
    /// all that tells a missing object from a failed look-up.
    fn get(&mut self, object: &ObjectRef) -> Result<(), String>;

    /// The object as JSON, or an error as for [`Cluster::get`]. `fields` are dotted field masks, such
    /// as `metadata.labels`, and what they do not lead to may be left out. With none, nothing may.
    ///
    /// Without this method, a condition on an object that exists is undecided.
    fn read(&mut self, object: &ObjectRef, fields: &[String]) -> Result<String, String> {
        let _ = fields;
        self.get(object).and(Err(NO_CONTENT.to_owned()))
    }
}

/// Gives a cluster's answers their types.
pub struct InHostWords<'c>(pub &'c mut dyn Cluster);

impl Objects for InHostWords<'_> {
    fn find(&mut self, object: &ObjectRef) -> Result<(), Miss> {
        self.0.get(object).map_err(|text| miss_in(&text))
    }

    fn read(&mut self, object: &ObjectRef, fields: &[String]) -> Result<String, Miss> {
        self.0.read(object, fields).map_err(|text| miss_in(&text))
    }
}

/// Only texts known to mean absence count as absence.
fn miss_in(text: &str) -> Miss {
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
    if text == NO_CONTENT {
        Miss::Failed(Failure::NoContent)
    } else if line.contains("has not been granted access to Kubernetes") {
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
