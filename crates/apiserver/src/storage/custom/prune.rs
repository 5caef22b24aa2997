//! Drops the fields that a CRD does not declare, and the nulls that it does not allow.

use serde_json::{Map, Value};

use super::metadata;
use crate::field_path::{FieldPath, PathSegment};
use crate::kinds::CustomVersion;
use crate::schema::Schema;
use crate::storage::Nulls;

/// How many pruned fields a message names.
const MAX_LISTED: usize = 5;

/// The undeclared fields that were dropped from an object.
#[derive(Default)]
pub(crate) struct PrunedFields {
    listed: Vec<FieldPath>,
    count: usize,
}

impl PrunedFields {
    /// The fields in words, such as `spec.a, spec.b and 3 more`. `None` if there are none.
    pub fn names(&self) -> Option<String> {
        let names: Vec<_> = self.listed.iter().map(FieldPath::to_string).collect();
        let names = names.join(", ");
        match self.count - self.listed.len() {
            0 => (self.count > 0).then_some(names),
            more => Some(format!("{names} and {more} more")),
        }
    }

    /// The note for a manifest that has these fields. `None` if there are none.
    pub fn note(&self) -> Option<String> {
        let names = self.names()?;
        Some(format!(
            "the CRD does not declare {names}: the API server drops such fields, and kubectl refuses them"
        ))
    }

    fn add(&mut self, path: &FieldPath) {
        self.count += 1;
        if self.listed.len() < MAX_LISTED {
            self.listed.push(path.clone());
        }
    }
}

/// Prunes a custom resource, and returns the undeclared fields that it had.
pub(crate) fn prune(object: &mut Value, custom: &CustomVersion) -> PrunedFields {
    prune_with(object, custom, Nulls::Pruned)
}

/// Like [`prune`], with a choice about nulls.
pub(crate) fn prune_with(object: &mut Value, custom: &CustomVersion, nulls: Nulls) -> PrunedFields {
    let mut pruner = Pruner {
        keeps_nulls: nulls == Nulls::Kept,
        ..Pruner::default()
    };
    if !custom.keeps_unknown_fields && custom.has_schema() {
        pruner.prune_value(object, Some(custom.owned_schema().root()), false);
    }
    pruner.pruned
}

/// The state of pruning one object.
#[derive(Default)]
struct Pruner {
    keeps_nulls: bool,
    path: FieldPath,
    pruned: PrunedFields,
}

impl Pruner {
    /// Prunes a value. `list_preserves` says that it is in a list that preserves unknown fields.
    fn prune_value(&mut self, value: &mut Value, schema: Option<Schema>, list_preserves: bool) {
        let preserves = list_preserves || schema.is_some_and(Schema::preserves_unknown_fields);
        match value {
            Value::Object(fields) => self.prune_fields(fields, schema, preserves),
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.path.push(PathSegment::Index(index));
                    self.prune_value(item, schema.and_then(Schema::items), preserves);
                    self.path.pop();
                }
            }
            _ => {}
        }
    }

    /// Drops the fields of a map that are not kept, and prunes the others.
    fn prune_fields(
        &mut self,
        fields: &mut Map<String, Value>,
        schema: Option<Schema>,
        preserves_unknown: bool,
    ) {
        let is_resource = schema.is_some_and(Schema::is_resource);
        // The result of a server-side apply is validated before an embedded ObjectMeta is decoded.
        let keeps_metadata = self.keeps_nulls && is_resource && !self.path.is_root();
        let keeps_any_key =
            schema.is_some_and(|schema| schema.keyword("additionalProperties").is_boolean());
        fields.retain(|key, value| {
            self.path.push(PathSegment::Field(key.clone()));
            let is_kept = match (key.as_str(), schema.and_then(|schema| schema.child(key))) {
                ("apiVersion" | "kind", _) if is_resource => true,
                ("metadata", declared) if is_resource && value.is_null() => {
                    // A null that is not pruned is decoded as an empty ObjectMeta.
                    *value = Map::new().into();
                    declared.is_none_or(Schema::is_nullable)
                }
                ("metadata", _) if keeps_metadata => true,
                ("metadata", _) if is_resource => {
                    for unknown in metadata::normalise(value) {
                        self.pruned
                            .add(&self.path.join(PathSegment::Field(unknown)));
                    }
                    true
                }
                (_, Some(child)) if value.is_null() => {
                    self.keeps_nulls || child.is_nullable() || child.default().is_some()
                }
                (_, child) if child.is_some() || keeps_any_key => {
                    self.prune_value(value, child, false);
                    true
                }
                _ if preserves_unknown => true,
                _ => {
                    self.pruned.add(&self.path);
                    false
                }
            };
            self.path.pop();
            is_kept
        });
    }
}
