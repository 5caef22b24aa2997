//! Escaping and shortening, so that untrusted strings are safe to show on one line.

use std::fmt::Write;

const ELLIPSIS: char = '…';

/// Puts a string in double quotes, in a form that both JSON and the path parser can read back.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

/// Like [`quoted`], with at most `limit` bytes between the quotes.
pub(crate) fn quoted_within(text: &str, limit: usize) -> String {
    // Escaping only lengthens, so nothing past the limit can be shown.
    let shown = escaped(just_over(text, limit));
    format!("\"{}\"", shortened(shown, limit))
}

/// The shortest start of a string that is longer than `limit` bytes, or else all of it. That is as
/// much as [`shortened`] needs to see.
pub(crate) fn just_over(text: &str, limit: usize) -> &str {
    let end = text.ceil_char_boundary(limit.saturating_add(1));
    text.get(..end).unwrap_or(text)
}

/// Escapes a string for use between double quotes.
pub(crate) fn escaped(text: &str) -> String {
    printable(&text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Escapes the characters that would break a line or mislead a terminal.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if is_invisible(character) => push_escape(character, &mut out),
            _ => out.push(character),
        }
    }
    out
}

/// Writes a `\u` escape as JSON does, with a surrogate pair beyond U+FFFF.
fn push_escape(character: char, out: &mut String) {
    for unit in character.encode_utf16(&mut [0; 2]) {
        let _ = write!(out, "\\u{unit:04x}");
    }
}

/// Whether a character shows as nothing, breaks a line or changes the direction of text.
///
/// These are the controls, the line and paragraph separators, the annotation marks, and Unicode's
/// `Default_Ignorable_Code_Point`s.
pub fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}'..='\u{1160}' | '\u{17b4}'..='\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
            | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}'
            | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// Truncates a string to `limit` bytes, ending it with an ellipsis if anything was cut.
pub(crate) fn shortened(mut text: String, limit: usize) -> String {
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
    const MAX_WORD_BYTES: usize = 128;
    if word.len() > MAX_WORD_BYTES {
        return None;
    }
    let word = word.to_ascii_lowercase();
    let distance = |candidate: &str| strsim::osa_distance(&word, &candidate.to_ascii_lowercase());
    candidates
        .into_iter()
        .map(|candidate| (distance(candidate), candidate))
        .filter(|(distance, candidate)| *distance <= (word.len().max(candidate.len()) / 3).max(1))
        // On a tie, prefer the candidate that starts with the word: `rule` means `rules`, not
        // `role`.
        .min_by_key(|&(distance, candidate)| (distance, !candidate.starts_with(&word), candidate))
        .map(|(_, candidate)| candidate)
}
