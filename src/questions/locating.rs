//! Where in an object a violation's path leads.

use serde_json::Value;

use crate::path::{Keys, Path, Step};
use crate::settings::{Crumb, Location};

impl Path {
    /// The first place that the path selects, or the nearest one above it that the object has.
    pub fn nearest_in(&self, object: &Value) -> Location {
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
        let written = field.split('.').try_fold(item, |value, key| value.get(key));
        (written.zip(wanted.as_ref())).is_none_or(|(value, wanted)| text_of(value) == *wanted)
    })
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}
