//! Converts between values and field sets, as the `typed` package of structured-merge-diff does.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::managed_fields::{FieldSet, PathElement};
use crate::schema::Schema;

/// The parts of a value that can have owners of their own.
#[derive(Clone, Copy)]
pub(crate) enum Parts<'v> {
    /// None: it is a scalar, an atomic map or an atomic list.
    Atomic,
    /// The fields of a struct or a granular map.
    Fields(&'v Map<String, Value>),
    /// The items of a set, or of a list of type `map`.
    Items(&'v [Value]),
}

impl<'v> Parts<'v> {
    /// The parts of a value that has this schema.
    pub fn of(value: &'v Value, schema: Schema) -> Self {
        match value {
            Value::Object(fields) if !schema.is_atomic_map() => Parts::Fields(fields),
            Value::Array(items) if schema.list_type().keys().is_some() => Parts::Items(items),
            _ => Parts::Atomic,
        }
    }

    /// Whether there are no parts.
    pub fn is_empty(self) -> bool {
        match self {
            Parts::Atomic => true,
            Parts::Fields(fields) => fields.is_empty(),
            Parts::Items(items) => items.is_empty(),
        }
    }

    /// Each part, with the element that leads to it. `schema` is that of the whole value.
    pub fn iter(self, schema: Schema) -> impl Iterator<Item = (PathElement, &'v Value)> {
        let (fields, items) = match self {
            Parts::Atomic => (None, &[][..]),
            Parts::Fields(fields) => (Some(fields), &[][..]),
            Parts::Items(items) => (None, items),
        };
        let fields = fields.into_iter().flatten();
        let fields = fields.map(|(name, value)| (PathElement::field(name), value));
        fields.chain(items.iter().map(move |item| (item_key(item, schema), item)))
    }

    /// The parts by their elements. Only items with duplicate keys share one.
    fn grouped(self, schema: Schema) -> BTreeMap<PathElement, Vec<&'v Value>> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (element, part) in self.iter(schema) {
            groups.entry(element).or_default().push(part);
        }
        groups
    }
}

/// The schema of the part that an element leads to.
pub(crate) fn schema_of_part<'s>(schema: Schema<'s>, element: &PathElement) -> Schema<'s> {
    match element {
        PathElement::Field(name) => schema.field_or_untyped(name),
        _ => schema.items_or_untyped(),
    }
}

/// What identifies an item in a set or a list of type `map`.
///
/// An omitted key field counts as its default. One that is written as null or `""` does not, although
/// it gets that default when it is stored.
pub(crate) fn item_key(item: &Value, list: Schema) -> PathElement {
    key_of(item, list, |_| false)
}

/// What identifies an item of a built-in kind once it is stored.
pub(crate) fn stored_item_key(item: &Value, list: Schema) -> PathElement {
    key_of(item, list, |value| value.is_null() || value == "")
}

/// An item's key, with the default for each key field that is omitted or `is_unset`.
fn key_of(item: &Value, list: Schema, is_unset: fn(&Value) -> bool) -> PathElement {
    let keys = list.list_type().keys().unwrap_or_default();
    if keys.is_empty() {
        return PathElement::Value(item.to_string());
    }
    let schema = list.items_or_untyped();
    let key_field = |key: &String| {
        let written = item.get(key).filter(|value| !is_unset(value));
        let zero = || Some(schema.property(key)?.go_zero()).filter(|zero| !zero.is_null());
        let value = written
            .or_else(|| schema.default_of(key))
            .cloned()
            .or_else(zero)?;
        Some((key.clone(), value))
    };
    PathElement::Key(Value::Object(keys.iter().filter_map(key_field).collect()).to_string())
}

/// The fields that a manager owns after applying a value.
pub(crate) fn to_field_set(value: &Value, schema: Schema) -> FieldSet {
    let mut set = FieldSet::default();
    let parts = Parts::of(value, schema);
    // An empty map is a value, but an empty set or list of type `map` names nothing.
    if parts.is_empty() && !matches!(parts, Parts::Items(_)) {
        set.insert(&[]);
    }
    for (element, part) in parts.iter(schema) {
        // Items with duplicate keys are owned together, as one value.
        let mut child = match set.child(&element) {
            Some(_) => FieldSet::default(),
            None => to_field_set(part, schema_of_part(schema, &element)),
        };
        // A struct's field is owned only through what is in it. A map key or an item is owned itself.
        if !is_struct_field(schema, &element) {
            child.insert(&[]);
        }
        set.set_child(element, child);
    }
    set
}

