//! Conditions that do not test what they seem to.

use super::dead_end::field_names;
use super::edits::label_keys;
use super::misfits::Misfit;
use super::shape::{Shape, Sort, shapes_at};
use crate::json::{Node, Token};
use crate::path::{Path, Step};
use crate::settings::{Condition, Predicate, Rule, Source};

/// A field whose name has one of these words often holds a star that stands for itself.
const WORDS_OF_STARRED_FIELDS: [&str; 12] = [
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

/// A listed value that cannot equal what the path holds.
#[derive(Debug)]
pub struct WrongSort {
    pub path: Path,
    /// What the path holds.
    pub held: Sort,
    pub listed: Sort,
    /// The listed value as JSON.
    pub value: String,
    /// The fields of what the path holds, or of its items.
    pub fields: Vec<String>,
}

impl Rule {
    /// Whether its `when` lets through only updates of objects that already have a value at a path.
    pub fn needs_stored_value_at(&self, path: &Path) -> bool {
        self.when.iter().any(|it| {
            let needs_a_value =
                matches!(it.predicate, Predicate::In(_) | Predicate::Exists) && !it.is_negated;
            it.object.is_none()
                && it.subject.source() == Source::Stored
                && it.subject.path == *path
                && needs_a_value
        })
    }
}

/// What is wrong with a condition whatever the kind.
pub fn misfits_in_any_kind(condition: &Condition) -> Vec<Misfit> {
    let path = &condition.subject.path;
    let not_text = label_keys(path).and_then(|_| wrong_sort(condition, &[Sort::Text], Vec::new()));
    let mut texts = listed(condition).filter_map(Node::text);
    let glob = texts.find(|it| looks_like_a_glob(it, path));
    let glob = glob.map(|value| Misfit::GlobValue {
        path: path.clone(),
        value: value.to_owned(),
    });
    not_text.into_iter().chain(glob).collect()
}

/// What is wrong with a condition in each of these kinds that has its path.
pub fn misfits<'s, S: Shape<'s>>(condition: &Condition, kinds: &[S]) -> Vec<Misfit> {
    let shapes = shapes_at(kinds, condition.subject.path.steps());
    // A path that leads nowhere has been reported, and so has a label's value.
    if shapes.is_empty() || label_keys(&condition.subject.path).is_some() {
        return Vec::new();
    }
    let sorts: Option<Vec<Sort>> = shapes.iter().map(|it| it.sort()).collect();
    let fields = field_names(&shapes).into_iter().map(Into::into).collect();
    let wrong_sort = sorts.and_then(|sorts| wrong_sort(condition, &sorts, fields));
    wrong_sort
        .into_iter()
        .chain(any_item(condition, kinds))
        .collect()
}

fn listed(condition: &Condition) -> impl Iterator<Item = Node<'_>> {
    let listed = match &condition.predicate {
        Predicate::In(values) => Some(values),
        _ => None,
    };
    listed.into_iter().flat_map(|values| values.iter())
}

fn wrong_sort(condition: &Condition, held: &[Sort], fields: Vec<String>) -> Option<Misfit> {
    let mut sorted = listed(condition).filter_map(|value| Some((value, sort_of(value)?)));
    let (value, listed) = sorted.find(|(_, sort)| !held.contains(sort))?;
    Some(Misfit::WrongSort(WrongSort {
        path: condition.subject.path.clone(),
        held: *held.first()?,
        listed,
        value: serde_json::to_string(&value).ok()?,
        fields,
    }))
}

fn sort_of(value: Node<'_>) -> Option<Sort> {
    match value.token() {
        Token::Null => Some(Sort::Null),
        Token::Bool(_) => Some(Sort::Boolean),
        Token::Number(_) => Some(Sort::Number),
        Token::Text(_) => Some(Sort::Text),
        Token::List(_) => Some(Sort::List),
        Token::Map(_) => Some(Sort::Map),
        _ => None,
    }
}

/// Real values have stars too: RBAC's `*`, a wildcard host name, a cron schedule.
fn looks_like_a_glob(value: &str, path: &Path) -> bool {
    let keys = path.plain_keys().unwrap_or_default();
    let never_has_a_star = matches!(
        keys[..],
        ["metadata", "labels", _] | ["metadata", "namespace"]
    );
    let last_key = path.steps().iter().rev().find_map(Step::literal_key);
    let field = last_key.unwrap_or_default().to_lowercase();
    let may_be_meant = value == "*"
        || value.starts_with("*.")
        || value.contains(char::is_whitespace)
        || WORDS_OF_STARRED_FIELDS.iter().any(|it| field.contains(it));
    value.contains('*') && (never_has_a_star || !may_be_meant)
}

/// A negative test fails as soon as one value does, and a field step selects one in every item.
fn any_item<'s, S: Shape<'s>>(condition: &Condition, kinds: &[S]) -> Option<Misfit> {
    if !condition.is_negated {
        return None;
    }
    let mut here = kinds.to_vec();
    let (mut first_list, mut steps) = (None, Vec::new());
    for step in condition.subject.path.steps() {
        let is_a_list = here.iter().any(|it| it.sort() == Some(Sort::List));
        if is_a_list && matches!(step, Step::Field(_)) {
            first_list.get_or_insert_with(|| Path::from_steps(steps.clone()));
            steps.push(Step::Position(0));
        }
        steps.push(step.clone());
        here = shapes_at(&here, std::slice::from_ref(step));
    }
    Some(Misfit::AnyItem {
        list: first_list?,
        in_first_item: Path::from_steps(steps),
    })
}
