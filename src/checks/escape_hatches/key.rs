//! Reads the key of an escape hatch's list item.

use crate::budget::{self, Work};
use crate::checks::ClashingKey;
use crate::settings::EscapeHatch;
use crate::value::scalar_text;
use crate::walk::IncomingItem;

/// The result of reading an item's key.
pub enum ItemKey<'a> {
    /// The item has this key.
    Known(ClashingKey<'a>),
    /// The item has no key, and so passes nothing through.
    Absent,
    /// The key is not a scalar, or the item is a map and the entry has no `keyField`.
    Unreadable,
}

/// Reads the key of a list item.
pub fn item_key<'a>(entry: &EscapeHatch, item: IncomingItem<'a>) -> ItemKey<'a> {
    let value = item.value;
    let key = match (&entry.key_field, value.as_str()) {
        (_, Some(text)) => {
            let key = before_value(text);
            // base64 ends in `=` too, and may start with a dash.
            let has_value = text.trim_end_matches('=').len() > key.len();
            Some(ClashingKey {
                text: key.into(),
                is_a_name: key.starts_with('-') && has_value,
            })
        }
        (Some(field), _) if value.is_map() => {
            budget::spend(Work::Read(field.len()));
            let key = value.get(field).or_else(|| value.at(field.split('.')));
            match key.filter(|key| !key.is_null()) {
                Some(key) => scalar_text(key).map(ClashingKey::name),
                None => return ItemKey::Absent,
            }
        }
        _ => scalar_text(value).map(|text| ClashingKey {
            text,
            is_a_name: false,
        }),
    };
    key.map_or(ItemKey::Unreadable, ItemKey::Known)
}

/// The part before the first `=`: `--flag=value` has the key `--flag`.
pub fn before_value(text: &str) -> &str {
    let length = text.bytes().take_while(|byte| *byte != b'=').count();
    budget::spend(Work::Read(length / 2));
    text.get(..length).unwrap_or(text)
}