/// The set, plus each struct field that has a member of the set in it.
pub(crate) fn with_struct_fields(set: &FieldSet, schema: Schema) -> FieldSet {
    let mut extended = FieldSet::default();
    if set.is_member() {
        extended.insert(&[]);
    }
    for (element, child) in set.children() {
        let mut child = with_struct_fields(child, schema_of_part(schema, element));
        if is_struct_field(schema, element) {
            child.insert(&[]);
        }
        extended.set_child(element.clone(), child);
    }
    extended
}

/// Whether an element is a declared field, and not a map key or a list item.
fn is_struct_field(schema: Schema, element: &PathElement) -> bool {
    matches!(element, PathElement::Field(name) if schema.field(name).is_some())
}

/// A value without the members of a set. A map or a list that this leaves empty becomes null.
pub(crate) fn remove(value: &Value, set: &FieldSet, schema: Schema) -> Value {
    let parts = Parts::of(value, schema);
    if matches!(parts, Parts::Atomic) {
        return value.clone();
    }
    let kept = parts.iter(schema).filter_map(|(element, part)| {
        let part = match set.child(&element) {
            None => part.clone(),
            Some(child) if child.is_member() => return None,
            Some(child) => remove(part, child, schema_of_part(schema, &element)),
        };
        Some((element, part))
    });
    let mut kept = kept.peekable();
    match kept.peek() {
        Some(_) => assemble(parts, kept),
        None => Value::Null,
    }
}

/// The part of a value that a set names. List items keep their key fields.
pub(crate) fn extract(value: &Value, set: &FieldSet, schema: Schema) -> Value {
    let parts = Parts::of(value, schema);
    if matches!(parts, Parts::Atomic) {
        return value.clone();
    }
    let named = parts.iter(schema).filter_map(|(element, part)| {
        let mut part = extract(part, set.child(&element)?, schema_of_part(schema, &element));
        if let Value::Object(fields) = &mut part {
            fields.extend(element.keys());
        }
        Some((element, part))
    });
    assemble(parts, named)
}

/// Builds a map or a list, whichever `original` is, from its parts.
fn assemble(original: Parts, parts: impl Iterator<Item = (PathElement, Value)>) -> Value {
    if matches!(original, Parts::Items(_)) {
        return parts.map(|(_, item)| item).collect();
    }
    let fields = parts.filter_map(|(element, value)| match element {
        PathElement::Field(name) => Some((name, value)),
        _ => None,
    });
    Value::Object(fields.collect())
}

/// The fields in which a new value differs from an old one.
#[derive(Default)]
pub(crate) struct Comparison {
    /// The fields that were added or got another value.
    pub changed: FieldSet,
    /// The fields that were removed.
    pub removed: FieldSet,
}

impl Comparison {
    /// Compares two values. `None` is a field that is absent.
    pub fn of(old: Option<&Value>, new: Option<&Value>, schema: Schema) -> Self {
        let mut comparison = Comparison::default();
        match (old, new) {
            _ if old == new => return comparison,
            (Some(old), Some(new)) if differ_only_in_parts(old, new, schema) => {}
            (_, Some(_)) => comparison.changed.insert(&[]),
            (_, None) => comparison.removed.insert(&[]),
        }
        let [mut old_parts, new_parts] = [old, new]
            .map(|value| Parts::of(value.unwrap_or(&Value::Null), schema).grouped(schema));
        for (element, new) in new_parts {
            let old = old_parts.remove(&element).unwrap_or_default();
            comparison.compare_part(element, &old, &new, schema);
        }
        for (element, old) in old_parts {
            comparison.compare_part(element, &old, &[], schema);
        }
        comparison
    }

    /// Compares what each side has under one element. Several values are items with duplicate keys.
    fn compare_part(&mut self, element: PathElement, old: &[&Value], new: &[&Value], of: Schema) {
        if old == new {
            return;
        }
        let [only_old, only_new] = [old, new].map(|values| match values {
            [value] => Some(*value),
            _ => None,
        });
        let mut part = Comparison::of(only_old, only_new, schema_of_part(of, &element));
        if new.len() > 1 {
            part.changed.insert(&[]);
        } else if old.len() > 1 {
            part.removed.insert(&[]);
        }
        self.changed.set_child(element.clone(), part.changed);
        self.removed.set_child(element, part.removed);
    }
}

/// Whether two unequal values are the same map or list with other parts. Null counts as an empty one.
fn differ_only_in_parts(old: &Value, new: &Value, schema: Schema) -> bool {
    match (Parts::of(old, schema), Parts::of(new, schema)) {
        (Parts::Fields(_), Parts::Fields(_)) | (Parts::Items(_), Parts::Items(_)) => true,
        (parts, _) if new.is_null() => !parts.is_empty(),
        (_, parts) if old.is_null() => !parts.is_empty(),
        _ => false,
    }
}
