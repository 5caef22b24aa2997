//! Explains why a path selects nothing in some schemas, and suggests a similar path that does.

use std::collections::BTreeSet;
use std::slice;

use field_guard_apiserver::Schema;
use field_guard_policy::path::{KeySelector, Path, Step};
use field_guard_policy::quote::nearest;
use field_guard_policy::settings::{Operand, OperandStart};

use crate::schema_paths::{schemas_at, through_lists};

/// How many omitted steps a suggestion may add, as from `spec` to a CronJob's pod spec.
const MAX_STEPS_ADDED: usize = 4;

/// How many of the existing fields a fix lists.
const MAX_FIELDS_LISTED: usize = 12;

/// A path that selects nothing in some schemas.
pub struct MissingPath {
    /// The path as it is written.
    pub path: Path,
    /// What the path starts from.
    pub start: PathStart,
    /// How many of its steps do select something.
    valid_steps: usize,
    /// Whether those steps lead to a list.
    ends_at_list: bool,
    /// The fields that exist there.
    fields: Vec<String>,
    /// The path with typos corrected and omitted levels added, if that selects something.
    suggestion: Option<Path>,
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
    /// Follows a path from some schemas. `None` if it selects something in one of them.
    pub fn find(starts: &[Schema<'_>], path: &Path) -> Option<MissingPath> {
        let mut current = starts.to_vec();
        for (valid_steps, step) in path.steps().iter().enumerate() {
            let next = schemas_at(&current, slice::from_ref(step));
            if next.is_empty() {
                return Some(MissingPath {
                    path: path.clone(),
                    start: PathStart::TopLevel,
                    valid_steps,
                    ends_at_list: current
                        .iter()
                        .any(|schema| schema.possible_items().is_some()),
                    fields: field_names(&current),
                    suggestion: corrected(starts, path.steps()).map(Path::from_steps),
                });
            }
            current = next;
        }
        None
    }

    /// Like [`MissingPath::find`], for an operand of an entry with these paths, in some kinds.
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
        let mut missing = MissingPath::find(&starts, &operand.path)?;
        if operand.start == OperandStart::Item
            && let Some(items) = entry_paths.iter().find_map(Path::steps_to_item)
        {
            missing.start = PathStart::Items(Path::from_steps(items.to_vec()));
        }
        Some(missing)
    }

    /// What the schemas lack, such as "spec has no field selecter".
    pub fn reason(&self) -> String {
        let parent = self.parent();
        match self.failed_step() {
            Step::Field(name) => format!("{parent} has no field {name}"),
            Step::Keyed(keys) if self.ends_at_list => {
                format!(
                    "the items of {parent} have no key {}",
                    keys.fields.join(",")
                )
            }
            Step::Scalars(_) if self.ends_at_list => {
                format!("the items of {parent} are maps, and [=text] selects only scalars")
            }
            Step::Every => format!("{parent} has no members"),
            Step::Keyed(_) | Step::Position(_) | Step::Set | Step::Scalars(_) => {
                format!("{parent} is not a list")
            }
        }
    }

    /// What to write instead.
    pub fn fix(&self) -> String {
        let parent = self.parent();
        if self.ends_at_list && matches!(self.failed_step(), Step::Scalars(_)) {
            format!("select an item by one of its fields, as in {parent}[KEY=text]")
        } else if let Some(suggestion) = &self.suggestion {
            format!("did you mean {suggestion}?")
        } else if self.fields.is_empty()
            && self.valid_steps == 0
            && matches!(self.start, PathStart::Items(_))
        {
            "these members have no fields: select them in the entry's path, as in [=GLOB]"
                .to_owned()
        } else if self.fields.is_empty() {
            format!("end the path at {parent}")
        } else if self.fields.len() > MAX_FIELDS_LISTED {
            format!(
                "use one of the fields there: {}, …",
                self.fields[..MAX_FIELDS_LISTED].join(", ")
            )
        } else {
            format!("use one of the fields there: {}", self.fields.join(", "))
        }
    }

    fn failed_step(&self) -> &Step {
        &self.path.steps()[self.valid_steps]
    }

    /// Names the last value that the path reaches.
    fn parent(&self) -> String {
        match (&self.path.steps()[..self.valid_steps], &self.start) {
            ([], PathStart::Items(items)) => items.to_string(),
            ([], PathStart::TopLevel) => "the top level".to_owned(),
            ([], PathStart::EscapeHatchParent) => "the escape hatch's parent".to_owned(),
            (steps, _) => Path::from_steps(steps.to_vec()).to_string(),
        }
    }
}

/// The schemas at which an operand's path starts: the kinds themselves, or for an `item` the items
/// that the entry's paths select.
pub fn start_schemas<'s>(
    operand: &Operand,
    entry_paths: &[Path],
    kinds: &[Schema<'s>],
) -> Vec<Schema<'s>> {
    match operand.start {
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
        for (added, schemas) in &candidates {
            // A path may have a typo or omit levels here, but not both.
            if let Some(rest) = correct_first_step(schemas, steps, added.is_empty()) {
                return Some([added.clone(), rest].concat());
            }
        }
        let mut longer = Vec::new();
        for (added, schemas) in &candidates {
            for (name, schema) in schemas
                .iter()
                .flat_map(|schema| through_lists(*schema).fields())
            {
                longer.push((
                    [added.clone(), vec![Step::field(name)]].concat(),
                    vec![schema],
                ));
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
            let fields = keys
                .fields
                .iter()
                .map(|field| correct(field).map(str::to_owned));
            Step::Keyed(KeySelector {
                fields: fields.collect::<Option<_>>()?,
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
