//! Semantic versions as Kubernetes projects write them: `v1.30`, `22.04`, `1.30.2+rke2r10`.
//!
//! They differ from semver's in three ways. Parts may be left out, numbers may have leading zeros,
//! and the digits in a build tag compare as numbers.

use std::cmp::Ordering;
use std::fmt;

use super::Precision;
use crate::budget::{self, Work};
use crate::names::is_number;

/// A version, stored without leading zeros so that equal versions print the same.
#[derive(Clone, PartialEq, Eq)]
pub struct Version(semver::Version);

/// Parses a version, with or without a leading `v`.
pub fn parse(text: &str) -> Option<Version> {
    budget::spend(Work::Number);
    let text = text.strip_prefix('v').unwrap_or(text);
    let (text, build) = split_off(text, '+');
    let (numbers, pre_release) = split_off(text, '-');

    let mut plain = with_plain_numbers(numbers);
    plain.push_str(match numbers.matches('.').count() {
        0 => ".0.0",
        1 => ".0",
        _ => "",
    });
    if let Some(tag) = pre_release {
        plain.push('-');
        plain.push_str(&with_plain_numbers(tag));
    }
    if let Some(tag) = build {
        plain.push('+');
        plain.extend(digit_groups(tag).map(without_leading_zeros));
    }
    plain.parse().ok().map(Version)
}

fn split_off(text: &str, separator: char) -> (&str, Option<&str>) {
    match text.split_once(separator) {
        Some((before, after)) => (before, Some(after)),
        None => (text, None),
    }
}

/// Removes leading zeros from the dot-separated parts that are numbers.
fn with_plain_numbers(dotted: &str) -> String {
    let parts: Vec<&str> = dotted.split('.').map(without_leading_zeros).collect();
    parts.join(".")
}

/// Removes leading zeros from a number. Any other string is returned unchanged.
fn without_leading_zeros(text: &str) -> &str {
    match text.trim_start_matches('0') {
        _ if !is_number(text) => text,
        "" => "0",
        trimmed => trimmed,
    }
}

/// Splits `rke2r10` into `rke`, `2`, `r` and `10`.
fn digit_groups(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let is_digits = rest.chars().next()?.is_ascii_digit();
        let end = rest.find(|character: char| character.is_ascii_digit() != is_digits);
        let (group, after) = rest.split_at_checked(end.unwrap_or(rest.len()))?;
        rest = after;
        Some(group)
    })
}

/// A piece of a build tag. As in semver, numbers sort before strings.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Piece<'a> {
    Dot,
    /// A number. It has no leading zeros, so a longer one is larger, however long it is.
    Number {
        length: usize,
        digits: &'a str,
    },
    Text(&'a str),
}

impl Version {
    /// The major version.
    pub fn major(&self) -> u64 {
        self.0.major
    }

    /// The minor version.
    pub fn minor(&self) -> u64 {
        self.0.minor
    }

    /// Drops the parts that are more precise than `precision`.
    pub fn truncated_to(self, precision: Option<Precision>) -> Version {
        let (minor, patch) = match precision {
            None => return self,
            Some(Precision::Major) => (0, 0),
            Some(Precision::Minor) => (self.0.minor, 0),
            Some(Precision::Patch) => (self.0.minor, self.0.patch),
        };
        Version(semver::Version::new(self.0.major, minor, patch))
    }

    /// The pieces of the build tag, by which two tags are ordered.
    fn build_pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let piece = |text| {
            if is_number(text) {
                Piece::Number {
                    length: text.len(),
                    digits: text,
                }
            } else {
                Piece::Text(text)
            }
        };
        let parts = self.0.build.as_str().split('.');
        parts.flat_map(move |part| digit_groups(part).map(piece).chain([Piece::Dot]))
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Version) -> Ordering {
        let by_build_tag = || self.build_pieces().cmp(other.build_pieces());
        self.0.cmp_precedence(&other.0).then_with(by_build_tag)
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Version) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
