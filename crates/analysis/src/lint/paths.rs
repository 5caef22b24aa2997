//! Builds and inspects paths, without a schema.

use field_guard_policy::glob::Glob;
use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{Rule, RulePath};
use field_guard_policy::value::is_label_map;
use field_guard_policy::walk::{Area, Scope, Visibility};

/// The label that the API server keeps equal to a Namespace's name.
pub const NAMESPACE_NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// The fields that usually identify a list's items, for lists whose schema declares no key.
pub const USUAL_LIST_KEYS: [&str; 4] = ["name", "id", "key", "type"];

/// A field whose name contains one of these words often has a `*` or a pattern in its real value.
const PATTERN_FIELD_WORDS: [&str; 12] = [
    "commonname",
    "dns",
    "domain",
    "glob",
    "host",
    "match",
    "path",
    "pattern",
    "regex",
    "resource",
    "schedule",
    "url",
];

/// The path through these map keys.
pub fn from_keys<'a>(keys: impl IntoIterator<Item = &'a str>) -> Path {
    Path::from_steps(keys.into_iter().map(Step::field).collect())
}

/// The path of a field that is written with dots, such as `spec.nodeName`.
pub fn dotted(field: &str) -> Path {
    from_keys(field.split('.'))
}

/// The path of one of the object's labels.
pub fn label(name: &str) -> Path {
    from_keys(["metadata", "labels", name])
}

/// The path of one key of a map.
pub fn child(map: &Path, key: &str) -> Path {
    Path::from_steps([map.steps(), &[Step::field(key)]].concat())
}

/// How many maps a path enters. Steps into a list do not count, because a path may omit them.
pub fn depth(path: &Path) -> usize {
    let steps = path.steps().iter();
    steps.filter(|step| matches!(step, Step::Field(_))).count()
}

/// Whether a path starts with all the steps of `parent`.
pub fn is_within(path: &Path, parent: &Path) -> bool {
    path.steps().starts_with(parent.steps())
}

/// Whether a path starts with this top-level field.
pub fn starts_with_field(path: &Path, field: &str) -> bool {
    path.steps().first() == Some(&Step::field(field))
}

/// Splits a path to the object's labels or annotations into their map and a glob for the keys.
/// `None` for any other path.
pub fn split_label(path: &Path) -> Option<(Path, Glob)> {
    let [parent, map, key] = path.steps() else {
        return None;
    };
    let keys = match key {
        Step::Field(glob) => glob.clone(),
        Step::Every => Glob::from("*"),
        _ => return None,
    };
    is_label_map(parent.literal_key(), map.literal_key())
        .then(|| (Path::from_steps(vec![parent.clone(), map.clone()]), keys))
}

/// Whether the API server writes the field, so that the policy's checks skip it.
pub fn is_server_written(path: &Path) -> bool {
    let mut area = Area::Top;
    for key in path.steps().iter().map_while(Step::literal_key) {
        if Scope::Checks.visibility(area, key) == Visibility::Hidden {
            return true;
        }
        area = area.under(key);
    }
    false
}

/// Whether the field is a label or the namespace, which hold only letters, digits, `-`, `_` and `.`.
pub fn holds_only_names(path: &Path) -> bool {
    let keys = path.plain_keys().unwrap_or_default();
    matches!(
        keys[..],
        ["metadata", "labels", _] | ["metadata", "namespace"]
    )
}

/// Whether the field's name suggests that its real values are patterns, such as `*.example.com`.
pub fn may_hold_patterns(path: &Path) -> bool {
    let last_key = path.steps().iter().rev().find_map(Step::literal_key);
    let field = last_key.unwrap_or_default().to_lowercase();
    PATTERN_FIELD_WORDS.iter().any(|word| field.contains(word))
}

/// The paths of a rule's checks and `mutable` entries that overlap a field.
pub fn overlapping<'r>(rule: &'r Rule, field: &Path) -> impl Iterator<Item = RulePath<'r>> {
    let paths = rule.paths().into_iter();
    paths.filter(|entry| entry.path.overlaps(field))
}
