//! Follows a path through a schema, as the policy follows it through an object.

use field_guard_apiserver::{JsonType, Schema};
use field_guard_policy::glob::Glob;
use field_guard_policy::path::Step;

/// A value that a path selects in a schema.
#[derive(Clone, Copy)]
pub struct SelectedSchema<'s> {
    /// The schema of the value.
    pub schema: Schema<'s>,
    /// The schema of the nearest map above it. `None` at the start of the path.
    pub parent: Option<Schema<'s>>,
}

/// What some steps select under any of some schemas. It is empty if they all lack the path.
pub fn follow<'s>(starts: &[Schema<'s>], steps: &[Step]) -> Vec<SelectedSchema<'s>> {
    let mut selected: Vec<_> = starts
        .iter()
        .map(|&schema| SelectedSchema {
            schema,
            parent: None,
        })
        .collect();
    for step in steps {
        selected = selected
            .into_iter()
            .flat_map(|from| take_step(from, step))
            .collect();
    }
    selected
}

/// Like [`follow`], without the parents.
pub fn schemas_at<'s>(starts: &[Schema<'s>], steps: &[Step]) -> Vec<Schema<'s>> {
    follow(starts, steps)
        .iter()
        .map(|selected| selected.schema)
        .collect()
}

/// The schema of the innermost items if this is a list, which is where a field step leads.
pub fn through_lists(schema: Schema<'_>) -> Schema<'_> {
    match schema.possible_items() {
        Some(item) if !schema.is_untyped() => through_lists(item),
        _ => schema,
    }
}

/// Whether list items of this schema can have a key field, which may be nested with dots.
pub fn has_key(item: Schema<'_>, dotted: &str) -> bool {
    let steps: Vec<Step> = dotted.split('.').map(Step::field).collect();
    !follow(&[item], &steps).is_empty()
}

/// Whether every scalar at or under a value is known to be a string.
pub fn holds_only_strings(schema: Schema<'_>) -> bool {
    // Some schemas contain themselves.
    const MAX_DEPTH: usize = 8;
    let mut level = vec![schema];
    for _ in 0..MAX_DEPTH {
        let mut next = Vec::new();
        for schema in level
            .into_iter()
            .map(through_lists)
            .filter(|schema| !schema.is_string())
        {
            let fields = fields_matching(schema, &Glob::from("*"));
            if fields.is_empty() {
                return false;
            }
            next.extend(fields);
        }
        level = next;
    }
    level.is_empty()
}

/// What one step selects under a value.
fn take_step<'s>(from: SelectedSchema<'s>, step: &Step) -> Vec<SelectedSchema<'s>> {
    let enter_map = |key: &Glob| {
        let map = through_lists(from.schema);
        fields_matching(map, key)
            .into_iter()
            .map(|schema| SelectedSchema {
                schema,
                parent: Some(map),
            })
            .collect()
    };
    match (step, from.schema.possible_items()) {
        (Step::Field(key), _) => enter_map(key),
        (Step::Every, None) => enter_map(&Glob::from("*")),
        (Step::Position(_) | Step::Set | Step::Scalars(_) | Step::Keyed(_), None) => Vec::new(),
        (Step::Scalars(_), Some(item)) if item.json_type() == Some(JsonType::Object) => Vec::new(),
        (Step::Keyed(keys), Some(item)) if !keys.fields.iter().all(|key| has_key(item, key)) => {
            Vec::new()
        }
        (
            Step::Every | Step::Position(_) | Step::Set | Step::Scalars(_) | Step::Keyed(_),
            Some(schema),
        ) => {
            // A value of any type may just as well be a map, and then it is the parent.
            let parent = if from.schema.is_untyped() {
                Some(from.schema)
            } else {
                from.parent
            };
            vec![SelectedSchema { schema, parent }]
        }
    }
}

/// The schemas of the keys of a map that a glob may match.
fn fields_matching<'s>(map: Schema<'s>, key: &Glob) -> Vec<Schema<'s>> {
    if let Some(name) = key.literal() {
        return map
            .field(name)
            .or_else(|| map.other_fields())
            .into_iter()
            .collect();
    }
    let named = map
        .fields()
        .into_iter()
        .filter(|(name, _)| key.matches(name));
    named
        .map(|(_, schema)| schema)
        .chain(map.other_fields())
        .collect()
}
