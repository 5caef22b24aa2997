//! Converts a concrete field to the path that would select it in the settings.

use super::redaction::HiddenValues;
use crate::path::print::is_plain_key;
use crate::path::{KeyFields, KeySelector, Pairing, Path, Step};
use crate::quote::{just_over, shortened};
use crate::value::scalar_text;
use crate::walk::{ObjectField, Segment};

/// The path of a field. Keys longer than `key_limit` bytes are shortened.
pub fn path_of(field: &ObjectField<'_>, key_limit: usize, hidden: HiddenValues<'_>) -> Path {
    let cut = |key: &str| shortened_key(key, key_limit);
    from_root(field, &|field| step_to(field, &cut, hidden))
}

/// The path of a field, with a wildcard wherever a list item would be named by a value in it.
pub fn path_without_values(field: &ObjectField<'_>, key_limit: usize) -> Path {
    from_root(field, &|field| match field.segment() {
        Segment::Root => None,
        Segment::Key(key) => Some(Step::field(&shortened_key(key, key_limit))),
        Segment::Item { positions, pairing } => match pairing {
            Pairing::Keys(fields) if is_writable(fields) => Some(Step::Keyed(KeySelector {
                fields: fields.clone(),
                wanted: vec![None; fields.len()],
            })),
            Pairing::Value => Some(Step::Set),
            Pairing::Keys(_) | Pairing::Position => positions.new_or_old().map(Step::Position),
        },
    })
}

/// The path that consists of the steps to a field's ancestors, and to the field itself.
fn from_root(field: &ObjectField<'_>, step_to: &dyn Fn(&ObjectField<'_>) -> Option<Step>) -> Path {
    let mut steps: Vec<Step> = field.ancestors().filter_map(step_to).collect();
    steps.reverse();
    Path::from_steps(steps)
}

fn shortened_key(key: &str, limit: usize) -> String {
    shortened(just_over(key, limit).to_owned(), limit)
}

/// Whether a path can name these key fields. Those from `managedFields` may be any text.
fn is_writable(fields: &KeyFields) -> bool {
    let mut keys = fields.iter().flat_map(|name| name.split('.'));
    !fields.is_empty() && keys.all(is_plain_key)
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
    let item = field
        .values()
        .new_or_old()
        .filter(|_| is_writable(fields))?;
    let wanted = fields.iter().map(|name| {
        let value = item
            .at(name.split('.'))
            .filter(|key| hidden.covers(item) || !hidden.covers(*key))?;
        Some(Some(cut(&scalar_text(value)?)))
    });
    Some(KeySelector {
        fields: fields.clone(),
        wanted: wanted.collect::<Option<_>>()?,
    })
}
