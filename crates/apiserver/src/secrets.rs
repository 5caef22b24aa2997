//! Redacts secret values from text that no policy has written, such as the API server's errors.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use field_guard_policy::names::{LAST_APPLIED, is_its_own_namespace, split_api_version};
use field_guard_policy::path::Path;
use field_guard_policy::settings::LocationSegment::{self, Index, Key};
use field_guard_policy::settings::{Location, Redaction, RequestedType, TypeName};
use serde_json::{Value, json};

use crate::json::ValueExt;
use crate::locate;

/// What is shown in place of a secret value.
pub const REDACTED: &str = "<redacted>";
/// Any fragment of a value that is this long is redacted, since a message may truncate the value.
const MIN_FRAGMENT_BYTES: usize = 8;
/// A value shorter than this is redacted only where it is a whole word.
const MIN_SUBSTRING_BYTES: usize = 4;

/// The lists of containers in a Pod's spec.
const CONTAINERS: [&str; 3] = ["containers", "initContainers", "ephemeralContainers"];

/// Where the built-in kinds, and the custom kinds that follow them, keep a Pod's spec.
const POD_SPECS: [&str; 5] = [
    "spec",
    "spec.template.spec",
    "spec.jobTemplate.spec.template.spec",
    "template.spec",
    "data.spec.template.spec",
];

/// The redaction that hides the values of containers' environment variables, in any kind.
pub fn environment_values() -> Redaction {
    let paths = POD_SPECS.map(|pod| CONTAINERS.map(|list| format!("{pod}.{list}.env.value")));
    let written = json!({"apiGroups": ["*"], "kinds": ["*"], "paths": paths.concat()});
    serde_json::from_str(&written.to_string()).expect("these globs and paths are valid")
}

/// The fields of an object whose values no output may show: a Secret's data, the values of
/// containers' environment variables, what a rule redacts, and kubectl's last-applied copy of
/// those.
pub fn secret_fields<'v>(
    object: &'v Value,
    redactions: &[Redaction],
) -> Vec<(Location, &'v Value)> {
    let mut fields = Vec::new();
    if object["apiVersion"] == "v1" && object["kind"] == "Secret" {
        let top_level = |key: &str| Some((Location::default().key(key), object.get(key)?));
        fields.extend(["data", "stringData"].into_iter().filter_map(top_level));
    }
    for redaction in redactions {
        for path in redacted_paths(redaction, object) {
            fields.extend(locate::all(path, object));
        }
    }
    find_environment_values(object, &mut Vec::new(), &mut fields);
    let copy = object["metadata"]["annotations"].get(LAST_APPLIED);
    if let Some(copy) = copy.filter(|_| !fields.is_empty()) {
        fields.push((last_applied_location(), copy));
    }
    fields
}

/// The paths that a redaction hides in an object.
fn redacted_paths<'r>(redaction: &'r Redaction, object: &Value) -> &'r [Path] {
    let text = |pointer| object.pointer(pointer).and_then(Value::as_str);
    let (group, version) = split_api_version(text("/apiVersion").unwrap_or_default());
    let kind = text("/kind").unwrap_or_default();
    let name = text("/metadata/name").or_else(|| text("/metadata/generateName"));
    let namespace = if is_its_own_namespace(group, kind) {
        name
    } else {
        text("/metadata/namespace")
    };
    let type_name = TypeName {
        group,
        version,
        name: kind,
    };
    let [namespace, name] = [namespace, name].map(Option::unwrap_or_default);
    redaction.paths_in(RequestedType::Object(type_name), namespace, name)
}

fn last_applied_location() -> Location {
    let annotations = Location::default().key("metadata").key("annotations");
    annotations.key(LAST_APPLIED)
}

/// Collects the values of environment variables at any depth, since many kinds embed a Pod
/// template.
fn find_environment_values<'v>(
    value: &'v Value,
    at: &mut Vec<LocationSegment>,
    fields: &mut Vec<(Location, &'v Value)>,
) {
    if let [.., Key(list), Index(_), Key(env), Index(_), Key(key)] = &at[..]
        && CONTAINERS.contains(&list.as_str())
        && (env.as_str(), key.as_str()) == ("env", "value")
    {
        return fields.push((Location(at.clone()), value));
    }
    let members = value
        .members()
        .map(|(key, member)| (Key(key.clone()), member));
    let items = (0..).map(Index).zip(value.as_items());
    for (segment, child) in members.chain(items) {
        at.push(segment);
        find_environment_values(child, at, fields);
        at.pop();
    }
}

