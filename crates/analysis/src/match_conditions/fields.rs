//! CEL that selects fields, in one object or in both.
//!
//! Selecting a key of a list is an error, and CEL cannot catch errors. So no key is selected until the
//! value is known not to be a list, and no loop is entered until its length is known.

use std::collections::BTreeSet;

use super::expr::{Expr, Range, any, atom, bind};
use super::shape::Shape;
use super::strings::optional_select;

/// If a longer list differs, the request is sent without comparing its items one by one.
pub const MAX_ITEMS_COMPARED: u64 = 16;
/// The same limit for the keys of a map, and for the list items of a new object.
pub const MAX_MEMBERS_SEARCHED: u64 = 64;

/// A map key, or a position in a value that is certain to be a list.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    /// A map key.
    Name(String),
    /// A position.
    Position(usize),
}

/// A field that is reached from a variable without a loop.
#[derive(Clone)]
pub struct Field<'c> {
    /// The keys that lead to it. With no keys, it is the variable itself.
    pub keys: Vec<Key>,
    /// Its shape.
    pub shape: Shape<'c>,
    /// For each key, whether the value that it is selected from may be a list.
    is_in_possible_list: Vec<bool>,
    /// Whether the field itself may be a list.
    may_be_list: bool,
}

impl<'c> Field<'c> {
    /// The value of a variable.
    pub fn root(shape: &Shape<'c>) -> Field<'c> {
        Field {
            may_be_list: shape.may_be_list(),
            ..Field::root_map(shape)
        }
    }

    /// The value of a variable that has been tested not to be a list.
    pub fn root_map(shape: &Shape<'c>) -> Field<'c> {
        Field {
            keys: Vec::new(),
            shape: shape.clone(),
            is_in_possible_list: Vec::new(),
            may_be_list: false,
        }
    }

    /// The field under a key of this one.
    pub fn child(&self, key: &str) -> Field<'c> {
        self.select(Key::Name(key.to_owned()), self.shape.field(key))
    }

    /// The item at a position, if this is certain to be a list.
    pub fn item(&self, position: usize) -> Option<Field<'c>> {
        let item = || self.select(Key::Position(position), self.shape.items());
        self.shape.is_list().then(item)
    }

    fn select(&self, key: Key, shape: Shape<'c>) -> Field<'c> {
        let mut child = self.clone();
        let fails_on_list = matches!(key, Key::Name(_));
        child
            .is_in_possible_list
            .push(self.may_be_list && fails_on_list);
        child.keys.push(key);
        child.may_be_list = shape.may_be_list();
        child.shape = shape;
        child
    }

    /// The field under a sequence of keys.
    pub fn at<'k>(self, keys: impl IntoIterator<Item = &'k str>) -> Field<'c> {
        keys.into_iter().fold(self, |field, key| field.child(key))
    }

    /// Returns the source of the field as an optional.
    pub fn optional_in(&self, variable: &str) -> String {
        optional_at(variable, &self.keys)
    }

    /// Returns the source of the field's value, which is null if the field is absent.
    pub fn value_in(&self, variable: &str) -> String {
        value_at(variable, &self.keys, "null")
    }

    /// Returns whether the value under the first `depth` keys may be a list, which is in the way.
    pub fn may_have_list_at(&self, depth: usize) -> bool {
        self.is_in_possible_list.get(depth) == Some(&true)
    }
}

fn optional_at(variable: &str, keys: &[Key]) -> String {
    let select = |key: &Key| match key {
        Key::Name(name) => optional_select(name),
        Key::Position(position) => format!("[?{position}]"),
    };
    let selections: String = keys.iter().map(select).collect();
    format!("{variable}{selections}")
}

/// Joins keys for a reader, as in `spec.containers.0`.
pub fn dotted(keys: &[Key]) -> String {
    let text = |key: &Key| match key {
        Key::Name(name) => name.clone(),
        Key::Position(position) => position.to_string(),
    };
    keys.iter().map(text).collect::<Vec<_>>().join(".")
}

