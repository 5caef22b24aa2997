//! The objects that a look-up can find.

use std::collections::BTreeMap;

use field_guard_policy::ObjectRef;
use field_guard_policy::internal::Miss;
use field_guard_policy::internal::text::split_api_version;
use serde_json::Value;

use super::{Identity, Object};
use crate::kinds::Catalog;

/// The objects that exist once the change is made.
pub struct Inventory(BTreeMap<Identity, Object>);

impl Inventory {
    pub fn of<'o>(objects: impl Iterator<Item = &'o Object>) -> Self {
        Inventory(
            objects
                .map(|it| (it.identity.clone(), it.clone()))
                .collect(),
        )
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
            None => (self.0.keys())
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
        self.get("", "Namespace", "", name).map(Object::to_json)
    }

    fn get(&self, group: &str, kind: &str, namespace: &str, name: &str) -> Option<&Object> {
        let [group, kind, namespace, name] = [group, kind, namespace, name].map(str::to_owned);
        self.0.get(&Identity {
            group,
            kind,
            namespace,
            name,
        })
    }
}
