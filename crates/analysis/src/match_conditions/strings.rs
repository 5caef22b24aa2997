//! Writes the strings, keys and globs of the settings as CEL.

use std::fmt::Write;

use field_guard_apiserver::cel::names::RESERVED_WORDS;
use field_guard_policy::glob::Glob;

use super::expr::{Expr, all, any, atom};

/// A longer string is not searched, because a search costs by length. A label key has at most 317.
const MAX_HAYSTACK_CHARS: usize = 320;
/// A search also costs by the length of what it looks for, so only this much of that is used.
const MAX_NEEDLE_CHARS: usize = 10;

/// Returns a string literal in printable ASCII, which no YAML parser and no reviewer can misread.
pub fn string_literal(string: &str) -> String {
    let mut literal = String::from('"');
    for character in string.chars() {
        let _ = match (character, u32::from(character)) {
            ('"' | '\\', _) => write!(literal, "\\{character}"),
            (' '..='~', _) => write!(literal, "{character}"),
            (_, code @ ..=0xffff) => write!(literal, "\\u{code:04x}"),
            (_, code) => write!(literal, "\\U{code:08x}"),
        };
    }
    literal + "\""
}

/// Returns a list literal of strings.
pub fn string_list(strings: &[impl AsRef<str>]) -> String {
    let literals: Vec<String> = strings
        .iter()
        .map(|string| string_literal(string.as_ref()))
        .collect();
    format!("[{}]", literals.join(", "))
}

/// Returns the optional selection of a key, such as `.?spec`. Evaluating it on a list is an error.
pub fn optional_select(key: &str) -> String {
    let is_identifier = key.starts_with(|first: char| first.is_ascii_alphabetic())
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !RESERVED_WORDS.contains(&key);
    if is_identifier {
        format!(".?{key}")
    } else {
        format!("[?{}]", string_literal(key))
    }
}

/// Tests whether the CEL expression `subject` equals one of the strings.
pub fn is_one_of(subject: &str, strings: &[impl AsRef<str>]) -> Expr {
    match strings {
        [] => Expr::False,
        [only] => atom!("{subject} == {}", string_literal(only.as_ref())),
        _ => atom!("{subject} in {}", string_list(strings)),
    }
}

/// Tests whether the CEL expression `subject` equals none of the strings.
pub fn is_none_of(subject: &str, strings: &[impl AsRef<str>]) -> Expr {
    match strings {
        [only] => atom!("{subject} != {}", string_literal(only.as_ref())),
        _ => is_one_of(subject, strings).negated(),
    }
}

/// Tests whether a glob may match `subject`. The test has false positives, but no false negatives.
pub fn may_match(subject: &str, globs: &[Glob]) -> Expr {
    let has_pattern = globs.iter().any(|glob| glob.literal().is_none());
    any([
        atom!("size({subject}) > {MAX_HAYSTACK_CHARS}").only_if(has_pattern),
        may_match_short(subject, globs),
    ])
}

/// Like [`may_match`], for a string that the API server keeps short, such as a namespace or a kind.
pub fn may_match_short(subject: &str, globs: &[Glob]) -> Expr {
    let literals: Vec<&str> = globs.iter().filter_map(Glob::literal).collect();
    let patterns = globs.iter().filter(|glob| glob.literal().is_none());
    let searches = patterns.map(|glob| contains_parts(subject, glob));
    any([is_one_of(subject, &literals), any(searches)])
}

/// Tests whether a glob surely matches `subject`. The test has false negatives, but no false positives.
pub fn surely_matches(subject: &str, globs: &[Glob]) -> Expr {
    let is_prefix_or_suffix = |glob: &&Glob| {
        let parts: Vec<&str> = glob.literal_parts().collect();
        matches!(parts[..], [_, ""] | ["", _])
    };
    let exact = globs.iter().filter(is_prefix_or_suffix);
    all([
        atom!("size({subject}) <= {MAX_HAYSTACK_CHARS}"),
        any(exact.map(|glob| contains_parts(subject, glob))),
    ])
}

/// Tests whether `subject` contains each literal part of a glob that has a `*`, with the first part at
/// its start and the last at its end.
fn contains_parts(subject: &str, glob: &Glob) -> Expr {
    let last = glob.literal_parts().count() - 1;
    let parts = glob
        .literal_parts()
        .enumerate()
        .filter(|(_, part)| !part.is_empty());
    all(parts.map(|(index, part)| match index {
        0 => atom!("{subject}.startsWith({})", string_literal(part)),
        _ if index == last => atom!("{subject}.endsWith({})", string_literal(part)),
        _ => {
            let needle: String = part.chars().take(MAX_NEEDLE_CHARS).collect();
            atom!("{subject}.contains({})", string_literal(&needle))
        }
    }))
}
