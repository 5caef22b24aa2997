//! A list of literal values from the settings.

use std::cmp::Ordering;

use super::Equivalence;
use crate::budget::{self, Work};
use crate::glob::Glob;
use crate::json::{JsonRef, Tokens};
use crate::sorted::{SortedStrings, StringPool};

/// The values of `in`, `notIn`, or a transition's `from` or `to`.
#[derive(Debug)]
pub struct ValueList(Tokens<'static>);

impl ValueList {
    /// Wraps tokens that hold a JSON list.
    pub fn new(list: Tokens<'static>) -> Self {
        ValueList(list)
    }

    /// The values, in order.
    pub fn iter(&self) -> impl Iterator<Item = JsonRef<'_>> {
        self.0.root().items()
    }

    /// Whether a scalar equals one of the values, or matches one that contains a star as a glob. A
    /// lone `*` matches any scalar.
    pub(crate) fn has_match_for(&self, value: JsonRef<'_>, equivalence: Equivalence) -> bool {
        let is_match = |listed: JsonRef<'_>| {
            budget::spend(Work::Read(listed.as_str().map_or(0, str::len)));
            match listed.as_str().filter(|text| text.contains('*')) {
                Some("*") => true,
                Some(glob) => {
                    budget::spend(Work::ProcessText(8 + glob.len()));
                    value
                        .as_str()
                        .is_some_and(|text| Glob::from(glob).matches(text))
                }
                None => equivalence
                    .order(listed, value)
                    .is_some_and(Ordering::is_eq),
            }
        };
        value.is_scalar() && self.iter().any(is_match)
    }

    /// Whether a value is in the list.
    pub fn contains(&self, value: JsonRef<'_>, equivalence: Equivalence) -> bool {
        equivalence.membership(&self.canonical_forms(equivalence))(value)
    }

    /// The values' canonical forms, which are fast to search however long the list is.
    pub(crate) fn canonical_forms(&self, equivalence: Equivalence) -> SortedStrings {
        let mut listed = StringPool::default();
        for value in self.iter() {
            listed.push(|out| equivalence.write_canonical_form(value, out));
        }
        listed.sorted()
    }
}
