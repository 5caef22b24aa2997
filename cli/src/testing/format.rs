//! The format of a test file. The doc comments here are the descriptions in its JSON Schema.
//!
//! A field whose name starts with `_` exists only for the schema. Its value is read from the
//! [`Document`] instead, which has line numbers.

use std::collections::BTreeMap;

use field_guard_deploy::AdmissionDecision;
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::Document;
use field_guard_policy::path::Path;
use field_guard_policy::settings::Location;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::error::FormatError;

/// The keys that describe a change. A case has exactly one of them.
pub const CHANGE_KEYS: [&str; 9] = [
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

/// The type of a field that exists only for the schema.
type SchemaOnly = Option<IgnoredAny>;

/// Test cases for a field-guard policy.
#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields, title = "field-guard test file")]
pub struct TestFile {
    /// The file or folder with the settings or policy documents to test. All paths in a test file
    /// are relative to its folder.
    pub policy: String,
    /// Files or folders of CustomResourceDefinitions.
    #[serde(default)]
    pub crds: Vec<String>,
    /// Default values for every case.
    #[serde(default, rename = "defaults")]
    #[schemars(schema_with = "defaults")]
    _defaults: SchemaOnly,
    /// The test cases. Each is one request, and none affects another.
    #[serde(default, rename = "cases")]
    #[schemars(schema_with = "cases")]
    _cases: SchemaOnly,
}

/// The keys that both a case and `defaults` may have.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct SharedSpec {
    /// The object as it is before the change.
    #[serde(rename = "stored")]
    #[schemars(schema_with = "source")]
    _stored: SchemaOnly,
    /// The paths that each field manager owns in the stored object. If paths overlap, the most
    /// specific one wins.
    pub owners: Option<BTreeMap<String, Vec<String>>>,
    /// Other objects that references and conditions can look up or list. A case's objects are added to the
    /// default ones.
    #[serde(rename = "objects")]
    #[schemars(schema_with = "sources")]
    _objects: SchemaOnly,
    /// The namespace for objects that have none.
    pub namespace: Option<String>,
    /// The user who makes the change.
    pub user: Option<String>,
    /// That user's groups, besides system:authenticated.
    pub groups: Option<Vec<String>>,
    /// What else the authenticator says about that user, for conditions on userInfo.extra.
    pub user_extra: Option<BTreeMap<String, Vec<String>>>,
    /// Options of the request, such as gracePeriodSeconds, for conditions on options.
    pub options: Option<Map<String, Value>>,
    /// The time of the request, such as "2030-12-24T18:00:00Z". A case to which a time window matters
    /// needs one.
    pub now: Option<String>,
    /// Whether the change is a server-side dry-run.
    pub dry_run: Option<bool>,
    /// The field manager that makes the change. The default is the one that kubectl uses for that kind
    /// of change.
    pub field_manager: Option<String>,
    /// Also check the API server's own rules.
    pub server_rules: Option<bool>,
    /// Accept any note that contains one of these strings. A case's strings are added to the default
    /// ones.
    pub accept_notes: Option<Vec<String>>,
}

/// The keys that only a case may have.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CaseSpec {
    /// The name of the case, which must be unique in its file.
    pub name: String,
    /// A merge patch that adjusts the object under `stored` for this case.
    pub stored_with: Option<Map<String, Value>>,
    /// Create this object.
    #[serde(default, rename = "create")]
    #[schemars(schema_with = "source")]
    _create: SchemaOnly,
    /// Apply this manifest, as `check --new` does.
    #[serde(default, rename = "apply")]
    #[schemars(schema_with = "source")]
    _apply: SchemaOnly,
    /// Apply this whole or partial object server-side, forcing conflicts.
    #[serde(default, rename = "serverSideApply")]
    #[schemars(schema_with = "source")]
    _server_side_apply: SchemaOnly,
    /// Replace the stored object with this one.
    #[serde(default, rename = "replace")]
    #[schemars(schema_with = "source")]
    _replace: SchemaOnly,
    /// Apply this JSON merge patch: null removes a key, and a list is replaced as a whole.
    pub merge_patch: Option<Map<String, Value>>,
    /// Apply this JSON patch.
    #[schemars(with = "Option<Vec<Map<String, Value>>>")]
    pub json_patch: Option<json_patch::Patch>,
    /// Delete the stored object.
    #[schemars(extend("const" = true))]
    pub delete: Option<bool>,
    /// Write this replica count to the scale subresource.
    #[schemars(range(min = 0))]
    pub scale: Option<i32>,
    /// Merge this into the status, through the status subresource.
    pub status: Option<Map<String, Value>>,
    /// The expected verdict, or a map with the verdict and details.
    #[serde(default, rename = "expect")]
    #[schemars(schema_with = "expectation")]
    _expect: SchemaOnly,
}

