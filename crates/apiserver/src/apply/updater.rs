//! The writes that a client can make, and how each moves fields between their managers.

use std::rc::Rc;
use std::{fmt, mem};

use field_guard_manifests::error::{Error, Result};
use field_guard_policy::names::LAST_APPLIED;
use field_guard_policy::quote::quoted;
use serde_json::{Value, json};

use super::list_items::{self, RefusedItem};
use super::server_side::{self, PriorOwnership};
use super::typed::{self, Comparison};
use super::{inferred_schema, last_applied};
use crate::field_path::FieldPath;
use crate::json::ValueExt;
use crate::kinds::Kind;
use crate::managed_fields::{
    APPLY, FieldSet, MANAGED_FIELDS, ManagedFields, ManagedFieldsEntry, PathElement, UPDATE,
};
use crate::schema::{OwnedSchema, Schema};
use crate::storage::{self, Nulls, PostMutationSteps, SYSTEM_METADATA};

/// The manager that gets all fields of an object without `managedFields` when it is first applied.
const BEFORE_FIRST_APPLY: &str = "before-first-apply";
/// The default manager of `kubectl apply --server-side`, which takes over from client-side applies.
const KUBECTL: &str = "kubectl";

/// What a server-side apply does about a field that another manager owns with another value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnConflict {
    /// The apply fails.
    Fail,
    /// The applier takes the field over, as with `--force-conflicts`.
    Force,
}

/// A field that a server-side apply would change, and that another manager owns.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Conflict {
    /// The manager that owns the field.
    pub manager: String,
    /// The field.
    pub path: FieldPath,
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is owned by {}", self.path, quoted(&self.manager))
    }
}

/// Why a server-side apply has no result.
#[derive(Debug, thiserror::Error)]
pub enum ApplyError {
    /// The API server refuses it, because it changes other managers' fields and is not forced.
    #[error("the apply conflicts with other field managers: {}", join(.0))]
    Conflicts(Vec<Conflict>),
    /// The API server refuses it, because this list item repeats the key of an earlier one.
    #[error("the manifest has {0} twice, which a server-side apply refuses")]
    DuplicateKey(FieldPath),
    /// The API server refuses it, because this list has keys and one of its items is null.
    #[error("the manifest has a null item in {0}, which a server-side apply refuses")]
    NullItem(FieldPath),
    /// The kind's CRD cannot be used.
    #[error(transparent)]
    Crd(#[from] Error),
}

fn join(conflicts: &[Conflict]) -> String {
    let conflicts: Vec<_> = conflicts.iter().map(Conflict::to_string).collect();
    conflicts.join(", ")
}

/// The outcome of a write that the API server goes on to validate.
pub struct WriteResult {
    /// The object as it would be stored, with its defaults and its `managedFields`.
    pub object: Value,
    /// What to redo if a mutating policy changes the object.
    pub post_mutation: PostMutationSteps,
    /// Notes for the user, such as the fields that a CRD prunes.
    pub notes: Vec<String>,
}

/// The merge of a server-side apply, as it is if conflicts are forced.
pub(crate) struct Applied {
    /// The merged object with its `managedFields`, which has yet to be decoded.
    pub object: Value,
    /// The fields that it takes from other managers, unless the apply is forced.
    pub conflicts: Vec<Conflict>,
}

/// Writes objects of one kind as one field manager, and gives what the API server would store.
///
/// `live` is always the stored object, or null if there is none, in the API version of the write.
/// What the API server generates is left out: a `uid`, a new `resourceVersion` or `generation`, and
/// the `time` of a manager. Nothing is validated, and a built-in kind's status is not decoded.
#[derive(Clone, Copy)]
pub struct Updater<'a> {
    kind: Option<&'a Kind>,
    manager: &'a str,
    /// Empty for the object itself.
    subresource: &'a str,
}

impl<'a> Updater<'a> {
    /// An updater for a field manager. Objects of an unknown kind get no defaults, and their lists
    /// are atomic unless their `managedFields` show keys.
    pub fn new(kind: Option<&'a Kind>, manager: &'a str) -> Self {
        Updater {
            kind,
            manager,
            subresource: "",
        }
    }

