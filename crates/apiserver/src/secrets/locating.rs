//! Where in an object a path leads.

use serde_json::Value;

use field_guard_policy::path::{Keys, Path, Step};
use field_guard_policy::settings::{Crumb, Location};

pub trait PathLocating {
    /// The first place that the path selects, or the nearest one above it that the object has.
    fn nearest_in(&self, object: &Value) -> Location;

    /// Every place that the path selects and the object has, with its value.
    fn places_in<'v>(&self, object: &'v Value) -> Vec<(Location, &'v Value)>;
}

impl PathLocating for Path {
    fn nearest_in(&self, object: &Value) -> Location {
        let (mut value, mut location) = (object, Location::default());
        for step in self.steps() {
            let Some((crumb, child)) = first_child(value, step) else {
                break;
            };
            location.0.push(crumb);
            value = child;
        }
        location
    }

    fn places_in<'v>(&self, object: &'v Value) -> Vec<(Location, &'v Value)> {
        let mut places = Vec::new();
        collect_places(object, self.steps(), Location::default(), &mut places);
        places
    }
}

fn collect_places<'v>(
    value: &'v Value,
    steps: &[Step],
    at: Location,
    places: &mut Vec<(Location, &'v Value)>,
) {
    let Some((step, rest)) = steps.split_first() else {
        return places.push((at, value));
    };
    for (key, member) in value.as_object().into_iter().flatten() {
        if *step == Step::Every || matches!(step, Step::Field(glob) if glob.matches(key)) {
            collect_places(member, rest, at.clone().key(key), places);
        }
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        let steps_left = match step {
            // A field's step goes through a list.
            Step::Field(_) => Some(steps),
            Step::Every | Step::Set => Some(rest),
            Step::Position(position) => (index == *position).then_some(rest),
            Step::Scalars(glob) => glob.matches(&text_of(item)).then_some(rest),
            Step::Keyed(keys) => {
                let is_written = |field: &String| key_of(item, field).is_some();
                (keys.fields.iter().all(is_written) && has_keys(item, keys)).then_some(rest)
            }
        };
        if let Some(steps) = steps_left {
            collect_places(item, steps, at.clone().index(index), places);
        }
    }
}

fn first_child<'v>(value: &'v Value, step: &Step) -> Option<(Crumb, &'v Value)> {
    let item_that = |is_meant: &dyn Fn(usize, &Value) -> bool| {
        let mut items = value.as_array()?.iter().enumerate();
        let (index, item) = items.find(|(index, item)| is_meant(*index, item))?;
        Some((Crumb::Index(index), item))
    };
    match step {
        Step::Field(glob) => {
            let (key, member) = value.as_object()?.iter().find(|it| glob.matches(it.0))?;
            Some((Crumb::Key(key.clone()), member))
        }
        Step::Position(position) => item_that(&|index, _| index == *position),
        Step::Scalars(glob) => item_that(&|_, item| glob.matches(&text_of(item))),
        Step::Keyed(keys) => item_that(&|_, item| has_keys(item, keys)),
        // These mean no child in particular.
        Step::Every | Step::Set => None,
    }
}

/// An item that leaves a key out may get the wanted value as a default.
fn has_keys(item: &Value, keys: &Keys) -> bool {
    keys.fields.iter().zip(&keys.wanted).all(|(field, wanted)| {
        let written = key_of(item, field);
        (written.zip(wanted.as_ref())).is_none_or(|(value, wanted)| text_of(value) == *wanted)
    })
}

fn key_of<'v>(item: &'v Value, dotted: &str) -> Option<&'v Value> {
    dotted
        .split('.')
        .try_fold(item, |value, key| value.get(key))
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}
