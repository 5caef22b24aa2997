//! The objects that a look-up can find.

use std::collections::BTreeMap;
use std::rc::Rc;

use field_guard_policy::ObjectRef;
use field_guard_policy::lookup::Miss;
use field_guard_policy::names::split_api_version;
use serde_json::Value;

use super::{Identity, Object};
use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::input::Document;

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
    shelves: BTreeMap<Shelf, BTreeMap<Box<str>, Document>>,
    pub elsewhere: Option<Rc<dyn Elsewhere>>,
    /// How the user adds an object. It completes "give it …".
    pub how_to_give: &'static str,
    /// Whether its Namespaces are only those that the change itself writes.
    pub has_only_changed_namespaces: bool,
}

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
        Inventory {
            shelves,
            elsewhere: None,
            how_to_give: "with --objects",
            has_only_changed_namespaces: false,
        }
    }

    pub fn backed_by(self, elsewhere: Rc<dyn Elsewhere>) -> Self {
        let elsewhere = Some(elsewhere);
        Inventory { elsewhere, ..self }
    }

    /// An object with no namespace is found from any, as a cluster-scoped one is.
    pub fn find(&self, object: &ObjectRef, catalog: &Catalog) -> std::result::Result<Object, Miss> {
        let (group, kind) = (split_api_version(&object.api_version).0, &object.kind);
        let is_namespaced = || match catalog.find(group, kind) {
            Some(known) => known.is_namespaced,
            None => (self.shelves.keys()).any(|[its_group, its_kind, namespace]| {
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

    pub fn has_kind(&self, group: &str, kind: &str) -> bool {
        let first_possible = [group, kind, ""].map(str::to_owned);
        let next = self.shelves.range(first_possible..).next();
        next.is_some_and(|([its_group, its_kind, _], _)| its_group == group && its_kind == kind)
    }

    pub fn namespace(&self, name: &str) -> Option<Value> {
        let given = self.get("", "Namespace", "", name).map(|it| it.to_json());
        given.or_else(|| {
            let found = self.elsewhere.as_ref()?.find("v1", "Namespace", None, name);
            found.ok().map(Rc::unwrap_or_clone)
        })
    }

    /// Still packed, since most look-ups ask only whether it exists.
    fn get(&self, group: &str, kind: &str, namespace: &str, name: &str) -> Option<Object> {
        let shelf = [group, kind, namespace].map(str::to_owned);
        let document = self.shelves.get(&shelf)?.get(name)?.clone();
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
