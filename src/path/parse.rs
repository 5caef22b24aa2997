//! The path parser.

use std::str::FromStr;

use super::{KeySelector, Path, Step};
use crate::glob::Glob;
use crate::quote::quoted_within;

const MAX_STEPS: usize = 63;
const MAX_BYTES: usize = 4096;
const MAX_SHOWN_BYTES: usize = 200;

/// A string that is not a valid path.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{} is not a valid path: {kind}", quoted_within(.path, MAX_SHOWN_BYTES))]
pub struct PathError {
    path: String,
    kind: PathErrorKind,
}

/// What is wrong with a path.
#[derive(Debug, PartialEq, thiserror::Error)]
enum PathErrorKind {
    #[error("it is empty")]
    Empty,
    #[error("it has over {MAX_STEPS} steps or {MAX_BYTES} bytes")]
    TooLong,
    #[error("JSON Pointers are not supported; write {0}")]
    Pointer(Path),
    #[error("JSONPath filters are not supported; write {0}")]
    Filter(String),
    #[error("\"..\" is not supported; spell out each step, with * for any one key")]
    Descent,
    #[error("a field name is missing")]
    MissingName,
    #[error("a {0} is never closed")]
    Unclosed(&'static str),
    #[error("{} is not allowed here; quote such a key in brackets: [\"a key\"]", quoted_within(&.0.to_string(), 16))]
    Unexpected(char),
    #[error(
        "steps are joined by dots, and a key with a slash goes in brackets: [\"example.com/key\"]"
    )]
    Slash,
    #[error("it has an unknown escape; write \\\\ for a backslash")]
    Escape,
    #[error("brackets hold *, a position, a quoted key, field=*, field=value, =* or =text")]
    Brackets,
    #[error("an item's key is * or an exact value; quote a value that contains a star")]
    KeyGlob,
    #[error("the key field {0} is named twice")]
    DuplicateKey(String),
}

impl FromStr for Path {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Path, PathError> {
        parse(text).map_err(|kind| PathError {
            path: text.to_owned(),
            kind,
        })
    }
}

impl TryFrom<&str> for Path {
    type Error = PathError;

    fn try_from(text: &str) -> Result<Path, PathError> {
        text.parse()
    }
}

/// Parses a path, which may be wrapped as JSONPath is.
fn parse(text: &str) -> Result<Path, PathErrorKind> {
    if text.len() > MAX_BYTES {
        return Err(PathErrorKind::TooLong);
    }
    let text = without_jsonpath_wrapping(text.trim());
    if let Some(pointer) = text.strip_prefix('/') {
        return Err(PathErrorKind::Pointer(from_pointer(pointer)));
    }
    if text.is_empty() || text == "." {
        return Err(PathErrorKind::Empty);
    }
    let mut parser = PathParser(text);
    // A guess saves a pass over the text, and few steps are shorter than this.
    let mut path = Path::from_steps(Vec::with_capacity(MAX_STEPS.min(1 + text.len() / 5)));
    while !parser.0.is_empty() {
        if path.0.len() == MAX_STEPS {
            return Err(PathErrorKind::TooLong);
        }
        let dotted = parser.eat(".");
        let may_be_bare = dotted || path.0.is_empty();
        let is_label = path.is_label_key(path.0.len());
        if may_be_bare && let Some(name) = parser.plain_name(is_label) {
            path.0.push(Step::field(name));
            continue;
        }
        let is_bracketed = parser.0.starts_with('[');
        let step = if parser.0.starts_with("[?") {
            return Err(PathErrorKind::Filter(without_filter(&path, parser.0)));
        } else if parser.eat("[") {
            parser.bracketed()?
        } else if parser.eat(".") {
            return Err(PathErrorKind::Descent);
        } else if may_be_bare {
            parser.bare_key(is_label)?
        } else {
            return Err(PathErrorKind::Unexpected(parser.peek().unwrap_or_default()));
        };
        if step.is_wildcard() {
            path.1.is_last_wildcard_bracketed = is_bracketed;
        }
        path.0.push(step);
    }
    Ok(path)
}

/// Strips the braces and the `$` of `{$.spec}`.
fn without_jsonpath_wrapping(text: &str) -> &str {
    let braced = text
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'));
    let text = braced.map_or(text, str::trim);
    let rooted = text.strip_prefix('$');
    rooted
        .filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        .unwrap_or(text)
}

