//! The path printer. The parser reads its output back.

use std::fmt;

use super::{Path, Step};
use crate::glob::Glob;
use crate::quote::{escaped, quoted};
use crate::value::is_label_map;

/// Whether a key can be written without quotes.
pub fn is_plain_key(key: &str) -> bool {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    !key.is_empty() && key.bytes().all(plain)
}

fn is_plain_value(value: &str) -> bool {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./:".contains(&byte);
    !value.is_empty() && value.bytes().all(plain)
}

fn is_plain_glob(glob: &Glob) -> bool {
    glob.literal_parts()
        .all(|part| part.is_empty() || is_plain_value(part))
        && glob.literal() != Some("")
}

fn quoted_glob(glob: &Glob) -> String {
    let parts = glob
        .literal_parts()
        .map(|part| escaped(part).replace('*', "\\*"));
    format!("\"{}\"", parts.collect::<Vec<_>>().join("*"))
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, step) in self.0.iter().enumerate() {
            match step {
                Step::Field(glob) => match glob.literal().filter(|key| is_plain_key(key)) {
                    Some(key) if index == 0 => f.write_str(key)?,
                    Some(key) if index + 1 == self.0.len() || !self.is_label_key(index) => {
                        write!(f, ".{key}")?
                    }
                    _ => write!(f, "[{}]", quoted_glob(glob))?,
                },
                Step::Every => f.write_str("[*]")?,
                Step::Position(position) => write!(f, "[{position}]")?,
                Step::Set => f.write_str("[=*]")?,
                Step::Scalars(glob) if is_plain_glob(glob) => write!(f, "[={glob}]")?,
                Step::Scalars(glob) => write!(f, "[={}]", quoted_glob(glob))?,
                Step::Keyed(keys) => {
                    let terms = keys.fields.iter().zip(&keys.wanted);
                    let terms = terms.map(|(field, wanted)| match wanted {
                        None => format!("{field}=*"),
                        Some(value) if is_plain_value(value) => format!("{field}={value}"),
                        Some(value) => format!("{field}={}", quoted(value)),
                    });
                    write!(f, "[{}]", terms.collect::<Vec<_>>().join(","))?
                }
            }
        }
        Ok(())
    }
}

impl Path {
    /// Whether the step at `index` follows `metadata.labels` or `metadata.annotations`, where a dot
    /// does not end a key.
    pub(super) fn is_label_key(&self, index: usize) -> bool {
        matches!(self.0.get(..index), Some([.., metadata, map])
            if is_label_map(metadata.literal_key(), map.literal_key()))
    }
}
