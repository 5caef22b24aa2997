//! The decoded text of some files, for quoting their lines.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::error::Origin;

#[derive(Default)]
pub struct Texts(BTreeMap<Rc<str>, Text>);

struct Text {
    whole: String,
    /// Split once, when the first line is quoted. A large file can have thousands of findings.
    lines: OnceCell<Vec<String>>,
}

impl Texts {
    pub(super) fn insert(&mut self, origin: &Origin, text: String) {
        let (whole, lines) = (text, OnceCell::new());
        self.0.insert(origin.file.clone(), Text { whole, lines });
    }

    pub fn keep_only(&mut self, is_wanted: impl Fn(&str) -> bool) {
        self.0.retain(|file, _| is_wanted(file));
    }

    /// Without its line break.
    pub fn line(&self, origin: &Origin) -> Option<&str> {
        let index = origin.line?.checked_sub(1)?;
        let Text { whole, lines } = self.0.get(&origin.file)?;
        let lines = lines.get_or_init(|| whole.lines().map(str::to_owned).collect());
        lines.get(index).map(String::as_str)
    }
}
