//! YAML to documents.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, Tag};
use serde_json::Value;

use super::builder::{Builder, Key, NO_ANCHOR};
use super::cause::Cause;
use super::document::Document;
use super::reading::Reading;
use super::{MOST_NESTING, respell, scalar};
use crate::error::Result;

/// Each respelling has its document read again, so there must be an end to them.
const MOST_BYTES_READ_AGAIN: usize = 32 << 20;

pub fn parse(text: &str, reading: &mut Reading<'_>) -> Result<Vec<Document>> {
    let (mut documents, mut bytes_read_again) = (Vec::new(), 0);
    for Piece { lines_before, text } in pieces(text) {
        let mut text = Cow::Borrowed(text);
        loop {
            let mut builder = Builder::new(reading);
            let Some(error) = build(&text, lines_before, &mut builder)? else {
                documents.append(&mut builder.finish());
                break;
            };
            bytes_read_again += text.len();
            let may_go_on = bytes_read_again <= MOST_BYTES_READ_AGAIN;
            match may_go_on.then(|| respell::mended(&text, &error)).flatten() {
                Some(mended) => text = Cow::Owned(mended),
                None => {
                    builder.line = lines_before + error.marker().line();
                    return Err(builder.error(cause_of(&error)));
                }
            }
        }
    }
    Ok(documents)
}

fn cause_of(error: &ScanError) -> Cause {
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => Cause::TooDeep,
        _ => Cause::Syntax("YAML", error.info()),
    }
}

struct Piece<'t> {
    lines_before: usize,
    text: &'t str,
}

/// Like kubectl, this cuts at the separators before it parses.
fn pieces(text: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut start, mut lines_before) = (Vec::new(), 0, 0);
    let (mut end, mut follows_a_directive) = (0, false);
    for (index, line) in text.split_inclusive('\n').enumerate() {
        let line_start = end;
        end += line.len();
        match line.as_bytes() {
            [b'%', ..] => follows_a_directive = true,
            // A directive is of no use without the separator after it.
            _ if follows_a_directive => follows_a_directive = line.starts_with(['#', '\r', '\n']),
            [b'-', b'-', b'-', ..] if is_blank_or_comment(&line[3..]) => {
                let text = &text[start..line_start];
                pieces.push(Piece { lines_before, text });
                (start, lines_before) = (end, index + 1);
            }
            _ => {}
        }
    }
    let text = &text[start..];
    pieces.push(Piece { lines_before, text });
    pieces
}

fn is_blank_or_comment(text: &str) -> bool {
    matches!(text.trim_start().chars().next(), None | Some('#'))
}

/// Gives the parser's error, if it has one. It may be about a spelling that kubectl reads.
fn build(
    text: &str,
    lines_before: usize,
    builder: &mut Builder<'_, '_>,
) -> Result<Option<ScanError>> {
    let options = granit_parser::options! {
        emit_comments: false,
        strict_indentation: false,
        flow_nesting_limit: MOST_NESTING + 1,
        block_nesting_limit: MOST_NESTING + 1,
    };
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, span) = match event {
            Ok(found) => found,
            Err(error) => return Ok(Some(error)),
        };
        builder.line = lines_before + span.start.line();
        match event {
            Event::SequenceStart { anchor_id, .. } => builder.open_list(anchor_id)?,
            Event::MappingStart { anchor_id, .. } => builder.open_map(anchor_id)?,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => builder.close()?,
            Event::Alias { anchor_id, .. } => builder.alias(anchor_id)?,
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                builder.weigh(&value)?;
                let meaning = Meaning::of(style, tag.as_deref());
                if builder.wants_a_key() && anchor_id == NO_ANCHOR {
                    builder.key(meaning.key(&value).map_err(|it| builder.error(it))?);
                } else {
                    let value = meaning.value(&value).map_err(|it| builder.error(it))?;
                    builder.scalar(value, anchor_id)?;
                }
            }
            _ => {}
        }
    }
    Ok(None)
}

/// How a scalar's text is to be taken.
#[derive(Clone, Copy)]
enum Meaning {
    ByItsLooks,
    Text,
    Base64,
}

impl Meaning {
    fn of(style: ScalarStyle, tag: Option<&Tag>) -> Meaning {
        let name = tag.map(|it| {
            it.suffix_in_namespace("tag:yaml.org,2002:")
                .unwrap_or_default()
        });
        match name.as_deref() {
            None if matches!(style, ScalarStyle::Plain { .. }) => Meaning::ByItsLooks,
            Some("int" | "float" | "bool" | "null" | "merge") => Meaning::ByItsLooks,
            Some("binary") => Meaning::Base64,
            _ => Meaning::Text,
        }
    }

    fn value(self, text: &str) -> std::result::Result<Value, Cause> {
        match self {
            Meaning::ByItsLooks => scalar::resolve(text),
            Meaning::Text => Ok(text.into()),
            Meaning::Base64 => decoded(text).map(Value::from),
        }
    }

    fn key(self, text: &str) -> std::result::Result<Key, Cause> {
        match self {
            Meaning::ByItsLooks if text == "<<" => Ok(Key::Merge),
            Meaning::ByItsLooks => scalar::resolve_key(text).map(Key::Named),
            Meaning::Text => Ok(Key::Named(text.to_owned())),
            Meaning::Base64 => decoded(text).map(Key::Named),
        }
    }
}

/// As in Go's JSON, each byte that is not UTF-8 becomes U+FFFD.
fn decoded(base64: &str) -> std::result::Result<String, Cause> {
    let bytes = BASE64_STANDARD.decode(base64.replace(['\r', '\n'], ""));
    let mut text = String::new();
    for chunk in bytes.map_err(|_| Cause::NotBase64)?.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
    }
    Ok(text)
}
