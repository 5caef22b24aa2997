//! The keys of a test file. Their comments are the descriptions in its JSON Schema.
//!
//! A field whose name starts with `_` is read from the document instead, which knows its lines.

use std::collections::BTreeMap;

use field_guard_policy::path::Path;
use field_guard_policy::settings::Location;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::error::BadTest;
use field_guard_deploy::admission::Outcome;
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::Document;

/// The keys that give a case's change. It has one of them.
pub const CHANGES: [&str; 9] = [
    "create",
    "apply",
    "serverSideApply",
    "replace",
    "mergePatch",
    "jsonPatch",
    "delete",
    "scale",
    "status",
];

type Unread = Option<IgnoredAny>;

/// What verdicts some field-guard settings should give.
#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields, title = "field-guard test file")]
pub struct TestFile {
    /// Settings, or policy documents. Every path starts from this file's folder.
    pub policy: String,
    /// Files or folders of CustomResourceDefinitions.
    #[serde(default)]
    pub crds: Vec<String>,
    /// What holds for every case that does not say otherwise.
    #[serde(default, rename = "defaults")]
    #[schemars(schema_with = "defaults")]
    _defaults: Unread,
    /// Each is one request, judged by itself.
    #[serde(default, rename = "cases")]
    #[schemars(schema_with = "cases")]
    _cases: Unread,
}

/// The keys that both a case and `defaults` may have.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Shared {
    /// The object as it is before the change.
    #[serde(rename = "stored")]
    #[schemars(schema_with = "source")]
    _stored: Unread,
    /// By field manager, the paths that it owns in the stored object. The narrowest path decides.
    pub owners: Option<BTreeMap<String, Vec<String>>>,
    /// What references and conditions can find. A case's are added to those of the defaults.
    #[serde(rename = "objects")]
    #[schemars(schema_with = "sources")]
    _objects: Unread,
    /// The namespace of objects that name none.
    pub namespace: Option<String>,
    /// Who makes the change.
    pub user: Option<String>,
    /// That user's groups, besides system:authenticated.
    pub groups: Option<Vec<String>>,
    /// Whether the change is a server-side dry-run.
    pub dry_run: Option<bool>,
    /// The field manager that makes the change. Default: kubectl's for that kind of change.
    pub field_manager: Option<String>,
    /// Add what the API server itself refuses.
    pub server_rules: Option<bool>,
    /// Accept the notes that contain one of these texts. A case's are added to those of the defaults.
    pub accept_notes: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Case {
    /// Unique in its file.
    pub name: String,
    /// A merge patch that makes this case's stored object from the one under `stored`.
    pub stored_with: Option<Map<String, Value>>,
    /// Create this object.
    #[serde(default, rename = "create")]
    #[schemars(schema_with = "source")]
    _create: Unread,
    /// Apply this manifest, as `check --new` does.
    #[serde(default, rename = "apply")]
    #[schemars(schema_with = "source")]
    _apply: Unread,
    /// Apply this whole or partial object server-side, forcing conflicts.
    #[serde(default, rename = "serverSideApply")]
    #[schemars(schema_with = "source")]
    _server_side_apply: Unread,
    /// Put this whole object in the stored one's place.
    #[serde(default, rename = "replace")]
    #[schemars(schema_with = "source")]
    _replace: Unread,
    /// A JSON merge patch: null removes a key, and a list is replaced whole.
    pub merge_patch: Option<Map<String, Value>>,
    /// A JSON patch.
    #[schemars(with = "Option<Vec<Map<String, Value>>>")]
    pub json_patch: Option<json_patch::Patch>,
    /// Delete the stored object.
    #[schemars(extend("const" = true))]
    pub delete: Option<bool>,
    /// Write this count to the scale subresource.
    #[schemars(range(min = 0))]
    pub scale: Option<i32>,
    /// Merge this into the status, through the status subresource.
    pub status: Option<Map<String, Value>>,
    /// The verdict, alone or with more about it.
    #[serde(default, rename = "expect")]
    #[schemars(schema_with = "expectation")]
    _expect: Unread,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(deny_unknown_fields)]
