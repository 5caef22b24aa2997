//! Turns a file's bytes into the text that the parsers read.

use std::borrow::Cow;

use super::context::FileContext;
use super::error::ReadError;
use crate::error::{Origin, Result};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Decodes UTF-8, or UTF-16 with a byte order mark, as kubectl does.
///
/// The text ends in a line break, which kubectl adds too.
pub fn decode<'b>(bytes: &'b [u8], file: &mut FileContext<'_>) -> Result<Cow<'b, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // The YAML parser would stop at a NUL, and silently drop the rest.
    if text.contains('\0') {
        return Err(first_line_with('\0', &text, &file.origin).error(ReadError::Encoding));
    }
    if is_malformed {
        let origin = first_line_with(char::REPLACEMENT_CHARACTER, &text, &file.origin);
        if file.purpose.is_strict() {
            return Err(origin.error(ReadError::Encoding));
        }
        file.notes.push(format!(
            "{origin}: bytes that are not UTF-8 are read as U+FFFD, as in kubectl"
        ));
    }
    Ok(normalize_lines(text))
}

fn first_line_with(character: char, text: &str, file: &Origin) -> Origin {
    let index = text.lines().position(|line| line.contains(character));
    file.at(index.unwrap_or_default() + 1)
}

/// Replaces lone CRs, drops byte order marks at the start of a line, and ends the last line.
fn normalize_lines(mut text: Cow<'_, str>) -> Cow<'_, str> {
    // YAML also ends a line at a lone CR. As an LF, it is counted alike in YAML and JSON.
    if text.split('\r').skip(1).any(|rest| !rest.starts_with('\n')) {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    // Files joined with `cat` keep a byte order mark each.
    if text.contains(BYTE_ORDER_MARK) {
        let without_first = text.trim_start_matches(BYTE_ORDER_MARK);
        text = without_first.replace("\n\u{feff}", "\n").into();
    }
    if !text.ends_with('\n') {
        text = [&text, "\n"].concat().into();
    }
    text
}
