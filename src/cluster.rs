//! The public interface for lookups, and the only code that knows the error texts of Kubewarden's
//! host.

use std::time::SystemTime;

use chrono::{DateTime, Utc};

use crate::lookup::{ListRef, LookupError, LookupFailure, ObjectRef, ObjectSource};

/// The error of [`Cluster::list`] for an answer that is over its `max_bytes`.
pub(crate) const LIST_TOO_LARGE: &str = "the list is too large";

/// A source of the objects that references and conditions look up, and of the time.
pub trait Cluster {
    /// Returns `Ok` if the object exists, and otherwise the error text of Kubewarden's
    /// `get_resource`. That text is the only way to tell a missing object from a failed lookup.
    fn get(&mut self, object: &ObjectRef) -> Result<(), String>;

    /// Returns the object as JSON, or an error as for [`Cluster::get`].
    ///
    /// `fields` are dotted field masks, such as `metadata.labels`. Fields outside them may be
    /// omitted. If there are no masks, the whole object is required.
    fn read(&mut self, object: &ObjectRef, fields: &[String]) -> Result<String, String>;

    /// Returns the JSON `{"items": […]}`, or the error text of Kubewarden's list calls. By default,
    /// listing fails, so that `anyObject` and `noObject` are undecided.
    ///
    /// `fields` are as for [`Cluster::read`]. An answer of more than `max_bytes` is discarded, so it
    /// need not be fetched.
    fn list(
        &mut self,
        objects: &ListRef,
        fields: &[String],
        max_bytes: usize,
    ) -> Result<String, String> {
        let _ = (fields, max_bytes);
        Err(format!("{} cannot be listed", objects.kind))
    }

    /// Returns the time that `during` is compared with, if it can be told. By default, that is the
    /// system's.
    fn now(&mut self) -> Option<SystemTime> {
        Some(SystemTime::now())
    }
}

/// Adapts a [`Cluster`] to [`ObjectSource`] by classifying its error texts.
pub struct ClusterAdapter<'c>(pub &'c mut dyn Cluster);

impl ObjectSource for ClusterAdapter<'_> {
    fn find(&mut self, object: &ObjectRef) -> Result<(), LookupError> {
        self.0.get(object).map_err(|text| classify_error(&text))
    }

    fn read(&mut self, object: &ObjectRef, fields: &[String]) -> Result<String, LookupError> {
        self.0
            .read(object, fields)
            .map_err(|text| classify_error(&text))
    }

    fn list(
        &mut self,
        objects: &ListRef,
        fields: &[String],
        max_bytes: usize,
    ) -> Result<String, LookupError> {
        let answer = self.0.list(objects, fields, max_bytes);
        answer.map_err(|text| classify_error(&text))
    }

    fn now(&mut self) -> Option<DateTime<Utc>> {
        let elapsed = self.0.now()?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
        DateTime::from_timestamp(elapsed.as_secs().try_into().ok()?, elapsed.subsec_nanos())
    }
}

/// Classifies a host error. Only texts that are known to mean "not found" count as that.
fn classify_error(text: &str) -> LookupError {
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
        LookupError::Failed(LookupFailure::KindNotGranted)
    } else if line.contains("has not been granted access") {
        LookupError::Failed(LookupFailure::CapabilityNotGranted)
    } else if line.contains(" is forbidden: ") || line.contains("code: 403") {
        LookupError::Failed(LookupFailure::Rbac)
    } else if line.contains("client error (Connect)") {
        LookupError::Failed(LookupFailure::NoConnection)
    } else if line.contains("is namespaced, but no namespace was provided") {
        LookupError::NamespaceNeeded
    } else if line.contains("is cluster wide. Cannot search for it") {
        LookupError::ClusterScoped
    } else if line == LIST_TOO_LARGE {
        LookupError::Failed(LookupFailure::ListTooLarge)
    } else if after("Cannot find ").is_some_and(is_about_an_object) {
        LookupError::NoSuchObject
    } else if after("Cannot find resource ").is_some()
        || after("error finding resource ")
            .is_some_and(|rest| rest.contains("ApiError: 404 ") || rest.contains("code: 404"))
    {
        LookupError::NoSuchKind
    } else {
        LookupError::Failed(LookupFailure::Unknown)
    }
}
