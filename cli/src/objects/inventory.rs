//! The objects that a look-up can find.

use std::collections::BTreeMap;

use field_guard_policy::ObjectRef;
use field_guard_policy::internal::Miss;
use field_guard_policy::internal::text::split_api_version;
use serde_json::Value;

use super::{Identity, Object};
use crate::input::Document;
use crate::kinds::Catalog;

/// The objects that exist once the change is made.
pub struct Inventory(BTreeMap<Shelf, BTreeMap<Box<str>, Document>>);

/// A group, a kind and a namespace, which many names share.
type Shelf = [String; 3];

impl Inventory {
    pub fn of<'o>(objects: impl Iterator<Item = &'o Object>) -> Self {
        let mut shelves: BTreeMap<Shelf, BTreeMap<_, _>> = BTreeMap::new();
        for Object { identity, document } in objects {
            let shelf = [&identity.group, &identity.kind, &identity.namespace].map(String::clone);
            let names = shelves.entry(shelf).or_default();
            names.insert(identity.name.as_str().into(), document.clone());
        }
        Inventory(shelves)
    }

    /// An object with no namespace is found from any, as a cluster-scoped one is.
    pub fn find(&self, object: &ObjectRef, catalog: &Catalog) -> std::result::Result<Object, Miss> {
        let (group, kind) = (split_api_version(&object.api_version).0, &object.kind);
        let is_namespaced = || match catalog.find(group, kind) {
            Some(known) => known.is_namespaced,
            None => (self.0.keys()).any(|[its_group, its_kind, namespace]| {
                its_group == group && its_kind == kind && !namespace.is_empty()
            }),
        };
        if object.namespace.is_none() && is_namespaced() {
            return Err(Miss::NamespaceNeeded);
        }
        let mut namespaces = object.namespace.as_deref().into_iter().chain([""]);
        let found = namespaces.find_map(|it| self.get(group, kind, it, &object.name));
        found.ok_or(Miss::NoSuchObject)
    }

    pub fn namespace(&self, name: &str) -> Option<Value> {
        self.get("", "Namespace", "", name).map(|it| it.to_json())
    }

    /// Still packed, since most look-ups ask only whether it exists.
    fn get(&self, group: &str, kind: &str, namespace: &str, name: &str) -> Option<Object> {
        let shelf = [group, kind, namespace].map(str::to_owned);
        let document = self.0.get(&shelf)?.get(name)?.clone();
        let ([group, kind, namespace], name) = (shelf, name.to_owned());
        let identity = Identity {
            group,
            kind,
            namespace,
            name,
        };
        Some(Object { identity, document })
    }
}
