//! Prints objects as a person would have written them.

use std::rc::Rc;

use field_guard_policy::internal::text::is_invisible;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_saphyr::LitStr;

use crate::input::{Content, Tree};

/// Keys in the order in which people expect them. Any others follow, by name.
const FIRST_KEYS: [&str; 22] = [
    "apiVersion",
    "apiGroup",
    "kind",
    "metadata",
    "name",
    "module",
    "policyServer",
    "mode",
    "mutating",
    "backgroundAudit",
    "failurePolicy",
    "timeoutSeconds",
    "matchPolicy",
    "namespaceSelector",
    "apiGroups",
    "apiVersions",
    "resources",
    "operations",
    "rules",
    "contextAwareResources",
    SETTINGS,
    "matchConditions",
];
const SETTINGS: &str = "settings";

/// An object, and the settings that are to stand in it if it is a policy.
pub struct Printed {
    pub object: Value,
    pub settings: Option<Rc<Tree>>,
}

impl Printed {
    pub fn without_settings(object: Value) -> Printed {
        let settings = None;
        Printed { object, settings }
    }
}

/// The objects as one stream.
pub fn documents(objects: &[Printed]) -> Result<String, serde_saphyr::ser::Error> {
    let documents = objects.iter().map(|it| {
        // Block scalars are where YAML readers disagree the most.
        let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
        let (value, settings) = (&it.object, it.settings.as_deref());
        serde_saphyr::to_string_with_options(&Generated { value, settings }, options)
    });
    let documents = documents.collect::<Result<Vec<_>, _>>()?;
    Ok(with_invisible_escaped(&documents.join("---\n")))
}

/// A value from Kubernetes' or Kubewarden's types, which also give what nobody has set.
struct Generated<'a> {
    value: &'a Value,
    settings: Option<&'a Tree>,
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
                    match (key.as_str(), value, self.settings) {
                        (SETTINGS, _, Some(settings)) => {
                            map.serialize_entry(key, &Written(settings))?
                        }
                        ("expression", Value::String(text), _) if is_safe_as_a_block(text) => {
                            map.serialize_entry(key, &LitStr(text))?;
                        }
                        _ if is_unset(value) => {}
                        _ => map.serialize_entry(key, &inner(value))?,
                    }
                }
                map.end()
            }
            Value::String(text) => Text(text).serialize(serializer),
            scalar => scalar.serialize(serializer),
        }
    }
}

/// Readers agree on lines of printable ASCII with no white space at the start or the end of the whole.
fn is_safe_as_a_block(text: &str) -> bool {
    text.trim() == text && text.bytes().all(|it| matches!(it, b'\n' | b' '..=b'~'))
}

fn is_unset(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
}

/// A user's value, with its keys in the user's order.
struct Written<'a>(&'a Tree);

impl Serialize for Written<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.content() {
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
