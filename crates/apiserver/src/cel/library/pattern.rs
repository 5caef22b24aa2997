//! CEL functions on regular expressions, which have Go's syntax.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use regex_automata::meta::Regex;

use super::{CallError, CallResult, FunctionGroup, unsupported};
use crate::cel::budget::{self, MAX_STEPS};
use crate::cel::values::{STEPS_PER_ITEM, ValueRef, boolean, list_of, text};

/// The cost of compiling one Unicode class, which takes only four bytes to write.
const STEPS_PER_UNICODE_CLASS: usize = 20_000;
const STEPS_PER_PATTERN_BYTE: usize = 20;
const MAX_COMPILED_BYTES: usize = 8 << 20;
/// Scales the cost of a search. At worst, each byte that is searched visits each state of the
/// compiled pattern.
const COMPILED_BYTES_PER_STEP: usize = 1024;

/// The functions on regular expressions.
pub const FUNCTIONS: FunctionGroup = FunctionGroup {
    names: "find findAll matches",
    call,
};

thread_local! {
    static COMPILED: RefCell<HashMap<String, Rc<Regex>>> = RefCell::default();
}

/// Drops the compiled patterns. Each request pays for those that it uses, so that its verdict does
/// not depend on earlier requests.
pub fn clear_pattern_cache() {
    COMPILED.take();
}

fn call(function: &str, operands: &[ValueRef]) -> CallResult {
    let [ValueRef::Text(haystack), ValueRef::Text(pattern), rest @ ..] = operands else {
        return Err(CallError::WrongTypes);
    };
    let pattern = compiled(pattern)?;
    let steps_per_byte = 1 + pattern.memory_usage() / COMPILED_BYTES_PER_STEP;
    budget::spend(haystack.len().saturating_mul(steps_per_byte))?;
    let limit = match (function, rest) {
        ("matches", []) => return Ok(boolean(pattern.is_match(haystack))),
        ("find", []) => {
            let found = pattern.find(haystack);
            return Ok(text(found.map_or("", |found| &haystack[found.range()])));
        }
        ("findAll", []) => usize::MAX,
        ("findAll", [ValueRef::Int(limit)]) => usize::try_from(*limit).unwrap_or(usize::MAX),
        _ => return Err(CallError::WrongTypes),
    };
    let mut all = Vec::new();
    for found in pattern.find_iter(haystack).take(limit) {
        // Each search may read to the end before it settles for a short match.
        budget::spend(STEPS_PER_ITEM)?;
        budget::spend_on_bytes(haystack.len() - found.start())?;
        all.push(text(&haystack[found.range()]));
    }
    Ok(list_of(all))
}

/// Compiles a pattern, and spends the cost, unless this request has done so before.
fn compiled(pattern: &str) -> Result<Rc<Regex>, CallError> {
    if let Some(known) = COMPILED.with_borrow(|cache| cache.get(pattern).cloned()) {
        return Ok(known);
    }
    let classes = pattern.matches("\\p").count() + pattern.matches("\\P").count();
    // Case-insensitive matching visits every letter of each class.
    let folded = if pattern.contains("(?") {
        pattern.matches(['[', '\\']).count()
    } else {
        0
    };
    let class_steps = (classes + folded / 4) * STEPS_PER_UNICODE_CLASS;
    budget::spend(1000 + pattern.len() * STEPS_PER_PATTERN_BYTE + class_steps)?;
    let limits = Regex::config()
        .nfa_size_limit(Some(MAX_COMPILED_BYTES))
        .hybrid_cache_capacity(1 << 16);
    let built = Regex::builder()
        .configure(limits)
        .build(&to_rust_syntax(pattern));
    if built
        .as_ref()
        .is_err_and(|error| error.size_limit().is_some())
    {
        budget::spend(MAX_STEPS)?;
    }
    let regex = Rc::new(built.map_err(|_| unsupported("its regular expression"))?);
    budget::spend(regex.memory_usage() / 4)?;
    COMPILED.with_borrow_mut(|cache| cache.insert(pattern.to_owned(), regex.clone()));
    Ok(regex)
}

/// Translates a Go pattern for the `regex` crate. In Go, `\d`, `\s`, `\w` and `\b` match only
/// ASCII, classes do not nest, and more characters are literal.
fn to_rust_syntax(pattern: &str) -> String {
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
                let mut openings = ["[^]", "[]", "[^", "["].into_iter();
                openings.find(|opening| rest.starts_with(opening))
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

/// Whether a dash in a class is a literal, and not a range.
fn is_literal_dash(before: &str, after: &str) -> bool {
    let is_after = |end: &str| {
        let start = before.strip_suffix(end);
        start.is_some_and(|start| !start.ends_with('\\'))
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
            quoted.chars().for_each(|c| push_literal(c, rust));
            return rest;
        }
        'p' | 'P' | 'x' if rest.starts_with('{') => {
            let end = escaped.find('}').map_or(escaped.len(), |index| index + 1);
            rust.extend(["\\", &escaped[..end]]);
            return &escaped[end..];
        }
        _ if letter.is_ascii_punctuation() => push_literal(letter, rust),
        _ => rust.extend(['\\', letter]),
    }
    rest
}

/// Appends a character as an escape, which has no special meaning anywhere.
fn push_literal(character: char, rust: &mut String) {
    rust.push_str(&format!("\\x{{{:x}}}", u32::from(character)));
}

/// The POSIX class that the text starts with, such as `[:alpha:]`.
fn posix_class(text: &str) -> Option<&str> {
    let name = text.strip_prefix("[:")?;
    let after = name.trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '^');
    Some(&text[..text.len() - after.strip_prefix(":]")?.len()])
}

/// The repetition that the text starts with, such as `{2,5}`.
fn repetition(text: &str) -> Option<&str> {
    let counts = text[1..].strip_prefix(|c: char| c.is_ascii_digit())?;
    let after = counts.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
    Some(&text[..text.len() - after.strip_prefix('}')?.len()])
}
