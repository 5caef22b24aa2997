//! Follows a [`PathPattern`] through a CRD's [`Schema`], and says how CEL sees the value there.

use field_guard_apiserver::{ListType, Schema, SchemaType};

use super::path::{PathPattern, PatternStep};

/// The type that a value has in a CRD's CEL rules.
#[derive(Clone, Copy, PartialEq)]
pub enum CelType {
    /// A boolean.
    Boolean,
    /// An integer or a float.
    Number,
    /// A string.
    String,
    /// An integer or a string.
    IntOrString,
    /// A string that CEL compares as a point in time.
    Timestamp,
    /// A string that CEL compares as a duration, in more formats than `compare: duration` reads.
    Duration,
    /// A list.
    List,
    /// A struct or a map.
    Object,
    /// A value whose type is not declared.
    Unknown,
}

impl CelType {
    /// Returns the type of a schema's values.
    pub fn of(schema: Schema<'_>) -> CelType {
        match schema.declared_type() {
            SchemaType::Boolean => CelType::Boolean,
            SchemaType::Integer | SchemaType::Number => CelType::Number,
            SchemaType::String => match schema.keyword("format").as_str() {
                Some("date-time") => CelType::Timestamp,
                Some("duration") => CelType::Duration,
                _ => CelType::String,
            },
            SchemaType::IntOrString => CelType::IntOrString,
            SchemaType::Array => CelType::List,
            SchemaType::Object => CelType::Object,
            SchemaType::Unspecified => CelType::Unknown,
        }
    }

    /// Returns the type of the values at a path.
    pub fn at(root: Schema<'_>, path: &PathPattern) -> CelType {
        schema_at(root, path).map_or(CelType::Unknown, CelType::of)
    }

    /// Returns whether two values are equal exactly when they are written the same.
    pub fn is_plain_scalar(self) -> bool {
        matches!(
            self,
            CelType::Boolean | CelType::Number | CelType::String | CelType::IntOrString
        )
    }
}

/// Returns the schema at a path, if it is declared.
pub fn schema_at<'s>(root: Schema<'s>, path: &PathPattern) -> Option<Schema<'s>> {
    path.steps().iter().try_fold(root, child)
}

/// Returns the schema of the object or list that holds what a path selects.
pub fn parent_schema<'s>(root: Schema<'s>, path: &PathPattern) -> Option<Schema<'s>> {
    path.steps().split_last()?.1.iter().try_fold(root, child)
}

/// Returns the schema that one step leads to.
fn child<'s>(schema: Schema<'s>, step: &PatternStep) -> Option<Schema<'s>> {
    match step {
        PatternStep::Field(name) if !is_map(schema) => schema.property(name),
        PatternStep::Field(_) | PatternStep::MapValue => schema.additional_properties(),
        _ => schema.items(),
    }
}

/// Visits a schema and everything below it. `visit` returns whether to descend into the children.
///
/// `steps` leads to `schema`. The step into a list is the one by which the API server compares its items.
pub fn walk<'s>(
    schema: Schema<'s>,
    steps: &mut Vec<PatternStep>,
    visit: &mut impl FnMut(&[PatternStep], Schema<'s>) -> bool,
) {
    if !visit(steps, schema) {
        return;
    }
    let wildcard = match list_map_keys(schema) {
        _ if is_map(schema) => PatternStep::MapValue,
        Some(keys) => PatternStep::ByKey(keys.into()),
        None if is_set(schema) => PatternStep::ByValue,
        None => PatternStep::ByPosition,
    };
    let member = child(schema, &wildcard).map(|member| (wildcard, member));
    let fields = schema
        .properties()
        .map(|(name, field)| (PatternStep::Field(name.into()), field));
    for (step, child) in fields.chain(member) {
        steps.push(step);
        walk(child, steps, visit);
        steps.pop();
    }
}

/// Returns whether the schema is that of a list.
pub fn is_list(schema: Schema<'_>) -> bool {
    schema.declared_type() == SchemaType::Array
}

/// Returns whether the schema is that of a list of type `set`.
pub fn is_set(schema: Schema<'_>) -> bool {
    *schema.list_type() == ListType::Set
}

/// Returns whether the schema is that of a map, rather than a struct.
pub fn is_map(schema: Schema<'_>) -> bool {
    schema.additional_properties().is_some()
}

/// Returns the sorted keys of a list of type `map`.
pub fn list_map_keys(schema: Schema<'_>) -> Option<Vec<String>> {
    let mut keys = schema.list_type().keys()?.to_vec();
    keys.sort();
    keys.dedup();
    (!keys.is_empty()).then_some(keys)
}

/// Returns whether the API server stores undeclared fields here. For a list, that is in its items.
pub fn keeps_unknown_fields(schema: Schema<'_>) -> bool {
    schema.preserves_unknown_fields() || schema.allows_additional_properties()
}

/// Returns whether the schema rules out `""` and `[]`.
pub fn is_never_empty(schema: Schema<'_>) -> bool {
    let is_positive = |keyword| {
        schema
            .keyword(keyword)
            .as_u64()
            .is_some_and(|limit| limit > 0)
    };
    match CelType::of(schema) {
        CelType::List => is_positive("minItems"),
        CelType::String | CelType::IntOrString | CelType::Unknown => {
            let allowed = schema.keyword("enum").as_array();
            is_positive("minLength")
                || allowed.is_some_and(|values| values.iter().all(|value| value != ""))
        }
        _ => true,
    }
}

/// Returns whether the field at a path is defaulted whenever its parent is present. That holds for
/// stored objects too, since the API server applies defaults as it reads them.
pub fn is_defaulted(root: Schema<'_>, path: &PathPattern) -> bool {
    let field = parent_schema(root, path)
        .zip(path.field_name())
        .and_then(|(parent, name)| parent.property(name));
    field.is_some_and(|field| field.default().is_some() && !field.is_nullable())
}

/// Returns whether every valid object that has the parent of a path also has the field at that path.
pub fn is_present_with_parent(root: Schema<'_>, path: &PathPattern) -> bool {
    parent_schema(root, path)
        .zip(path.field_name())
        .is_some_and(|(parent, name)| {
            parent.always_has(name) && !parent.property(name).is_some_and(Schema::is_nullable)
        })
}

/// Returns whether every valid object has the field at a path.
pub fn is_always_present(root: Schema<'_>, path: &PathPattern) -> bool {
    schema_at(root, path).is_some()
        && path
            .ancestors()
            .all(|ancestor| ancestor.is_root() || is_present_with_parent(root, &ancestor))
}

/// Returns whether the API server prunes whatever an object has at a path.
pub fn is_pruned(root: Schema<'_>, path: &PathPattern) -> bool {
    let mut schema = root;
    for step in path.steps() {
        let is_resource_field = schema.is_resource()
            && matches!(step, PatternStep::Field(name)
                if ["apiVersion", "kind", "metadata"].contains(&&**name));
        if is_resource_field || (keeps_unknown_fields(schema) && is_list(schema)) {
            return false;
        }
        let Some(next) = child(schema, step) else {
            return CelType::of(schema) == CelType::Object
                && matches!(step, PatternStep::Field(_))
                && !keeps_unknown_fields(schema);
        };
        schema = next;
    }
    false
}
