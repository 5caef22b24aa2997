//! The objects that a policy's lookups can find.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::server::InputHints;
use field_guard_manifests::input::Document;
use field_guard_policy::lookup::LookupError;
use field_guard_policy::names::split_api_version;
use field_guard_policy::{ListRef, ObjectRef};
use serde_json::Value;

use super::object::{Identity, Object};

/// A running cluster, which has the objects that are not in any file.
pub(crate) trait ClusterReader {
    /// Reads one object. `namespace` is ignored for a cluster-scoped kind.
    fn get(
        &self,
        api_version: &str,
        kind: &str,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Rc<Value>, LookupError>;

    /// Visits the objects of a kind, in one namespace or in all.
    fn list(
        &self,
        objects: &ListRef,
        visit: &mut dyn FnMut(&Identity, &Value),
    ) -> Result<(), LookupError>;
}

/// The objects that exist once the deployment is complete.
pub struct Inventory {
    /// The objects by collection and name, so that each name does not repeat its collection.
    collections: BTreeMap<Collection, BTreeMap<Box<str>, Content>>,
    /// Where to look for any other object.
    pub(crate) cluster: Option<Rc<dyn ClusterReader>>,
    /// How notes tell the user to supply a missing object or CRD.
    pub(crate) hints: InputHints,
    /// Whether its only Namespaces are those that the deployment itself writes.
    pub(crate) has_only_deployed_namespaces: bool,
    /// Whether listing a kind that was not given finds nothing. Otherwise such a list is undecided.
    pub(crate) assumes_lists_are_complete: bool,
    /// The objects that the deployment deletes. Lists find them until then.
    pub(crate) deleted: BTreeMap<Identity, Object>,
    /// The cached answer to each list call, by what was listed and by its field masks.
    pub(crate) lists: RefCell<BTreeMap<(ListRef, Vec<String>), CachedList>>,
}

/// The JSON of each object in a list.
pub(crate) type ListedObjects = Vec<(Identity, String)>;

/// The answer to a list call.
type CachedList = Result<Rc<ListedObjects>, LookupError>;

/// A group, a kind and a namespace.
type Collection = [String; 3];

/// An object's `apiVersion`, and its document.
type Content = (Rc<str>, Document);

impl Inventory {
    /// Indexes the objects. If two have the same identity, the later one wins.
    pub fn new<'o>(objects: impl Iterator<Item = &'o Object>, hints: InputHints) -> Self {
        let mut collections: BTreeMap<Collection, BTreeMap<_, _>> = BTreeMap::new();
        for Object {
            identity,
            api_version,
            document,
            ..
        } in objects
        {
            let key = [&identity.group, &identity.kind, &identity.namespace].map(String::clone);
            let by_name = collections.entry(key).or_default();
            by_name.insert(
                identity.name.as_str().into(),
                (api_version.clone(), document.clone()),
            );
        }
        Inventory {
            collections,
            cluster: None,
            hints,
            has_only_deployed_namespaces: false,
            assumes_lists_are_complete: true,
            deleted: BTreeMap::new(),
            lists: RefCell::default(),
        }
    }

    /// Finds an object. One that has no namespace is found from every namespace.
    pub(crate) fn find(
        &self,
        object: &ObjectRef,
        catalog: &Catalog,
    ) -> Result<Object, LookupError> {
        let (group, kind) = (split_api_version(&object.api_version).0, &object.kind);
        if object.namespace.is_none() && self.is_namespaced(group, kind, catalog) {
            return Err(LookupError::NamespaceNeeded);
        }
        let mut namespaces = object.namespace.as_deref().into_iter().chain([""]);
        namespaces
            .find_map(|namespace| self.get(group, kind, namespace, &object.name))
            .ok_or(LookupError::NoSuchObject)
    }

    /// The objects of a kind in one namespace or in all, including those that the deployment deletes.
    /// One that has no namespace is found from every namespace.
    pub(crate) fn list(&self, objects: &ListRef) -> Vec<Object> {
        let (group, kind) = (split_api_version(&objects.api_version).0, &objects.kind);
        let is_wanted = |namespace: &str| {
            namespace.is_empty()
                || objects
                    .namespace
                    .as_ref()
                    .is_none_or(|own| own == namespace)
        };
        let mut found = Vec::new();
        for namespace in self
            .namespaces_with(group, kind)
            .filter(|name| is_wanted(name))
        {
            let collection = &self.collections[&[group, kind, namespace].map(str::to_owned)];
            let names = collection.keys();
            found.extend(names.filter_map(|name| self.get(group, kind, namespace, name)));
        }
        let deleted = self.deleted.values().filter(|Object { identity, .. }| {
            (identity.group.as_str(), &identity.kind) == (group, kind)
                && is_wanted(&identity.namespace)
                && self
                    .get(group, kind, &identity.namespace, &identity.name)
                    .is_none()
        });
        found.extend(deleted.cloned());
        found
    }

    /// Notes that the deployment deletes these objects.
    pub(crate) fn add_deleted<'o>(&mut self, objects: impl Iterator<Item = &'o Object>) {
        let by_identity = objects.map(|object| (object.identity.clone(), object.clone()));
        self.deleted.extend(by_identity);
    }

    /// Whether a kind is namespaced. An unknown kind is if any of its objects has a namespace.
    fn is_namespaced(&self, group: &str, kind: &str, catalog: &Catalog) -> bool {
        match catalog.find(group, kind) {
            Some(known) => known.is_namespaced,
            None => self
                .namespaces_with(group, kind)
                .any(|name| !name.is_empty()),
        }
    }

    /// Whether it has any object of this kind.
    pub(crate) fn has_kind(&self, group: &str, kind: &str) -> bool {
        self.namespaces_with(group, kind).next().is_some()
    }

    /// The namespaces that have an object of this kind. `""` means a cluster-scoped object.
    fn namespaces_with(&self, group: &str, kind: &str) -> impl Iterator<Item = &String> {
        let first_possible = [group, kind, ""].map(str::to_owned);
        self.collections.range(first_possible..).map_while(
            move |([its_group, its_kind, namespace], _)| {
                (its_group == group && its_kind == kind).then_some(namespace)
            },
        )
    }

    /// The Namespace of this name, from the files or else from the cluster.
    pub(crate) fn namespace(&self, name: &str) -> Option<Value> {
        if let Some(namespace) = self.get("", "Namespace", "", name) {
            return Some(namespace.to_json());
        }
        let found = self.cluster.as_ref()?.get("v1", "Namespace", None, name);
        found.ok().map(Rc::unwrap_or_clone)
    }

    /// The object with this identity. It stays packed, since most lookups only ask whether it exists.
    fn get(&self, group: &str, kind: &str, namespace: &str, name: &str) -> Option<Object> {
        let key = [group, kind, namespace].map(str::to_owned);
        let (api_version, document) = self.collections.get(&key)?.get(name)?.clone();
        let [group, kind, namespace] = key;
        let identity = Identity {
            group,
            kind,
            namespace,
            name: name.to_owned(),
        };
        Some(Object {
            identity,
            api_version,
            document,
            chart_folder: None,
        })
    }
}
