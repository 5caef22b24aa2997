//! Converts a concrete field to the path that would select it in the settings.

use super::redaction::HiddenValues;
use crate::path::print::is_plain_key;
use crate::path::{KeyFields, KeySelector, Pairing, Path, Step};
use crate::quote::{just_over, shortened};
use crate::value::scalar_text;
use crate::walk::{ObjectField, Segment};

/// The path of a field. Keys longer than `key_limit` bytes are shortened.
pub fn path_of(field: &ObjectField<'_>, key_limit: usize, hidden: HiddenValues<'_>) -> Path {
    let cut = |key: &str| shortened(just_over(key, key_limit).to_owned(), key_limit);
    let mut steps: Vec<Step> = field
        .ancestors()
        .filter_map(|field| step_to(field, &cut, hidden))
        .collect();
    steps.reverse();
    Path::from_steps(steps)
}

/// The last step of a field's path. `cut` shortens a key.
fn step_to(
    field: &ObjectField<'_>,
    cut: &dyn Fn(&str) -> String,
    hidden: HiddenValues<'_>,
) -> Option<Step> {
    match field.segment() {
        Segment::Root => None,
        Segment::Key(key) => Some(Step::field(&cut(key))),
        Segment::Item { positions, pairing } => {
            let by_key = match pairing {
                Pairing::Keys(fields) => keys_of(field, fields, cut, hidden),
                // A set's items are values, which may have to be redacted.
                Pairing::Position | Pairing::Value => None,
            };
            by_key
                .map(Step::Keyed)
                .or(positions.new_or_old().map(Step::Position))
        }
    }
}

/// The keyed step for a list item. `None` if its key cannot be written in a path, or is itself
/// redacted.
fn keys_of(
    field: &ObjectField<'_>,
    fields: &KeyFields,
    cut: &dyn Fn(&str) -> String,
    hidden: HiddenValues<'_>,
) -> Option<KeySelector> {
    let item = field.values().new_or_old().filter(|_| !fields.is_empty())?;
    let wanted = fields.iter().map(|name| {
        let value = item
            .at(name.split('.'))
            .filter(|_| name.split('.').all(is_plain_key))
            .filter(|key| hidden.covers(item) || !hidden.covers(*key))?;
        Some(Some(cut(&scalar_text(value)?)))
    });
    Some(KeySelector {
        fields: fields.clone(),
        wanted: wanted.collect::<Option<_>>()?,
    })
}
