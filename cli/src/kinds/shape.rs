//! Follows a path through a schema, as the policy would through an object.

use field_guard_policy::internal::{Glob, Step};
use serde_json::Value;

use super::builtin::METADATA;

/// Allows anything, at any depth.
static OPEN: Value = Value::Null;

/// What a schema says of the values at one place.
#[derive(Clone, Copy)]
pub struct Shape<'s> {
    /// Where `$ref`s point into.
    root: &'s Value,
    schema: &'s Value,
    /// The object itself, which has `apiVersion`, `kind` and `metadata` whatever the schema says.
    is_top: bool,
}

impl<'s> Shape<'s> {
    pub(super) fn of_object(schema: &'s Value) -> Self {
        Shape {
            root: schema,
            schema,
            is_top: true,
        }
    }

    fn inner(self, schema: &'s Value) -> Self {
        let target = schema["$ref"]
            .as_str()
            .and_then(|it| self.root.pointer(it.strip_prefix('#')?));
        Shape {
            root: self.root,
            schema: target.unwrap_or(schema),
            is_top: false,
        }
    }

    fn is_open(self) -> bool {
        self.schema["type"].is_null()
            && !self.is_int_or_string()
            && self.schema["properties"].is_null()
    }

    fn is_int_or_string(self) -> bool {
        self.schema["x-kubernetes-int-or-string"] == true
    }

    pub fn items(self) -> Option<Self> {
        (self.is_open() || self.schema["type"] == "array")
            .then(|| self.inner(&self.schema["items"]))
    }

    /// The innermost items if this is a list, where a field step would go.
    pub fn through_lists(self) -> Self {
        self.items()
            .filter(|_| !self.is_open())
            .map_or(self, Shape::through_lists)
    }

    /// The fields that the schema names.
    pub fn fields(self) -> Vec<(&'s str, Self)> {
        let declared = self.schema["properties"].as_object().into_iter().flatten();
        let mut fields: Vec<_> = declared
            .map(|(name, schema)| (name.as_str(), self.inner(schema)))
            .collect();
        if self.is_top || self.schema["x-kubernetes-embedded-resource"] == true {
            let metadata = Shape {
                root: &METADATA,
                schema: &METADATA,
                is_top: false,
            };
            let standard = [
                ("apiVersion", self.inner(&OPEN)),
                ("kind", self.inner(&OPEN)),
                ("metadata", metadata),
            ];
            fields.retain(|(name, _)| standard.iter().all(|(other, _)| name != other));
            fields.extend(standard);
        }
        fields
    }

    /// What keys that the schema does not name may hold.
    fn others(self) -> Option<Self> {
        let is_free_form = self.is_open()
            || self.schema["x-kubernetes-preserve-unknown-fields"] == true
            || (self.schema["type"] == "object" && self.schema["properties"].is_null());
        match &self.schema["additionalProperties"] {
            schema @ (Value::Object(_) | Value::Bool(true)) => Some(self.inner(schema)),
            _ => is_free_form.then(|| self.inner(&OPEN)),
        }
    }

    pub fn field(self, name: &Glob) -> Vec<Self> {
        let map = self.through_lists();
        let named = map
            .fields()
            .into_iter()
            .filter(|(key, _)| name.matches(key));
        let mut found: Vec<Self> = named.map(|(_, shape)| shape).collect();
        if found.is_empty() || name.literal().is_none() {
            found.extend(map.others());
        }
        found
    }

    /// What a step may select here. Nothing, if it cannot match.
    pub fn step(self, step: &Step) -> Vec<Self> {
        match (step, self.items()) {
            (Step::Field(name), _) => self.field(name),
            (Step::Every, None) => self.field(&"*".to_owned().into()),
            (Step::Keyed(keys), Some(items)) if !keys.fields.iter().all(|it| items.has_key(it)) => {
                Vec::new()
            }
            (_, items) => items.into_iter().collect(),
        }
    }

    /// Whether items of this shape can have a dotted key field.
    pub fn has_key(self, dotted: &str) -> bool {
        let step = |shape: Self, key: &str| shape.field(&Glob::exactly(key.to_owned())).pop();
        dotted.split('.').try_fold(self, step).is_some()
    }

    /// Whether every scalar at or under this place is known to be a string.
    pub fn holds_only_strings(self) -> bool {
        // Some schemas contain themselves.
        const MOST_LEVELS: usize = 8;
        let mut level = vec![self];
        for _ in 0..MOST_LEVELS {
            level.retain(|it| {
                it.through_lists().schema["type"] != "string" && !it.through_lists().is_quantity()
            });
            let inside: Vec<Vec<Self>> = level
                .iter()
                .map(|it| it.field(&"*".to_owned().into()))
                .collect();
            if inside.iter().any(Vec::is_empty) {
                return false;
            }
            level = inside.concat();
        }
        level.is_empty()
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
