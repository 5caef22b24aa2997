//! Every small edit of a manifest: each field changed, removed and added.

use field_guard_e2e::cluster::Client;
use serde_json::{Value, json};

use crate::samples::group_path;

/// A manifest with one edit.
pub struct Mutation {
    pub edit: Edit,
    /// As a JSON Pointer.
    pub place: String,
    pub manifest: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Change(Value),
    Remove,
    Add(Value),
}

/// What names the object, and what no manifest sets.
const LEFT_ALONE: [&str; 5] = [
    "/apiVersion",
    "/kind",
    "/status",
    "/metadata/name",
    "/metadata/namespace",
];
const ADDED_TO_METADATA: [&str; 2] = ["labels", "annotations"];
const NEW_WORD: &str = "other";

/// The fields to add, and the values of enums, come from the server's OpenAPI document.
pub fn of(client: &Client, manifest: &Value) -> Vec<Mutation> {
    let document = client
        .get(&format!("/openapi/v3/{}", group_path(manifest)))
        .succeeds();
    let schemas = Schemas(&document);
    let mut mutator = Mutator {
        schemas,
        manifest,
        mutations: Vec::new(),
    };
    mutator.visit("", manifest, schemas.of_kind(manifest));
    mutator.mutations
}

struct Mutator<'a> {
    schemas: Schemas<'a>,
    manifest: &'a Value,
    mutations: Vec<Mutation>,
}

impl<'a> Mutator<'a> {
    fn visit(&mut self, place: &str, value: &Value, schema: &'a Value) {
        let schema = self.schemas.resolved(schema);
        match value {
            Value::Object(members) => {
                for (key, member) in members {
                    let declared = schema["properties"].get(key);
                    self.visit_child(
                        place,
                        key,
                        member,
                        declared.unwrap_or(&schema["additionalProperties"]),
                    );
                }
                self.add_members(place, value, schema);
            }
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.visit_child(place, &index.to_string(), item, &schema["items"]);
                }
                self.add_items(place, items, &schema["items"]);
                if items.len() > 1 {
                    self.record(place, Edit::Change(items.iter().rev().cloned().collect()));
                }
            }
            scalar => {
                for other in other_values(scalar, schema)
                    .into_iter()
                    .filter(|it| it != scalar)
                {
                    self.record(place, Edit::Change(other));
                }
            }
        }
    }

    fn visit_child(&mut self, parent: &str, key: &str, value: &Value, schema: &'a Value) {
        let place = child(parent, key);
        if LEFT_ALONE.contains(&place.as_str()) {
            return;
        }
        if place != "/metadata" {
            self.record(&place, Edit::Remove);
        }
        self.visit(&place, value, schema);
    }

    fn add_members(&mut self, place: &str, map: &Value, schema: &'a Value) {
        let declared = schema["properties"].as_object().into_iter().flatten();
        let declared = declared.map(|(key, schema)| (key.as_str(), schema));
        let free = schema.get("additionalProperties").map(|it| (NEW_WORD, it));
        for (key, schema) in declared.chain(free) {
            let is_for_the_server =
                place.ends_with("/metadata") && !ADDED_TO_METADATA.contains(&key);
            let place = child(place, key);
            if map.get(key).is_none() && !is_for_the_server && !LEFT_ALONE.contains(&place.as_str())
            {
                for value in self.schemas.examples(schema) {
                    self.record(&place, Edit::Add(value));
                }
            }
        }
    }

    fn add_items(&mut self, place: &str, items: &[Value], schema: &'a Value) {
        let place = child(place, &items.len().to_string());
        // A copy under another name is more often valid than an item that is made up.
        let named = items.first().filter(|it| it["name"].is_string()).cloned();
        let copy = named.map(|mut item| {
            item["name"] = NEW_WORD.into();
            item
        });
        for item in copy.into_iter().chain([self.schemas.smallest(schema)]) {
            self.record(&place, Edit::Add(item));
        }
    }

    fn record(&mut self, place: &str, edit: Edit) {
        let operation = match &edit {
            Edit::Change(value) => json!({"op": "replace", "path": place, "value": value}),
            Edit::Remove => json!({"op": "remove", "path": place}),
            Edit::Add(value) => json!({"op": "add", "path": place, "value": value}),
        };
        let mut manifest = self.manifest.clone();
        json_patch::patch(&mut manifest, &[serde_json::from_value(operation).unwrap()]).unwrap();
        let place = place.to_owned();
        self.mutations.push(Mutation {
            edit,
            place,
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
                .flat_map(|it| [json!(it * 2.0), json!(format!("{}m", it * 1000.0))])
                .collect(),
        },
        Value::String(_) if schema["format"] == "byte" => vec!["b3RoZXI=".into()],
        Value::String(text) => {
            let mut others = vec![json!(""), json!(format!("{text}x"))];
            others.extend(with_next_digit(text).map(Value::from));
            // RoleRef and others list their words only in their descriptions.
            others.extend(text.ends_with("Role").then(|| json!("ClusterRole")));
            others.extend(text.strip_suffix("Gi").map(|it| json!(format!("{it}Mi"))));
            others.extend(text.eq("1024Mi").then(|| json!("1Gi")));
            others.extend(
                text.strip_suffix(":1")
                    .map(|it| json!(format!("{it}:latest"))),
            );
            others
        }
        _ => Vec::new(),
    }
}

/// Keeps the form of a quantity, an address or a time. Of a CIDR range, it raises the prefix length.
fn with_next_digit(text: &str) -> Option<String> {
    let at = text.rfind(|it: char| ('0'..='8').contains(&it))?;
    let next = char::from(text.as_bytes()[at] + 1);
    Some(format!("{}{next}{}", &text[..at], &text[at + 1..]))
}

#[derive(Clone, Copy)]
struct Schemas<'a>(&'a Value);

impl<'a> Schemas<'a> {
    fn of_kind(self, manifest: &Value) -> &'a Value {
        let mut all = self.0["components"]["schemas"]
            .as_object()
            .unwrap()
            .values();
        let is_it =
            |it: &&Value| it["x-kubernetes-group-version-kind"][0]["kind"] == manifest["kind"];
        all.find(is_it).expect("the kind has a schema")
    }

    fn resolved(self, schema: &'a Value) -> &'a Value {
        let reference = schema["$ref"]
            .as_str()
            .or(schema["allOf"][0]["$ref"].as_str());
        reference
            .and_then(|it| self.0.pointer(&it[1..]))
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

    /// The least that is not a zero: a map has its required fields, or else its first one.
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
                    .filter(|it| !it.starts_with('$'))
                    .take(1)
                    .map(|it| member(it))
                    .collect(),
                (None, None) => json!({NEW_WORD: self.smallest(&schema["additionalProperties"])}),
            },
            // A number, a quantity or an int-or-string.
            _ => json!(7),
        }
    }
}
