//! Patterns in which `*` stands for any run of characters.

mod index;

use std::fmt;
use std::ops::Deref;

use compact_str::CompactString;
use serde::Deserialize;

use crate::budget::{self, Work};

pub use index::GlobIndex;

/// The literal runs around a pattern's stars.
///
/// Settings are read for every request, and most of their texts are short enough for a
/// `CompactString` to hold without an allocation.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(from = "&str")]
pub struct Glob {
    head: CompactString,
    after_stars: Vec<CompactString>,
}

impl Glob {
    /// Matches only this text, even if it has stars.
    #[inline]
    pub fn exactly(text: &str) -> Glob {
        Glob {
            head: text.into(),
            after_stars: Vec::new(),
        }
    }

    /// Appends a character that stands for itself, even a star.
    pub fn push(&mut self, literal: char) {
        let last = self.after_stars.last_mut().unwrap_or(&mut self.head);
        last.push(literal);
    }

    pub fn push_star(&mut self) {
        if !self.after_stars.last().is_some_and(|run| run.is_empty()) {
            self.after_stars.push(CompactString::default());
        }
    }

    /// The one text that matches, if the pattern has no star.
    pub fn literal(&self) -> Option<&str> {
        self.after_stars.is_empty().then_some(&self.head)
    }

    pub fn matches_everything(&self) -> bool {
        self.head.is_empty() && self.after_stars == [""]
    }

    /// What stands before the first star. Globs sort by this first.
    pub fn head(&self) -> &str {
        &self.head
    }

    /// The literal text before, between and after the stars.
    pub fn runs(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.head)
            .chain(&self.after_stars)
            .map(CompactString::as_str)
    }

    /// Takes linear time: the leftmost match of a run is always the best one.
    pub fn matches(&self, text: &str) -> bool {
        let Some((tail, middle)) = self.after_stars.split_last() else {
            let compared = self.head.len().min(text.len());
            return budget::affords(Work::Read(4 + compared)) && text == self.head;
        };
        let skip = |rest, run: &CompactString| {
            // A search first studies the run, and then reads up to where it is.
            let found = budget::affords(Work::Read(20 + 4 * run.len()))
                .then(|| str::split_once(rest, run.as_str()))?;
            let passed = found.map_or(rest, |(before, _)| before);
            budget::spend(Work::Read(passed.len()));
            Some(found?.1)
        };
        let compared = (self.head.len() + tail.len()).min(text.len());
        budget::affords(Work::Read(8 + compared))
            && (text.strip_prefix(self.head.as_str()))
                .and_then(|rest| rest.strip_suffix(tail.as_str()))
                .and_then(|rest| middle.iter().try_fold(rest, skip))
                .is_some()
    }

    /// Whether some text matches both patterns.
    pub fn overlaps(&self, other: &Glob) -> bool {
        match (self.after_stars.last(), other.after_stars.last()) {
            (None, _) => other.matches(&self.head),
            (_, None) => self.matches(&other.head),
            (Some(tail), Some(other_tail)) => {
                let (head, other_head) = (self.head(), other.head());
                let (tail, other_tail) = (tail.as_str(), other_tail.as_str());
                (head.starts_with(other_head) || other_head.starts_with(head))
                    && (tail.ends_with(other_tail) || other_tail.ends_with(tail))
            }
        }
    }
}

impl From<&str> for Glob {
    fn from(pattern: &str) -> Self {
        if !pattern.bytes().any(|byte| byte == b'*') {
            return Glob::exactly(pattern);
        }
        let mut glob = Glob::default();
        for character in pattern.chars() {
            match character {
                '*' => glob.push_star(),
                literal => glob.push(literal),
            }
        }
        glob
    }
}

impl fmt::Display for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.runs().collect::<Vec<_>>().join("*"))
    }
}

/// A list of globs, any one of which may match.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Globs(Vec<Glob>);

impl Globs {
    pub fn matches(&self, text: &str) -> bool {
        self.0.iter().any(|glob| glob.matches(text))
    }

    /// Whether these match every text that `others` match. False may only mean that no single
    /// glob shows it.
    pub fn covers(&self, others: &Globs) -> bool {
        others.iter().all(|other| self.matches(&other.to_string()))
    }
}

impl Deref for Globs {
    type Target = [Glob];

    fn deref(&self) -> &[Glob] {
        &self.0
    }
}

/// Like [`Globs::matches`], for a list whose absence means "all".
pub fn selects(globs: &Option<Globs>, text: &str) -> bool {
    globs.as_ref().is_none_or(|globs| globs.matches(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn glob(pattern: &str) -> Glob {
        pattern.into()
    }

    #[test]
    fn a_star_is_any_run_and_nothing_else_is_special() {
        for (pattern, text, expected) in [
            ("*", "", true),
            ("", "", true),
            ("", "a", false),
            ("a*", "a", true),
            ("a*a", "a", false),
            ("a**b*c", "a/x.b:c", true),
            ("*ab*ab*", "aab", false),
            ("a?", "ab", false),
            ("[a]", "a", false),
            ("A*", "a", false),
            ("é*é", "ééé", true),
        ] {
            assert_eq!(glob(pattern).matches(text), expected, "{pattern} on {text}");
        }
    }

    #[test]
    fn patterns_overlap_when_one_text_fits_both() {
        assert!(glob("a*").overlaps(&glob("*b")));
        assert!(glob("ab").overlaps(&glob("a*")));
        assert!(!glob("a*").overlaps(&glob("b*")));
        assert!(!glob("*a").overlaps(&glob("*b")));
    }
}
