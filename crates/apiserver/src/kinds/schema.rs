//! What an OpenAPI schema says of one place in an object.

use crate::kinds::{Shape, Sort};
use serde_json::Value;

use super::builtin::METADATA;

/// Allows anything, at any depth.
static OPEN: Value = Value::Null;

#[derive(Clone, Copy)]
pub struct Schema<'s> {
    /// Where `$ref`s point into.
    root: &'s Value,
    schema: &'s Value,
    /// The object itself, which has `apiVersion`, `kind` and `metadata` whatever the schema says.
    is_top: bool,
    /// Whether a map that declares no members keeps none. Otherwise it is taken for free-form.
    prunes: bool,
}

impl<'s> Schema<'s> {
    pub(super) fn of_object(schema: &'s Value) -> Self {
        Schema {
            root: schema,
            schema,
            is_top: true,
            prunes: false,
        }
    }

    pub(super) fn pruning(self) -> Self {
        Schema {
            prunes: true,
            ..self
        }
    }

    pub fn as_json(self) -> &'s Value {
        self.schema
    }

    fn keeps_unknown_fields(self) -> bool {
        self.schema["x-kubernetes-preserve-unknown-fields"] == true
    }

    fn inner(self, schema: &'s Value) -> Self {
        let target = schema["$ref"]
            .as_str()
            .and_then(|it| self.root.pointer(it.strip_prefix('#')?));
        Schema {
            root: self.root,
            schema: target.unwrap_or(schema),
            is_top: false,
            prunes: self.prunes,
        }
    }

    /// What every Kubernetes object has, whatever its schema declares.
    fn standard_fields(self) -> Vec<(&'s str, Self)> {
        if !self.is_top && self.schema["x-kubernetes-embedded-resource"] != true {
            return Vec::new();
        }
        let metadata = Schema {
            root: &METADATA,
            schema: &METADATA,
            is_top: false,
            prunes: false,
        };
        vec![
            ("apiVersion", self.inner(&OPEN)),
            ("kind", self.inner(&OPEN)),
            ("metadata", metadata),
        ]
    }

    fn is_int_or_string(self) -> bool {
        self.schema["x-kubernetes-int-or-string"] == true
    }

    fn has_declared_members(self) -> bool {
        self.schema["properties"].is_object() || !self.schema["additionalProperties"].is_null()
    }

    /// A quantity may be written as a number, but is stored as a string.
    fn is_quantity(self) -> bool {
        let says = |key: &str, text: &str| {
            self.schema[key]
                .as_str()
                .is_some_and(|it| it.contains(text))
        };
        self.is_int_or_string()
            && (says("description", "Quantity is a") || says("pattern", "KMGTPE"))
    }
}

impl<'s> Shape<'s> for Schema<'s> {
    fn fields(self) -> Vec<(&'s str, Self)> {
        let declared = self.schema["properties"].as_object().into_iter().flatten();
        let mut fields: Vec<_> = declared
            .map(|(name, schema)| (name.as_str(), self.inner(schema)))
            .collect();
        let standard = self.standard_fields();
        fields.retain(|(name, _)| standard.iter().all(|(other, _)| name != other));
        fields.extend(standard);
        fields
    }

    fn field(self, name: &str) -> Option<Self> {
        let standard = self.standard_fields().into_iter().find(|it| it.0 == name);
        let declared = || Some(self.inner(self.schema["properties"].get(name)?));
        standard.map(|it| it.1).or_else(declared)
    }

    fn other_fields(self) -> Option<Self> {
        let is_free_form = self.is_open()
            || self.keeps_unknown_fields()
            || (!self.prunes
                && self.schema["type"] == "object"
                && self.schema["properties"].is_null());
        match &self.schema["additionalProperties"] {
            schema @ (Value::Object(_) | Value::Bool(true)) => Some(self.inner(schema)),
            _ => is_free_form.then(|| self.inner(&OPEN)),
        }
    }

    fn items(self) -> Option<Self> {
        // A list that keeps unknown fields keeps those of its items.
        let items = match self.prunes && self.keeps_unknown_fields() {
            true => &OPEN,
            false => &self.schema["items"],
        };
        (self.is_open() || self.schema["type"] == "array").then(|| self.inner(items))
    }

    fn is_open(self) -> bool {
        self.schema["type"].is_null()
            && !self.is_int_or_string()
            && self.schema["properties"].is_null()
    }

    fn is_text(self) -> bool {
        self.schema["type"] == "string" || self.is_quantity()
    }

    fn is_number_or_text(self) -> bool {
        self.is_int_or_string() && !self.is_quantity()
    }

    fn sort(self) -> Option<Sort> {
        if self.is_int_or_string() {
            // A CRD's quantity has a pattern, and is stored as it was written.
            let is_always_text = self.is_quantity() && self.schema["pattern"].is_null();
            return is_always_text.then_some(Sort::Text);
        }
        match self.schema["type"].as_str()? {
            "string" => Some(Sort::Text),
            "integer" | "number" => Some(Sort::Number),
            "boolean" => Some(Sort::Boolean),
            "array" => Some(Sort::List),
            // The built-in schemas call free-form JSON an object, and say no more of it.
            "object" if self.has_declared_members() => Some(Sort::Map),
            _ => None,
        }
    }

    fn always_has(self, field: &str) -> bool {
        let mut required = self.schema["required"].as_array().into_iter().flatten();
        required.any(|it| it == field) || !self.schema["properties"][field]["default"].is_null()
    }
}
