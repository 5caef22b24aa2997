//! The Kubernetes objects in users' files.

mod inventory;
mod loader;
mod other_tools;
pub mod sops;

use std::fmt;

use field_guard_policy::names::split_api_version;
use serde_json::Value;

use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_apiserver::stored;
use field_guard_manifests::error::Result;
pub use field_guard_manifests::excludes::{Exclude, Excludes};
use field_guard_manifests::input::Document;
pub use inventory::{Elsewhere, Inventory};
pub use loader::{Loader, infer_namespaces};

/// What makes two documents the same object. An empty namespace is none.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity {
    pub group: String,
    pub kind: String,
    pub namespace: String,
    /// Empty for an object with only a `generateName`.
    pub name: String,
}

impl Identity {
    pub fn is_a_namespace(&self) -> bool {
        self.group.is_empty() && self.kind == "Namespace"
    }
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
    /// A copy to look into. Objects are loaded packed, and one that is looked into stays large.
    pub fn unpacked(&self) -> Object {
        Object {
            identity: self.identity.clone(),
            document: self.document.unpacked(),
        }
    }

    /// As it is written, but with the namespace that it would get, or without one.
    pub fn to_json(&self) -> Value {
        let mut object = self.document.tree.to_json();
        if sops::is_encrypted(&self.document) {
            sops::take_out_its_own(&mut object);
        }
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
        let open = self.unpacked();
        stored::created(open.to_json(), open.kind_in(catalog), notes)
    }
}
