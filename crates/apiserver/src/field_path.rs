//! The path to a field in an object, printed in the settings' path syntax.

use std::fmt::{self, Write};

use field_guard_policy::quote::quoted;
use serde_json::Value;

/// Room for the longest label key, as in the policy's denials.
const MAX_KEY_BYTES: usize = 320;
const MAX_PATH_BYTES: usize = 360;

/// The path to a field in an object or a schema, such as `spec.containers[name=app].image`.
///
/// Printing it escapes unprintable characters and truncates long keys, so it is safe in a message.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct FieldPath(Vec<PathSegment>);

/// One step of a [`FieldPath`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PathSegment {
    /// A field of a struct, or a key of a map.
    Field(String),
    /// The list item at this position.
    Index(usize),
    /// The list item whose key fields have these values.
    Keys(Vec<(String, String)>),
    /// The item of a set that has this value.
    Value(String),
    /// Every item of a list, or every value of a map.
    Any,
}

impl PathSegment {
    /// The segment for an item of a list of type `map`. `None` if a key is missing or not a scalar.
    pub fn keyed(item: &Value, keys: &[impl AsRef<str>]) -> Option<PathSegment> {
        let pairs = keys.iter().map(|key| {
            let value = match item.get(key.as_ref())? {
                Value::String(string) => string.clone(),
                scalar @ (Value::Number(_) | Value::Bool(_)) => scalar.to_string(),
                _ => return None,
            };
            Some((key.as_ref().to_owned(), value))
        });
        pairs.collect::<Option<_>>().map(PathSegment::Keys)
    }
}

impl FieldPath {
    /// Whether this is the path of the whole object.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Appends a segment.
    pub fn push(&mut self, segment: PathSegment) {
        self.0.push(segment);
    }

    /// Removes the last segment.
    pub fn pop(&mut self) {
        self.0.pop();
    }

    /// This path with one more segment.
    pub fn join(&self, segment: PathSegment) -> FieldPath {
        let mut path = self.clone();
        path.push(segment);
        path
    }

    /// The path as the subject of a sentence, where the root is "the object".
    pub fn name(&self) -> String {
        if self.is_root() {
            "the object".to_owned()
        } else {
            self.to_string()
        }
    }
}

impl FromIterator<PathSegment> for FieldPath {
    fn from_iter<I: IntoIterator<Item = PathSegment>>(segments: I) -> Self {
        FieldPath(segments.into_iter().collect())
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut path = String::new();
        for segment in &self.0 {
            match segment {
                PathSegment::Field(key) if !is_plain(key, KEY_PUNCTUATION) => {
                    // A bare star would be read as a glob.
                    write!(path, "[{}]", quote(key).replace('*', "\\*"))?
                }
                PathSegment::Field(key) if path.is_empty() => path.push_str(key),
                PathSegment::Field(key) => write!(path, ".{key}")?,
                PathSegment::Index(index) => write!(path, "[{index}]")?,
                PathSegment::Keys(pairs) => {
                    let pairs: Vec<_> = pairs.iter().map(format_pair).collect();
                    write!(path, "[{}]", pairs.join(","))?
                }
                PathSegment::Value(value) => {
                    write!(path, "[={}]", quote_unless_plain(value, VALUE_PUNCTUATION))?
                }
                PathSegment::Any => path.push_str("[*]"),
            }
        }
        f.write_str(&truncate(&path, MAX_PATH_BYTES))
    }
}

/// What needs no quotes in a key, besides letters and digits.
const KEY_PUNCTUATION: &str = "-_";
/// What needs no quotes in a value, besides letters and digits.
const VALUE_PUNCTUATION: &str = "-_./:";

fn format_pair((key, value): &(String, String)) -> String {
    let key = quote_unless_plain(key, KEY_PUNCTUATION);
    format!("{key}={}", quote_unless_plain(value, VALUE_PUNCTUATION))
}

fn is_plain(string: &str, punctuation: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || punctuation.contains(c);
    (1..=MAX_KEY_BYTES).contains(&string.len()) && string.chars().all(is_allowed)
}

fn quote_unless_plain(string: &str, punctuation: &str) -> String {
    if is_plain(string, punctuation) {
        string.to_owned()
    } else {
        quote(string)
    }
}

fn quote(string: &str) -> String {
    quoted(&truncate(string, MAX_KEY_BYTES))
}

/// The first `max_bytes` of a string, followed by an ellipsis if there is more.
pub fn truncate(string: &str, max_bytes: usize) -> String {
    if string.len() > max_bytes {
        format!("{}…", &string[..string.floor_char_boundary(max_bytes)])
    } else {
        string.to_owned()
    }
}