/// Converts a JSON Pointer without its first slash, to suggest in an error.
fn from_pointer(pointer: &str) -> Path {
    let step = |token: &str| match token.parse() {
        Ok(position) => Step::Position(position),
        Err(_) => key_step(token.replace("~1", "/").replace("~0", "~").as_str().into()),
    };
    Path::from_steps(pointer.split('/').map(step).collect())
}

/// Rewrites the JSONPath filter `[?(@.name=="app")]rest` as a path, to suggest in an error. For
/// other filters, gives the general form.
fn without_filter(before: &Path, filter: &str) -> String {
    let equivalent = || {
        let (test, after) = filter.strip_prefix("[?(@.")?.split_once(")]")?;
        let (field, value) = test.split_once("==")?;
        match parse(&format!("{before}[{field}={value}]{after}")) {
            Ok(path) => Some(path.to_string()),
            Err(PathErrorKind::Filter(equivalent)) => Some(equivalent),
            Err(_) => None,
        }
    };
    equivalent().unwrap_or_else(|| "[field=value] or [field=*]".to_owned())
}

fn key_step(key: Glob) -> Step {
    if key.matches_everything() {
        Step::Every
    } else {
        Step::Field(key)
    }
}

/// Whether a value in brackets is only valid in quotes.
fn needs_quotes(value: &str) -> bool {
    value.is_empty() || value.starts_with('=') || value.contains(['"', '\'', '['])
}

/// The input that is still to be read.
struct PathParser<'a>(&'a str);

impl<'a> PathParser<'a> {
    fn peek(&self) -> Option<char> {
        self.0.chars().next()
    }

    fn next(&mut self) -> Option<char> {
        let mut characters = self.0.chars();
        let next = characters.next();
        self.0 = characters.as_str();
        next
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.0
            .strip_prefix(prefix)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    fn eat_after_spaces(&mut self, prefix: &str) -> bool {
        self.0 = self.0.trim_start();
        self.eat(prefix)
    }

    /// Reads up to one of `ends`, or else to the end, and trims the result.
    fn take_until(&mut self, ends: &[char]) -> &'a str {
        let split = self
            .0
            .find(ends)
            .and_then(|end| self.0.split_at_checked(end));
        let (taken, rest) = split.unwrap_or((self.0, ""));
        self.0 = rest;
        taken.trim()
    }

