//! A list of values from the settings, which others are looked up in.

use super::Equivalence;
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

    /// A test for "is one of these", which stays quick however many there are.
    pub fn membership(&self) -> impl FnMut(Node<'_>) -> bool {
        let exact = Equivalence::default();
        let mut listed = Texts::default();
        for value in self.iter() {
            listed.push(|out| exact.push_fingerprint(value, out));
        }
        let listed = listed.sorted();
        let mut fingerprint = String::new();
        move |value| {
            fingerprint.clear();
            exact.push_fingerprint(value, &mut fingerprint);
            listed.find(&fingerprint).is_some()
        }
    }
}
