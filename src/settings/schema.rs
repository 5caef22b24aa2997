//! Generates `settings.schema.json` from the settings types. Not part of the module.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::condition::RawCondition;
use super::operand::RawOperand;
use super::other_objects::{RawObjectQuery, RawOtherObject};
use super::window::RawWindow;
use super::{Condition, ObjectQuery, Operand, OtherObject, TopLevel, Window};
use crate::glob::{Glob, Globs};
use crate::json::Tokens;
use crate::path::Path;
use crate::value::ValueList;

/// The JSON Schema of the settings, as it is written to the file.
pub fn settings_schema() -> String {
    let generator = SchemaSettings::draft07().into_generator();
    let mut schema = generator.into_root_schema_for::<TopLevel>();
    schemars::transform::Transform::transform(
        &mut RecursiveTransform(add_short_forms),
        &mut schema,
    );
    schema.insert("title".into(), "field-guard settings".into());
    format!("{:#}\n", schema.as_value())
}

/// Adds the short forms that `reader.rs` accepts.
fn add_short_forms(schema: &mut Schema) {
    if schema.get("required") == Some(&json!(["path"])) {
        schema.insert("type".into(), json!(["object", "string"]));
    }
    let required = schema
        .get("required")
        .and_then(Value::as_array)
        .cloned()
        .unwrap_or_default();
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for (key, property) in properties.into_iter().flatten() {
        let Some(property) = property.as_object_mut() else {
            continue;
        };
        let description = property.remove("description");
        let mut forms = vec![Value::from(property.clone())];
        if let Some(item) = property.get("items") {
            forms.push(json!({"allOf": [item, {"type": ["string", "number", "boolean"]}]}));
        }
        if !required.contains(&json!(key)) {
            forms.push(json!({"type": "null"}));
        }
        if forms.len() > 1 {
            *property = [("anyOf".to_owned(), forms.into())].into_iter().collect();
        }
        property.extend(description.map(|text| ("description".to_owned(), text)));
    }
}

/// Gives a type a hand-written schema.
macro_rules! described_as {
    ($type:ty, $name:literal, $schema:tt) => {
        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                $name.into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

described_as!(Path, "Path", {
    "description": "A path to fields.",
    "type": "string",
    "minLength": 1,
    "examples": ["spec.imageName", "spec.containers[name=*].image", "metadata.labels[\"example.com/owner\"]"],
});
described_as!(Glob, "Glob", {
    "description": "A string in which * matches any sequence of characters. Case-sensitive.",
    "type": "string",
});
described_as!(Tokens<'static>, "Value", {"description": "Any value."});

/// Gives a type the schema of the type that it is deserialized from.
macro_rules! written_as {
    ($type:ty, $written:ty) => {
        impl JsonSchema for $type {
            fn inline_schema() -> bool {
                <$written>::inline_schema()
            }

            fn schema_name() -> Cow<'static, str> {
                <$written>::schema_name()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                <$written>::json_schema(generator)
            }
        }
    };
}

written_as!(Condition, RawCondition);
written_as!(Operand, RawOperand);
written_as!(OtherObject, RawOtherObject);
written_as!(ObjectQuery, RawObjectQuery);
written_as!(Window, RawWindow);
written_as!(Globs, Vec<Glob>);
written_as!(ValueList, Vec<Tokens<'static>>);
