//! The values of a server-side apply: what it names is merged in, and what it lets go of is removed.

use serde_json::Value;

use super::fields::{position, step_to_item};
use crate::kinds::Kind;
use crate::stored::Layout;

/// `names` lead to `target` from the object's root.
pub fn merge(target: &mut Value, manifest: &Value, names: &[&str], kind: Option<&Kind>) {
    match (Layout::of(manifest, names, kind), &mut *target, manifest) {
        (Layout::Members, Value::Object(_), _) => merge_members(target, manifest, names, kind),
        (Layout::Items(keys), Value::Array(items), Value::Array(named)) => {
            for item in named {
                match position(items, &step_to_item(item, &keys)) {
                    Some(index) => merge_members(&mut items[index], item, names, kind),
                    None => items.push(item.clone()),
                }
            }
        }
        _ => target.clone_from(manifest),
    }
}

fn merge_members(target: &mut Value, manifest: &Value, names: &[&str], kind: Option<&Kind>) {
    let (Some(members), Some(named)) = (target.as_object_mut(), manifest.as_object()) else {
        return;
    };
    for (name, value) in named {
        let member = members.entry(name).or_insert(Value::Null);
        merge(member, value, &[names, &[name]].concat(), kind);
    }
}

/// Also removes each map and list that this leaves empty.
pub fn remove(value: &mut Value, field: &[String]) {
    let Some((step, rest)) = field.split_first() else {
        return;
    };
    match (value, step.strip_prefix("f:")) {
        (Value::Object(members), Some(name)) => {
            let Some(member) = members.get_mut(name) else {
                return;
            };
            let was_empty = is_empty(member);
            remove(member, rest);
            if rest.is_empty() || (is_empty(member) && !was_empty) {
                members.remove(name);
            }
        }
        (Value::Array(items), None) => match position(items, step) {
            Some(index) if rest.is_empty() => drop(items.remove(index)),
            Some(index) if !is_key_of_item(rest, step) => remove(&mut items[index], rest),
            _ => {}
        },
        _ => {}
    }
}

fn is_empty(value: &Value) -> bool {
    value.as_object().is_some_and(|it| it.is_empty()) || value.as_array().is_some_and(Vec::is_empty)
}

/// An item that stays keeps its keys.
fn is_key_of_item(field: &[String], step_to_item: &str) -> bool {
    let keys = step_to_item.strip_prefix("k:").unwrap_or_default();
    let keys: Value = serde_json::from_str(keys).unwrap_or_default();
    matches!(field, [step] if step.strip_prefix("f:").is_some_and(|it| keys.get(it).is_some()))
}
