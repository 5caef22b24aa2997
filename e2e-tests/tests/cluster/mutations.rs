//! Every small edit of a manifest: each field changed, removed and added.

use field_guard_e2e::cluster::Client;
use serde_json::{Value, json};

use crate::samples::group_path;

/// A manifest with one edit.
pub struct Mutation {
    /// What was done.
    pub edit: MutationEdit,
    /// Where it was done, as a JSON Pointer.
    pub pointer: String,
    /// The manifest after the edit.
    pub manifest: Value,
}

/// An edit of one field or list item.
#[derive(Clone, Debug, PartialEq)]
pub enum MutationEdit {
    /// Gives it another value.
    Change(Value),
    /// Removes it.
    Remove,
    /// Adds it with this value.
    Add(Value),
}

/// The fields that identify the object, and those that no manifest sets.
const NEVER_EDITED: [&str; 5] = [
    "/apiVersion",
    "/kind",
    "/status",
    "/metadata/name",
    "/metadata/namespace",
];
const ADDED_TO_METADATA: [&str; 2] = ["labels", "annotations"];
const NEW_WORD: &str = "other";

/// Every mutation of a manifest. The fields to add, and the values of enums, come from the server's
/// OpenAPI document.
pub fn of(client: &Client, manifest: &Value) -> Vec<Mutation> {
    let document = client
        .get(&format!("/openapi/v3/{}", group_path(manifest)))
        .succeeds();
    let schemas = OpenApiDocument(&document);
    let mut mutator = Mutator {
        schemas,
        manifest,
        mutations: Vec::new(),
    };
    mutator.visit("", manifest, schemas.of_kind(manifest));
    mutator.mutations
}

struct Mutator<'a> {
    schemas: OpenApiDocument<'a>,
    manifest: &'a Value,
    mutations: Vec<Mutation>,
}

impl<'a> Mutator<'a> {
    fn visit(&mut self, pointer: &str, value: &Value, schema: &'a Value) {
        let schema = self.schemas.resolved(schema);
        match value {
            Value::Object(members) => {
                for (key, member) in members {
                    let declared = schema["properties"].get(key);
                    self.visit_child(
                        pointer,
                        key,
                        member,
                        declared.unwrap_or(&schema["additionalProperties"]),
                    );
                }
                self.add_members(pointer, value, schema);
            }
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.visit_child(pointer, &index.to_string(), item, &schema["items"]);
                }
                self.add_items(pointer, items, &schema["items"]);
                if items.len() > 1 {
                    self.record(
                        pointer,
                        MutationEdit::Change(items.iter().rev().cloned().collect()),
                    );
                }
            }
            scalar => {
                for other in other_values(scalar, schema)
                    .into_iter()
                    .filter(|other| other != scalar)
                {
                    self.record(pointer, MutationEdit::Change(other));
                }
            }
        }
    }

    fn visit_child(&mut self, parent: &str, key: &str, value: &Value, schema: &'a Value) {
        let pointer = child(parent, key);
        if NEVER_EDITED.contains(&pointer.as_str()) {
            return;
        }
        if pointer != "/metadata" {
            self.record(&pointer, MutationEdit::Remove);
        }
        self.visit(&pointer, value, schema);
    }

    fn add_members(&mut self, pointer: &str, map: &Value, schema: &'a Value) {
        let declared = schema["properties"].as_object().into_iter().flatten();
        let declared = declared.map(|(key, schema)| (key.as_str(), schema));
        let free = schema
            .get("additionalProperties")
            .map(|schema| (NEW_WORD, schema));
        for (key, schema) in declared.chain(free) {
            let is_for_the_server =
                pointer.ends_with("/metadata") && !ADDED_TO_METADATA.contains(&key);
            let pointer = child(pointer, key);
            if map.get(key).is_none()
                && !is_for_the_server
                && !NEVER_EDITED.contains(&pointer.as_str())
            {
                for value in self.schemas.examples(schema) {
                    self.record(&pointer, MutationEdit::Add(value));
                }
            }
        }
    }

    fn add_items(&mut self, pointer: &str, items: &[Value], schema: &'a Value) {
        let pointer = child(pointer, &items.len().to_string());
        // A copy under another name is more often valid than an item that is made up.
        let named = items
            .first()
            .filter(|item| item["name"].is_string())
            .cloned();
        let copy = named.map(|mut item| {
            item["name"] = NEW_WORD.into();
            item
        });
        for item in copy.into_iter().chain([self.schemas.smallest(schema)]) {
            self.record(&pointer, MutationEdit::Add(item));
        }
    }

    fn record(&mut self, pointer: &str, edit: MutationEdit) {
        let operation = match &edit {
            MutationEdit::Change(value) => {
                json!({"op": "replace", "path": pointer, "value": value})
            }
            MutationEdit::Remove => json!({"op": "remove", "path": pointer}),
            MutationEdit::Add(value) => json!({"op": "add", "path": pointer, "value": value}),
        };
        let mut manifest = self.manifest.clone();
        json_patch::patch(&mut manifest, &[serde_json::from_value(operation).unwrap()]).unwrap();
        let pointer = pointer.to_owned();
        self.mutations.push(Mutation {
            edit,
            pointer,
            manifest,
        });
    }
}

