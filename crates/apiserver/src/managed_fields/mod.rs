//! `metadata.managedFields`: which field manager owns which fields of an object.

mod field_set;

use serde_json::{Value, json};

use crate::json::ValueExt;

pub use field_set::{FieldSet, InvalidManagedFields, PathElement};

/// Where an object has its entries.
pub(crate) const MANAGED_FIELDS: &str = "metadata.managedFields";
/// The `operation` of a server-side apply.
pub(crate) const APPLY: &str = "Apply";
/// The `operation` of any other write.
pub(crate) const UPDATE: &str = "Update";

/// The parsed `metadata.managedFields` of an object.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ManagedFields(Vec<ManagedFieldsEntry>);

/// The fields that one manager owns through one operation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ManagedFieldsEntry {
    /// The name of the field manager.
    pub manager: String,
    /// `Apply` for a server-side apply, and `Update` for any other write.
    pub operation: String,
    /// The subresource that was written. Empty for the object itself.
    pub subresource: String,
    /// The API version in which the fields are named.
    pub api_version: String,
    /// When the manager last changed the object. Empty in entries that were made offline.
    pub time: String,
    /// The fields that it owns.
    pub fields: FieldSet,
}

impl ManagedFields {
    /// Parses an object's `metadata.managedFields`. An object without them has no entries.
    pub fn of(object: &Value) -> Result<Self, InvalidManagedFields> {
        Self::parse(object.at(MANAGED_FIELDS))
    }

    /// Parses the value of `metadata.managedFields`.
    pub fn parse(entries: &Value) -> Result<Self, InvalidManagedFields> {
        match entries {
            Value::Null => Ok(ManagedFields::default()),
            Value::Array(entries) => {
                let entries = entries.iter().map(ManagedFieldsEntry::parse);
                entries.collect::<Result<_, _>>().map(ManagedFields)
            }
            _ => Err(InvalidManagedFields),
        }
    }

    /// Sets an object's `managedFields` as if each of these managers had applied its fields.
    pub fn set_appliers<'a>(
        object: &mut Value,
        appliers: impl IntoIterator<Item = (&'a str, FieldSet)>,
    ) {
        let entry = |(manager, fields)| ManagedFieldsEntry {
            fields,
            ..ManagedFieldsEntry::new(manager, APPLY, object)
        };
        ManagedFields(appliers.into_iter().map(entry).collect()).write_to(object);
    }

    /// The entries, in the object's order.
    pub fn entries(&self) -> &[ManagedFieldsEntry] {
        &self.0
    }

    /// The fields that have any owner.
    pub(crate) fn all_fields(&self) -> FieldSet {
        self.0.iter().map(|entry| &entry.fields).collect()
    }

    /// The entry of the same manager as `writer`, which is added if there is none.
    pub(crate) fn entry_mut(&mut self, writer: &ManagedFieldsEntry) -> &mut ManagedFieldsEntry {
        let mut entries = self.0.iter();
        let found = entries.position(|entry| entry.is_same_manager(writer));
        let index = found.unwrap_or_else(|| {
            self.0.push(writer.clone());
            self.0.len() - 1
        });
        &mut self.0[index]
    }

    /// Removes the matching entries, and returns the fields that they owned.
    pub(crate) fn take_fields(
        &mut self,
        matches: impl Fn(&ManagedFieldsEntry) -> bool,
    ) -> FieldSet {
        let taken: Vec<_> = self.0.extract_if(.., |entry| matches(entry)).collect();
        taken.iter().map(|entry| &entry.fields).collect()
    }

    /// Takes these fields from all their owners.
    pub(crate) fn release(&mut self, fields: &FieldSet) {
        for entry in &mut self.0 {
            entry.fields.subtract(fields);
        }
    }

    /// Sets an object's `metadata.managedFields`, without the entries that own nothing.
    pub(crate) fn write_to(&self, object: &mut Value) {
        let entries = self.0.iter().filter(|entry| !entry.fields.is_empty());
        let entries: Vec<_> = entries.map(ManagedFieldsEntry::to_json).collect();
        object.set(MANAGED_FIELDS, (!entries.is_empty()).then_some(entries));
    }
}

impl ManagedFieldsEntry {
    /// An entry that owns nothing yet, for a write of `object`.
    pub(crate) fn new(manager: &str, operation: &str, object: &Value) -> Self {
        ManagedFieldsEntry {
            manager: manager.to_owned(),
            operation: operation.to_owned(),
            api_version: object["apiVersion"].as_str().unwrap_or_default().to_owned(),
            ..ManagedFieldsEntry::default()
        }
    }

    /// Whether the fields were written by a server-side apply.
    pub fn is_apply(&self) -> bool {
        self.operation == APPLY
    }

    /// Whether the API server counts both as one manager. An applier is the same in all API versions.
    pub fn is_same_manager(&self, other: &Self) -> bool {
        self.manager == other.manager
            && self.operation == other.operation
            && self.subresource == other.subresource
            && (self.is_apply() || self.api_version == other.api_version)
    }

    fn parse(entry: &Value) -> Result<Self, InvalidManagedFields> {
        let string = |key: &str| match &entry[key] {
            Value::String(string) => Ok(string.clone()),
            Value::Null if entry.is_object() => Ok(String::new()),
            _ => Err(InvalidManagedFields),
        };
        Ok(ManagedFieldsEntry {
            manager: string("manager")?,
            operation: string("operation")?,
            subresource: string("subresource")?,
            api_version: string("apiVersion")?,
            time: string("time").unwrap_or_default(),
            fields: match &entry["fieldsV1"] {
                Value::Null => FieldSet::default(),
                fields => FieldSet::from_fields_v1(fields)?,
            },
        })
    }

    fn to_json(&self) -> Value {
        let mut entry = json!({"fieldsType": "FieldsV1", "fieldsV1": self.fields.to_fields_v1()});
        for (key, value) in [
            ("manager", &self.manager),
            ("operation", &self.operation),
            ("subresource", &self.subresource),
            ("apiVersion", &self.api_version),
            ("time", &self.time),
        ] {
            if !value.is_empty() {
                entry[key] = value.as_str().into();
            }
        }
        entry
    }
}
