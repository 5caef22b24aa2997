//! How a write moves fields between their managers.

use std::collections::BTreeSet;

use serde_json::Value;

use super::apply;
use super::fields::{Entry, Field, names, value_at};
use crate::kinds::Kind;
use crate::stored::{Layout, Update};

pub struct Writer<'a> {
    pub manager: &'a str,
    pub kind: Option<&'a Kind>,
    /// The manifest, if the write is a server-side apply.
    pub applied: Option<Value>,
}

impl Writer<'_> {
    /// The object that a forced server-side apply makes of the stored one.
    pub fn apply(&mut self, stored: &Value, manifest: Value) -> Value {
        let mut object = stored.clone();
        apply::merge(&mut object, &manifest, &[], self.kind);
        let entries = Entry::all_of(stored).into_iter();
        let (own, others): (Vec<_>, Vec<_>) = entries.partition(|it| it.is(self.manager, "Apply"));
        for field in own.iter().flat_map(|it| &it.fields) {
            let holds_it = |other: &Entry| other.fields.contains(field) || other.owns_inside(field);
            if value_at(&manifest, field).is_none() && !others.iter().any(holds_it) {
                apply::remove(&mut object, field);
            }
        }
        self.applied = Some(manifest);
        object
    }

    /// A changed field goes to the writer alone, and an applied one that is unchanged is shared.
    /// `managedFields` that the change itself has written are left as they are.
    pub fn record(&self, Update { stored, incoming }: &mut Update) {
        let mut entries = Entry::all_of(stored);
        let is_given = incoming["metadata"]["managedFields"] != stored["metadata"]["managedFields"];
        if entries.is_empty() || is_given {
            return;
        }
        let operation = if self.applied.is_some() {
            "Apply"
        } else {
            "Update"
        };
        let (mut lost, mut taken) = (BTreeSet::new(), BTreeSet::new());
        for field in entries.iter().flat_map(|it| &it.fields) {
            let (old, new) = (value_at(stored, field), value_at(incoming, field));
            let applied = self.applied.as_ref().map(|it| value_at(it, field));
            // An apply is compared as it is spelt, so `0.5` takes a field that has `500m`.
            let differs = old != new || applied.flatten().is_some_and(|it| Some(it) != old);
            let is_changed = differs && (new.is_none() || !self.is_container(field, old, &entries));
            if is_changed {
                lost.insert(field.clone());
            }
            let is_written = applied.map_or(is_changed, |it| it.is_some());
            if is_written && new.is_some() {
                taken.insert(field.clone());
            }
        }
        let before = Vec::from_iter(entries.iter().map(Entry::to_json));
        for entry in &mut entries {
            entry.fields.retain(|it| !lost.contains(it));
        }
        match entries.iter_mut().find(|it| it.is(self.manager, operation)) {
            // An apply lets go of all that it does not name.
            Some(own) if self.applied.is_some() => own.fields = taken,
            Some(own) => own.fields.extend(taken),
            None if taken.is_empty() => {}
            None => {
                let mut own = Entry::new(self.manager, operation, incoming);
                own.fields = taken;
                entries.push(own);
            }
        }
        let after = Vec::from_iter(entries.iter().map(Entry::to_json));
        if after != before {
            incoming["metadata"]["managedFields"] = after.into();
        }
    }

    /// Whether a field stays with its owners when something in it changes.
    fn is_container(&self, field: &Field, value: Option<&Value>, entries: &[Entry]) -> bool {
        let is_an_item = field.last().is_none_or(|it| !it.starts_with("f:"));
        let has_parts = match (Layout::declared(&names(field), self.kind), value) {
            (Some(layout), Some(Value::Object(_) | Value::Array(_))) => layout != Layout::Whole,
            (None, Some(Value::Object(members))) => members.is_empty(),
            _ => false,
        };
        is_an_item || has_parts || entries.iter().any(|it| it.owns_inside(field))
    }
}
