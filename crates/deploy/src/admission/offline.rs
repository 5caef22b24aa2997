//! Answers a policy's look-ups from the objects that were given.

use field_guard_policy::ObjectRef;
use field_guard_policy::lookup::{Failure, Miss, Objects};
use field_guard_policy::names::split_api_version;
use serde_json::Value;

use super::{convert, request};
use crate::objects::Inventory;
use field_guard_analysis::policy::Installation;
use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::error;

pub struct Offline<'a> {
    request: &'a Value,
    inventory: &'a Inventory,
    catalog: &'a Catalog,
    installation: Option<&'a Installation>,
    /// Whether an object that was not given counts as absent, even if none of its kind was.
    takes_all_as_given: bool,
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
            takes_all_as_given: false,
            notes: Vec::new(),
        }
    }

    /// For the API server's own rules, which say themselves what they assume of a missing object.
    pub fn for_the_server(
        request: &'a Value,
        inventory: &'a Inventory,
        catalog: &'a Catalog,
    ) -> Self {
        Offline {
            takes_all_as_given: true,
            ..Offline::new(request, inventory, catalog, None)
        }
    }

    /// `answer` gets a way to the object's content, which takes time to unpack if it is large.
    fn look_up<T>(
        &self,
        object: &ObjectRef,
        answer: impl FnOnce(&dyn Fn() -> error::Result<Value>) -> T,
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
                return Ok(answer(&|| Ok(Value::clone(&found))));
            }
            let found = found?;
            return Ok(answer(&|| found.as_stored(self.catalog, &mut Vec::new())));
        }
        // The cluster has the request's own object as it is stored, and one that is being created not at all.
        match &self.request["oldObject"] {
            Value::Null => Err(Miss::NoSuchObject),
            stored => Ok(answer(&|| Ok(stored.clone()))),
        }
    }

    fn is_being_written(&self, object: &ObjectRef) -> bool {
        let request = self.request;
        let metadata = match &request["object"] {
            Value::Null => &request["oldObject"]["metadata"],
            incoming => &incoming["metadata"],
        };
        let namespace = request::namespace_of(request);
        request["kind"]["group"].as_str().unwrap_or_default()
            == split_api_version(&object.api_version).0
            && request["kind"]["kind"] == *object.kind
            && metadata["name"] == *object.name
            && (namespace.is_empty() || object.namespace.as_deref() == Some(namespace))
    }

    /// Whether the given objects show that one which is not among them does not exist.
    fn would_be_given(&self, object: &ObjectRef) -> bool {
        let group = split_api_version(&object.api_version).0;
        // The request's own Namespace exists, whichever others the change happens to write.
        let is_own_namespace = (group, object.kind.as_str()) == ("", "Namespace")
            && object.name == request::namespace_of(self.request);
        self.takes_all_as_given
            || (self.inventory.has_kind(group, &object.kind)
                && !(is_own_namespace && self.inventory.has_only_changed_namespaces))
    }

    /// The answer for an object that was not given. The note leaves out its name, which a rule may redact.
    fn not_given(&mut self, object: &ObjectRef) -> Miss {
        let (miss, effect) = if self.would_be_given(object) {
            (Miss::NoSuchObject, "it is taken not to exist")
        } else {
            let miss = Miss::NotGiven(self.inventory.how_to_give);
            (miss, "the condition is undecided, and the rule applies")
        };
        self.notes.push(format!(
            "a condition reads a {} that was not given, so {effect}; give it with --objects",
            object.kind
        ));
        miss
    }
}

impl Objects for Offline<'_> {
    fn find(&mut self, object: &ObjectRef) -> Result<(), Miss> {
        self.look_up(object, |_| ())
    }

    fn read(&mut self, object: &ObjectRef, _: &[String]) -> Result<String, Miss> {
        match self.look_up(object, |content| content()) {
            Ok(Ok(mut content)) => {
                let converted = convert::object(&mut content, &object.api_version, self.catalog);
                if converted.is_err() && !self.takes_all_as_given {
                    return Err(Miss::OtherVersion);
                }
                Ok(content.to_string())
            }
            Ok(Err(cause)) => {
                self.notes.push(format!("a look-up failed: {cause}"));
                Err(Miss::Failed(Failure::Unknown))
            }
            Err(Miss::NoSuchObject)
                if self.inventory.elsewhere.is_none() && !self.is_being_written(object) =>
            {
                Err(self.not_given(object))
            }
            Err(miss) => Err(miss),
        }
    }
}
