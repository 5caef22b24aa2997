//! Escapes characters for a double-quoted YAML string or a comment.

use std::fmt::Write;

/// Replaces each selected character with its `\u` or `\U` escape.
pub fn escape_chars(text: &str, is_selected: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        let _ = match u32::from(character) {
            _ if !is_selected(character) => escaped.write_char(character),
            code @ ..=0xffff => write!(escaped, "\\u{code:04X}"),
            code => write!(escaped, "\\U{code:08X}"),
        };
    }
    escaped
}
