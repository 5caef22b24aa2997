//! The decoded text of some files, for quoting their lines.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::error::Origin;

/// The text of each file, by file name.
#[derive(Default)]
pub struct SourceTexts(BTreeMap<Rc<str>, SourceText>);

/// The text of one file.
struct SourceText {
    whole: String,
    /// The lines, split when the first is quoted. A large file can have thousands of diagnostics.
    lines: OnceCell<Vec<String>>,
}

impl SourceTexts {
    /// Keeps a file's text.
    pub(super) fn insert(&mut self, origin: &Origin, text: &str) {
        let (whole, lines) = (text.to_owned(), OnceCell::new());
        self.0
            .insert(origin.file.clone(), SourceText { whole, lines });
    }

    /// Drops the text of the files that are not wanted.
    pub fn keep_only(&mut self, is_wanted: impl Fn(&str) -> bool) {
        self.0.retain(|file, _| is_wanted(file));
    }

    /// The line that an origin refers to, without its line break.
    pub fn line(&self, origin: &Origin) -> Option<&str> {
        let index = origin.line?.checked_sub(1)?;
        let SourceText { whole, lines } = self.0.get(&origin.file)?;
        let lines = lines.get_or_init(|| whole.lines().map(str::to_owned).collect());
        lines.get(index).map(String::as_str)
    }
}
