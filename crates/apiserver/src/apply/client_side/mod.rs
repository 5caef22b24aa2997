//! The patches of kubectl's client-side apply and of Helm, as they are created and then applied.
//!
//! A built-in kind gets a strategic merge patch. That is built and applied step by step, as in
//! Kubernetes, because its faults with repeated merge keys follow from those steps. Any other kind
//! gets a JSON merge patch, which replaces every list.

mod diff;
mod go_sort;
mod json_merge;
mod merge;
mod mistakes;

use serde_json::{Map, Value};

use crate::field_path::{FieldPath, PathSegment};
use crate::schema::Schema;
use diff::{Diff, Differences};
use merge::Target;

pub(crate) use mistakes::{Damage, MergeMistake};

/// The key that marks a list item for deletion, or a map for replacement.
const DIRECTIVE: &str = "$patch";
/// The key that lists the only fields that a union keeps.
const RETAIN_KEYS: &str = "$retainKeys";
/// The prefix of the key that gives a list's order.
const SET_ORDER: &str = "$setElementOrder/";
/// The prefix of the key that lists the values to delete from a set.
const DELETE_FROM_SET: &str = "$deleteFromPrimitiveList/";

/// The program that creates a patch.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Client {
    /// `kubectl apply`, and the tools that embed it.
    Kubectl,
    /// Helm, when it does not apply server-side.
    Helm,
}

/// The result of a patch.
pub(crate) struct Patched {
    /// The patched object, which has yet to be decoded and defaulted.
    pub object: Value,
    /// The list items that are not as the manifest has them.
    pub mistakes: Vec<MergeMistake>,
}

/// A patch that cannot be created or applied.
pub(crate) struct PatchError {
    /// The cause.
    pub fault: PatchFault,
    /// The path to the cause, from the inside out.
    reversed_path: Vec<PathSegment>,
}

/// Why a strategic merge patch fails.
pub(crate) enum PatchFault {
    /// The patch has two items with one key, and the manifest has another changed item between them.
    Order,
    /// An item of a list lacks this merge key.
    NoMergeKey(String),
    /// Helm's Go type lacks a field, whose map or list differs between the manifests.
    UnknownField,
}

impl PatchError {
    /// The field, list or item that causes the failure.
    pub fn path(&self) -> FieldPath {
        self.reversed_path.iter().rev().cloned().collect()
    }

    /// Whether the cause is an item in a list of ports.
    pub fn is_in_ports(&self) -> bool {
        matches!(self.reversed_path.get(1), Some(PathSegment::Field(name)) if name == "ports")
    }

    fn in_field(mut self, name: &str) -> Self {
        self.reversed_path.push(PathSegment::Field(name.to_owned()));
        self
    }

    fn in_item(mut self, key: &str, value: &Value) -> Self {
        let text = value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned);
        self.reversed_path
            .push(PathSegment::Keys(vec![(key.to_owned(), text)]));
        self
    }
}

impl From<PatchFault> for PatchError {
    fn from(fault: PatchFault) -> Self {
        PatchError {
            fault,
            reversed_path: Vec::new(),
        }
    }
}

/// Patches a live object with the change from the manifest `previous`, which may be null, to `manifest`.
pub(crate) fn patch(
    live: &Value,
    previous: &Value,
    manifest: &Value,
    schema: Schema,
    client: Client,
) -> Result<Patched, PatchError> {
    let (mut object, mut mistakes) = (live.clone(), Vec::new());
    // Helm has no Go type for an APIService.
    let is_strategic =
        schema.is_go_struct() && !(client == Client::Helm && schema.is_go_type("APIService"));
    if !is_strategic {
        json_merge::merge(&mut object, previous, manifest, client);
        return Ok(Patched { object, mistakes });
    }
    let empty = Map::new();
    let [stored, before, now] =
        [live, previous, manifest].map(|value| value.as_object().unwrap_or(&empty));
    let mut changes = Diff::new(Differences::Changes, client);
    let mut deletions = Diff::new(Differences::Deletions, client);
    let changed = changes.of_maps(stored, now, schema)?;
    let mut patch = deletions.of_maps(before, now, schema)?;
    merge::merge_maps(&mut patch, changed, schema, Target::Patch)?;
    if let Value::Object(fields) = &mut object {
        merge::merge_maps(fields, patch, schema, Target::Object)?;
    }
    if changes.has_met_duplicates || deletions.has_met_duplicates {
        mistakes = mistakes::find(&object, [live, previous, manifest], schema);
    }
    Ok(Patched { object, mistakes })
}

/// Removes the fields that are null, as kubectl does when a client-side apply creates an object.
pub(crate) fn remove_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(remove_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_nulls),
        _ => {}
    }
}

/// How a strategic merge patch tells the items of a list apart.
#[derive(Clone, Copy)]
enum MergeKey<'s> {
    /// By their values: the list is a set.
    Value,
    /// By one field, even if the list has more keys. So a port is known by its number alone.
    Field(&'s str),
}

impl<'s> MergeKey<'s> {
    /// The merge key of a list. `None` if a patch replaces the list.
    fn of(list: Schema<'s>) -> Option<Self> {
        let keys = list.list_type().keys()?;
        let key = keys
            .first()
            .map_or(MergeKey::Value, |key| MergeKey::Field(key));
        list.go_field()?.is_merged_by_patch.then_some(key)
    }

    /// An item's key, which is null if the item lacks the field.
    fn of_item(self, item: &Value) -> &Value {
        match self {
            MergeKey::Value => item,
            MergeKey::Field(name) => &item[name],
        }
    }
}
