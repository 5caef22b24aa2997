//! A list of values from the settings, which others are looked up in.

use std::cmp::Ordering;

use super::Equivalence;
use crate::budget::{self, Work};
use crate::glob::Glob;
use crate::json::{Node, Tokens};
use crate::sorted::Texts;

#[derive(Debug)]
pub struct Values(Tokens<'static>);

impl Values {
    /// `list` holds a JSON list.
    pub fn new(list: Tokens<'static>) -> Self {
        Values(list)
    }

    pub fn iter(&self) -> impl Iterator<Item = Node<'_>> {
        self.0.root().items()
    }

    /// Whether a scalar equals one of these, or one with a star is a glob for it. A lone star is for any.
    pub fn has_match_for(&self, value: Node<'_>, equivalence: Equivalence) -> bool {
        let is_for_it = |listed: Node<'_>| {
            budget::spend(Work::Read(listed.text().map_or(0, str::len)));
            match listed.text().filter(|it| it.contains('*')) {
                Some("*") => true,
                Some(glob) => {
                    budget::spend(Work::Folded(8 + glob.len()));
                    value.text().is_some_and(|it| Glob::from(glob).matches(it))
                }
                None => equivalence
                    .order(listed, value)
                    .is_some_and(Ordering::is_eq),
            }
        };
        value.is_scalar() && self.iter().any(is_for_it)
    }

    /// A test for "is one of these", which stays quick however many there are.
    pub fn membership(&self, equivalence: Equivalence) -> impl FnMut(Node<'_>) -> bool {
        let mut listed = Texts::default();
        for value in self.iter() {
            listed.push(|out| equivalence.push_fingerprint(value, out));
        }
        let listed = listed.sorted();
        let mut fingerprint = String::new();
        move |value| {
            fingerprint.clear();
            equivalence.push_fingerprint(value, &mut fingerprint);
            listed.find(&fingerprint).is_some()
        }
    }
}
