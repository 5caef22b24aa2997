//! Bytes to text, in the encodings that editors and PowerShell write.

use super::cause::Cause;
use super::reading::Reading;
use crate::error::{Origin, Result};

/// The text ends in a line break, as kubectl has it.
pub fn text(bytes: Vec<u8>, reading: &mut Reading<'_>) -> Result<String> {
    let mut text = normalized(characters(bytes, reading)?, &reading.origin)?;
    if !text.ends_with('\n') {
        text.reserve_exact(1);
        text.push('\n');
    }
    Ok(text)
}

fn place_after(good: &[u8], origin: &Origin) -> Origin {
    origin.at(1 + good.iter().filter(|byte| **byte == b'\n').count())
}

fn characters(bytes: Vec<u8>, reading: &mut Reading<'_>) -> Result<String> {
    let bad_text_after = |good: &[u8]| place_after(good, &reading.origin).error(Cause::Encoding);
    // With no byte order mark, the zero half of a first ASCII character gives UTF-16 away.
    let unit: Option<fn([u8; 2]) -> u16> = match bytes.as_slice() {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => Some(u16::from_be_bytes),
        _ => None,
    };
    Ok(match unit {
        None => match String::from_utf8(bytes) {
            Ok(text) => text,
            Err(bad) => {
                let good = &bad.as_bytes()[..bad.utf8_error().valid_up_to()];
                if reading.purpose.is_strict() {
                    return Err(bad_text_after(good));
                }
                reading.notes.push(format!(
                    "{}: bytes that are not UTF-8 are read as U+FFFD, as in kubectl",
                    place_after(good, &reading.origin)
                ));
                String::from_utf8_lossy(bad.as_bytes()).into_owned()
            }
        },
        Some(unit) => {
            let (pairs, odd_byte) = bytes.as_chunks();
            let mut text = String::new();
            for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
                text.push(character.map_err(|_| bad_text_after(text.as_bytes()))?);
            }
            if !odd_byte.is_empty() {
                return Err(bad_text_after(text.as_bytes()));
            }
            text
        }
    })
}

fn normalized(mut text: String, origin: &Origin) -> Result<String> {
    // A YAML parser takes a NUL for the end, and would drop the rest unseen.
    if let Some((good, _)) = text.split_once('\0') {
        return Err(place_after(good.as_bytes(), origin).error(Cause::Encoding));
    }
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    // YAML ends a line at a lone CR too. As LF, it counts alike for YAML, JSON and quoted lines.
    let has_lone_cr = text.split('\r').skip(1).any(|it| !it.starts_with('\n'));
    let text = match has_lone_cr {
        true => text.replace("\r\n", "\n").replace('\r', "\n"),
        false => text,
    };
    if !text.contains('\u{feff}') {
        return Ok(text);
    }
    // Files joined with `cat` keep a byte order mark each.
    Ok(text
        .trim_start_matches('\u{feff}')
        .replace("\n\u{feff}", "\n"))
}
