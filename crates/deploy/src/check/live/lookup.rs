//! Answers a policy's lookups from the results of the dry runs, or else from the cluster.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use field_guard_client::ClusterClient;
use field_guard_manifests::error::{Error, Result};
use field_guard_policy::lookup::{ListRef, LookupError, LookupFailure};
use serde_json::Value;

use super::dry_run::DryRun;
use crate::objects::{ClusterReader, Identity};

/// The answer to one lookup.
type LookupResult = std::result::Result<Rc<Value>, LookupError>;

/// The cluster's objects as they would be after the deployment. Each is read at most once.
pub(super) struct LiveObjects {
    cluster: Rc<ClusterClient>,
    /// The results of the dry runs. Unlike the manifests, they include what others have written.
    applied: BTreeMap<Identity, Rc<Value>>,
    /// The objects read so far, by API version too, since the cluster converts them.
    cache: RefCell<BTreeMap<(String, Identity), LookupResult>>,
    /// The first read that failed.
    error: RefCell<Option<Error>>,
}

impl LiveObjects {
    /// Collects the results of the accepted dry runs.
    pub fn new(cluster: Rc<ClusterClient>, dry_runs: &[DryRun<'_>]) -> Self {
        let applied = dry_runs.iter().filter_map(|dry_run| {
            let object = dry_run.applied_object()?.clone();
            Some((dry_run.object().identity.clone(), Rc::new(object)))
        });
        LiveObjects {
            cluster,
            applied: applied.collect(),
            cache: RefCell::default(),
            error: RefCell::default(),
        }
    }

    /// Whether the cluster accepted a dry run of this object.
    pub fn has_dry_run(&self, identity: &Identity) -> bool {
        self.applied.contains_key(identity)
    }

    /// Fails if a read has failed, since a verdict that rests on such a failure would be wrong.
    pub fn take_error(&self) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }

    /// Answers a lookup. The outer error means that the cluster could not be asked.
    fn read(
        &self,
        api_version: &str,
        kind: &str,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<LookupResult> {
        let cluster = &self.cluster;
        let Some(resource) = cluster.wait_for(cluster.resource(api_version, kind))? else {
            return Ok(Err(LookupError::NoSuchKind));
        };
        let namespace = match namespace {
            _ if !resource.is_namespaced => "",
            Some(namespace) => namespace,
            None => return Ok(Err(LookupError::NamespaceNeeded)),
        };
        let identity = Identity {
            group: resource.group().to_owned(),
            kind: kind.to_owned(),
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        };
        if let Some(applied) = self.applied.get(&identity) {
            return Ok(Ok(applied.clone()));
        }
        let key = (api_version.to_owned(), identity);
        if let Some(cached) = self.cache.borrow().get(&key) {
            return Ok(cached.clone());
        }
        let object = cluster.wait_for(cluster.get(&resource, namespace, name))?;
        let result = object.map(Rc::new).ok_or(LookupError::NoSuchObject);
        self.cache.borrow_mut().insert(key, result.clone());
        Ok(result)
    }

    /// Answers a list. The outer error means that the cluster could not be asked.
    fn read_list(
        &self,
        objects: &ListRef,
        visit: &mut dyn FnMut(&Identity, &Value),
    ) -> Result<std::result::Result<(), LookupError>> {
        let cluster = &self.cluster;
        let discovered = cluster.resource(&objects.api_version, &objects.kind);
        let Some(resource) = cluster.wait_for(discovered)? else {
            return Ok(Err(LookupError::NoSuchKind));
        };
        let namespace = objects
            .namespace
            .as_deref()
            .filter(|_| resource.is_namespaced);
        cluster.list_objects(&resource, namespace.unwrap_or_default(), |object| {
            let text = |key: &str| {
                object["metadata"][key]
                    .as_str()
                    .unwrap_or_default()
                    .to_owned()
            };
            let identity = Identity {
                group: resource.group().to_owned(),
                kind: objects.kind.clone(),
                namespace: text("namespace"),
                name: text("name"),
            };
            if !self.has_dry_run(&identity) {
                visit(&identity, object);
            }
            Ok(())
        })?;
        for (identity, object) in &self.applied {
            if (identity.group.as_str(), &identity.kind) == (resource.group(), &objects.kind)
                && namespace.is_none_or(|namespace| namespace == identity.namespace)
            {
                visit(identity, object);
            }
        }
        Ok(Ok(()))
    }

    /// Asks the cluster, and keeps the error if that fails. After one timeout, the run should not wait
    /// for more.
    fn unless_failed<T>(
        &self,
        ask: impl FnOnce() -> Result<std::result::Result<T, LookupError>>,
    ) -> std::result::Result<T, LookupError> {
        if self.error.borrow().is_none() {
            match ask() {
                Ok(result) => return result,
                Err(error) => *self.error.borrow_mut() = Some(error),
            }
        }
        Err(LookupError::Failed(LookupFailure::Unknown))
    }
}

impl ClusterReader for LiveObjects {
    fn get(
        &self,
        api_version: &str,
        kind: &str,
        namespace: Option<&str>,
        name: &str,
    ) -> LookupResult {
        self.unless_failed(|| self.read(api_version, kind, namespace, name))
    }

    fn list(
        &self,
        objects: &ListRef,
        visit: &mut dyn FnMut(&Identity, &Value),
    ) -> std::result::Result<(), LookupError> {
        self.unless_failed(|| self.read_list(objects, visit))
    }
}