    /// A server-side apply, which creates the object if there is none.
    pub fn apply(
        self,
        live: &Value,
        manifest: &Value,
        on_conflict: OnConflict,
    ) -> Result<WriteResult, ApplyError> {
        let refused = list_items::refused_by_apply(manifest, self.schema(live).root());
        match refused.into_iter().next() {
            Some(RefusedItem::Duplicate(path)) => return Err(ApplyError::DuplicateKey(path)),
            Some(RefusedItem::Null(list)) => return Err(ApplyError::NullItem(list)),
            None => {}
        }
        let applied = self.merge(live, manifest, on_conflict);
        if !applied.conflicts.is_empty() {
            return Err(ApplyError::Conflicts(applied.conflicts));
        }
        Ok(self.store_applied(live, applied.object)?)
    }

    /// Merges the manifest of a server-side apply, and moves its fields to this manager.
    pub(crate) fn merge(self, live: &Value, manifest: &Value, on_conflict: OnConflict) -> Applied {
        let schema = self.schema(live);
        let schema = schema.root();
        let empty = empty_object(schema);
        let old = if live.is_null() { &empty } else { live };
        let mut managers = ManagedFields::of(live).unwrap_or_default();
        if managers.entries().is_empty() {
            Updater::new(self.kind, BEFORE_FIRST_APPLY).track(&mut managers, &empty, old, schema);
        }

        let applier = ManagedFieldsEntry::new(self.manager, APPLY, manifest);
        let prior = PriorOwnership {
            applier: mem::take(&mut managers.entry_mut(&applier).fields),
            others: managers.all_fields(),
        };
        let mut merged = server_side::merge(old, manifest, &prior, schema);
        let comparison = Comparison::of(Some(old), Some(&merged), schema);
        let changed = self.ownable(comparison.changed);
        let conflicts = match on_conflict {
            OnConflict::Fail => self.conflicts(&managers, changed.clone(), live, schema),
            OnConflict::Force => Vec::new(),
        };
        managers.release(&changed);
        managers.release(&self.ownable(comparison.removed));
        let entry = managers.entry_mut(&applier);
        entry.fields = self.ownable(typed::to_field_set(manifest, schema));
        entry.api_version = applier.api_version;

        // The API server keeps the annotation current, so that a user can go back to client-side.
        if self.manager == KUBECTL && last_applied::read(&merged).is_some() {
            last_applied::write(&mut merged, manifest);
        }
        write_managers(&managers, live, &mut merged);
        Applied {
            object: merged,
            conflicts,
        }
    }

    /// Stores the merged object of a server-side apply.
    pub(crate) fn store_applied(self, live: &Value, merged: Value) -> Result<WriteResult> {
        self.store(live, merged, Nulls::Kept, |_| {})
    }

    /// Stores a whole object, and leaves the `managedFields` as they are.
    pub(crate) fn store_untracked(self, live: &Value, object: Value) -> Result<WriteResult> {
        self.store(live, object, Nulls::Pruned, |_| {})
    }

    /// Moves the fields of the matching entries in `live` to this manager's `Apply` entry, as a
    /// client does when it starts to apply server-side. Returns whether any entry matched.
    pub(crate) fn take_over(
        self,
        live: &mut Value,
        matches: fn(&ManagedFieldsEntry) -> bool,
    ) -> bool {
        let applier = ManagedFieldsEntry::new(self.manager, APPLY, live);
        let mut managers = ManagedFields::of(live).unwrap_or_default();
        let mut taken = managers.take_fields(|entry| {
            entry.subresource.is_empty() && !entry.is_same_manager(&applier) && matches(entry)
        });
        if taken.is_empty() {
            return false;
        }
        // kubectl keeps its annotation, under a manager of its own.
        taken.remove_subtree(&["metadata", "annotations", LAST_APPLIED]);
        if last_applied::read(live).is_some() {
            let mut annotations = FieldSet::default();
            annotations.insert(&["metadata", "annotations"].map(PathElement::field));
            taken.subtract(&annotations);
        }
        managers.entry_mut(&applier).fields.add(&taken);
        managers.write_to(live);
        true
    }

    /// A write of a whole object: a create, a PUT, or a patch that results in `object`.
    pub fn replace(self, live: &Value, object: Value) -> Result<WriteResult> {
        self.store(live, object, Nulls::Pruned, |object| {
            self.update_managed_fields(live, object)
        })
    }

    /// A write of a whole object to the `status` subresource. Only its status may differ from `live`.
    pub fn replace_status(mut self, live: &Value, object: Value) -> Result<WriteResult> {
        self.subresource = "status";
        self.replace(live, object)
    }

