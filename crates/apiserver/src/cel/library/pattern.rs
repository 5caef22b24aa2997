//! Regular expressions, in Go's syntax.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use regex_automata::meta::Regex;

use super::{Outcome, Part, Refusal, unsupported};
use crate::cel::budget::{self, MOST_STEPS};
use crate::cel::values::{List, STEPS_OF_AN_ITEM, View, boolean, text};

/// One Unicode class, of four bytes, takes as long to read as thousands of steps.
const STEPS_OF_A_CLASS: usize = 20_000;
const STEPS_OF_A_BYTE: usize = 20;
const MOST_COMPILED_BYTES: usize = 8 << 20;
/// At worst, each byte that is searched visits each state of the compiled pattern.
const COMPILED_BYTES_A_STEP: usize = 1024;

pub const PART: Part = Part {
    names: "find findAll matches",
    call,
};

thread_local! {
    static COMPILED: RefCell<HashMap<String, Rc<Regex>>> = RefCell::default();
}

/// Each request pays for the patterns that it uses, so that its verdict depends on no other.
pub fn forget_patterns() {
    COMPILED.take();
}

fn call(function: &str, operands: &[View]) -> Outcome {
    let [View::Text(searched), View::Text(pattern), rest @ ..] = operands else {
        return Err(Refusal::WrongTypes);
    };
    let pattern = compiled(pattern)?;
    budget::spend(
        searched
            .len()
            .saturating_mul(1 + pattern.memory_usage() / COMPILED_BYTES_A_STEP),
    )?;
    let most = match (function, rest) {
        ("matches", []) => return Ok(boolean(pattern.is_match(searched))),
        ("find", []) => {
            return Ok(text(
                pattern
                    .find(searched)
                    .map_or("", |it| &searched[it.range()]),
            ));
        }
        ("findAll", []) => usize::MAX,
        ("findAll", [View::Int(most)]) => usize::try_from(*most).unwrap_or(usize::MAX),
        _ => return Err(Refusal::WrongTypes),
    };
    let mut all = Vec::new();
    for found in pattern.find_iter(searched).take(most) {
        // Each search may read to the end before it settles for a short match.
        budget::spend(STEPS_OF_AN_ITEM)?;
        budget::spend_on_bytes(searched.len() - found.start())?;
        all.push(text(&searched[found.range()]));
    }
    Ok(Box::new(List::of(all)))
}

fn compiled(pattern: &str) -> Result<Rc<Regex>, Refusal> {
    if let Some(known) = COMPILED.with_borrow(|it| it.get(pattern).cloned()) {
        return Ok(known);
    }
    let classes = pattern.matches("\\p").count() + pattern.matches("\\P").count();
    // Ignoring case goes through every letter of each class.
    let folded = if pattern.contains("(?") {
        pattern.matches(['[', '\\']).count()
    } else {
        0
    };
    budget::spend(
        1000 + pattern.len() * STEPS_OF_A_BYTE + (classes + folded / 4) * STEPS_OF_A_CLASS,
    )?;
    let limits = Regex::config()
        .nfa_size_limit(Some(MOST_COMPILED_BYTES))
        .hybrid_cache_capacity(1 << 16);
    let regex = match Regex::builder()
        .configure(limits)
        .build(&in_rust_syntax(pattern))
    {
        Ok(regex) => Rc::new(regex),
        Err(error) => {
            budget::spend(if error.size_limit().is_some() {
                MOST_STEPS
            } else {
                0
            })?;
            return Err(unsupported("its regular expression"));
        }
    };
    budget::spend(regex.memory_usage() / 4)?;
    COMPILED.with_borrow_mut(|it| it.insert(pattern.to_owned(), regex.clone()));
    Ok(regex)
}

/// In Go, `\d`, `\s`, `\w` and `\b` know only ASCII, classes do not nest, and more is literal.
fn in_rust_syntax(pattern: &str) -> String {
    let mut rust = String::new();
    let mut rest = pattern;
    let mut is_in_class = false;
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let verbatim = match first {
            '\\' => {
                rest = escape(after, &mut rust);
                continue;
            }
            '[' if is_in_class => posix_class(rest),
            '[' => {
                is_in_class = true;
                // A bracket that comes first does not close the class.
                ["[^]", "[]", "[^", "["]
                    .into_iter()
                    .find(|it| rest.starts_with(it))
            }
            ']' if is_in_class => {
                is_in_class = false;
                Some("]")
            }
            '&' | '~' if is_in_class => None,
            '-' if is_in_class && is_literal_dash(&rust, after) => None,
            '{' if !is_in_class => repetition(rest),
            _ => Some(&rest[..first.len_utf8()]),
        };
        match verbatim {
            Some(part) => rust.push_str(part),
            None => push_literal(first, &mut rust),
        }
        rest = &rest[verbatim.map_or(first.len_utf8(), str::len)..];
    }
    rust
}

/// Whether a dash in a class makes no range.
fn is_literal_dash(before: &str, after: &str) -> bool {
    let is_after = |end: &str| {
        before
            .strip_suffix(end)
            .is_some_and(|it| !it.ends_with('\\'))
    };
    ["[", "[^", "]", "-"].into_iter().any(is_after) || after.starts_with(']')
}

/// Translates what follows a backslash, and returns the rest.
fn escape<'p>(escaped: &'p str, rust: &mut String) -> &'p str {
    let mut characters = escaped.chars();
    let Some(letter) = characters.next() else {
        rust.push('\\');
        return "";
    };
    let rest = characters.as_str();
    match letter {
        'd' => rust.push_str("[0-9]"),
        'D' => rust.push_str("[^0-9]"),
        's' => rust.push_str(r"[\t\n\f\r ]"),
        'S' => rust.push_str(r"[^\t\n\f\r ]"),
        'w' => rust.push_str("[0-9A-Za-z_]"),
        'W' => rust.push_str("[^0-9A-Za-z_]"),
        'b' => rust.push_str(r"(?-u:\b)"),
        'B' => rust.push_str(r"(?-u:\B)"),
        'Q' => {
            let (quoted, rest) = rest.split_once(r"\E").unwrap_or((rest, ""));
            quoted.chars().for_each(|it| push_literal(it, rust));
            return rest;
        }
        'p' | 'P' | 'x' if rest.starts_with('{') => {
            let end = escaped.find('}').map_or(escaped.len(), |it| it + 1);
            rust.extend(["\\", &escaped[..end]]);
            return &escaped[end..];
        }
        _ if letter.is_ascii_punctuation() => push_literal(letter, rust),
        _ => rust.extend(['\\', letter]),
    }
    rest
}

fn push_literal(character: char, rust: &mut String) {
    rust.push_str(&format!("\\x{{{:x}}}", u32::from(character)));
}

/// Such as `[:alpha:]`, if the text starts with one.
fn posix_class(text: &str) -> Option<&str> {
    let name = text.strip_prefix("[:")?;
    let after = name.trim_start_matches(|it: char| it.is_ascii_lowercase() || it == '^');
    Some(&text[..text.len() - after.strip_prefix(":]")?.len()])
}

/// Such as `{2,5}`, if the text starts with one.
fn repetition(text: &str) -> Option<&str> {
    let counts = text[1..].strip_prefix(|it: char| it.is_ascii_digit())?;
    let after = counts.trim_start_matches(|it: char| it.is_ascii_digit() || it == ',');
    Some(&text[..text.len() - after.strip_prefix('}')?.len()])
}
