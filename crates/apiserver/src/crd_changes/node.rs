//! Reads one node of a schema from its JSON, in which a missing schema and an empty one are the same.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::json::ValueExt;

/// The name of the type that `x-kubernetes-int-or-string` declares.
pub(super) const INT_OR_STRING: &str = "int-or-string";
/// The name of the type of a schema that declares none.
pub(super) const ANY: &str = "any";
/// The keyword that turns pruning off.
pub(super) const PRESERVE_UNKNOWN_FIELDS: &str = "x-kubernetes-preserve-unknown-fields";

/// One node of a schema.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub json: &'a Value,
    /// Whether it keeps the fields that it does not declare.
    pub preserves_unknown: bool,
}

impl<'a> Node<'a> {
    pub fn new(json: &'a Value, inherits_preservation: bool) -> Self {
        Node {
            json,
            preserves_unknown: inherits_preservation || json[PRESERVE_UNKNOWN_FIELDS] == true,
        }
    }

    /// The items' schema. A list that preserves unknown fields preserves those of its items.
    pub fn items(self) -> Self {
        Node::new(&self.json["items"], self.preserves_unknown)
    }

    /// The schema of a map's values. `additionalProperties: true` counts as an empty one.
    pub fn values(self) -> Option<Self> {
        let values = &self.json["additionalProperties"];
        (values.is_object() || values == true).then(|| Node::new(values, false))
    }

    pub fn property(self, name: &str) -> Option<Self> {
        Some(Node::new(self.json["properties"].get(name)?, false))
    }

    pub fn properties(self) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        let properties = self.json["properties"].members();
        properties.map(|(name, json)| (name.as_str(), Node::new(json, false)))
    }

    pub fn type_name(self) -> &'a str {
        if self.json["x-kubernetes-int-or-string"] == true {
            return INT_OR_STRING;
        }
        let name = self.json["type"].as_str();
        name.filter(|name| !name.is_empty()).unwrap_or(ANY)
    }

    /// Whether its value may have fields, at any depth.
    pub fn may_have_fields(self) -> bool {
        match self.type_name() {
            "array" => self.items().may_have_fields(),
            name => name == "object" || name == ANY,
        }
    }

    /// Whether it allows and keeps any value.
    pub fn is_free_form(self) -> bool {
        let is_neutral = |(keyword, _): (&String, &Value)| {
            [PRESERVE_UNKNOWN_FIELDS, "description", "nullable"].contains(&keyword.as_str())
        };
        self.preserves_unknown && self.json.members().all(is_neutral)
    }

    pub fn required(self) -> BTreeSet<&'a str> {
        let names = self.json["required"].as_items().iter();
        names.filter_map(Value::as_str).collect()
    }
}
