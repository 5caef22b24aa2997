//! Explains why a path selects nothing in some schemas, and suggests a similar path that does.

use std::collections::BTreeSet;
use std::slice;

use field_guard_apiserver::Schema;
use field_guard_policy::path::{KeySelector, Path, Step};
use field_guard_policy::quote::nearest;
use field_guard_policy::settings::{Operand, OperandStart};

use super::request_schema::request_schema;
use crate::schema_paths::{schemas_at, through_lists};

/// How many omitted steps a suggestion may add, as from `spec` to a CronJob's pod spec.
const MAX_STEPS_ADDED: usize = 4;

/// How many of the existing fields a fix lists.
const MAX_FIELDS_LISTED: usize = 12;

/// A path that selects nothing in some schemas.
pub struct MissingPath {
    /// The path as it is written.
    pub path: Path,
    /// What the schemas lack, such as "spec has no field selecter".
    pub reason: String,
    /// What to write instead.
    pub fix: String,
}

/// What a path starts from.
pub enum PathStart {
    /// The top of the object.
    TopLevel,
    /// The items at this path, for a condition's `item`.
    Items(Path),
    /// The map that holds an escape hatch, for its `shadows`.
    EscapeHatchParent,
}

impl MissingPath {
    /// Follows a path from the top of some kinds. `None` if it selects something in one of them.
    pub fn find(kinds: &[Schema<'_>], path: &Path) -> Option<MissingPath> {
        MissingPath::find_from(PathStart::TopLevel, kinds, path)
    }

    /// Like [`MissingPath::find`], for an operand of an entry with these paths.
    pub fn find_operand(
        operand: &Operand,
        entry_paths: &[Path],
        kinds: &[Schema<'_>],
    ) -> Option<MissingPath> {
        let starts = start_schemas(operand, entry_paths, kinds);
        // The entry's own path is missing then, which is reported separately.
        if starts.is_empty() {
            return None;
        }
        let start = match (
            &operand.start,
            entry_paths.iter().find_map(Path::steps_to_item),
        ) {
            (OperandStart::Item, Some(items)) => PathStart::Items(Path::from_steps(items.to_vec())),
            _ => PathStart::TopLevel,
        };
        MissingPath::find_from(start, &starts, &operand.path)
    }

    /// Like [`MissingPath::find`], from any start, which has these schemas.
    pub fn find_from(start: PathStart, starts: &[Schema<'_>], path: &Path) -> Option<MissingPath> {
        let steps = path.steps();
        let (mut reached, mut valid) = (starts.to_vec(), 0);
        while let next = schemas_at(&reached, slice::from_ref(steps.get(valid)?))
            && !next.is_empty()
        {
            (reached, valid) = (next, valid + 1);
        }
        let parent = match (valid, &start) {
            (0, PathStart::Items(items)) => items.to_string(),
            (0, PathStart::TopLevel) => "the top level".to_owned(),
            (0, PathStart::EscapeHatchParent) => "the escape hatch's parent".to_owned(),
            _ => Path::from_steps(steps[..valid].to_vec()).to_string(),
        };
        let is_list = reached
            .iter()
            .any(|schema| schema.possible_items().is_some());
        let fields = field_names(&reached);
        let fix = if is_list && matches!(steps[valid], Step::Scalars(_)) {
            format!("select an item by one of its fields, as in {parent}[KEY=text]")
        } else if let Some(suggestion) = corrected(starts, steps) {
            format!("did you mean {}?", Path::from_steps(suggestion))
        } else if fields.len() > MAX_FIELDS_LISTED {
            let listed = fields[..MAX_FIELDS_LISTED].join(", ");
            format!("use one of the fields there: {listed}, …")
        } else if !fields.is_empty() {
            format!("use one of the fields there: {}", fields.join(", "))
        } else if valid == 0 && matches!(start, PathStart::Items(_)) {
            "these members have no fields: select them in the entry's path, as in [=GLOB]"
                .to_owned()
        } else {
            format!("end the path at {parent}")
        };
        let (path, reason) = (path.clone(), reason(&parent, is_list, &steps[valid]));
        Some(MissingPath { path, reason, fix })
    }
}

/// Why a step selects nothing in the value that `parent` names.
fn reason(parent: &str, is_list: bool, step: &Step) -> String {
    match step {
        Step::Field(name) => format!("{parent} has no field {name}"),
        Step::Keyed(keys) if is_list => {
            let keys = keys.fields.join(",");
            format!("the items of {parent} have no key {keys}")
        }
        Step::Scalars(_) if is_list => {
            format!("the items of {parent} are maps, and [=text] selects only scalars")
        }
        Step::Every => format!("{parent} has no members"),
        _ => format!("{parent} is not a list"),
    }
}

/// Whether a path selects something in one of some schemas.
pub fn exists_in(schemas: &[Schema<'_>], path: &Path) -> bool {
    !schemas_at(schemas, path.steps()).is_empty()
}

/// The schemas at which an operand's path starts: the kinds themselves, or for an `item` the items
/// that the entry's paths select. There are none for an operand that reads other objects.
pub fn start_schemas<'s>(
    operand: &Operand,
    entry_paths: &[Path],
    kinds: &[Schema<'s>],
) -> Vec<Schema<'s>> {
    match operand.start {
        OperandStart::List(_) => Vec::new(),
        _ if operand.object.is_some() => Vec::new(),
        OperandStart::Request => vec![request_schema()],
        OperandStart::Root => kinds.to_vec(),
        OperandStart::Item => entry_paths
            .iter()
            .filter_map(Path::steps_to_item)
            .flat_map(|steps| schemas_at(kinds, steps))
            .collect(),
    }
}

/// The sorted names of the fields of some maps, or of the items of some lists.
pub fn field_names(schemas: &[Schema<'_>]) -> Vec<String> {
    let fields = schemas
        .iter()
        .flat_map(|schema| through_lists(*schema).fields());
    let names: BTreeSet<&str> = fields.map(|(name, _)| name).collect();
    names.into_iter().map(String::from).collect()
}

/// Steps that select something, made from these by correcting typos and adding omitted levels.
fn corrected(starts: &[Schema<'_>], steps: &[Step]) -> Option<Vec<Step>> {
    let Some((first, rest)) = steps.split_first() else {
        return Some(Vec::new());
    };
    let next = schemas_at(starts, slice::from_ref(first));
    if !next.is_empty() {
        return Some([vec![first.clone()], corrected(&next, rest)?].concat());
    }

    // A breadth-first search. Each candidate is some steps to add, and the schemas that they lead to.
    let mut candidates = vec![(Vec::new(), starts.to_vec())];
    for _ in 0..=MAX_STEPS_ADDED {
        let mut longer = Vec::new();
        for (added, schemas) in &candidates {
            // A path may have a typo or omit levels here, but not both.
            if let Some(rest) = correct_first_step(schemas, steps, added.is_empty()) {
                return Some([added.clone(), rest].concat());
            }
        }
        for (added, schemas) in &candidates {
            for schema in schemas {
                for (name, field) in through_lists(*schema).fields() {
                    longer.push(([&added[..], &[Step::field(name)]].concat(), vec![field]));
                }
            }
        }
        candidates = longer;
    }
    None
}

/// Like [`corrected`], but adds no level before the first step.
fn correct_first_step(
    starts: &[Schema<'_>],
    steps: &[Step],
    may_have_typo: bool,
) -> Option<Vec<Step>> {
    let (first, rest) = steps.split_first()?;
    let names = field_names(starts);
    let correct = |name: &str| {
        nearest(name, names.iter().map(String::as_str))
            .filter(|found| may_have_typo || *found == name)
    };
    let first = match first {
        Step::Keyed(keys) if may_have_typo => {
            let owned = |field: &String| correct(field).map(str::to_owned);
            Step::Keyed(KeySelector {
                fields: keys.fields.iter().map(owned).collect::<Option<_>>()?,
                wanted: keys.wanted.clone(),
            })
        }
        other => Step::field(correct(other.literal_key()?)?),
    };
    let next = schemas_at(starts, slice::from_ref(&first));
    if next.is_empty() {
        return None;
    }
    Some([vec![first], corrected(&next, rest)?].concat())
}
