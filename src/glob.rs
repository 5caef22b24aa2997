//! Patterns in which `*` stands for any run of characters.

use std::fmt;

use serde::Deserialize;

/// The literal runs around a pattern's stars.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(from = "String")]
pub struct Glob {
    head: String,
    after_stars: Vec<String>,
}

impl Glob {
    /// Matches only this text, even if it has stars.
    pub fn exactly(text: String) -> Glob {
        Glob {
            head: text,
            after_stars: Vec::new(),
        }
    }

    /// Appends a character that stands for itself, even a star.
    pub(crate) fn push(&mut self, literal: char) {
        let last = self.after_stars.last_mut().unwrap_or(&mut self.head);
        last.push(literal);
    }

    pub(crate) fn push_star(&mut self) {
        if !self.after_stars.last().is_some_and(String::is_empty) {
            self.after_stars.push(String::new());
        }
    }

    /// The one text that matches, if the pattern has no star.
    pub fn literal(&self) -> Option<&str> {
        self.after_stars.is_empty().then_some(&self.head)
    }

    pub fn matches_everything(&self) -> bool {
        self.head.is_empty() && self.after_stars == [""]
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.head)
            .chain(&self.after_stars)
            .map(String::as_str)
    }

    /// Takes linear time: the leftmost match of a run is always the best one.
    pub fn matches(&self, text: &str) -> bool {
        let Some((tail, middle)) = self.after_stars.split_last() else {
            return text == self.head;
        };
        text.strip_prefix(&self.head)
            .and_then(|rest| rest.strip_suffix(tail))
            .and_then(|rest| {
                let skip = |rest, run: &String| Some(str::split_once(rest, run.as_str())?.1);
                middle.iter().try_fold(rest, skip)
            })
            .is_some()
    }

    /// Whether some text matches both patterns.
    pub(crate) fn overlaps(&self, other: &Glob) -> bool {
        match (self.after_stars.last(), other.after_stars.last()) {
            (None, _) => other.matches(&self.head),
            (_, None) => self.matches(&other.head),
            (Some(tail), Some(other_tail)) => {
                (self.head.starts_with(&other.head) || other.head.starts_with(&self.head))
                    && (tail.ends_with(other_tail) || other_tail.ends_with(tail))
            }
        }
    }
}

impl From<String> for Glob {
    fn from(pattern: String) -> Self {
        if !pattern.contains('*') {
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

pub fn any_matches(globs: &[Glob], text: &str) -> bool {
    globs.iter().any(|glob| glob.matches(text))
}

/// Like [`any_matches`], for a list whose absence means "all".
pub fn selects(globs: &Option<Vec<Glob>>, text: &str) -> bool {
    globs.as_ref().is_none_or(|globs| any_matches(globs, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn glob(pattern: &str) -> Glob {
        pattern.to_owned().into()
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