/// Returns the source of the value under some keys of a variable, or of `default` if there is none.
pub fn value_at(variable: &str, keys: &[Key], default: &str) -> String {
    match keys {
        [] => variable.to_owned(),
        keys => or_value(&optional_at(variable, keys), default),
    }
}

/// Returns the source of an optional's value, or of `default` if it has none.
pub fn or_value(optional: &str, default: &str) -> String {
    if optional.contains('[') {
        // After an index, the API server's type checker would infer the type of the default.
        format!("dyn({optional}.orValue({default}))")
    } else {
        format!("{optional}.orValue({default})")
    }
}

/// Tests whether a list is in the way to one of some fields, so that they cannot be selected.
pub fn has_list_in_the_way<'f, 'c: 'f>(
    variable: &str,
    fields: impl IntoIterator<Item = &'f Field<'c>>,
) -> Expr {
    // In sorted order, each value is tested before any key is selected from it.
    let mut parents = BTreeSet::new();
    for field in fields {
        let depths = (0..field.keys.len()).filter(|&depth| field.may_have_list_at(depth));
        parents.extend(depths.map(|depth| &field.keys[..depth]));
    }
    let is_list = |keys| atom!("type({}) == list", value_at(variable, keys, "null"));
    any(parents.into_iter().map(is_list))
}

/// Tests whether a variable holds a list.
pub fn is_list(variable: &str, shape: &Shape<'_>) -> Expr {
    if shape.is_list() {
        atom!("{variable} != null")
    } else {
        atom!("type({variable}) == list").only_if(shape.may_be_list())
    }
}

/// Tests whether a variable holds a map.
pub fn is_map(variable: &str, shape: &Shape<'_>) -> Expr {
    if shape.is_map() {
        atom!("{variable} != null")
    } else {
        atom!("type({variable}) == map").only_if(shape.may_be_map())
    }
}

/// The two variables that hold a stored value and an incoming one.
#[derive(Clone, Copy, PartialEq)]
pub struct Pair {
    /// The name of the stored value.
    pub old: &'static str,
    /// The name of the incoming value.
    pub new: &'static str,
}

impl Pair {
    /// The two objects of a request.
    pub const OBJECTS: Pair = Pair {
        old: "oldObject",
        new: "object",
    };
    /// The variables that [`Pair::bind`] declares. An inner pair hides an outer one.
    pub const BOUND: Pair = Pair {
        old: "old",
        new: "new",
    };

    /// Evaluates `body` with [`Pair::BOUND`] set to what `select` gives for each variable.
    pub fn bind(self, select: impl Fn(&str) -> String, body: Expr) -> Expr {
        let [old, new] = [self.old, self.new].map(|variable| Expr::atom(select(variable)));
        bind(Pair::BOUND.old, old, bind(Pair::BOUND.new, new, body))
    }

    /// Evaluates `body` with [`Pair::BOUND`] set to the values under the variable `key`.
    pub fn bind_members(self, body: Expr) -> Expr {
        self.bind(|map| or_value(&format!("{map}[?key]"), "null"), body)
    }

    /// Evaluates `body` with [`Pair::BOUND`] set to the items at the position in the variable `i`.
    pub fn bind_items(self, body: Expr) -> Expr {
        self.bind(|list| format!("{list}[i]"), body)
    }

    /// Returns the list of the two variables.
    pub fn both(self) -> Range {
        Range::of([self.old, self.new].map(|variable| atom!("{variable}")))
    }
}

/// Returns a list that has, for each field, a list of its stored and its incoming value.
pub fn pairs_of(pair: Pair, fields: &[&Field<'_>]) -> Range {
    let values_of = |field: &&Field<'_>| pair.both().map("it", Expr::atom(field.value_in("it")));
    Range::of(fields.iter().map(values_of))
}

/// Evaluates `body` with [`Pair::BOUND`] set to the two items of the variable `both`.
pub fn with_both_bound(body: Expr) -> Expr {
    let body = bind(Pair::BOUND.new, atom!("both[1]"), body);
    bind(Pair::BOUND.old, atom!("both[0]"), body)
}
