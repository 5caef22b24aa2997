//! Finds the fields that a settings [`Path`] selects in a JSON object.

use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{Location, LocationSegment};
use serde_json::Value;

use crate::json::ValueExt;

/// Every field of an object that a path selects, with its value.
pub fn all<'v>(path: &Path, object: &'v Value) -> Vec<(Location, &'v Value)> {
    let mut fields = Vec::new();
    collect(object, path.steps(), Location::default(), &mut fields);
    fields
}

/// The first field that a path selects, or else its nearest ancestor that the object has.
pub fn nearest(path: &Path, object: &Value) -> Location {
    let (mut value, mut location) = (object, Location::default());
    for step in path.steps() {
        let Some((segment, child)) = first_child(value, step) else {
            break;
        };
        location.0.push(segment);
        value = child;
    }
    location
}

/// Adds what `steps` select in `value`, which is at `location`, to `fields`.
fn collect<'v>(
    value: &'v Value,
    steps: &[Step],
    location: Location,
    fields: &mut Vec<(Location, &'v Value)>,
) {
    let Some((step, rest)) = steps.split_first() else {
        return fields.push((location, value));
    };
    for (key, member) in value.members() {
        if *step == Step::Every || matches!(step, Step::Field(glob) if glob.matches(key)) {
            collect(member, rest, location.clone().key(key), fields);
        }
    }
    for (index, item) in value.as_items().iter().enumerate() {
        let is_set = |field: &String| key_value(item, field).is_some();
        let steps_left = match step {
            // A field name applies to every item of a list.
            Step::Field(_) => steps,
            Step::Keyed(keys) if !keys.fields.iter().all(is_set) => continue,
            _ if may_select(step, index, item) => rest,
            _ => continue,
        };
        collect(item, steps_left, location.clone().index(index), fields);
    }
}

/// The first child of a value that a step selects.
fn first_child<'v>(value: &'v Value, step: &Step) -> Option<(LocationSegment, &'v Value)> {
    match step {
        // A wildcard names no child in particular.
        Step::Every | Step::Set => None,
        Step::Field(glob) => {
            let (key, member) = value.members().find(|(key, _)| glob.matches(key))?;
            Some((LocationSegment::Key(key.clone()), member))
        }
        _ => {
            let mut items = value.as_items().iter().enumerate();
            let (index, item) = items.find(|(index, item)| may_select(step, *index, item))?;
            Some((LocationSegment::Index(index), item))
        }
    }
}

/// Whether a step may select a list item. A key that the item omits may get the wanted value as a
/// default.
fn may_select(step: &Step, index: usize, item: &Value) -> bool {
    match step {
        Step::Field(_) | Step::Every | Step::Set => true,
        Step::Position(position) => index == *position,
        Step::Scalars(glob) => glob.matches(&scalar_text(item)),
        Step::Keyed(keys) => keys.fields.iter().zip(&keys.wanted).all(|(field, wanted)| {
            let values = key_value(item, field).zip(wanted.as_ref());
            values.is_none_or(|(value, wanted)| scalar_text(value) == *wanted)
        }),
    }
}

fn key_value<'v>(item: &'v Value, dotted_field: &str) -> Option<&'v Value> {
    let mut names = dotted_field.split('.');
    names.try_fold(item, |value, name| value.get(name))
}

fn scalar_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}
