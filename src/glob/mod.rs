//! Globs, in which `*` matches any sequence of characters.

mod index;

use std::fmt;
use std::ops::Deref;

use compact_str::CompactString;
use serde::Deserialize;

use crate::budget::{self, Work};

pub(crate) use index::GlobIndex;

/// A glob, stored as the literal parts around its stars.
///
/// Settings are parsed for every request, and most of their strings are short enough for a
/// `CompactString` to hold without an allocation.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(from = "&str")]
pub struct Glob {
    head: CompactString,
    after_stars: Vec<CompactString>,
}

impl Glob {
    /// A glob that matches only this string, even if it contains stars.
    #[inline]
    pub fn literal_of(text: &str) -> Glob {
        Glob {
            head: text.into(),
            after_stars: Vec::new(),
        }
    }

    /// Appends a literal character, which may be a star.
    pub fn push(&mut self, literal: char) {
        let last = self.after_stars.last_mut().unwrap_or(&mut self.head);
        last.push(literal);
    }

    /// Appends a wildcard.
    pub(crate) fn push_star(&mut self) {
        if !self.after_stars.last().is_some_and(|part| part.is_empty()) {
            self.after_stars.push(CompactString::default());
        }
    }

    /// The one string that matches, if the glob has no wildcard.
    pub fn literal(&self) -> Option<&str> {
        self.after_stars.is_empty().then_some(&self.head)
    }

    /// Whether the glob is a lone `*`.
    pub fn matches_everything(&self) -> bool {
        self.head.is_empty() && self.after_stars == [""]
    }

    /// The literal part before the first star. Globs sort by this first.
    pub(crate) fn prefix(&self) -> &str {
        &self.head
    }

    /// The literal parts before, between and after the stars.
    pub fn literal_parts(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.head)
            .chain(&self.after_stars)
            .map(CompactString::as_str)
    }

    /// Whether the glob matches the whole string. This takes linear time, since the leftmost match
    /// of a part is always the best one.
    pub fn matches(&self, text: &str) -> bool {
        let Some((tail, middle)) = self.after_stars.split_last() else {
            let compared = self.head.len().min(text.len());
            return budget::try_spend(Work::Read(4 + compared)) && text == self.head;
        };
        let skip = |rest, part: &CompactString| {
            // A substring search first preprocesses the part, and then reads up to its match.
            let found = budget::try_spend(Work::Read(20 + 4 * part.len()))
                .then(|| str::split_once(rest, part.as_str()))?;
            let passed = found.map_or(rest, |(before, _)| before);
            budget::spend(Work::Read(passed.len()));
            Some(found?.1)
        };
        let compared = (self.head.len() + tail.len()).min(text.len());
        budget::try_spend(Work::Read(8 + compared))
            && (text.strip_prefix(self.head.as_str()))
                .and_then(|rest| rest.strip_suffix(tail.as_str()))
                .and_then(|rest| middle.iter().try_fold(rest, skip))
                .is_some()
    }

    /// Whether some string matches both globs.
    pub fn overlaps(&self, other: &Glob) -> bool {
        match (self.after_stars.last(), other.after_stars.last()) {
            (None, _) => other.matches(&self.head),
            (_, None) => self.matches(&other.head),
            (Some(tail), Some(other_tail)) => {
                let (head, other_head) = (self.prefix(), other.prefix());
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
            return Glob::literal_of(pattern);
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
        f.write_str(&self.literal_parts().collect::<Vec<_>>().join("*"))
    }
}

/// A list of globs, any one of which may match.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Globs(Vec<Glob>);

impl Globs {
    /// Whether any of the globs matches.
    pub fn matches(&self, text: &str) -> bool {
        self.0.iter().any(|glob| glob.matches(text))
    }

    /// Whether these match every string that `others` match. It can be `false` when only several
    /// globs together would.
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
pub fn matches_or_unset(globs: &Option<Globs>, text: &str) -> bool {
    globs.as_ref().is_none_or(|globs| globs.matches(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn glob(pattern: &str) -> Glob {
        pattern.into()
    }

    #[test]
    fn a_star_matches_anything_and_nothing_else_is_special() {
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
    fn patterns_overlap_when_one_string_matches_both() {
        assert!(glob("a*").overlaps(&glob("*b")));
        assert!(glob("ab").overlaps(&glob("a*")));
        assert!(!glob("a*").overlaps(&glob("b*")));
        assert!(!glob("*a").overlaps(&glob("*b")));
    }
}