    /// Updates the `managedFields` of `object`, which replaces `live` and has its defaults.
    ///
    /// The manager takes each field that it adds or changes, and a removed field loses its owners.
    pub fn update_managed_fields(self, live: &Value, object: &mut Value) {
        let given = object.at(MANAGED_FIELDS);
        let is_reset = *given == json!([]) || *given == json!([{}]);
        let mut managers = match ManagedFields::parse(given) {
            _ if is_reset => ManagedFields::default(),
            Ok(given) if !given.entries().is_empty() => given,
            _ => ManagedFields::of(live).unwrap_or_default(),
        };
        let schema = self.schema(live);
        let schema = schema.root();
        if live.is_null() {
            self.track(&mut managers, &empty_object(schema), object, schema);
        } else if !managers.entries().is_empty() {
            // An object that has lost its managers is not tracked until it is next applied.
            self.track(&mut managers, live, object, schema);
        }
        write_managers(&managers, live, object);
    }

    /// Moves the fields that differ between two objects to this manager's `Update` entry.
    fn track(self, managers: &mut ManagedFields, old: &Value, new: &Value, schema: Schema) {
        let comparison = Comparison::of(Some(old), Some(new), schema);
        let changed = self.ownable(comparison.changed);
        managers.release(&changed);
        managers.release(&self.ownable(comparison.removed));
        if !changed.is_empty() {
            let mut writer = ManagedFieldsEntry::new(self.manager, UPDATE, new);
            writer.subresource = self.subresource.to_owned();
            managers.entry_mut(&writer).fields.add(&changed);
        }
    }

    /// The changed fields that other managers own.
    fn conflicts(
        self,
        others: &ManagedFields,
        mut changed: FieldSet,
        live: &Value,
        schema: Schema,
    ) -> Vec<Conflict> {
        // kubectl may change what it applied client-side, if nobody has changed that since. The API
        // server cannot work that out for an object with duplicate keys.
        if self.manager == KUBECTL
            && let Some(previous) = last_applied::read(live)
            && previous["apiVersion"] == live["apiVersion"]
            && list_items::refused_by_apply(live, schema).is_empty()
        {
            let drift = Comparison::of(Some(&previous), Some(live), schema);
            let mut untouched = typed::to_field_set(&previous, schema);
            untouched.subtract(&drift.changed);
            untouched.subtract(&drift.removed);
            changed.subtract(&untouched);
        }
        let conflicts = others.entries().iter().flat_map(|entry| {
            let paths = entry.fields.intersection(&changed).paths();
            paths.into_iter().map(|path| Conflict {
                manager: entry.manager.clone(),
                path,
            })
        });
        conflicts.collect()
    }

    /// The set without the fields that this write cannot own.
    fn ownable(self, mut fields: FieldSet) -> FieldSet {
        for name in ["apiVersion", "kind"] {
            fields.remove_subtree(&[name]);
        }
        for name in ["name", "namespace"].iter().chain(SYSTEM_METADATA) {
            fields.remove_subtree(&["metadata", name]);
        }
        if self.ignores_status() {
            fields.remove_subtree(&["status"]);
        }
        let mut containers = FieldSet::default();
        containers.insert(&[]);
        containers.insert(&[PathElement::field("metadata")]);
        fields.subtract(&containers);
        fields
    }

    /// Whether the status can be changed only through a subresource, which this write is not for.
    fn ignores_status(self) -> bool {
        let has_subresource = self.kind.is_some_and(|kind| kind.has_subresource("status"));
        has_subresource && self.subresource.is_empty()
    }

    /// Takes an object through the API server's steps: decoding, the field manager, and the registry.
    fn store(
        self,
        live: &Value,
        mut object: Value,
        nulls: Nulls,
        set_managers: impl FnOnce(&mut Value),
    ) -> Result<WriteResult> {
        let (mut post_mutation, mut notes) = (PostMutationSteps::default(), Vec::new());
        storage::copy_system_metadata(live, &mut object);
        if self.ignores_status() {
            object.copy_from(live, "status");
        }
        match self.kind {
            None => set_managers(&mut object),
            Some(kind) if live.is_null() => {
                let mut decoded = object.clone();
                storage::decode(&mut decoded, kind, nulls)?;
                set_managers(&mut decoded);
                notes.extend(storage::create(&mut object, kind, nulls)?.note());
                object.copy_from(&decoded, MANAGED_FIELDS);
            }
            Some(kind) => {
                // Decoding would drop the empty list by which a client resets the managers.
                let given_managers = object.unset(MANAGED_FIELDS);
                notes.extend(storage::decode(&mut object, kind, nulls)?.note());
                object.set(MANAGED_FIELDS, given_managers);
                set_managers(&mut object);
                post_mutation = PostMutationSteps::of_decoded(&object, kind);
                storage::prepare_for_update(&mut object, live, kind);
            }
        }
        Ok(WriteResult {
            object,
            post_mutation,
            notes,
        })
    }

