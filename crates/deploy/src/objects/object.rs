//! One object, and what identifies it.

use std::fmt;
use std::rc::Rc;

use field_guard_apiserver::discovery::Resource;
use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_apiserver::predict;
use field_guard_manifests::error::Result;
use field_guard_manifests::input::Document;
use field_guard_policy::names::{is_its_own_namespace, split_api_version};
use kube_core::GroupVersion;
use serde_json::Value;

use super::chart::ChartFolder;
use super::sops;

/// What makes two documents the same object, whatever their API versions.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity {
    /// The API group, which is empty for the core group.
    pub group: String,
    /// The kind.
    pub kind: String,
    /// The namespace, which is empty for a cluster-scoped object.
    pub namespace: String,
    /// The name, which is empty for an object that has only a `generateName`.
    pub name: String,
}

impl Identity {
    /// The identity of an object in the core group.
    pub(crate) fn core(kind: &str, namespace: &str, name: &str) -> Identity {
        Identity {
            group: String::new(),
            kind: kind.to_owned(),
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        }
    }

    /// The identity of an object in a list, where it may have no `kind` of its own.
    pub(crate) fn of_listed(resource: &Resource, object: &Value) -> Identity {
        let text = |key: &str| {
            object["metadata"][key]
                .as_str()
                .unwrap_or_default()
                .to_owned()
        };
        Identity {
            group: resource.group().to_owned(),
            kind: resource.kind.clone(),
            namespace: text("namespace"),
            name: text("name"),
        }
    }

    /// Whether the object has a name, and can be put in a URL with it. If it cannot, it is invalid.
    pub(crate) fn is_addressable(&self) -> bool {
        let is_segment = |name: &str| !matches!(name, "." | "..") && !name.contains(['/', '%']);
        !self.name.is_empty() && is_segment(&self.name) && is_segment(&self.namespace)
    }

    /// Whether the object is a Namespace.
    pub(crate) fn is_namespace(&self) -> bool {
        is_its_own_namespace(&self.group, &self.kind)
    }

    /// Whether the object is a Service.
    pub(crate) fn is_service(&self) -> bool {
        self.group.is_empty() && self.kind == "Service"
    }

    /// Whether the object is a CustomResourceDefinition.
    pub(crate) fn is_crd(&self) -> bool {
        self.group == "apiextensions.k8s.io" && self.kind == "CustomResourceDefinition"
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        write!(f, "{} {}{slash}{}", self.kind, self.namespace, self.name)
    }
}

/// A kind with its group, as kubectl writes it: `Deployment.apps`, or `Pod`.
pub fn qualified_kind(group: &str, kind: &str) -> String {
    match group {
        "" => kind.to_owned(),
        _ => format!("{kind}.{group}"),
    }
}

/// A Kubernetes object in a file.
#[derive(Clone)]
pub struct Object {
    /// Its identity, with the namespace that it would be created in.
    pub identity: Identity,
    /// Its `apiVersion`, which is kept apart so that reading it does not unpack the document.
    pub(crate) api_version: Rc<str>,
    /// Its content as written, with line numbers.
    pub document: Document,
    /// The folder of the Helm chart that it was rendered from, if its file says so.
    pub(crate) chart_folder: Option<ChartFolder>,
}

impl Object {
    /// A copy to read from. Objects are loaded packed to save memory, and reading one directly
    /// would unpack it for good.
    pub fn unpacked(&self) -> Object {
        Object {
            identity: self.identity.clone(),
            api_version: self.api_version.clone(),
            document: self.document.unpacked(),
            chart_folder: self.chart_folder,
        }
    }

    /// The same object with other content.
    pub fn with_document(self, document: Document) -> Object {
        Object { document, ..self }
    }

    /// See [`Document::with_letters_as_text`].
    pub(crate) fn with_letters_as_text(&self) -> Option<Object> {
        let document = self.document.with_letters_as_text()?;
        Some(self.clone().with_document(document))
    }

    /// The object as written, but with its identity's namespace and without SOPS's metadata.
    pub fn to_json(&self) -> Value {
        let mut object = self.document.tree.to_json();
        if self.is_encrypted() {
            sops::strip_metadata(&mut object);
        }
        if let Some(metadata) = object["metadata"].as_object_mut() {
            match self.identity.namespace.as_str() {
                "" => metadata.remove("namespace"),
                namespace => metadata.insert("namespace".into(), namespace.into()),
            };
        }
        object
    }

    /// The version in its `apiVersion`, such as `v1`.
    pub fn version(&self) -> &str {
        split_api_version(&self.api_version).1
    }

    /// Its group and version, such as `apps/v1`.
    pub(crate) fn api_version(&self) -> String {
        GroupVersion::gv(&self.identity.group, self.version()).api_version()
    }

    /// Whether SOPS has encrypted some of its values.
    pub(crate) fn is_encrypted(&self) -> bool {
        sops::is_encrypted(&self.document)
    }

    /// The object's `apiVersion` and `kind`.
    pub(crate) fn api(&self) -> (&str, &str) {
        (&self.api_version, &self.identity.kind)
    }

    /// Its kind, if the catalog knows it in this version.
    pub fn kind_in<'c>(&self, catalog: &'c Catalog) -> Option<&'c Kind> {
        catalog.version(&self.identity.group, self.version(), &self.identity.kind)
    }

    /// The object that the API server would store if this one were created.
    pub fn as_stored(&self, catalog: &Catalog, notes: &mut Vec<String>) -> Result<Value> {
        let unpacked = self.unpacked();
        predict::created(unpacked.to_json(), unpacked.kind_in(catalog), notes)
    }
}
