//! The Kubernetes objects in users' files.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use field_guard_policy::ObjectRef;
use field_guard_policy::internal::Miss;
use field_guard_policy::internal::text::split_api_version;
use serde_json::Value;

use crate::error::{Cause, Result};
use crate::input::{self, Document};
use crate::kinds::{Catalog, Kind};
use crate::output::Output;
use crate::stored;

const DEFAULT_NAMESPACE: &str = "default";

/// What makes two documents the same object. An empty namespace is none.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity {
    pub group: String,
    pub kind: String,
    pub namespace: String,
    /// Empty for an object with only a `generateName`.
    pub name: String,
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        write!(f, "{} {}{slash}{}", self.kind, self.namespace, self.name)
    }
}

#[derive(Clone)]
pub struct Object {
    pub identity: Identity,
    pub document: Document,
}

impl Object {
    /// As it is written, but with the namespace that it would get, or without one.
    pub fn to_json(&self) -> Value {
        let mut object = self.document.tree.to_json();
        if let Some(metadata) = object["metadata"].as_object_mut() {
            match self.identity.namespace.as_str() {
                "" => metadata.remove("namespace"),
                namespace => metadata.insert("namespace".into(), namespace.into()),
            };
        }
        object
    }

    pub fn version(&self) -> &str {
        split_api_version(self.document.text("apiVersion").unwrap_or_default()).1
    }

    pub fn kind_in<'c>(&self, catalog: &'c Catalog) -> Option<&'c Kind> {
        catalog.version(&self.identity.group, self.version(), &self.identity.kind)
    }

    pub fn as_stored(&self, catalog: &Catalog, notes: &mut Vec<String>) -> Result<Value> {
        stored::created(self.to_json(), self.kind_in(catalog), notes)
    }
}

/// One object in a namespace shows that a kind with no CRD is namespaced.
pub fn infer_namespaces<'o>(objects: impl Iterator<Item = &'o mut Object>) {
    let (without, with): (Vec<_>, Vec<_>) = objects
        .map(|it| &mut it.identity)
        .partition(|it| it.namespace.is_empty());
    let namespaced: BTreeSet<_> = with.iter().map(|it| (&it.group, &it.kind)).collect();
    for identity in without
        .into_iter()
        .filter(|it| namespaced.contains(&(&it.group, &it.kind)))
    {
        identity.namespace = DEFAULT_NAMESPACE.to_owned();
    }
}

pub struct Loader<'a> {
    pub catalog: &'a Catalog,
    pub namespace: Option<&'a str>,
    pub output: &'a mut Output,
}

impl Loader<'_> {
    pub fn load<'p>(
        &mut self,
        paths: impl IntoIterator<Item = &'p PathBuf>,
    ) -> Result<Vec<Object>> {
        let mut objects = Vec::new();
        for path in paths {
            let documents = input::read(path)?;
            if documents.is_empty() {
                // Right for a first deployment, but also what a failed export leaves.
                self.output
                    .note(format!("{} holds no objects", input::origin(path)));
            }
            for document in documents {
                if document.is_from_folder && is_for_another_tool(&document) {
                    self.output.note(format!(
                        "{}: passed over, since it is not a Kubernetes object",
                        document.origin
                    ));
                } else {
                    objects.push(Object {
                        identity: self.identify(&document)?,
                        document,
                    });
                }
            }
        }
        Ok(objects)
    }

    fn identify(&self, document: &Document) -> Result<Identity> {
        let text = |keys: &[&str], name: &'static str| match document
            .at(keys)
            .filter(|it| !it.tree.is_null())
        {
            Some(value) => value
                .tree
                .text()
                .map(str::to_owned)
                .ok_or_else(|| value.origin.error(Cause::NotAnObject(name))),
            None => Ok(String::new()),
        };
        let api_version = text(&["apiVersion"], "apiVersion")?;
        let kind = text(&["kind"], "kind")?;
        let name = text(&["metadata", "name"], "metadata.name")?;
        let any_name = text(&["metadata", "generateName"], "metadata.generateName")? + &name;
        for (value, key) in [
            (&api_version, "apiVersion"),
            (&kind, "kind"),
            (&any_name, "metadata.name"),
        ] {
            if value.is_empty() {
                return Err(document.origin.error(Cause::NotAnObject(key)));
            }
        }
        let group = split_api_version(&api_version).0.to_owned();
        let written = text(&["metadata", "namespace"], "metadata.namespace")?;
        let namespace = match self.catalog.find(&group, &kind).map(|it| it.is_namespaced) {
            Some(false) => String::new(),
            _ if !written.is_empty() => written,
            Some(true) => self.namespace.unwrap_or(DEFAULT_NAMESPACE).to_owned(),
            None => self.namespace.unwrap_or_default().to_owned(),
        };
        Ok(Identity {
            group,
            kind,
            namespace,
            name,
        })
    }
}

/// Helm's values and Kustomize's own files live among the manifests.
fn is_for_another_tool(document: &Document) -> bool {
    let is_kustomize = document
        .text("apiVersion")
        .is_some_and(|it| it.starts_with("kustomize.config.k8s.io/"));
    is_kustomize || document.get("metadata").is_none()
}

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
