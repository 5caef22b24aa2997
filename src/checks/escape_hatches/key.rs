//! The key that an item of a hatch passes through.

use std::borrow::Cow;

use crate::budget::{self, Work};
use crate::settings::EscapeHatch;
use crate::value::scalar_text;
use crate::walk::IncomingItem;

pub struct ClashingKey<'a> {
    pub text: Cow<'a, str>,
    /// False where the text may be a value or a part of one, which redaction has to hide.
    pub is_a_name: bool,
}

impl<'a> ClashingKey<'a> {
    pub fn name(text: Cow<'a, str>) -> Self {
        let is_a_name = true;
        ClashingKey { text, is_a_name }
    }
}

pub enum ItemKey<'a> {
    Known(ClashingKey<'a>),
    /// The item has no key, and so passes nothing through.
    Absent,
    Unreadable,
}

pub fn item_key<'a>(entry: &EscapeHatch, item: IncomingItem<'a>) -> ItemKey<'a> {
    let value = item.value;
    let key = match (&entry.key_field, value.text()) {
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
            match key.filter(|it| !it.is_null()) {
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

/// `--flag=value` has the key `--flag`.
pub fn before_value(text: &str) -> &str {
    let length = text.bytes().take_while(|byte| *byte != b'=').count();
    budget::spend(Work::Read(length / 2));
    text.get(..length).unwrap_or(text)
}
