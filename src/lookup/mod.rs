//! What the policy reads outside the request: other objects, lists of them, and the clock.

mod cache;
mod list;
mod masks;

use std::rc::Rc;

use chrono::{DateTime, Utc};

use crate::json::Tokens;
use crate::request::Request;
use crate::settings::Target;

pub use cache::LookupCache;
pub use list::ObjectList;
pub(crate) use list::{ListedName, MAX_LIST_BYTES, MAX_LISTED_OBJECTS};

/// The most lookups per request. Each is a round trip to the API server, within the policy's
/// timeout.
pub(crate) const MAX_LOOKUPS: usize = 32;

/// An object that a reference or a condition names. Its name and namespace are safe in a URL.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct ObjectRef {
    /// The API version, such as `v1` or `apps/v1`.
    pub api_version: String,
    /// The kind, such as `Secret`.
    pub kind: String,
    /// The namespace, which is to be ignored for a cluster-scoped kind.
    pub namespace: Option<String>,
    /// The object's `metadata.name`.
    pub name: String,
}

impl ObjectRef {
    /// The object of a target's kind that has this namespace and name.
    pub(crate) fn new(target: &Target, namespace: Option<&str>, name: String) -> Self {
        ObjectRef {
            api_version: target.api_version.clone(),
            kind: target.kind.clone(),
            namespace: namespace.map(str::to_owned),
            name,
        }
    }
}

/// The objects that an `anyObject` or `noObject` condition lists. Its namespace is safe in a URL.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct ListRef {
    /// The API version, such as `v1` or `apps/v1`.
    pub api_version: String,
    /// The kind, such as `Deployment`.
    pub kind: String,
    /// The namespace. `None` means all of them.
    pub namespace: Option<String>,
}

impl ListRef {
    /// The objects of a target's kind in this namespace.
    pub(crate) fn new(target: &Target, namespace: Option<&str>) -> Self {
        ListRef {
            api_version: target.api_version.clone(),
            kind: target.kind.clone(),
            namespace: namespace.map(str::to_owned),
        }
    }
}

/// A source of the objects that references and conditions read, and of the time, with typed errors.
pub trait ObjectSource {
    /// Returns `Ok` if the object exists.
    fn find(&mut self, object: &ObjectRef) -> Result<(), LookupError>;

    /// Returns the object as JSON, with at least the fields in these dotted masks. With no masks,
    /// returns all of it.
    fn read(&mut self, object: &ObjectRef, fields: &[String]) -> Result<String, LookupError>;

    /// Returns the JSON `{"items": […]}`, with fields as for [`ObjectSource::read`]. An answer of
    /// more than `max_bytes` would be discarded.
    fn list(
        &mut self,
        objects: &ListRef,
        fields: &[String],
        max_bytes: usize,
    ) -> Result<String, LookupError>;

    /// Returns the current time, if it is known.
    fn now(&mut self) -> Option<DateTime<Utc>>;
}

/// Why a lookup did not return its object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LookupError {
    /// The object does not exist.
    NoSuchObject,
    /// The cluster does not serve the kind at that API version.
    NoSuchKind,
    /// The kind is namespaced, and the lookup has no namespace.
    NamespaceNeeded,
    /// The kind is cluster-scoped, and the list has a namespace.
    ClusterScoped,
    /// The request has used up its lookups or its budget.
    OverLimit,
    /// Offline only: the object was not provided. The string says how to provide it, as in "with
    /// --objects".
    NotGiven(&'static str),
    /// Offline only: the object exists, but cannot be converted to the requested API version.
    OtherVersion,
    /// The lookup itself failed.
    Failed(LookupFailure),
}

/// Why a lookup could not tell whether its object exists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LookupFailure {
    /// The kind is not in the policy's `contextAwareResources`.
    KindNotGranted,
    /// The policy lacks the host capability for the call.
    CapabilityNotGranted,
    /// RBAC forbids policy-server to read the object.
    Rbac,
    /// policy-server cannot reach the API server.
    NoConnection,
    /// The request's lists have too many objects or bytes.
    ListTooLarge,
    /// Any other error, or an answer that is not JSON.
    Unknown,
}

/// The lookups that checks and conditions can make. The trait hides the lifetime of
/// [`LookupCache`].
pub trait Lookup {
    /// Returns `Ok` if the object exists.
    fn find(&self, object: &ObjectRef) -> Result<(), LookupError>;
    /// Returns the fields of the object that conditions read.
    fn read(&self, object: &ObjectRef) -> Result<Rc<Tokens<'static>>, LookupError>;
    /// Returns the fields that conditions read of some objects, other than the request's own. The
    /// list may also have the objects of other namespaces.
    fn list(&self, objects: &ListRef, request: &Request<'_>)
    -> Result<Rc<ObjectList>, LookupError>;
}

/// A [`Lookup`] that never asks the cluster, and finds nothing.
pub struct NoLookups;

impl Lookup for NoLookups {
    fn find(&self, _: &ObjectRef) -> Result<(), LookupError> {
        Err(LookupError::OverLimit)
    }

    fn read(&self, _: &ObjectRef) -> Result<Rc<Tokens<'static>>, LookupError> {
        Err(LookupError::OverLimit)
    }

    fn list(&self, _: &ListRef, _: &Request<'_>) -> Result<Rc<ObjectList>, LookupError> {
        Err(LookupError::OverLimit)
    }
}
