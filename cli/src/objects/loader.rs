//! Finds the objects among documents, and gives each its identity.

use std::collections::BTreeSet;
use std::path::PathBuf;

use field_guard_policy::internal::text::split_api_version;

use super::{Identity, Object};
use crate::error::Result;
use crate::input::{self, Document};
use crate::kinds::Catalog;
use crate::output::Output;

const DEFAULT_NAMESPACE: &str = "default";

#[derive(Debug, thiserror::Error)]
#[error("not a Kubernetes object: {0} is missing or not a string")]
struct NotAnObject(&'static str);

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

    /// For a document that is a part of another.
    pub fn object(&self, document: Document) -> Result<Object> {
        let identity = self.identify(&document)?;
        Ok(Object { identity, document })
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
                .ok_or_else(|| value.origin.error(NotAnObject(name))),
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
                return Err(document.origin.error(NotAnObject(key)));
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
