//! Escaping and shortening, so that foreign text stays text on one line.

use std::fmt::Write;

const ELLIPSIS: char = '…';

/// Text in double quotes, in a form that both JSON and the path parser read back.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

/// [`quoted`], with at most `limit` bytes between the quotes.
pub fn quoted_within(text: &str, limit: usize) -> String {
    // Escaping only lengthens, so nothing past the limit can be shown.
    let shown = text
        .get(..text.ceil_char_boundary(limit + 1))
        .unwrap_or(text);
    format!("\"{}\"", shortened(escaped(shown), limit))
}

pub fn escaped(text: &str) -> String {
    printable(&text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Replaces what would break a line, or make a terminal show something else, by its escape.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if is_invisible(character) => {
                let _ = write!(out, "\\u{:04x}", u32::from(character));
            }
            _ => out.push(character),
        }
    }
    out
}

fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(character, '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// At most `limit` bytes of the text, ending in an ellipsis if any is missing.
pub fn shortened(mut text: String, limit: usize) -> String {
    if text.len() > limit {
        text.truncate(text.floor_char_boundary(limit.saturating_sub(ELLIPSIS.len_utf8())));
        // Half an escape would swallow a closing quote.
        text.truncate(text.trim_end_matches('\\').len());
        text.push(ELLIPSIS);
    }
    text
}

/// The candidate that `word` most likely misspells.
pub fn nearest<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    const LONGEST_COMPARED: usize = 128;
    if word.len() > LONGEST_COMPARED {
        return None;
    }
    let word = word.to_ascii_lowercase();
    let distance = |candidate: &str| strsim::osa_distance(&word, &candidate.to_ascii_lowercase());
    candidates
        .into_iter()
        .map(|candidate| (distance(candidate), candidate))
        .filter(|(distance, candidate)| *distance <= (word.len().max(candidate.len()) / 3).max(1))
        .min()
        .map(|(_, candidate)| candidate)
}
