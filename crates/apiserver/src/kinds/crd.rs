//! Reads the kinds that a CustomResourceDefinition defines.

use std::cell::OnceCell;

use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::Document;
use serde::Deserialize;
use serde_json::Value;

use super::kind::{CustomVersion, Definition, Kind};

/// The key of a version's schema. Its value is kept as a string of JSON when a file is read.
pub(super) const SCHEMA_KEY: &str = "openAPIV3Schema";

/// The error for a CRD that lacks a required field, or has one of the wrong type.
#[derive(Debug, thiserror::Error)]
#[error("not a valid CustomResourceDefinition: {0}")]
struct InvalidCrd(serde_json::Error);

/// The parts of a CustomResourceDefinition that are read.
#[derive(Deserialize)]
struct Crd {
    spec: CrdSpec,
}

/// A CRD's `spec`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CrdSpec {
    group: String,
    names: CrdNames,
    scope: Option<String>,
    versions: Vec<CrdSpecVersion>,
    #[serde(default)]
    conversion: Value,
    preserve_unknown_fields: Option<bool>,
}

/// A CRD's `spec.names`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CrdNames {
    kind: String,
    plural: String,
    singular: Option<String>,
    short_names: Option<Vec<String>>,
}

/// One of a CRD's `spec.versions`.
#[derive(Deserialize)]
struct CrdSpecVersion {
    name: String,
    served: Option<bool>,
    storage: Option<bool>,
    #[serde(default)]
    schema: Value,
    #[serde(default)]
    subresources: Value,
}

/// A CRD from a file. Its schemas are strings of JSON, which take far less memory than trees.
pub struct PackedCrd(pub(super) Document);

impl PackedCrd {
    /// Its `metadata.name`.
    pub fn name(&self) -> Option<String> {
        Some(self.0.get("metadata")?.text("name")?.to_owned())
    }

    /// Where it was read.
    pub fn origin(&self) -> &Origin {
        &self.0.origin
    }

    /// The CRD as it was written.
    pub fn to_json(&self) -> Value {
        let mut crd = self.0.tree.to_json();
        let versions = crd["spec"]["versions"].as_array_mut().into_iter().flatten();
        for schema in versions.filter_map(|version| version.get_mut("schema")?.get_mut(SCHEMA_KEY))
        {
            let parsed = schema.as_str().map(serde_json::from_str);
            *schema = parsed.and_then(|parsed| parsed.ok()).unwrap_or_default();
        }
        crd
    }
}

/// The versions of a CRD from a file, whose schemas are already strings.
pub(super) fn from_document(document: &Document) -> Result<Vec<Kind>> {
    let Crd { spec } = document.read_as("CustomResourceDefinition")?;
    Ok(kinds_of(&spec, &document.origin))
}

/// The versions of a CRD that is plain JSON.
pub(crate) fn from_json(crd: &Value, origin: &Origin) -> Result<Vec<Kind>> {
    let Crd { mut spec } =
        Crd::deserialize(crd).map_err(|error| origin.error(InvalidCrd(error)))?;
    for version in &mut spec.versions {
        if let Some(schema) = version.schema.get_mut(SCHEMA_KEY) {
            *schema = schema.to_string().into();
        }
    }
    Ok(kinds_of(&spec, origin))
}

/// A [`Kind`] for each version of a CRD.
fn kinds_of(spec: &CrdSpec, origin: &Origin) -> Vec<Kind> {
    let kind = |version: &CrdSpecVersion| Kind {
        group: spec.group.clone(),
        version: version.name.clone(),
        name: spec.names.kind.clone(),
        plural: spec.names.plural.clone(),
        is_namespaced: spec.scope.as_deref() != Some("Cluster"),
        replicas_path: version.subresources["scale"]["specReplicasPath"]
            .as_str()
            .and_then(|path| path.parse().ok()),
        is_served: version.served != Some(false),
        is_storage_version: version.storage == Some(true),
        definition: Definition::Custom(CustomVersion {
            origin: origin.clone(),
            has_status: version.subresources["status"].is_object(),
            is_converted_by_webhook: spec.conversion["strategy"] == "Webhook",
            keeps_unknown_fields: spec.preserve_unknown_fields == Some(true),
            singular: spec.names.singular.clone().unwrap_or_default(),
            short_names: spec.names.short_names.clone().unwrap_or_default(),
            schema_json: version.schema[SCHEMA_KEY]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
            parsed_schema: OnceCell::new(),
        }),
    };
    spec.versions.iter().map(kind).collect()
}
