//! Writes a CRD's strings into YAML values and comments, so that they cannot be read as anything else.
//!
//! `derive` writes its YAML by hand, because a serializer cannot place the comments.

use std::fmt::Write;

use field_guard_policy::quote::is_invisible;

use crate::crd_translation::Constant;
use crate::yaml_escape::escape_chars;

/// The width at which comments are wrapped.
pub const LINE_WIDTH: usize = 100;
const MAX_COMMENT_CHARS: usize = 1000;

/// The words that YAML 1.1, which Kubernetes uses, reads as a boolean or as null.
const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

/// Writes a string so that it reads the same in block and in flow style.
pub fn string(value: impl ToString) -> String {
    let value = value.to_string();
    let is_safe = |character: char| character.is_ascii_alphanumeric() || "._-/".contains(character);
    let is_plain = value.starts_with(|first: char| first.is_ascii_alphabetic())
        && value.chars().all(is_safe)
        && !KEYWORDS
            .iter()
            .any(|word| word.eq_ignore_ascii_case(&value));
    if is_plain {
        value
    } else if value.contains('"') && !value.contains('\'') && !value.contains(needs_escape) {
        format!("'{value}'")
    } else {
        let escaped = value.replace('\\', "\\\\").replace('"', "\\\"");
        format!("\"{}\"", escape_chars(&escaped, needs_escape))
    }
}

/// Writes a constant.
pub fn constant(value: &Constant) -> String {
    match value {
        Constant::Boolean(value) => value.to_string(),
        Constant::Integer(value) => value.to_string(),
        Constant::String(value) => string(value),
    }
}

/// Writes a flow sequence of items that are already YAML.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

/// Makes text safe for a comment: one line of limited length, with no invisible characters.
pub fn one_line(text: &str) -> String {
    let mut line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = line.char_indices().nth(MAX_COMMENT_CHARS) {
        line.replace_range(end.., "…");
    }
    escape_chars(&line, needs_escape)
}

/// Writes text as wrapped comment lines, each after `indent`.
pub fn comment(indent: &str, text: &str) -> String {
    let (mut lines, mut width) = (String::new(), 0);
    for word in one_line(text).split(' ') {
        let length = 1 + word.chars().count();
        if width == 0 || width + length > LINE_WIDTH {
            let _ = write!(lines, "{}{indent}#", if width == 0 { "" } else { "\n" });
            width = indent.len() + 1;
        }
        let _ = write!(lines, " {word}");
        width += length;
    }
    lines + "\n"
}

fn needs_escape(character: char) -> bool {
    is_invisible(character) || matches!(character, '\u{fffe}' | '\u{ffff}')
}
