//! One view of a CRD's schema and of the schemas inside its `allOf`, `anyOf`, `oneOf` and `not`.

use serde_json::Value;

use crate::{ListType, Schema, SchemaType};

/// A schema that a value is validated against.
#[derive(Clone, Copy)]
pub enum Node<'s> {
    /// A part of the schema that gives the object its structure.
    Structural(Schema<'s>),
    /// A part that only adds constraints. Nothing else reads these, so they stay as JSON.
    Nested(&'s Value),
}

impl<'s> Node<'s> {
    /// The value of a keyword, or null.
    pub fn keyword(self, name: &str) -> &'s Value {
        match self {
            Node::Structural(schema) => schema.keyword(name),
            Node::Nested(json) => &json[name],
        }
    }

    /// The `type`, or `x-kubernetes-int-or-string`.
    pub fn declared_type(self) -> SchemaType {
        match self {
            Node::Structural(schema) => schema.declared_type(),
            Node::Nested(json) => SchemaType::of(json),
        }
    }

    /// The schema of the value under a key.
    pub fn child(self, key: &str) -> Option<Self> {
        match self {
            Node::Structural(schema) => schema.child(key).map(Node::Structural),
            Node::Nested(json) => Node::nested(&json["properties"][key])
                .or_else(|| Node::nested(&json["additionalProperties"])),
        }
    }

    /// The schema of a list's items.
    pub fn items(self) -> Option<Self> {
        match self {
            Node::Structural(schema) => schema.items().map(Node::Structural),
            Node::Nested(json) => Node::nested(&json["items"]),
        }
    }

    /// How the items of a list are identified.
    pub fn list_type(self) -> &'s ListType {
        self.structural()
            .map_or(&ListType::Atomic, Schema::list_type)
    }

    /// The schema, unless it is a nested one. Only a structural schema is ratcheted by itself.
    pub fn structural(self) -> Option<Schema<'s>> {
        match self {
            Node::Structural(schema) => Some(schema),
            Node::Nested(_) => None,
        }
    }

    /// The nested schema that a keyword's value is, if it is one.
    pub fn nested(json: &'s Value) -> Option<Self> {
        json.is_object().then_some(Node::Nested(json))
    }
}