    /// The kind's schema, or one that is inferred from the live object.
    pub(crate) fn schema(self, live: &Value) -> Rc<OwnedSchema> {
        match self.kind {
            Some(kind) => Rc::clone(kind.owned_schema()),
            None => Rc::new(inferred_schema::infer(live)),
        }
    }
}

/// Sets an object's `managedFields`. If nothing has moved, they stay spelt as in `live`.
fn write_managers(managers: &ManagedFields, live: &Value, object: &mut Value) {
    if ManagedFields::of(live).is_ok_and(|stored| stored == *managers) {
        object.copy_from(live, MANAGED_FIELDS);
    } else {
        managers.write_to(object);
    }
}

/// What a new object is compared with: Go's zero value for a built-in kind. Nobody owns the structs
/// and lists that are always encoded.
fn empty_object(schema: Schema) -> Value {
    let zero_field = |(name, schema): (&str, Schema)| {
        let field = schema.go_field().filter(|field| field.is_always_encoded)?;
        let zero = match schema.go_zero() {
            _ if field.is_pointer => Value::Null,
            Value::Object(_) => empty_object(schema),
            scalar => scalar,
        };
        Some((name.to_owned(), zero))
    };
    Value::Object(schema.properties().filter_map(zero_field).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::Catalog;

    fn service(spec: Value) -> Value {
        json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": spec})
    }

    fn apply(manager: &str, live: &Value, spec: Value) -> Result<Value, ApplyError> {
        let catalog = Catalog::built_in();
        let updater = Updater::new(catalog.find("", "Service"), manager);
        Ok(updater
            .apply(live, &service(spec), OnConflict::Fail)?
            .object)
    }

    fn port_numbers(service: &Value) -> Value {
        let ports = service.items("spec.ports").iter();
        ports.map(|port| port["port"].clone()).collect()
    }

    #[test]
    fn an_item_is_removed_when_its_last_owner_drops_it() {
        let ports = |numbers: &[u16]| {
            let ports: Vec<_> = numbers.iter().map(|port| json!({"port": port})).collect();
            json!({"ports": ports})
        };
        let live = apply("helm", &Value::Null, ports(&[80, 443])).unwrap();
        let live = apply("mesh", &live, ports(&[443])).unwrap();
        let live = apply("helm", &live, ports(&[80])).unwrap();
        assert_eq!(port_numbers(&live), json!([80, 443]));
        let live = apply("mesh", &live, json!({})).unwrap();
        assert_eq!(port_numbers(&live), json!([80]));
    }

    #[test]
    fn a_conflict_names_the_field_and_its_manager() {
        let named = |name| json!({"ports": [{"port": 80, "name": name}]});
        let live = apply("helm", &Value::Null, named("http")).unwrap();
        assert_eq!(
            apply("mesh", &live, named("www")).unwrap_err().to_string(),
            "the apply conflicts with other field managers: \
             spec.ports[port=80,protocol=TCP].name is owned by \"helm\""
        );
    }

    #[test]
    fn a_server_side_apply_refuses_duplicate_keys() {
        let spec = json!({"ports": [{"port": 80}, {"port": 80, "protocol": "TCP"}]});
        let Err(ApplyError::DuplicateKey(path)) = apply("helm", &Value::Null, spec) else {
            panic!("both ports have the same key");
        };
        assert_eq!(path.to_string(), "spec.ports[port=80,protocol=TCP]");
    }

    #[test]
    fn an_unknown_kind_has_the_list_keys_that_its_managers_show() {
        let size = json!({"f:disks": {r#"k:{"name":"a"}"#: {"f:size": {}}}});
        let entry = json!({"manager": "helm", "operation": "Apply", "fieldsV1": size});
        let live =
            json!({"metadata": {"managedFields": [entry]}, "disks": [{"name": "a", "size": 1}]});
        let mut resized = live.clone();
        resized["disks"][0]["size"] = 2.into();
        Updater::new(None, "editor").update_managed_fields(&live, &mut resized);
        let managers = ManagedFields::of(&resized).unwrap();
        let [editor] = managers.entries() else {
            panic!("{managers:?}");
        };
        assert_eq!(
            (&*editor.manager, editor.fields.to_fields_v1()),
            ("editor", size)
        );
    }
}
