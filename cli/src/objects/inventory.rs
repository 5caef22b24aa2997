//! The objects that a look-up can find.

use std::collections::BTreeMap;
use std::rc::Rc;

use field_guard_policy::ObjectRef;
use field_guard_policy::internal::Miss;
use field_guard_policy::internal::text::split_api_version;
use serde_json::Value;

use super::{Identity, Object};
use crate::kinds::Catalog;

/// Where to find an object that was not given: a running cluster.
pub trait Elsewhere {
    fn find(
        &self,
        api_version: &str,
        kind: &str,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Rc<Value>, Miss>;
}

/// The objects that exist once the change is made.
pub struct Inventory {
    given: BTreeMap<Identity, Object>,
    pub elsewhere: Option<Rc<dyn Elsewhere>>,
}

impl Inventory {
    pub fn of<'o>(objects: impl Iterator<Item = &'o Object>) -> Self {
        Inventory {
            given: objects
                .map(|it| (it.identity.clone(), it.clone()))
                .collect(),
            elsewhere: None,
        }
    }

    pub fn backed_by(self, elsewhere: Rc<dyn Elsewhere>) -> Self {
        let elsewhere = Some(elsewhere);
        Inventory { elsewhere, ..self }
    }

    /// An object with no namespace is found from any, as a cluster-scoped one is.
    pub fn find(
        &self,
        object: &ObjectRef,
        catalog: &Catalog,
    ) -> std::result::Result<&Object, Miss> {
        let (group, kind) = (split_api_version(&object.api_version).0, &object.kind);
        let is_namespaced = || match catalog.find(group, kind) {
            Some(known) => known.is_namespaced,
            None => (self.given.keys())
                .any(|it| it.group == group && it.kind == *kind && !it.namespace.is_empty()),
        };
        if object.namespace.is_none() && is_namespaced() {
            return Err(Miss::NamespaceNeeded);
        }
        let mut namespaces = object.namespace.as_deref().into_iter().chain([""]);
        let found = namespaces.find_map(|it| self.get(group, kind, it, &object.name));
        found.ok_or(Miss::NoSuchObject)
    }

    pub fn namespace(&self, name: &str) -> Option<Value> {
        let given = self.get("", "Namespace", "", name).map(Object::to_json);
        given.or_else(|| {
            let found = self.elsewhere.as_ref()?.find("v1", "Namespace", None, name);
            found.ok().map(Rc::unwrap_or_clone)
        })
    }

    fn get(&self, group: &str, kind: &str, namespace: &str, name: &str) -> Option<&Object> {
        let [group, kind, namespace, name] = [group, kind, namespace, name].map(str::to_owned);
        self.given.get(&Identity {
            group,
            kind,
            namespace,
            name,
        })
    }
}
