//! Finds the fields that a settings [`Path`] selects in a JSON object.

use field_guard_policy::path::{KeySelector, Path, Step};
use field_guard_policy::settings::{Location, LocationSegment};
use serde_json::Value;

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
        let Some((crumb, child)) = first_child(value, step) else {
            break;
        };
        location.0.push(crumb);
        value = child;
    }
    location
}

fn collect<'v>(
    value: &'v Value,
    steps: &[Step],
    location: Location,
    fields: &mut Vec<(Location, &'v Value)>,
) {
    let Some((step, rest)) = steps.split_first() else {
        return fields.push((location, value));
    };
    for (key, member) in value.as_object().into_iter().flatten() {
        if *step == Step::Every || matches!(step, Step::Field(glob) if glob.matches(key)) {
            collect(member, rest, location.clone().key(key), fields);
        }
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        let steps_left = match step {
            // A field name applies to every item of a list.
            Step::Field(_) => Some(steps),
            Step::Every | Step::Set => Some(rest),
            Step::Position(position) => (index == *position).then_some(rest),
            Step::Scalars(glob) => glob.matches(&scalar_text(item)).then_some(rest),
            Step::Keyed(keys) => {
                let is_set = |field: &String| key_value(item, field).is_some();
                (keys.fields.iter().all(is_set) && may_have_keys(item, keys)).then_some(rest)
            }
        };
        if let Some(steps) = steps_left {
            collect(item, steps, location.clone().index(index), fields);
        }
    }
}

fn first_child<'v>(value: &'v Value, step: &Step) -> Option<(LocationSegment, &'v Value)> {
    let find_item = |is_selected: &dyn Fn(usize, &Value) -> bool| {
        let mut items = value.as_array()?.iter().enumerate();
        let (index, item) = items.find(|(index, item)| is_selected(*index, item))?;
        Some((LocationSegment::Index(index), item))
    };
    match step {
        Step::Field(glob) => {
            let (key, member) = value
                .as_object()?
                .iter()
                .find(|(key, _)| glob.matches(key))?;
            Some((LocationSegment::Key(key.clone()), member))
        }
        Step::Position(position) => find_item(&|index, _| index == *position),
        Step::Scalars(glob) => find_item(&|_, item| glob.matches(&scalar_text(item))),
        Step::Keyed(keys) => find_item(&|_, item| may_have_keys(item, keys)),
        // A wildcard names no child in particular.
        Step::Every | Step::Set => None,
    }
}

/// Whether an item's keys match. A key that the item omits may get the wanted value as a default.
fn may_have_keys(item: &Value, keys: &KeySelector) -> bool {
    keys.fields.iter().zip(&keys.wanted).all(|(field, wanted)| {
        let values = key_value(item, field).zip(wanted.as_ref());
        values.is_none_or(|(value, wanted)| scalar_text(value) == *wanted)
    })
}

fn key_value<'v>(item: &'v Value, dotted_field: &str) -> Option<&'v Value> {
    let mut names = dotted_field.split('.');
    names.try_fold(item, |value, name| value.get(name))
}

fn scalar_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}
