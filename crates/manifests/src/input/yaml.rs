//! Parses YAML into documents.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, Tag};
use serde_json::Value;

use super::builder::{Builder, Key, NO_ANCHOR};
use super::context::FileContext;
use super::document::Document;
use super::error::ReadError;
use super::{MAX_NESTING, lenient, scalar};
use crate::error::Result;

/// The limit on text that is parsed again. Each repair by [`lenient`] has its document parsed from
/// the start.
const MAX_REPARSED_BYTES: usize = 32 << 20;

/// Parses a stream of YAML documents.
pub fn parse(text: &str, file: &mut FileContext<'_>) -> Result<Vec<Document>> {
    let (mut documents, mut reparsed_bytes) = (Vec::new(), 0);
    for RawDocument { lines_before, text } in split_documents(text) {
        let mut text = Cow::Borrowed(text);
        loop {
            let mut builder = Builder::new(file);
            let Some(error) = build(&text, lines_before, &mut builder)? else {
                documents.append(&mut builder.finish());
                break;
            };
            reparsed_bytes += text.len();
            if reparsed_bytes <= MAX_REPARSED_BYTES
                && let Some(repaired) = lenient::repaired(&text, &error)
            {
                text = Cow::Owned(repaired);
            } else {
                builder.line = lines_before + error.marker().line();
                return Err(builder.error(read_error(&error)));
            }
        }
    }
    Ok(documents)
}

fn read_error(error: &ScanError) -> ReadError {
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => ReadError::TooDeep,
        _ => ReadError::Syntax("YAML", error.info()),
    }
}

/// The text between two `---` separators.
struct RawDocument<'t> {
    lines_before: usize,
    text: &'t str,
}

/// Splits a stream at its separators before it is parsed, as kubectl does.
fn split_documents(text: &str) -> Vec<RawDocument<'_>> {
    let (mut documents, mut start, mut lines_before) = (Vec::new(), 0, 0);
    let (mut end, mut follows_a_directive) = (0, false);
    for (index, line) in text.split_inclusive('\n').enumerate() {
        let line_start = end;
        end += line.len();
        match line.as_bytes() {
            [b'%', ..] => follows_a_directive = true,
            // The separator after a directive belongs to the same document.
            _ if follows_a_directive => follows_a_directive = line.starts_with(['#', '\r', '\n']),
            [b'-', b'-', b'-', ..] if is_blank_or_comment(&line[3..]) => {
                let text = &text[start..line_start];
                documents.push(RawDocument { lines_before, text });
                (start, lines_before) = (end, index + 1);
            }
            _ => {}
        }
    }
    let text = &text[start..];
    documents.push(RawDocument { lines_before, text });
    documents
}

fn is_blank_or_comment(text: &str) -> bool {
    matches!(text.trim_start().chars().next(), None | Some('#'))
}

/// Feeds one document to the builder. Returns the parser's syntax error, if any, since it may be
/// about a spelling that kubectl accepts.
fn build(
    text: &str,
    lines_before: usize,
    builder: &mut Builder<'_, '_>,
) -> Result<Option<ScanError>> {
    let options = granit_parser::options! {
        emit_comments: false,
        strict_indentation: false,
        flow_nesting_limit: MAX_NESTING + 1,
        block_nesting_limit: MAX_NESTING + 1,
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
                builder.count_value(&value)?;
                let scalar_type = ScalarType::of(style, tag.as_deref());
                if builder.expects_key() && anchor_id == NO_ANCHOR {
                    let key = scalar_type.key(&value);
                    builder.key(key.map_err(|cause| builder.error(cause))?);
                } else if let (ScalarType::Inferred, [letter @ (b'y' | b'Y' | b'n' | b'N')]) =
                    (scalar_type, value.as_bytes())
                {
                    builder.letter(*letter, anchor_id)?;
                } else {
                    let value = scalar_type.value(&value);
                    builder.scalar(value.map_err(|cause| builder.error(cause))?, anchor_id)?;
                }
            }
            _ => {}
        }
    }
    Ok(None)
}

/// The type of a scalar, as its style and tag determine it.
#[derive(Clone, Copy)]
enum ScalarType {
    Inferred,
    String,
    Base64,
}

impl ScalarType {
    fn of(style: ScalarStyle, tag: Option<&Tag>) -> ScalarType {
        let name = tag.map(|tag| {
            tag.suffix_in_namespace("tag:yaml.org,2002:")
                .unwrap_or_default()
        });
        match name.as_deref() {
            None if matches!(style, ScalarStyle::Plain { .. }) => ScalarType::Inferred,
            Some("int" | "float" | "bool" | "null" | "merge") => ScalarType::Inferred,
            Some("binary") => ScalarType::Base64,
            _ => ScalarType::String,
        }
    }

    fn value(self, text: &str) -> Result<Value, ReadError> {
        match self {
            ScalarType::Inferred => scalar::resolve(text),
            ScalarType::String => Ok(text.into()),
            ScalarType::Base64 => decode_binary(text).map(Value::from),
        }
    }

    fn key(self, text: &str) -> Result<Key, ReadError> {
        match self {
            ScalarType::Inferred if text == "<<" => Ok(Key::Merge),
            ScalarType::Inferred => scalar::resolve_key(text).map(Key::Named),
            ScalarType::String => Ok(Key::Named(text.to_owned())),
            ScalarType::Base64 => decode_binary(text).map(Key::Named),
        }
    }
}

/// Decodes a `!!binary` scalar. As in Go's JSON, each byte that is not UTF-8 becomes U+FFFD.
fn decode_binary(base64: &str) -> Result<String, ReadError> {
    let bytes = BASE64_STANDARD.decode(base64.replace(['\r', '\n'], ""));
    let mut text = String::new();
    for chunk in bytes.map_err(|_| ReadError::NotBase64)?.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
    }
    Ok(text)
}
