//! Finds the differences within a value that CEL's `==` ignores, but that the policy would see.

use field_guard_apiserver::Schema;

use super::budget::WorkBudget;
use super::gap::TranslationGap;
use super::path::{PathPattern, PatternStep};
use super::schema::{
    self, CelType, is_list, is_map, is_never_empty, keeps_unknown_fields, parent_schema, schema_at,
};

/// Each of these paths takes up one of the thousand that a rule has room for.
const MAX_PATHS: usize = 400;

/// The differences that CEL ignores when it compares the stored and the incoming value of a field.
#[derive(Clone, Default, PartialEq)]
pub struct IgnoredDifferences {
    /// The items of the lists whose order does not matter.
    pub unordered_items: Vec<PathPattern>,
    /// The timestamps and durations, which can be written in several ways.
    pub times: Vec<PathPattern>,
    /// The fields of the objects that preserve unknown fields. The API server treats two such objects
    /// as equal if they have the same number of fields, and the fields that both have are equal.
    pub unknown_fields: Vec<PathPattern>,
    /// Whether the value contains a list that may be empty. Here the policy is the one that ignores a
    /// difference: below an entry's path, it treats an empty list as no list.
    pub has_nested_list: bool,
}

impl IgnoredDifferences {
    /// Finds them for everything at and below a path.
    pub fn at(
        root: Schema<'_>,
        path: &PathPattern,
        budget: &WorkBudget,
    ) -> Result<IgnoredDifferences, TranslationGap> {
        let mut found = IgnoredDifferences::default();
        let mut gap = None;
        let top = schema_at(root, path).ok_or(TranslationGap::NoPath)?;
        schema::walk(top, &mut path.steps().to_vec(), &mut |steps, schema| {
            let below = &steps[path.steps().len()..];
            let is_unordered = matches!(
                below.last(),
                Some(PatternStep::ByKey(_) | PatternStep::ByValue)
            );
            let is_time = matches!(CelType::of(schema), CelType::Timestamp | CelType::Duration);
            found.has_nested_list |=
                !below.is_empty() && is_list(schema) && !is_never_empty(schema);
            // The policy pairs a set's items by their exact value, whatever the paths into them say.
            let is_in_a_set = below.contains(&PatternStep::ByValue);
            for object in objects_with_unknown_fields(root, steps, schema) {
                found
                    .unknown_fields
                    .push(object.join(PatternStep::MapValue));
                if is_in_a_set {
                    gap = Some(TranslationGap::UnknownFields);
                }
            }
            if is_time && is_in_a_set {
                gap = Some(TranslationGap::TimeFormat);
            } else if is_unordered && below[..below.len() - 1].contains(&PatternStep::ByValue) {
                gap = Some(TranslationGap::Items);
            } else if is_unordered {
                found.unordered_items.push(PathPattern::new(steps));
            } else if is_time {
                found.times.push(PathPattern::new(steps));
            }
            if !budget.spend(2) || found.len() > MAX_PATHS {
                gap = Some(TranslationGap::TooComplex);
            }
            gap.is_none()
        });
        let is_expressible = |path: &PathPattern| path.to_path().is_some();
        match gap {
            Some(gap) => Err(gap),
            None if !budget.spend(20 * found.len()) => Err(TranslationGap::TooComplex),
            None if !found.lists().into_iter().flatten().all(is_expressible) => {
                Err(TranslationGap::NoPath)
            }
            None => Ok(found),
        }
    }

    /// Returns whether `other`, which was found for `path`, ignores all that this ignores at that path.
    pub fn is_subset_at(&self, other: &IgnoredDifferences, path: &PathPattern) -> bool {
        let is_relevant = |ignored: &&PathPattern| match ignored.steps().last() {
            Some(PatternStep::MapValue) => {
                ignored.parent().is_some_and(|object| object.overlaps(path))
            }
            _ => ignored.overlaps(path),
        };
        self.lists()
            .into_iter()
            .zip(other.lists())
            .all(|(own, theirs)| {
                own == theirs
                    || own
                        .iter()
                        .filter(is_relevant)
                        .all(|path| theirs.contains(path))
            })
    }

    /// Returns the number of its paths.
    pub fn len(&self) -> usize {
        self.lists().into_iter().map(<[_]>::len).sum()
    }

    /// Returns whether CEL sees every difference that the policy sees.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn lists(&self) -> [&[PathPattern]; 3] {
        [&self.unordered_items, &self.times, &self.unknown_fields]
    }
}

/// Returns the objects with unknown fields that one schema describes: its own value, and the `metadata`
/// of a resource, of which a CEL rule sees only the name.
fn objects_with_unknown_fields(
    root: Schema<'_>,
    steps: &[PatternStep],
    schema: Schema<'_>,
) -> Vec<PathPattern> {
    let mut objects = Vec::new();
    if CelType::of(schema) != CelType::Object || is_map(schema) {
        return objects;
    }
    let path = PathPattern::new(steps);
    let list_keeps_them =
        path.is_list_item() && parent_schema(root, &path).is_some_and(keeps_unknown_fields);
    let is_root_metadata = path == PathPattern::default().field("metadata");
    if keeps_unknown_fields(schema) || list_keeps_them || is_root_metadata {
        objects.push(path.clone());
    }
    if schema.is_embedded_resource() {
        objects.push(path.field("metadata"));
    }
    objects
}