fn child(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// Values near a scalar, in both directions where it has an order, and its type's zero.
fn other_values(scalar: &Value, schema: &Value) -> Vec<Value> {
    if let Some(listed) = schema["enum"].as_array() {
        return listed.clone();
    }
    match scalar {
        Value::Bool(value) => vec![(!value).into()],
        Value::Number(number) => match number.as_i64() {
            Some(whole) => vec![(whole + 1).into(), (whole - 1).into(), 0.into()],
            None => number
                .as_f64()
                .iter()
                .flat_map(|float| [json!(float * 2.0), json!(format!("{}m", float * 1000.0))])
                .collect(),
        },
        Value::String(_) if schema["format"] == "byte" => vec!["b3RoZXI=".into()],
        Value::String(text) => {
            let mut others = vec![json!(""), json!(format!("{text}x"))];
            others.extend(with_next_digit(text).map(Value::from));
            // RoleRef and others list their words only in their descriptions.
            others.extend(text.ends_with("Role").then(|| json!("ClusterRole")));
            others.extend(
                text.strip_suffix("Gi")
                    .map(|digits| json!(format!("{digits}Mi"))),
            );
            others.extend(text.eq("1024Mi").then(|| json!("1Gi")));
            others.extend(
                text.strip_suffix(":1")
                    .map(|image| json!(format!("{image}:latest"))),
            );
            others
        }
        _ => Vec::new(),
    }
}

/// The string with its last digit below 9 raised by one. That keeps the form of a quantity, an
/// address or a time. In a CIDR range, it raises the prefix length.
fn with_next_digit(text: &str) -> Option<String> {
    let at = text.rfind(|digit: char| ('0'..='8').contains(&digit))?;
    let next = char::from(text.as_bytes()[at] + 1);
    Some(format!("{}{next}{}", &text[..at], &text[at + 1..]))
}

#[derive(Clone, Copy)]
struct OpenApiDocument<'a>(&'a Value);

impl<'a> OpenApiDocument<'a> {
    fn of_kind(self, manifest: &Value) -> &'a Value {
        let mut all = self.0["components"]["schemas"]
            .as_object()
            .unwrap()
            .values();
        let is_of_kind = |schema: &&Value| {
            schema["x-kubernetes-group-version-kind"][0]["kind"] == manifest["kind"]
        };
        all.find(is_of_kind).expect("the kind has a schema")
    }

    fn resolved(self, schema: &'a Value) -> &'a Value {
        let reference = schema["$ref"]
            .as_str()
            .or(schema["allOf"][0]["$ref"].as_str());
        reference
            .and_then(|reference| self.0.pointer(&reference[1..]))
            .unwrap_or(schema)
    }

    /// Values for a new field: its zero, since Go often cannot tell that from absence, and others.
    fn examples(self, schema: &'a Value) -> Vec<Value> {
        let schema = self.resolved(schema);
        if let Some(listed) = schema["enum"].as_array() {
            return listed.clone();
        }
        let zero = match schema["type"].as_str() {
            Some("boolean") => json!(false),
            Some("integer") => json!(0),
            Some("string") => json!(""),
            Some("array") => json!([]),
            _ => json!({}),
        };
        let mut examples = vec![zero, self.smallest(schema)];
        examples.dedup();
        examples
    }

    /// The smallest value that is not a zero value. An object has its required fields, or else its
    /// first one.
    fn smallest(self, schema: &'a Value) -> Value {
        let schema = self.resolved(schema);
        if let Some(listed) = schema["enum"].as_array() {
            return listed[0].clone();
        }
        let member = |key: &str| (key.to_owned(), self.smallest(&schema["properties"][key]));
        match (schema["type"].as_str(), schema["format"].as_str()) {
            (Some("boolean"), _) => json!(true),
            (Some("string"), Some("byte")) => json!("b3RoZXI="),
            (Some("string"), Some("date-time")) => json!("2026-02-01T00:00:00.000000Z"),
            (Some("string"), _) => json!(NEW_WORD),
            (Some("array"), _) => json!([self.smallest(&schema["items"])]),
            (Some("object"), _) => match (
                schema["required"].as_array(),
                schema["properties"].as_object(),
            ) {
                (Some(required), _) => required
                    .iter()
                    .filter_map(Value::as_str)
                    .map(member)
                    .collect(),
                (None, Some(declared)) => declared
                    .keys()
                    .filter(|key| !key.starts_with('$'))
                    .take(1)
                    .map(String::as_str)
                    .map(member)
                    .collect(),
                (None, None) => json!({NEW_WORD: self.smallest(&schema["additionalProperties"])}),
            },
            // A number, a quantity or an int-or-string.
            _ => json!(7),
        }
    }
}
