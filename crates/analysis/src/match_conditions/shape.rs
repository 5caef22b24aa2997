//! What is certain about the type of a value, so that the filter need not test it.
//!
//! That is known for `metadata`, and for the fields of built-in kinds, which the API server decodes
//! into Go types before admission. A CRD's schema is never used, because it can change after the
//! filter is installed.

use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::{JsonType, Schema, SchemaType};
use field_guard_policy::glob::Glob;
use field_guard_policy::settings::Rule;

/// How many levels of a value are searched for a part that CEL compares inexactly.
const MAX_DEPTH: usize = 6;

/// The schemas of one value in each kind and version that a rule selects. If there are none, the value
/// may be anything.
#[derive(Clone, Default)]
pub struct Shape<'c>(Vec<Schema<'c>>);

impl<'c> Shape<'c> {
    /// The shape of the objects that a rule selects. `built_in` must have no CRDs.
    pub fn of_rule(rule: &Rule, built_in: &'c Catalog) -> Shape<'c> {
        // `apiGroups: ["", apps]` with `kinds: [Pod, Deployment]` selects only those two kinds.
        let is_built_in_group = |group: &Glob| {
            let name = group.literal();
            name.is_some_and(|name| built_in.is_built_in_group(name))
        };
        let kinds = built_in.matching(&rule.api_groups, &rule.kinds);
        let is_built_in_kind =
            |name: &Glob| kinds.iter().any(|kind| name.literal() == Some(&kind.name));
        if rule.api_groups.iter().all(is_built_in_group) && rule.kinds.iter().all(is_built_in_kind)
        {
            Shape(kinds.iter().map(|kind| kind.schema()).collect())
        } else {
            Shape::of_any_object()
        }
    }

    /// The shape of an object of any kind, of which only `metadata` is known.
    pub fn of_any_object() -> Shape<'c> {
        Shape(vec![Schema::of_unknown_kind()])
    }

    /// The shape of the value under a key. A field that none of the structs declares may come with a
    /// later release of Kubernetes, so nothing is known about it.
    pub fn field(&self, key: &str) -> Shape<'c> {
        let mut schemas = Vec::new();
        for schema in &self.0 {
            match schema.field(key).or(schema.additional_properties()) {
                Some(field) => schemas.push(field),
                None if schema.properties().next().is_some() => {}
                None => return Shape::default(),
            }
        }
        Shape(schemas)
    }

    /// The shape of the value under any key.
    pub fn any_field(&self) -> Shape<'c> {
        self.nested(Schema::additional_properties)
    }

    /// The shape of a list's items.
    pub fn items(&self) -> Shape<'c> {
        self.nested(Schema::items)
    }

    fn nested(&self, schema_of: fn(Schema<'c>) -> Option<Schema<'c>>) -> Shape<'c> {
        let schemas: Option<Vec<_>> = self.0.iter().copied().map(schema_of).collect();
        Shape(schemas.unwrap_or_default())
    }

    /// Whether the value is a list, if it is not null.
    pub fn is_list(&self) -> bool {
        self.always(|schema| schema.declared_type() == SchemaType::Array)
    }

    /// Whether the value is a map, if it is not null.
    pub fn is_map(&self) -> bool {
        self.always(|schema| schema.is_root() || schema.json_type() == Some(JsonType::Object))
    }

    /// Whether the value is a struct that has at most this many fields, if it is not null.
    pub fn is_struct_within(&self, max_fields: u64) -> bool {
        self.always(|schema| (1..=max_fields).contains(&(schema.properties().count() as u64)))
    }

    /// Whether the value is a string, if it is not null.
    pub fn is_string(&self) -> bool {
        self.always(|schema| schema.json_type() == Some(JsonType::String))
    }

    /// Whether the value is an integer, if it is not null.
    pub fn is_integer(&self) -> bool {
        self.always(|schema| schema.declared_type() == SchemaType::Integer)
    }

    /// Whether the value is neither a list nor a map.
    pub fn is_scalar(&self) -> bool {
        self.always(is_scalar)
    }

    /// Whether the value may be a list.
    pub fn may_be_list(&self) -> bool {
        !self.is_map() && !self.is_scalar()
    }

    /// Whether the value may be a map.
    pub fn may_be_map(&self) -> bool {
        !self.is_list() && !self.is_scalar()
    }

    /// Whether CEL finds two such values equal exactly if they are written the same.
    pub fn has_exact_equality(&self) -> bool {
        self.always(|schema| has_exact_equality(schema, MAX_DEPTH))
    }

    fn always(&self, test: impl Fn(Schema<'c>) -> bool) -> bool {
        !self.0.is_empty() && self.0.iter().copied().all(test)
    }
}

fn is_scalar(schema: Schema<'_>) -> bool {
    use SchemaType::{Array, Object, Unspecified};
    !matches!(schema.declared_type(), Array | Object | Unspecified)
}

/// Whether CEL compares a value exactly. It rounds an integer to compare it with a float. Since
/// Kubernetes 1.37, within a struct, it compares quantities by value, and finds a null equal to an
/// empty list or map. Only a required list or map is ever null.
fn has_exact_equality(schema: Schema<'_>, depth: usize) -> bool {
    if is_scalar(schema) {
        return schema.declared_type() != SchemaType::Number;
    }
    let Some(depth) = depth.checked_sub(1) else {
        return false;
    };
    let is_exact_part = |part: Schema<'_>| !part.is_quantity() && has_exact_equality(part, depth);
    if let Some(members) = schema.items().or(schema.additional_properties()) {
        return is_exact_part(members);
    }
    let is_exact_field = |(name, field): (&str, Schema<'_>)| {
        let is_collection = field.items().or(field.additional_properties()).is_some();
        is_exact_part(field) && !(is_collection && schema.requires(name))
    };
    schema.properties().next().is_some() && schema.properties().all(is_exact_field)
}
