//! How paths, names and values from a request are shown: quoted, shortened or redacted.

use std::io;

use super::Effect;
use super::path::path_of;
use super::redaction::{HiddenValues, REDACTED, Redacted};
use crate::json::JsonRef;
use crate::path::Path;
use crate::quote::{printable, quoted_within, shortened};
use crate::settings::ObjectQuery;
use crate::walk::ObjectField;

/// The length that keys are shortened to if a path is too long, so that its end stays visible.
const BRIEF_KEY_BYTES: usize = 40;

/// Flux with `force` deletes and recreates an object whose denial contains one of these phrases.
const RECREATE_PHRASES: [&str; 2] = ["is immutable", "immutable field"];

/// The length limits and redaction for one violation's message.
pub struct MessageStyle<'a> {
    hidden: HiddenValues<'a>,
    key_bytes: usize,
    path_bytes: usize,
    value_bytes: usize,
}

impl<'a> MessageStyle<'a> {
    /// The style for a violation with this effect.
    pub fn new(effect: Effect, hidden: HiddenValues<'a>) -> Self {
        let (key_bytes, path_bytes, value_bytes) = match effect {
            // A denial has room for the longest label key.
            Effect::Deny => (320, 360, 100),
            // A warning has 256 bytes in all.
            Effect::Warn | Effect::Revert => (100, 140, 48),
        };
        MessageStyle {
            hidden,
            key_bytes,
            path_bytes,
            value_bytes,
        }
    }

    /// Whether the violation's own values are hidden.
    pub fn redacts(&self) -> bool {
        self.hidden.all
    }

    /// Shows the path of a field.
    pub fn path(&self, field: &ObjectField<'_>) -> String {
        let full = path_of(field, self.key_bytes, self.hidden).to_string();
        escape_recreate_phrases(if full.len() <= self.path_bytes {
            full
        } else {
            let brief = path_of(field, BRIEF_KEY_BYTES, self.hidden).to_string();
            shortened(brief, self.path_bytes)
        })
    }

    /// Shows a path from the settings.
    pub fn setting(&self, path: &Path) -> String {
        shortened(path.to_string(), self.value_bytes)
    }

    /// Shows a value from the settings, which is never hidden.
    pub fn literal(&self, value: JsonRef<'_>) -> String {
        let open = MessageStyle {
            hidden: HiddenValues::default(),
            ..*self
        };
        open.value(value)
    }

    /// Shows a value from the request, unless it is redacted.
    pub fn value(&self, value: JsonRef<'_>) -> String {
        let hidden = self.hidden;
        match value.as_str() {
            _ if hidden.all || hidden.covers(value) => REDACTED.to_owned(),
            Some(text) => self.name(text),
            None => {
                let json = start_of_json(&Redacted { value, hidden }, self.value_bytes);
                shortened(printable(&json), self.value_bytes)
            }
        }
    }

    /// Shows a string from the request, unless it is redacted.
    pub fn secret(&self, text: &str) -> String {
        if self.hidden.all || self.hidden.covers_text(text) {
            REDACTED.to_owned()
        } else {
            self.name(text)
        }
    }

    /// Shows the name of an object that a query has found, unless it may only be counted.
    pub fn listed_name(&self, name: &str, query: &ObjectQuery) -> Option<String> {
        let may_be_named = self.hidden.may_name_matches_of(query) && !self.hidden.covers_text(name);
        may_be_named.then(|| self.name(name))
    }

    /// Shows a key or a manager's name, which is never hidden.
    pub fn name(&self, text: &str) -> String {
        quoted_within(text, self.value_bytes)
    }
}

/// The start of a value as JSON. A value may be a megabyte long, so the rest is never written.
fn start_of_json(value: &Redacted<'_>, limit: usize) -> String {
    // Room for one more character shows whether anything is missing.
    let mut buffer = io::Cursor::new(vec![0; limit + size_of::<char>()].into_boxed_slice());
    // The only possible error is that the buffer is full.
    let _ = serde_json::to_writer(&mut buffer, value);
    let written = buffer.get_ref().get(..buffer.position() as usize);
    let text = String::from_utf8_lossy(written.unwrap_or_default());
    shortened(text.into_owned(), limit)
}

/// Escapes the space in each of [`RECREATE_PHRASES`]. They can only come from the request, and so
/// are in quotes, where an escape is valid.
pub fn escape_recreate_phrases(text: String) -> String {
    RECREATE_PHRASES.iter().fold(text, |text, phrase| {
        if text.contains(phrase) {
            text.replace(phrase, &phrase.replace(' ', "\\u0020"))
        } else {
            text
        }
    })
}
