//! A CRD's schema as the API server acts on it: what it prunes, fills in and pairs.

mod place;

use serde_json::Value;

pub(crate) use crate::storage::{apply_defaults as fill_in_defaults, prune};
pub use crate::storage::{is_live, with_status_of};
pub use place::{Place, Step, cut_short};

/// The schema of one place in an object.
#[derive(Clone, Copy)]
pub struct Structural<'s> {
    schema: &'s Value,
    is_root: bool,
}

/// How the items of a list are told apart.
pub enum ListType<'s> {
    Atomic,
    Set,
    /// By the values of these fields.
    Map(Vec<&'s str>),
}

impl<'s> Structural<'s> {
    pub fn root(schema: &'s Value) -> Self {
        Structural {
            schema,
            is_root: true,
        }
    }

    /// The schema of a place below the root. `None` if it is no schema.
    pub fn inner(schema: &'s Value) -> Option<Self> {
        schema.is_object().then_some(Structural {
            schema,
            is_root: false,
        })
    }

    /// The value of a keyword such as `format`, or null.
    pub fn keyword(self, name: &str) -> &'s Value {
        &self.schema[name]
    }

    pub fn is_root(self) -> bool {
        self.is_root
    }

    /// Whether it has `apiVersion`, `kind` and `metadata`, whatever it declares.
    pub fn is_resource(self) -> bool {
        self.is_root || self.schema["x-kubernetes-embedded-resource"] == true
    }

    pub fn keeps_unknown_fields(self) -> bool {
        self.schema["x-kubernetes-preserve-unknown-fields"] == true
    }

    pub fn is_int_or_string(self) -> bool {
        self.schema["x-kubernetes-int-or-string"] == true
    }

    pub fn is_nullable(self) -> bool {
        self.schema["nullable"] == true
    }

    pub fn default(self) -> Option<&'s Value> {
        Some(&self.schema["default"]).filter(|it| !it.is_null())
    }

    pub fn properties(self) -> impl Iterator<Item = (&'s String, Self)> {
        let declared = self.schema["properties"].as_object().into_iter().flatten();
        declared.filter_map(|(name, schema)| Some((name, Self::inner(schema)?)))
    }

    pub fn property(self, name: &str) -> Option<Self> {
        Self::inner(&self.schema["properties"][name])
    }

    /// The schema of the values, if this is a map with keys of the user's choice.
    pub fn map_values(self) -> Option<Self> {
        Self::inner(&self.schema["additionalProperties"])
    }

    pub fn member(self, key: &str) -> Option<Self> {
        self.property(key).or_else(|| self.map_values())
    }

    pub fn items(self) -> Option<Self> {
        Self::inner(&self.schema["items"])
    }

    pub fn list_type(self) -> ListType<'s> {
        let keys = self.schema["x-kubernetes-list-map-keys"].as_array();
        match (self.schema["x-kubernetes-list-type"].as_str(), keys) {
            (Some("set"), _) => ListType::Set,
            (Some("map"), Some(keys)) if !keys.is_empty() => {
                ListType::Map(keys.iter().filter_map(Value::as_str).collect())
            }
            _ => ListType::Atomic,
        }
    }
}
