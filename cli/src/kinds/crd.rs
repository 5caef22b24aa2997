//! The kinds that a CustomResourceDefinition serves.

use serde::Deserialize;
use serde_json::Value;

use super::{Definition, Kind};
use crate::error::Result;
use crate::input::Document;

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
        definition: Definition::Custom {
            schema: version.schema["openAPIV3Schema"].clone(),
            has_status: version.subresources["status"].is_object(),
            is_only_pruned: spec.conversion["strategy"] != "Webhook"
                && spec.keeps_unknown_fields != Some(true),
        },
    };
    Ok(spec.versions.iter().map(kind).collect())
}
