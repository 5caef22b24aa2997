//! Answers look-ups from what the change would store, and else from the cluster, once for each object.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use field_guard_policy::lookup::{Failure, Miss};
use serde_json::Value;

use super::trial::Trial;
use field_guard_client::cluster::Cluster;
use field_guard_deploy::objects::{Elsewhere, Identity};
use field_guard_manifests::error::{Error, Result};

type Found = std::result::Result<Rc<Value>, Miss>;

pub struct LookUps {
    cluster: Rc<Cluster>,
    /// What the incoming objects would become. Unlike a manifest, that has what others have written.
    results: BTreeMap<Identity, Rc<Value>>,
    /// By API version too, since the cluster converts.
    read: RefCell<BTreeMap<(String, Identity), Found>>,
    failure: RefCell<Option<Error>>,
}

impl LookUps {
    pub fn new(cluster: Rc<Cluster>, trials: &[Trial]) -> LookUps {
        let result = |it: &Trial| Some((it.object.identity.clone(), Rc::new(it.result()?.clone())));
        LookUps {
            cluster,
            results: trials.iter().filter_map(result).collect(),
            read: RefCell::default(),
            failure: RefCell::default(),
        }
    }

    pub fn has_result_for(&self, identity: &Identity) -> bool {
        self.results.contains_key(identity)
    }

    /// A verdict that rests on our own failure to read is none.
    pub fn first_failure(&self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    fn ask(
        &self,
        api_version: &str,
        kind: &str,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Found> {
        let cluster = &self.cluster;
        let Some(resource) = cluster.wait_for(cluster.resource(api_version, kind))? else {
            return Ok(Err(Miss::NoSuchKind));
        };
        let namespace = match (resource.is_namespaced, namespace) {
            (false, _) => "",
            (true, Some(namespace)) => namespace,
            (true, None) => return Ok(Err(Miss::NamespaceNeeded)),
        };
        let identity = Identity {
            group: resource.group().to_owned(),
            kind: kind.to_owned(),
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        };
        if let Some(result) = self.results.get(&identity) {
            return Ok(Ok(result.clone()));
        }
        let key = (api_version.to_owned(), identity);
        if let Some(known) = self.read.borrow().get(&key) {
            return Ok(known.clone());
        }
        let object = cluster.wait_for(cluster.get(&resource, namespace, name))?;
        let found = object.map(Rc::new).ok_or(Miss::NoSuchObject);
        self.read.borrow_mut().insert(key, found.clone());
        Ok(found)
    }
}

impl Elsewhere for LookUps {
    fn find(&self, api_version: &str, kind: &str, namespace: Option<&str>, name: &str) -> Found {
        // After one time-out, the run should not wait for more.
        if self.failure.borrow().is_none() {
            match self.ask(api_version, kind, namespace, name) {
                Ok(found) => return found,
                Err(error) => *self.failure.borrow_mut() = Some(error),
            }
        }
        Err(Miss::Failed(Failure::Unknown))
    }
}
