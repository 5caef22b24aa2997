//! Answers a policy's lookups of other objects from the inventory, and tells it the time.

use std::rc::Rc;

use chrono::{DateTime, Utc};
use field_guard_analysis::policy::Installation;
use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::request::{AdmissionRequest, RequestExt};
use field_guard_policy::lookup::{LookupError, LookupFailure, ObjectSource};
use field_guard_policy::names::split_api_version;
use field_guard_policy::{ListRef, ObjectRef};
use serde_json::Value;

use super::chain::Clock;
use super::convert;
use crate::objects::{Inventory, Object};
use crate::request::object_namespace;

/// What is known about the cluster.
#[derive(Clone, Copy)]
pub(super) struct ClusterState<'a> {
    /// Its kinds.
    pub catalog: &'a Catalog,
    /// Its objects.
    pub inventory: &'a Inventory,
    /// Its time.
    pub clock: Clock,
}

/// The lookups made while one request is evaluated.
pub(super) struct ObjectLookup<'a> {
    request: &'a AdmissionRequest,
    state: ClusterState<'a>,
    /// The installed policy, whose `contextAwareResources` limit the kinds that can be read.
    installation: Option<&'a Installation>,
    /// Whether an object that was not given counts as absent, even if none of its kind was given.
    assume_complete: bool,
    /// The assumptions that were made.
    pub notes: Vec<String>,
    /// Whether lists still find the objects that the deployment deletes.
    pub deletions: Deletions,
    /// The kind of a listed object that the deployment deletes.
    pub listed_deleted_kind: Option<String>,
    /// Whether the policy has asked for the time.
    pub has_read_clock: bool,
}

/// How far a deployment has come with its deletions.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Deletions {
    /// Every object that it deletes still exists.
    Pending,
    /// They are gone.
    Done,
}

/// Where an object was found. Its content is produced only on demand, since unpacking it is slow.
enum FoundObject {
    Inventory(Object),
    Cluster(Rc<Value>),
    /// It is the request's own stored object.
    Request,
}

impl<'a> ObjectLookup<'a> {
    /// Lookups by a policy. `installation` is `None` for plain settings, which may read any kind.
    pub fn for_policy(
        request: &'a AdmissionRequest,
        state: ClusterState<'a>,
        installation: Option<&'a Installation>,
    ) -> Self {
        ObjectLookup {
            request,
            state,
            installation,
            assume_complete: false,
            notes: Vec::new(),
            deletions: Deletions::Pending,
            listed_deleted_kind: None,
            has_read_clock: false,
        }
    }

    /// Lookups by the API server's rules, which have their own notes about missing objects.
    pub fn for_server_rules(request: &'a AdmissionRequest, state: ClusterState<'a>) -> Self {
        ObjectLookup {
            assume_complete: true,
            ..ObjectLookup::for_policy(request, state, None)
        }
    }

    /// Fails if the installed policy may not read a kind.
    fn check_grant(&self, api_version: &str, kind: &str) -> Result<(), LookupError> {
        match self.installation {
            Some(installation) if !installation.may_look_up(api_version, kind) => {
                Err(LookupError::Failed(LookupFailure::KindNotGranted))
            }
            _ => Ok(()),
        }
    }

    /// Fails if nothing that was given says which objects of a kind exist.
    fn check_is_given(&mut self, objects: &ListRef) -> Result<(), LookupError> {
        let inventory = self.state.inventory;
        let (group, kind) = (split_api_version(&objects.api_version).0, &objects.kind);
        let mut deleted = inventory.deleted.keys();
        if inventory.assumes_lists_are_complete
            || inventory.has_kind(group, kind)
            || deleted.any(|identity| identity.group == group && identity.kind == *kind)
        {
            return Ok(());
        }
        let hint = inventory.hints.objects;
        self.notes.push(format!(
            "a condition lists {kind} objects and none was given, so the condition is undecided, and the rule applies; give them {hint}, even if the list is empty"
        ));
        Err(LookupError::NotGiven(hint))
    }

    /// Finds an object in the request, the inventory or the cluster, in that order.
    fn locate(&self, object: &ObjectRef) -> Result<FoundObject, LookupError> {
        self.check_grant(&object.api_version, &object.kind)?;
        // During admission the cluster still has the stored object, or none if it is being created.
        if self.is_being_written(object) {
            return match self.request.old_object {
                Some(_) => Ok(FoundObject::Request),
                None => Err(LookupError::NoSuchObject),
            };
        }
        let inventory = self.state.inventory;
        let found = inventory.find(object, self.state.catalog);
        match (found, &inventory.cluster) {
            (Err(LookupError::NoSuchObject), Some(cluster)) => {
                let namespace = object.namespace.as_deref();
                let found = cluster.get(&object.api_version, &object.kind, namespace, &object.name);
                found.map(FoundObject::Cluster)
            }
            (found, _) => found.map(FoundObject::Inventory),
        }
    }

