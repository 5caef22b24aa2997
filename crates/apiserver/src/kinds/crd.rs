//! The kinds that a CustomResourceDefinition serves.

use std::cell::OnceCell;

use serde::Deserialize;
use serde_json::Value;

use super::{Definition, Kind};
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::Document;

/// The key of a version's schema, which is read packed.
pub const SCHEMA_KEY: &str = "openAPIV3Schema";

/// What a CRD says of one of its versions.
pub struct Custom {
    /// Where the CRD stands.
    pub origin: Origin,
    pub has_status: bool,
    pub is_converted_by_webhook: bool,
    /// The old switch for the whole kind, which turns pruning off.
    pub keeps_unknown_fields: bool,
    /// Most runs need a few schemas of thousands, so each stays JSON text until it is asked for.
    packed_schema: String,
    schema: OnceCell<Value>,
}

impl Custom {
    /// Null if the version has none.
    pub fn schema(&self) -> &Value {
        let unpack = || serde_json::from_str(&self.packed_schema).unwrap_or_default();
        self.schema.get_or_init(unpack)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("not a valid CustomResourceDefinition: {0}")]
struct Malformed(serde_json::Error);

#[derive(Deserialize)]
struct Crd {
    spec: Spec,
}

#[derive(Deserialize)]
struct Spec {
    group: String,
    names: Names,
    scope: Option<String>,
    versions: Vec<Version>,
    #[serde(default)]
    conversion: Value,
    #[serde(rename = "preserveUnknownFields")]
    keeps_unknown_fields: Option<bool>,
}

#[derive(Deserialize)]
struct Names {
    kind: String,
    plural: String,
}

#[derive(Deserialize)]
struct Version {
    name: String,
    served: Option<bool>,
    storage: Option<bool>,
    #[serde(default)]
    schema: Value,
    #[serde(default)]
    subresources: Value,
}

pub fn kinds(document: &Document) -> Result<Vec<Kind>> {
    let Crd { spec } = document.read_as("CustomResourceDefinition")?;
    Ok(kinds_of(&spec, &document.origin))
}

/// For a CRD that is at hand as JSON, with its schemas not packed.
pub fn kinds_in(crd: &Value, origin: &Origin) -> Result<Vec<Kind>> {
    let Crd { mut spec } = Crd::deserialize(crd).map_err(|it| origin.error(Malformed(it)))?;
    let schemas = spec.versions.iter_mut().map(|it| &mut it.schema);
    for schema in schemas.filter_map(|it| it.get_mut(SCHEMA_KEY)) {
        *schema = schema.to_string().into();
    }
    Ok(kinds_of(&spec, origin))
}

fn kinds_of(spec: &Spec, origin: &Origin) -> Vec<Kind> {
    let kind = |version: &Version| Kind {
        group: spec.group.clone(),
        version: version.name.clone(),
        name: spec.names.kind.clone(),
        plural: spec.names.plural.clone(),
        is_namespaced: spec.scope.as_deref() != Some("Cluster"),
        replicas_path: version.subresources["scale"]["specReplicasPath"]
            .as_str()
            .and_then(|it| it.parse().ok()),
        is_served: version.served != Some(false),
        is_stored: version.storage == Some(true),
        definition: Definition::Custom(Custom {
            origin: origin.clone(),
            has_status: version.subresources["status"].is_object(),
            is_converted_by_webhook: spec.conversion["strategy"] == "Webhook",
            keeps_unknown_fields: spec.keeps_unknown_fields == Some(true),
            packed_schema: version.schema[SCHEMA_KEY]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
            schema: OnceCell::new(),
        }),
    };
    spec.versions.iter().map(kind).collect()
}