/// The expected verdict, with details.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(deny_unknown_fields)]
#[schemars(rename = "Expectation")]
pub struct ExpectationSpec {
    /// What should happen to the request.
    pub verdict: AdmissionDecision,
    /// A rule that the request violates. With `exception`, the rule that the exception applies to.
    pub rule: Option<String>,
    /// A path that has a violation at or under it.
    pub path: Option<String>,
    /// An exception that applies to a violation.
    pub exception: Option<String>,
    /// Text that the denial, or one of the warnings, contains.
    pub message: Option<String>,
    /// The value at each path after the revert. null means that the field is absent.
    pub reverted_to: Option<BTreeMap<String, Value>>,
}

/// Selects objects from a file or a folder.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct FileSelector {
    /// The file or folder.
    pub file: String,
    /// Select only objects of this kind.
    pub kind: Option<String>,
    /// Select only objects with this name.
    pub name: Option<String>,
    /// Select only objects in this namespace.
    pub namespace: Option<String>,
}

/// The schema of one object: a path, a file selector, or the object itself.
fn source(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"anyOf": [
        {"type": "string"},
        generator.subschema_for::<FileSelector>(),
        {"type": "object", "required": ["apiVersion", "kind", "metadata"]},
    ]})
}

fn sources(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "array", "items": source(generator)})
}

fn expectation(generator: &mut SchemaGenerator) -> Schema {
    let verdict = generator.subschema_for::<AdmissionDecision>();
    json_schema!({"anyOf": [verdict, generator.subschema_for::<ExpectationSpec>()]})
}

fn defaults(generator: &mut SchemaGenerator) -> Schema {
    let properties = properties_of::<SharedSpec>(generator);
    json_schema!({"type": "object", "properties": properties, "additionalProperties": false})
}

/// The schema of `cases`, whose items have the keys of two types.
fn cases(generator: &mut SchemaGenerator) -> Schema {
    let mut properties = properties_of::<CaseSpec>(generator);
    properties.extend(properties_of::<SharedSpec>(generator));
    json_schema!({"type": "array", "minItems": 1, "items": {
        "type": "object",
        "properties": properties,
        "additionalProperties": false,
        "required": ["name", "expect"],
        "oneOf": CHANGE_KEYS.map(|key| json!({"required": [key]})),
    }})
}

fn properties_of<T: JsonSchema>(generator: &mut SchemaGenerator) -> Map<String, Value> {
    let schema = T::json_schema(generator);
    let properties = schema.get("properties").and_then(Value::as_object);
    properties.cloned().unwrap_or_default()
}

/// The JSON Schema of a test file.
pub fn schema() -> Value {
    let generator = SchemaSettings::draft07().into_generator();
    let mut schema = generator.into_root_schema_for::<TestFile>();
    RecursiveTransform(forbid_null).transform(&mut schema);
    schema.insert("required".into(), json!(["policy", "cases"]));
    schema.into()
}

/// Makes a schema reject null. An optional key may be omitted, but not left empty.
fn forbid_null(schema: &mut Schema) {
    schema.remove("default");
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
    }
}

/// The line of a key in a map, or of the map if it lacks the key.
pub fn origin_of_key(document: &Document, key: &str) -> Origin {
    document.origin_of(&Location::default().key(key))
}

/// Parses a field path that is written at `origin`.
pub fn path(text: &str, origin: &Origin) -> Result<Path> {
    let path = text.parse::<Path>();
    path.map_err(|cause| origin.error(FormatError::Path(cause.to_string())))
}

/// The keys that the schema of `T` allows.
pub fn keys_of<T: JsonSchema>() -> Vec<String> {
    let properties = properties_of::<T>(&mut SchemaGenerator::default());
    properties.into_iter().map(|(key, _)| key).collect()
}

/// Fails unless the document is a map that has only these keys, none of them null. `what` names the
/// document in the error.
pub fn check_keys(document: &Document, what: &'static str, keys: &[String]) -> Result<()> {
    let Some(members) = document.tree.members() else {
        return Err(document.origin.error(FormatError::WrongType(what, "a map")));
    };
    for member in members {
        let origin = document.origin.at(member.line);
        if !keys.contains(&member.key) {
            let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
            return Err(origin.error(FormatError::unknown("key", &member.key, &keys)));
        }
        if member.value.is_null() {
            return Err(origin.error(FormatError::NoValue(member.key.clone())));
        }
    }
    Ok(())
}