    /// Whether the request is for this very object.
    fn is_being_written(&self, object: &ObjectRef) -> bool {
        let request = self.request;
        let metadata = match request.object() {
            Value::Null => &request.old_object()["metadata"],
            incoming => &incoming["metadata"],
        };
        let namespace = object_namespace(request);
        request.kind.group == split_api_version(&object.api_version).0
            && request.kind.kind == object.kind
            && metadata["name"] == object.name
            && (namespace.is_empty() || object.namespace.as_deref() == Some(namespace))
    }

    /// Whether an object's absence from the inventory suggests that it does not exist.
    fn is_probably_absent(&self, object: &ObjectRef) -> bool {
        let inventory = self.state.inventory;
        let (group, _) = split_api_version(&object.api_version);
        // The request's own Namespace exists, whichever other Namespaces the deployment writes.
        let is_own_namespace = group.is_empty()
            && object.kind == "Namespace"
            && object.name == object_namespace(self.request);
        self.assume_complete
            || (inventory.has_kind(group, &object.kind)
                && !(is_own_namespace && inventory.has_only_deployed_namespaces))
    }

    /// The answer for an object that was not given. The note omits its name, which may be redacted.
    fn not_given(&mut self, object: &ObjectRef) -> LookupError {
        let hint = self.state.inventory.hints.objects;
        let (error, consequence) = if self.is_probably_absent(object) {
            (LookupError::NoSuchObject, "it is assumed not to exist")
        } else {
            let consequence = "the condition is undecided, and the rule applies";
            (LookupError::NotGiven(hint), consequence)
        };
        self.notes.push(format!(
            "a condition reads a {} that was not given, so {consequence}; give it {hint}",
            object.kind
        ));
        error
    }
}

impl ObjectSource for ObjectLookup<'_> {
    fn find(&mut self, object: &ObjectRef) -> Result<(), LookupError> {
        self.locate(object).map(drop)
    }

    fn read(&mut self, object: &ObjectRef, _fields: &[String]) -> Result<String, LookupError> {
        let ClusterState {
            catalog, inventory, ..
        } = self.state;
        let mut content = match self.locate(object) {
            Ok(FoundObject::Request) => self.request.old_object().clone(),
            Ok(FoundObject::Cluster(found)) => Rc::unwrap_or_clone(found),
            Ok(FoundObject::Inventory(found)) => {
                found.as_stored(catalog, &mut Vec::new()).map_err(|error| {
                    self.notes.push(format!("a lookup failed: {error}"));
                    LookupError::Failed(LookupFailure::Unknown)
                })?
            }
            Err(LookupError::NoSuchObject)
                if inventory.cluster.is_none() && !self.is_being_written(object) =>
            {
                return Err(self.not_given(object));
            }
            Err(error) => return Err(error),
        };
        let converted = convert::object(&mut content, &object.api_version, catalog);
        if converted.is_err() && !self.assume_complete {
            return Err(LookupError::OtherVersion);
        }
        Ok(content.to_string())
    }

    fn list(
        &mut self,
        objects: &ListRef,
        fields: &[String],
        _: usize,
    ) -> Result<String, LookupError> {
        self.check_grant(&objects.api_version, &objects.kind)?;
        self.check_is_given(objects)?;
        let listed = self.state.list(objects, fields)?;
        let mut items = Vec::new();
        for (identity, json) in listed.iter() {
            let is_deleted = self.state.inventory.deleted.contains_key(identity);
            if is_deleted {
                self.listed_deleted_kind
                    .get_or_insert_with(|| identity.kind.clone());
            }
            if !is_deleted || self.deletions == Deletions::Pending {
                items.push(json.as_str());
            }
        }
        Ok(format!(r#"{{"items":[{}]}}"#, items.join(",")))
    }

    fn now(&mut self) -> Option<DateTime<Utc>> {
        self.has_read_clock = true;
        match self.state.clock {
            Clock::Given(time) | Clock::Current(time) => Some(time),
            Clock::Missing => None,
        }
    }
}
