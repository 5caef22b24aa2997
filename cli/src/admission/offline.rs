//! Answers a policy's look-ups from the objects that were given.

use field_guard_policy::ObjectRef;
use field_guard_policy::internal::text::split_api_version;
use field_guard_policy::internal::{Failure, Miss, Objects};
use serde_json::Value;

use crate::error;
use crate::kinds::Catalog;
use crate::objects::Inventory;
use crate::policy::Installation;

pub struct Offline<'a> {
    request: &'a Value,
    inventory: &'a Inventory,
    catalog: &'a Catalog,
    installation: Option<&'a Installation>,
    /// What had to be assumed.
    pub notes: Vec<String>,
}

impl<'a> Offline<'a> {
    pub fn new(
        request: &'a Value,
        inventory: &'a Inventory,
        catalog: &'a Catalog,
        installation: Option<&'a Installation>,
    ) -> Self {
        Offline {
            request,
            inventory,
            catalog,
            installation,
            notes: Vec::new(),
        }
    }

    /// `answer` gets a way to the object's JSON, which takes time to write if it is large.
    fn look_up<T>(
        &self,
        object: &ObjectRef,
        answer: impl FnOnce(&dyn Fn() -> error::Result<String>) -> T,
    ) -> Result<T, Miss> {
        let is_granted = |it: &Installation| it.may_look_up(&object.api_version, &object.kind);
        if !self.installation.is_none_or(is_granted) {
            return Err(Miss::Failed(Failure::KindNotGranted));
        }
        if !self.is_being_written(object) {
            let found = self.inventory.find(object, self.catalog);
            if let (Err(Miss::NoSuchObject), Some(cluster)) = (&found, &self.inventory.elsewhere) {
                let namespace = object.namespace.as_deref();
                let found =
                    cluster.find(&object.api_version, &object.kind, namespace, &object.name)?;
                return Ok(answer(&|| Ok(found.to_string())));
            }
            let found = found?;
            return Ok(answer(&|| {
                Ok(found.as_stored(self.catalog, &mut Vec::new())?.to_string())
            }));
        }
        // The cluster has the request's own object as it is stored, and one that is being created not at all.
        match &self.request["oldObject"] {
            Value::Null => Err(Miss::NoSuchObject),
            stored => Ok(answer(&|| Ok(stored.to_string()))),
        }
    }

    fn is_being_written(&self, object: &ObjectRef) -> bool {
        let request = self.request;
        let metadata = match &request["object"] {
            Value::Null => &request["oldObject"]["metadata"],
            incoming => &incoming["metadata"],
        };
        let namespace = request["namespace"].as_str().unwrap_or_default();
        request["kind"]["group"].as_str().unwrap_or_default()
            == split_api_version(&object.api_version).0
            && request["kind"]["kind"] == *object.kind
            && metadata["name"] == *object.name
            && (namespace.is_empty() || object.namespace.as_deref() == Some(namespace))
    }
}

impl Objects for Offline<'_> {
    fn find(&mut self, object: &ObjectRef) -> Result<(), Miss> {
        self.look_up(object, |_| ())
    }

    fn read(&mut self, object: &ObjectRef, _: &[String]) -> Result<String, Miss> {
        let answer = self
            .look_up(object, |content| content())
            .and_then(|content| {
                content.map_err(|cause| {
                    self.notes.push(format!("a look-up failed: {cause}"));
                    Miss::Failed(Failure::Unknown)
                })
            });
        // A missing reference is in the verdict, but this may turn a rule off in silence. The name is
        // left out, since a rule may redact it.
        let is_a_guess = answer == Err(Miss::NoSuchObject) && self.inventory.elsewhere.is_none();
        if is_a_guess && !self.is_being_written(object) {
            self.notes.push(format!(
                "a condition reads a {} that was not given, so it is taken not to exist; give it with --objects",
                object.kind
            ));
        }
        answer
    }
}
