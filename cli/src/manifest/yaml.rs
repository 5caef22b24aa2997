//! Prints objects as a person would have written them.

use field_guard_policy::internal::text::is_invisible;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::input::{Content, Tree};

/// Keys in the order in which people expect them. Any others follow, by name.
const FIRST_KEYS: [&str; 15] = [
    "apiVersion",
    "apiGroup",
    "kind",
    "metadata",
    "module",
    "mutating",
    "backgroundAudit",
    "matchPolicy",
    "apiGroups",
    "apiVersions",
    "resources",
    "operations",
    "rules",
    "contextAwareResources",
    SETTINGS,
];
const SETTINGS: &str = "settings";

/// The objects as one stream, with `settings` as each policy's settings.
pub fn documents(objects: &[Value], settings: &Tree) -> Result<String, serde_saphyr::ser::Error> {
    let documents = objects.iter().map(|value| {
        // Block scalars are where YAML readers disagree the most.
        let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
        serde_saphyr::to_string_with_options(&Generated { value, settings }, options)
    });
    let documents = documents.collect::<Result<Vec<_>, _>>()?;
    Ok(with_invisible_escaped(&documents.join("---\n")))
}

/// A value from Kubernetes' or Kubewarden's types, which also give what nobody has set.
struct Generated<'a> {
    value: &'a Value,
    settings: &'a Tree,
}

impl Serialize for Generated<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let inner = |value| Generated { value, ..*self };
        match self.value {
            Value::Array(items) => serializer.collect_seq(items.iter().map(inner)),
            Value::Object(members) => {
                let mut members: Vec<_> = members.iter().collect();
                members
                    .sort_by_key(|(key, _)| FIRST_KEYS.iter().take_while(|it| it != key).count());
                let mut map = serializer.serialize_map(None)?;
                for (key, value) in members {
                    if key == SETTINGS {
                        map.serialize_entry(key, &Written(self.settings))?;
                    } else if !is_unset(value) {
                        map.serialize_entry(key, &inner(value))?;
                    }
                }
                map.end()
            }
            Value::String(text) => Text(text).serialize(serializer),
            scalar => scalar.serialize(serializer),
        }
    }
}

fn is_unset(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
}

/// A user's value, with its keys in the user's order.
struct Written<'a>(&'a Tree);

impl Serialize for Written<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0.content {
            Content::Scalar(Value::String(text)) => Text(text).serialize(serializer),
            Content::Scalar(value) => value.serialize(serializer),
            Content::List(items) => serializer.collect_seq(items.iter().map(|it| Written(it))),
            Content::Map(members) => {
                serializer.collect_map(members.iter().map(|it| (Text(&it.key), Written(&it.value))))
            }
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
struct Text<'a>(&'a str);

impl Serialize for Text<'_> {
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
