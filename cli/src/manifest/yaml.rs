//! Prints objects as a person would have written them.

use std::rc::Rc;

use field_guard_policy::quote::is_invisible;
use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_saphyr::LitStr;

use field_guard_manifests::input::{Content, Tree};

/// The objects as one stream.
pub fn documents(objects: &[impl Serialize]) -> Result<String, serde_saphyr::ser::Error> {
    let documents = objects.iter().map(|object| {
        // Block scalars are where YAML readers disagree the most.
        let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
        serde_saphyr::to_string_with_options(object, options)
    });
    let documents = documents.collect::<Result<Vec<_>, _>>()?;
    Ok(with_invisible_escaped(&documents.join("---\n")))
}

/// A value that may hold a user's text, with its keys in alphabetical order.
pub struct Json(pub Value);

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Value::Array(items) => serializer.collect_seq(items.iter().cloned().map(Json)),
            Value::Object(members) => {
                let members = members.clone().into_iter();
                serializer.collect_map(members.map(|(key, value)| (Text(key), Json(value))))
            }
            Value::String(text) => Text(text.clone()).serialize(serializer),
            scalar => scalar.serialize(serializer),
        }
    }
}

/// Text that is printed as a block of lines, if that is safe.
pub struct Block(pub String);

impl Serialize for Block {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if is_safe_as_a_block(&self.0) {
            LitStr(&self.0).serialize(serializer)
        } else {
            Text(self.0.clone()).serialize(serializer)
        }
    }
}

/// Readers agree on lines of printable ASCII with no white space at the start or the end of the whole.
fn is_safe_as_a_block(text: &str) -> bool {
    text.trim() == text && text.bytes().all(|it| matches!(it, b'\n' | b' '..=b'~'))
}

/// A user's value, with its keys in the user's order.
#[derive(Clone)]
pub struct Written(pub Rc<Tree>);

impl Serialize for Written {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.content() {
            Content::Scalar(value) => Json(value.clone()).serialize(serializer),
            Content::List(items) => serializer.collect_seq(items.iter().cloned().map(Written)),
            Content::Map(members) => serializer.collect_map(
                (members.iter())
                    .map(|member| (Text(member.key.clone()), Written(member.value.clone()))),
            ),
        }
    }
}

/// The YAML writer escapes what YAML forbids, but not the other characters that hide or reorder text
/// for a reviewer.
fn is_left_raw(character: char) -> bool {
    let is_escaped =
        character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}');
    is_invisible(character) && !is_escaped
}

/// Text with a NUL before each character that the writer leaves raw. Only in double quotes is an
/// escape read, and a NUL is the one way to have a key put in those.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Text(pub String);

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let marked = self
            .0
            .chars()
            .flat_map(|it| [is_left_raw(it).then_some('\0'), Some(it)]);
        serializer.serialize_str(&marked.flatten().collect::<String>())
    }
}

/// Replaces each marked character, and the NUL before it, by the character's escape.
fn with_invisible_escaped(yaml: &str) -> String {
    const WRITTEN_NUL: &str = "\\0";
    let mut escaped = String::with_capacity(yaml.len());
    for character in yaml.chars() {
        match escaped
            .strip_suffix(WRITTEN_NUL)
            .filter(|_| is_left_raw(character))
        {
            Some(before) => {
                escaped.truncate(before.len());
                escaped.push_str(&match u32::from(character) {
                    code @ ..=0xffff => format!("\\u{code:04X}"),
                    code => format!("\\U{code:08X}"),
                });
            }
            None => escaped.push(character),
        }
    }
    escaped
}