    /// Reads a whole key of letters and digits, if one comes next. This is a fast path: nearly
    /// every step is one, and settings are parsed for every request.
    fn plain_name(&mut self, is_label: bool) -> Option<&'a str> {
        let length = self.0.bytes().take_while(u8::is_ascii_alphanumeric).count();
        let (name, rest) = self.0.split_at_checked(length)?;
        let is_whole = match rest.as_bytes() {
            [] => true,
            [b'.' | b'[', ..] => !is_label,
            _ => false,
        };
        (is_whole && length > 0).then(|| {
            self.0 = rest;
            name
        })
    }

    /// Reads a key that is not in brackets. A label's key takes the rest of the path.
    fn bare_key(&mut self, is_label: bool) -> Result<Step, PathErrorKind> {
        if is_label && self.0.contains("..") {
            return Err(PathErrorKind::Descent);
        }
        let mut key = Glob::default();
        let mut may_have_slash = is_label;
        while let Some(character) = self.peek().filter(|c| is_label || !matches!(c, '.' | '[')) {
            self.next();
            match character {
                '\\' => {
                    key.push(self.next().ok_or(PathErrorKind::Escape)?);
                    may_have_slash = true;
                }
                '*' => key.push_star(),
                '/' if !may_have_slash => return Err(PathErrorKind::Slash),
                '[' | ']' | '{' | '}' | '"' | '\'' | '=' | ',' => {
                    return Err(PathErrorKind::Unexpected(character));
                }
                _ if character.is_whitespace() || character.is_control() => {
                    return Err(PathErrorKind::Unexpected(character));
                }
                _ => key.push(character),
            }
        }
        if key.literal() == Some("") {
            return Err(PathErrorKind::MissingName);
        }
        Ok(key_step(key))
    }

    /// Reads what follows an opening bracket, including the closing one.
    fn bracketed(&mut self) -> Result<Step, PathErrorKind> {
        let step = if let Some(key) = self.quoted(Glob::push_star)? {
            key_step(key)
        } else if self.eat("*") {
            Step::Every
        } else if self.eat("=") {
            match self.glob_of_scalars()? {
                glob if glob.matches_everything() => Step::Set,
                glob => Step::Scalars(glob),
            }
        } else if !self.0.contains(']') {
            return Err(PathErrorKind::Unclosed("bracket"));
        } else if let Some(position) = self.position() {
            Step::Position(position)
        } else {
            Step::Keyed(self.keys()?)
        };
        if self.eat_after_spaces("]") {
            Ok(step)
        } else if self.0.is_empty() {
            Err(PathErrorKind::Unclosed("bracket"))
        } else {
            Err(PathErrorKind::Brackets)
        }
    }

    /// Reads what follows `[=`.
    fn glob_of_scalars(&mut self) -> Result<Glob, PathErrorKind> {
        if let Some(glob) = self.quoted(Glob::push_star)? {
            return Ok(glob);
        }
        let mut text = PathParser(self.take_until(&[']']));
        if needs_quotes(text.0) {
            return Err(PathErrorKind::Brackets);
        }
        let mut glob = Glob::default();
        while let Some(character) = text.next() {
            match character {
                '\\' => glob.push(text.escape().ok_or(PathErrorKind::Escape)?),
                '*' => glob.push_star(),
                literal => glob.push(literal),
            }
        }
        Ok(glob)
    }

    fn position(&mut self) -> Option<usize> {
        let mut ahead = PathParser(self.0);
        let position = ahead.take_until(&[']']).parse().ok()?;
        *self = ahead;
        Some(position)
    }

    /// Reads the terms of a keyed step, such as `port=*,protocol=TCP`.
    fn keys(&mut self) -> Result<KeySelector, PathErrorKind> {
        let mut terms: Vec<(String, Option<String>)> = Vec::new();
        loop {
            let field = self.take_until(&['=', ']']);
            if !self.eat("=") || !field.split('.').all(super::print::is_plain_key) {
                return Err(PathErrorKind::Brackets);
            }
            let wanted = self.key_value()?;
            // Sorted, so that the order in which they are written means nothing.
            match terms.binary_search_by(|(other, _)| other.as_str().cmp(field)) {
                Ok(_) => return Err(PathErrorKind::DuplicateKey(field.to_owned())),
                Err(index) => terms.insert(index, (field.to_owned(), wanted)),
            }
            if !self.eat_after_spaces(",") {
                let (fields, wanted): (Vec<_>, _) = terms.into_iter().unzip();
                let fields = fields.into();
                return Ok(KeySelector { fields, wanted });
            }
        }
    }

    /// Reads the value of one term. `None` is `*`.
    fn key_value(&mut self) -> Result<Option<String>, PathErrorKind> {
        if let Some(text) = self.quoted(|text| text.push('*'))? {
            return Ok(Some(text.to_string()));
        }
        match self.take_until(&[',', ']']) {
            "*" => Ok(None),
            text if text.contains('*') => Err(PathErrorKind::KeyGlob),
            text if needs_quotes(text) => Err(PathErrorKind::Brackets),
            text => Ok(Some(text.to_owned())),
        }
    }

    /// Reads a string in single or double quotes, if one comes next.
    fn quoted(&mut self, on_star: fn(&mut Glob)) -> Result<Option<Glob>, PathErrorKind> {
        let quote = if self.eat_after_spaces("\"") {
            '"'
        } else if self.eat("'") {
            '\''
        } else {
            return Ok(None);
        };
        let mut text = Glob::default();
        loop {
            match self.next().ok_or(PathErrorKind::Unclosed("quote"))? {
                '\\' => text.push(self.escape().ok_or(PathErrorKind::Escape)?),
                '*' => on_star(&mut text),
                end if end == quote => return Ok(Some(text)),
                literal => text.push(literal),
            }
        }
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Option<char> {
        match self.next()? {
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            'u' => {
                let first = self.code_unit()?;
                // As in JSON, a character beyond U+FFFF is a pair of escapes.
                char::from_u32(first.into()).or_else(|| {
                    let second = self.eat("\\u").then(|| self.code_unit())??;
                    char::decode_utf16([first, second]).next()?.ok()
                })
            }
            other => other.is_ascii_punctuation().then_some(other),
        }
    }

    fn code_unit(&mut self) -> Option<u16> {
        let (digits, rest) = self.0.split_at_checked(4)?;
        self.0 = rest;
        u16::from_str_radix(digits, 16).ok()
    }
}
