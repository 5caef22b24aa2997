//! The decoded text of some files, for quoting their lines.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::error::Origin;

#[derive(Default)]
pub struct Texts(BTreeMap<Rc<str>, String>);

impl Texts {
    pub(super) fn insert(&mut self, origin: &Origin, text: String) {
        self.0.insert(origin.file.clone(), text);
    }

    pub fn keep_only(&mut self, is_wanted: impl Fn(&str) -> bool) {
        self.0.retain(|file, _| is_wanted(file));
    }

    /// Without its line break.
    pub fn line(&self, origin: &Origin) -> Option<&str> {
        let index = origin.line?.checked_sub(1)?;
        self.0.get(&origin.file)?.lines().nth(index)
    }
}
