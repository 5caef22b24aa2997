//! Checks a custom resource's manifest as it is written, before any ratcheting can excuse it.
//!
//! Most writes are pruned, and report the fields that they lose. A server-side apply is instead
//! converted to typed values, which refuses wrong types too, but lets some unknown fields through.

use field_guard_policy::quote::{nearest, quoted};
use serde_json::{Map, Value};

use super::findings::{Findings, Stop};
use super::limits::spend;
use super::openapi::Problem;
use super::position::{Position, walk};
use super::wording::display_value;
use crate::kinds::CustomVersion;
use crate::server::Decoding;
use crate::{ListType, Schema, SchemaType, truncate};

/// How many pairs of characters are compared in one step, in looking for a similar name.
const COMPARISONS_PER_STEP: usize = 64;
const MAX_NAME_BYTES: usize = 128;

/// Checks a manifest, except for its `metadata` and that of embedded resources.
pub fn validate(
    manifest: &Value,
    custom: &CustomVersion,
    decoding: Decoding,
    findings: &mut Findings,
) -> Result<(), Stop> {
    let mut decoder = Decoder {
        decoding,
        is_pruned: !custom.keeps_unknown_fields,
        findings,
    };
    let schema = custom.owned_schema().root();
    decoder.visit(manifest, Some(schema), Ancestry::default(), &Position::ROOT)
}

/// Checks that a server-side apply can read the stored object, whose CRD may have changed a type.
pub fn validate_stored(
    stored: &Value,
    schema: Schema,
    findings: &mut Findings,
) -> Result<(), Stop> {
    walk(stored, schema, &Position::ROOT, &mut |value, schema, at| {
        if fits_typed_value(value, schema) {
            return Ok(());
        }
        let complaint = format!(
            "is stored as {} (the CRD requires {}, so a server-side apply cannot read the object)",
            display_value(value),
            Problem::Type(schema.declared_type()).requirement()
        );
        let remedy = "Correct the stored value first, with kubectl patch or kubectl edit.";
        findings.refuse(&at.path(), &complaint, remedy)
    })
}

/// The check of one manifest.
struct Decoder<'f, 'k> {
    decoding: Decoding,
    /// Whether the CRD has unknown fields dropped.
    is_pruned: bool,
    findings: &'f mut Findings<'k>,
}

/// What a value inherits from those around it.
#[derive(Clone, Copy, Default)]
struct Ancestry {
    /// Whether it is an item of a list that preserves unknown fields.
    list_preserves: bool,
    /// Whether anything around it preserves unknown fields. A server-side apply then accepts them at
    /// any depth, although they are stored only where they are preserved.
    any_preserves: bool,
}

impl Decoder<'_, '_> {
    fn visit(
        &mut self,
        value: &Value,
        schema: Option<Schema>,
        ancestry: Ancestry,
        at: &Position,
    ) -> Result<(), Stop> {
        if self.decoding == Decoding::ServerSideApply
            && let Some(schema) = schema
            && !fits_typed_value(value, schema)
        {
            return self.refuse_type(value, schema.declared_type(), at);
        }
        let preserves = schema.is_some_and(Schema::preserves_unknown_fields);
        let ancestry = Ancestry {
            list_preserves: ancestry.list_preserves || preserves,
            any_preserves: ancestry.any_preserves || preserves,
        };
        match value {
            Value::Object(fields) => self.visit_fields(fields, schema, ancestry, at),
            Value::Array(items) => self.visit_items(items, schema, ancestry, at),
            _ => Ok(()),
        }
    }

    fn visit_fields(
        &mut self,
        fields: &Map<String, Value>,
        schema: Option<Schema>,
        ancestry: Ancestry,
        at: &Position,
    ) -> Result<(), Stop> {
        let keeps_any_key =
            schema.is_some_and(|schema| schema.keyword("additionalProperties").is_boolean());
        let inherited = Ancestry {
            list_preserves: false,
            ..ancestry
        };
        for (key, field) in fields {
            let at = at.field(key);
            match (key.as_str(), schema.and_then(|schema| schema.child(key))) {
                ("apiVersion" | "kind" | "metadata", _)
                    if schema.is_some_and(Schema::is_resource) => {}
                (_, child) if child.is_some() || keeps_any_key => {
                    self.visit(field, child, inherited, &at)?;
                }
                _ if ancestry.list_preserves || !self.is_pruned => {}
                _ => self.unknown_field(key, field, schema, ancestry, &at)?,
            }
        }
        Ok(())
    }

    fn visit_items(
        &mut self,
        items: &[Value],
        schema: Option<Schema>,
        ancestry: Ancestry,
        at: &Position,
    ) -> Result<(), Stop> {
        let list_type = schema.map_or(&ListType::Atomic, Schema::list_type);
        let item_schema = schema.and_then(Schema::items);
        for (index, item) in items.iter().enumerate() {
            let at = at.item(index, item, list_type);
            if self.decoding == Decoding::ServerSideApply
                && let Some(item_schema) = item_schema
            {
                self.check_identity(item, item_schema, list_type, &at)?;
            }
            self.visit(item, item_schema, ancestry, &at)?;
        }
        Ok(())
    }

