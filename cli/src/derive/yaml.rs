//! Writes foreign text into YAML, so that it stays text.

use std::fmt::Write;

use field_guard_policy::quote::is_invisible;

use field_guard_analysis::translation::Scalar;

pub const WIDTH: usize = 100;
const MOST_CHARACTERS_OF_A_REMARK: usize = 1000;

/// What YAML 1.1, which Kubernetes reads, takes for a boolean or for null.
const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

/// A string that reads the same in block and in flow style.
pub fn text(text: &str) -> String {
    let is_safe = |it: char| it.is_ascii_alphanumeric() || "._-/".contains(it);
    let is_plain = text.starts_with(|it: char| it.is_ascii_alphabetic())
        && text.chars().all(is_safe)
        && !KEYWORDS.iter().any(|it| it.eq_ignore_ascii_case(text));
    if is_plain {
        text.to_owned()
    } else if text.contains('"') && !text.contains(|it| it == '\'' || needs_an_escape(it)) {
        format!("'{text}'")
    } else {
        let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
        format!("\"{}\"", visible(&escaped))
    }
}

pub fn scalar(value: &Scalar) -> String {
    match value {
        Scalar::Boolean(value) => value.to_string(),
        Scalar::Integer(value) => value.to_string(),
        Scalar::Text(value) => text(value),
    }
}

/// Items that are YAML already.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}

/// Text for a comment, on one line.
pub fn remark(text: &str) -> String {
    let mut line = Vec::from_iter(text.split_whitespace()).join(" ");
    if let Some((end, _)) = line.char_indices().nth(MOST_CHARACTERS_OF_A_REMARK) {
        line.replace_range(end.., "…");
    }
    visible(&line)
}

/// Comment lines, each after `indent`.
pub fn comment(indent: &str, text: &str) -> String {
    let (mut lines, mut width) = (String::new(), 0);
    for word in remark(text).split(' ') {
        let length = 1 + word.chars().count();
        if width == 0 || width + length > WIDTH {
            let _ = write!(lines, "{}{indent}#", if width == 0 { "" } else { "\n" });
            width = indent.len() + 1;
        }
        let _ = write!(lines, " {word}");
        width += length;
    }
    lines + "\n"
}

fn needs_an_escape(character: char) -> bool {
    is_invisible(character) || matches!(character, '\u{fffe}' | '\u{ffff}')
}

fn visible(text: &str) -> String {
    let mut visible = String::with_capacity(text.len());
    for character in text.chars() {
        let _ = match u32::from(character) {
            _ if !needs_an_escape(character) => visible.write_char(character),
            code @ ..=0xffff => write!(visible, "\\u{code:04X}"),
            code => write!(visible, "\\U{code:08X}"),
        };
    }
    visible
}