/// The secret values of some objects, in every spelling that a message is likely to use.
pub struct Secrets(Vec<String>);

impl Secrets {
    /// Collects the secret values of objects, and of their last-applied annotations.
    pub fn of<'v>(
        objects: impl IntoIterator<Item = &'v Value>,
        redactions: &[Redaction],
    ) -> Secrets {
        let mut secrets = Secrets(Vec::new());
        for object in objects {
            let annotation = object["metadata"]["annotations"][LAST_APPLIED].as_str();
            let applied = annotation.and_then(|text| serde_json::from_str::<Value>(text).ok());
            for version in applied.iter().chain([object]) {
                for (location, value) in secret_fields(version, redactions) {
                    if location.0.is_empty() {
                        secrets.add_content_of(value);
                    } else if location.0 != last_applied_location().0 {
                        secrets.add(value);
                    }
                }
            }
        }
        secrets
    }

    /// Adds the values of a whole object, except those that say which object it is.
    fn add_content_of(&mut self, object: &Value) {
        for (key, value) in object.members() {
            if !["apiVersion", "kind", "metadata"].contains(&key.as_str()) {
                self.add(value);
            }
        }
    }

    /// Adds every scalar in a value. A manifest may have a number or a map where a string belongs.
    fn add(&mut self, value: &Value) {
        match value {
            Value::Null => {}
            Value::Object(members) => members.values().for_each(|member| self.add(member)),
            Value::Array(items) => items.iter().for_each(|item| self.add(item)),
            Value::String(text) => {
                let decoded = BASE64_STANDARD.decode(text).ok();
                let decoded = decoded.and_then(|bytes| String::from_utf8(bytes).ok());
                for text in decoded.iter().chain([text]) {
                    let in_json = Value::from(text.as_str()).to_string();
                    self.0.push(in_json[1..in_json.len() - 1].to_owned());
                    self.0.push(text.trim().to_owned());
                }
                self.0.push(BASE64_STANDARD.encode(text));
            }
            scalar => self.0.push(scalar.to_string()),
        }
    }

    /// The text with each secret value replaced by [`REDACTED`].
    pub fn redact(&self, text: &str) -> String {
        let is_hidden = self.hidden_bytes(text);
        let mut masked = String::new();
        let mut was_hidden = false;
        for (index, character) in text.char_indices() {
            match (was_hidden, is_hidden[index]) {
                (_, false) => masked.push(character),
                (false, true) => masked.push_str(REDACTED),
                (true, true) => {}
            }
            was_hidden = is_hidden[index];
        }
        masked
    }

    /// For each byte of a text, whether it is part of a secret value.
    fn hidden_bytes(&self, text: &str) -> Vec<bool> {
        let mut is_hidden = vec![false; text.len()];
        let mut fragment_starts: HashMap<&[u8], Vec<usize>> = HashMap::new();
        for (start, fragment) in text.as_bytes().windows(MIN_FRAGMENT_BYTES).enumerate() {
            fragment_starts.entry(fragment).or_default().push(start);
        }
        for value in self.0.iter().filter(|value| !value.is_empty()) {
            for fragment in value.as_bytes().windows(MIN_FRAGMENT_BYTES) {
                for start in fragment_starts.remove(fragment).unwrap_or_default() {
                    is_hidden[start..start + MIN_FRAGMENT_BYTES].fill(true);
                }
            }
            // A value that is cut short may have less than a fragment left.
            for (end, _) in text.match_indices('…') {
                let start = text[..end].rfind('"').map_or(end, |quote| quote + 1);
                if value.starts_with(&text[start..end]) {
                    is_hidden[start..end].fill(true);
                }
            }
            for (start, _) in text.match_indices(value.as_str()) {
                let end = start + value.len();
                let is_in_a_word = text[..start].ends_with(char::is_alphanumeric)
                    || text[end..].starts_with(char::is_alphanumeric);
                if value.len() >= MIN_SUBSTRING_BYTES || !is_in_a_word {
                    is_hidden[start..end].fill(true);
                }
            }
        }
        is_hidden
    }
}
