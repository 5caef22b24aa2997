//! Prints documents as YAML that reads the same to every parser, and to a reviewer.

use std::rc::Rc;

use field_guard_manifests::input::Tree;
use field_guard_policy::quote::is_invisible;
use granit_parser::{Event, Parser, ScanError};
use serde::{Serialize, Serializer};
use serde_saphyr::{DoubleQuoted, LitStr};

use crate::yaml_escape::escape_chars;

/// Why documents cannot be printed.
#[derive(Debug, thiserror::Error)]
pub enum PrintError {
    /// A value has no YAML form.
    #[error(transparent)]
    Serialize(#[from] serde_saphyr::ser::Error),
    /// The serializer's output could not be read back.
    #[error(transparent)]
    ReadBack(#[from] ScanError),
}

/// Serializes one document.
pub fn print(document: &impl Serialize) -> Result<String, PrintError> {
    escape_invisible(to_string(document)?)
}

fn to_string(value: &impl Serialize) -> Result<String, serde_saphyr::ser::Error> {
    // Block scalars are where YAML parsers disagree the most.
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    serde_saphyr::to_string_with_options(value, options)
}

/// Puts each scalar that has an invisible character in double quotes, and escapes that character.
///
/// The serializer escapes what YAML forbids, but not the other characters that can hide or reorder text
/// for a reviewer. It also has no way to force quotes on a key, so this works on its output.
fn escape_invisible(yaml: String) -> Result<String, PrintError> {
    let is_hidden = |character| character != '\n' && is_invisible(character);
    if !yaml.contains(is_hidden) {
        return Ok(yaml);
    }
    let (mut escaped, mut copied) = (String::new(), 0);
    for event in Parser::new_from_str(&yaml) {
        if let (Event::Scalar { value, .. }, span) = event?
            && let Some(range) = span.byte_range()
            && yaml[range.clone()].contains(is_hidden)
        {
            escaped += &yaml[copied..range.start];
            escaped += &escape_chars(to_string(&DoubleQuoted(value))?.trim_end(), is_hidden);
            copied = range.end;
        }
    }
    Ok(escaped + &yaml[copied..])
}

/// Serializes a string as a literal block, if every parser would read it back unchanged.
pub fn literal_block<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    // Parsers agree on lines of printable ASCII, with no white space at the start or end of the block.
    let is_printable = text.bytes().all(|byte| matches!(byte, b'\n' | b' '..=b'~'));
    if is_printable && text.trim() == text {
        LitStr(text).serialize(serializer)
    } else {
        serializer.serialize_str(text)
    }
}

/// A value that the user wrote, which is serialized with its keys in the user's order.
pub struct InSourceOrder(pub Rc<Tree>);

impl Serialize for InSourceOrder {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Tree::serialize(&self.0, serializer)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn invisible_characters_are_escaped_in_keys_and_values() {
        let document = json!({"a\u{200b}": ["\u{202e}b", "é"], "yes": "1:20"});
        assert_eq!(
            print(&document).unwrap(),
            "\"a\\u200B\":\n- \"\\u202Eb\"\n- é\n\"yes\": \"1:20\"\n"
        );
    }
}