    /// Refuses an item that a server-side apply cannot tell from the others.
    fn check_identity(
        &mut self,
        item: &Value,
        schema: Schema,
        list_type: &ListType,
        at: &Position,
    ) -> Result<(), Stop> {
        match (list_type, item) {
            (ListType::Atomic, _) => Ok(()),
            (_, Value::Null) => {
                let complaint =
                    "cannot be null (a server-side apply merges this list by its items)";
                self.findings
                    .refuse(&at.path(), complaint, "Remove the item.")
            }
            (ListType::Set, Value::Object(_) | Value::Array(_))
                if fits_typed_value(item, schema) =>
            {
                let complaint = format!(
                    "cannot be {} (a server-side apply takes only strings, numbers and booleans in a set)",
                    display_value(item)
                );
                let remedy = "Deploy this object with a client-side apply, or change the list's x-kubernetes-list-type in the CRD.";
                self.findings.refuse(&at.path(), &complaint, remedy)
            }
            (ListType::Map(keys), Value::Object(fields)) => {
                let is_missing =
                    |key: &&String| !fields.contains_key(*key) && schema.default_of(key).is_none();
                keys.iter().filter(is_missing).try_for_each(|key| {
                    let complaint = "is missing (the CRD identifies the list's items by it)";
                    self.findings
                        .refuse(&at.field(key).path(), complaint, "Set the field.")
                })
            }
            _ => Ok(()),
        }
    }

    fn refuse_type(
        &mut self,
        value: &Value,
        wanted: SchemaType,
        at: &Position,
    ) -> Result<(), Stop> {
        let problem = Problem::Type(wanted);
        let (complaint, remedy) = (problem.complaint(value), problem.remedy(value));
        self.findings.refuse(&at.path(), &complaint, remedy)
    }

    /// Reports a field that the API server would not store.
    fn unknown_field(
        &mut self,
        key: &str,
        value: &Value,
        parent: Option<Schema>,
        ancestry: Ancestry,
        at: &Position,
    ) -> Result<(), Stop> {
        let declares_fields = parent
            .is_some_and(|parent| parent.is_resource() || parent.properties().next().is_some());
        let is_refused = match self.decoding {
            Decoding::ServerSideApply => declares_fields && !ancestry.any_preserves,
            // A null only asks a patch to remove the field.
            Decoding::Strict => !value.is_null(),
            Decoding::Warn => false,
        };
        if is_refused {
            let remedy = remedy_for_unknown(key, parent, at);
            spend(0, "the schema", at)?;
            let complaint = "this field is unknown, because the CRD does not declare it";
            return self.findings.refuse(&at.path(), complaint, &remedy);
        }
        if !value.is_null() {
            self.findings.warn(|| {
                let complaint =
                    "the API server drops this field, because the CRD does not declare it";
                let remedy = remedy_for_unknown(key, parent, at);
                (at.path(), complaint.to_owned(), remedy)
            });
        }
        Ok(())
    }
}

/// Whether a server-side apply can convert a value to its declared type. It leaves integers, nulls
/// and most strings with a format to the schema.
fn fits_typed_value(value: &Value, schema: Schema) -> bool {
    let has_plain_format = || matches!(schema.keyword("format").as_str(), None | Some("" | "byte"));
    match (schema.declared_type(), value) {
        (_, Value::Null)
        | (SchemaType::Unspecified | SchemaType::IntOrString, _)
        | (SchemaType::Object, Value::Object(_))
        | (SchemaType::Array, Value::Array(_))
        | (SchemaType::Integer | SchemaType::Number, Value::Number(_))
        | (SchemaType::Boolean, Value::Bool(_))
        | (SchemaType::String, Value::String(_)) => true,
        (SchemaType::String, Value::Number(_) | Value::Bool(_)) => !has_plain_format(),
        _ => false,
    }
}

/// What to do about an unknown field. It suggests a similar name, as far as the budget lasts.
fn remedy_for_unknown(key: &str, parent: Option<Schema>, at: &Position) -> String {
    let names = parent.into_iter().flat_map(Schema::properties);
    let affordable = names.map(|(name, _)| name).take_while(|name| {
        let comparisons = name.len() * key.len().min(MAX_NAME_BYTES);
        spend(1 + comparisons / COMPARISONS_PER_STEP, "the schema", at).is_ok()
    });
    let general = "Remove the field, or first apply a CRD that has it. Helm does not upgrade the CRDs in crds/.";
    match nearest(key, affordable) {
        Some(name) => format!("Did you mean {}?", quoted(&truncate(name, MAX_NAME_BYTES))),
        None => general.to_owned(),
    }
}