pub struct Expectation {
    pub verdict: Outcome,
    /// A rule that objects. With `exception`, the rule that it decides for.
    pub rule: Option<String>,
    /// A violation is at or under this path.
    pub path: Option<String>,
    /// An exception that decides what becomes of a violation.
    pub exception: Option<String>,
    /// Text in the denial, or in a warning.
    pub message: Option<String>,
    /// By path, the values that the object has after the revert. null is none.
    pub reverted_to: Option<BTreeMap<String, Value>>,
}

/// Chooses among the objects of a file or a folder.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Choice {
    pub file: String,
    pub kind: Option<String>,
    pub name: Option<String>,
    pub namespace: Option<String>,
}

fn source(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"anyOf": [
        {"type": "string"},
        generator.subschema_for::<Choice>(),
        {"type": "object", "required": ["apiVersion", "kind", "metadata"]},
    ]})
}

fn sources(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "array", "items": source(generator)})
}

fn expectation(generator: &mut SchemaGenerator) -> Schema {
    let verdict = generator.subschema_for::<Outcome>();
    json_schema!({"anyOf": [verdict, generator.subschema_for::<Expectation>()]})
}

fn defaults(generator: &mut SchemaGenerator) -> Schema {
    let properties = properties_of::<Shared>(generator);
    json_schema!({"type": "object", "properties": properties, "additionalProperties": false})
}

fn cases(generator: &mut SchemaGenerator) -> Schema {
    let mut properties = properties_of::<Case>(generator);
    properties.extend(properties_of::<Shared>(generator));
    json_schema!({"type": "array", "minItems": 1, "items": {
        "type": "object",
        "properties": properties,
        "additionalProperties": false,
        "required": ["name", "expect"],
        "oneOf": CHANGES.map(|key| json!({"required": [key]})),
    }})
}

fn properties_of<T: JsonSchema>(generator: &mut SchemaGenerator) -> Map<String, Value> {
    let schema = T::json_schema(generator);
    let properties = schema.get("properties").and_then(Value::as_object);
    properties.cloned().unwrap_or_default()
}

pub fn schema() -> Value {
    let generator = SchemaSettings::draft07().into_generator();
    let mut schema = generator.into_root_schema_for::<TestFile>();
    RecursiveTransform(refuse_null).transform(&mut schema);
    schema.insert("required".into(), json!(["policy", "cases"]));
    schema.into()
}

/// A key may be left out, but not left empty.
fn refuse_null(schema: &mut Schema) {
    schema.remove("default");
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|it| it != "null");
    }
}

pub fn origin_of_key(document: &Document, key: &str) -> Origin {
    document.origin_of(&Location::default().key(key))
}

pub fn path(text: &str, origin: &Origin) -> Result<Path> {
    let path = text.parse::<Path>();
    path.map_err(|cause| origin.error(BadTest::Path(cause.to_string())))
}

pub fn keys_of<T: JsonSchema>() -> Vec<String> {
    let properties = properties_of::<T>(&mut SchemaGenerator::default());
    properties.into_iter().map(|(key, _)| key).collect()
}

/// Insists on a map with none but these keys, each with a value. `what` names it in an error.
pub fn check_keys(document: &Document, what: &'static str, keys: &[String]) -> Result<()> {
    let Some(members) = document.tree.members() else {
        return Err(document.origin.error(BadTest::WrongType(what, "a map")));
    };
    for member in members {
        let origin = document.origin.at(member.line);
        if !keys.contains(&member.key) {
            let keys = Vec::from_iter(keys.iter().map(String::as_str));
            return Err(origin.error(BadTest::unknown("key", &member.key, &keys)));
        }
        if member.value.is_null() {
            return Err(origin.error(BadTest::NoValue(member.key.clone())));
        }
    }
    Ok(())
}
