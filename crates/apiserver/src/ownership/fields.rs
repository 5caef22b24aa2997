//! The entries of `managedFields`, as sets of fields.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

/// The way from an object's root, in FieldsV1's steps: `f:spec`, `k:{"name":"app"}` or `v:"a"`.
pub type Field = Vec<String>;

const ITSELF: &str = ".";

pub struct Entry {
    /// All of it but `fieldsV1`.
    header: Value,
    pub fields: BTreeSet<Field>,
}

impl Entry {
    pub fn new(manager: &str, operation: &str, object: &Value) -> Entry {
        let header = json!({
            "manager": manager,
            "operation": operation,
            "apiVersion": object["apiVersion"],
            "fieldsType": "FieldsV1",
        });
        let fields = BTreeSet::new();
        Entry { header, fields }
    }

    pub fn all_of(object: &Value) -> Vec<Entry> {
        let written = object["metadata"]["managedFields"].as_array();
        let maps = written.into_iter().flatten().filter(|it| it.is_object());
        let entries = maps.map(|entry| {
            let mut fields = BTreeSet::new();
            flatten(&entry["fieldsV1"], &mut Vec::new(), &mut fields);
            let header = entry.clone();
            Entry { header, fields }
        });
        entries.collect()
    }

    pub fn is(&self, manager: &str, operation: &str) -> bool {
        self.header["manager"] == manager && self.header["operation"] == operation
    }

    pub fn owns_inside(&self, field: &Field) -> bool {
        let mut from_it = self.fields.range(field.clone()..).filter(|it| *it != field);
        from_it.next().is_some_and(|it| it.starts_with(field))
    }

    pub fn to_json(&self) -> Value {
        let mut set = json!({});
        for field in &self.fields {
            let place = field.iter().fold(&mut set, |set, step| &mut set[step]);
            *place = match self.owns_inside(field) {
                true => json!({ITSELF: {}}),
                false => json!({}),
            };
        }
        let mut entry = self.header.clone();
        entry["fieldsV1"] = set;
        entry
    }
}

fn flatten(set: &Value, at: &mut Field, fields: &mut BTreeSet<Field>) {
    for (step, inner) in set.as_object().into_iter().flatten() {
        if step == ITSELF {
            fields.insert(at.clone());
            continue;
        }
        at.push(step.clone());
        if inner.as_object().is_none_or(Map::is_empty) {
            fields.insert(at.clone());
        }
        flatten(inner, at, fields);
        at.pop();
    }
}

/// The step to an item of a list with these keys. With none, the list is a set.
pub fn step_to_item(item: &Value, keys: &[String]) -> String {
    if keys.is_empty() {
        return format!("v:{item}");
    }
    let member = |key: &String| Some((key.clone(), item.get(key)?.clone()));
    format!(
        "k:{}",
        Value::Object(keys.iter().filter_map(member).collect())
    )
}

/// The position of the item that a step names. A manifest may leave out a key that has a default.
pub fn position(items: &[Value], step: &str) -> Option<usize> {
    let (prefix, json) = step.split_once(':')?;
    let wanted: Value = serde_json::from_str(json).ok()?;
    let has_keys = |item: &Value, may_lack: bool| {
        let keys = || wanted.as_object().into_iter().flatten();
        keys().any(|(key, _)| item.get(key).is_some())
            && keys().all(|(key, value)| item.get(key).map_or(may_lack, |it| it == value))
    };
    match prefix {
        "v" => items.iter().position(|it| *it == wanted),
        "k" => (items.iter().position(|it| has_keys(it, false)))
            .or_else(|| items.iter().position(|it| has_keys(it, true))),
        _ => None,
    }
}

pub fn value_at<'v>(object: &'v Value, field: &[String]) -> Option<&'v Value> {
    (field.iter()).try_fold(object, |value, step| match step.strip_prefix("f:") {
        Some(name) => value.get(name),
        None => value.get(position(value.as_array()?, step)?),
    })
}

/// The names on the way to a field, without the steps into lists.
pub fn names(field: &[String]) -> Vec<&str> {
    Vec::from_iter(field.iter().filter_map(|it| it.strip_prefix("f:")))
}
