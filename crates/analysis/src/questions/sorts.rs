//! The types that a path may hold, against those that a condition or a transition needs.

use super::dead_end::field_names;
use super::edits::labels_at;
use field_guard_apiserver::kinds::{Shape, Sort, shapes_at};
use field_guard_policy::json::{Node, Token};
use field_guard_policy::path::Path;
use field_guard_policy::value::Compare;

/// A path that never holds what is wanted of it.
#[derive(Debug)]
pub struct WrongSort {
    pub path: Path,
    /// What the path holds.
    pub held: Sort,
    pub wanted: Wanted,
    /// The fields of what the path holds, or of its items.
    pub fields: Vec<String>,
}

#[derive(Debug)]
pub enum Wanted {
    /// This value, as JSON.
    Value(Sort, String),
    /// Text for a glob to match.
    Text,
    /// Something that has an order.
    Order,
    /// What this other path holds.
    Same(Sort, Path),
}

/// What is known to stand at a path.
pub struct Held {
    sorts: Vec<Sort>,
    fields: Vec<String>,
}

impl Held {
    /// `None` if the path leads nowhere, or to a value of any type.
    pub fn at<'s, S: Shape<'s>>(starts: &[S], path: &Path) -> Option<Held> {
        let shapes = shapes_at(starts, path.steps());
        shapes.first()?;
        Some(Held {
            sorts: shapes.iter().map(|it| it.sort()).collect::<Option<_>>()?,
            fields: field_names(&shapes).into_iter().map(Into::into).collect(),
        })
    }

    /// A label or an annotation is text in any kind.
    pub fn of_label(path: &Path) -> Option<Held> {
        labels_at(path).map(|_| Held {
            sorts: vec![Sort::Text],
            fields: Vec::new(),
        })
    }

    /// What [`Held::of_label`] has not told already.
    pub fn unless_label<'s, S: Shape<'s>>(kinds: &[S], path: &Path) -> Option<Held> {
        Held::at(kinds, path).filter(|_| labels_at(path).is_none())
    }

    pub fn is_only_text(&self) -> bool {
        self.sorts.iter().all(|it| *it == Sort::Text)
    }

    pub fn against(&self, path: &Path, value: Node<'_>, compare: Compare) -> Option<WrongSort> {
        let listed = sort_of(value).filter(|it| !self.may_equal(*it, compare))?;
        self.lacks(
            path,
            Wanted::Value(listed, serde_json::to_string(&value).ok()?),
        )
    }

    pub fn against_transition(
        &self,
        path: &Path,
        value: Node<'_>,
        compare: Compare,
    ) -> Option<WrongSort> {
        let has_scalars = (self.sorts.iter()).any(|it| !matches!(it, Sort::List | Sort::Map));
        match value.text() {
            Some("*") if has_scalars => None,
            Some(glob) if glob.contains('*') => self.against_globs(path),
            _ => self.against(path, value, compare),
        }
    }

    pub fn against_globs(&self, path: &Path) -> Option<WrongSort> {
        (!self.sorts.contains(&Sort::Text)).then(|| self.lacks(path, Wanted::Text))?
    }

    pub fn against_order(&self, path: &Path) -> Option<WrongSort> {
        let has_order = (self.sorts.iter()).any(|it| matches!(it, Sort::Text | Sort::Number));
        (!has_order).then(|| self.lacks(path, Wanted::Order))?
    }

    /// Names the side that is a list or a map, if one is, since that path has further to go.
    pub fn never_the_same(mut sides: [(&Path, &Held); 2], compare: Compare) -> Option<WrongSort> {
        let [_, (_, second)] = sides;
        if matches!(second.sorts.first(), Some(Sort::List | Sort::Map)) {
            sides.reverse();
        }
        let [(path, held), (other_path, other)] = sides;
        if other.sorts.iter().any(|it| held.may_equal(*it, compare)) {
            return None;
        }
        held.lacks(
            path,
            Wanted::Same(*other.sorts.first()?, other_path.clone()),
        )
    }

    fn may_equal(&self, sort: Sort, compare: Compare) -> bool {
        let is_an_amount =
            |it: Sort| compare == Compare::Quantity && matches!(it, Sort::Text | Sort::Number);
        (self.sorts.iter()).any(|it| *it == sort || (is_an_amount(*it) && is_an_amount(sort)))
    }

    fn lacks(&self, path: &Path, wanted: Wanted) -> Option<WrongSort> {
        Some(WrongSort {
            path: path.clone(),
            held: *self.sorts.first()?,
            wanted,
            fields: self.fields.clone(),
        })
    }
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
