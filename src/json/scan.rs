//! The JSON scanner, which turns text into tokens in one pass.
//!
//! Scanning is most of what the policy costs, and through `serde_json`'s visitors it takes twice as
//! long in wasm. `serde_json` still decodes the rare parts: escapes, and numbers that are not small
//! integers. A property test and a fuzzer check that the two parsers agree.

use std::borrow::Cow;

use super::{BYTES_PER_TOKEN, Extent, Number, Token, Tokens};
use crate::budget::{self, MemoryReservation, Work};

/// The nesting limit, which is the same as policy-server's.
const MAX_NESTING: usize = 128;
/// Spare capacity beyond this is released, so that later allocations need no new page.
const MAX_SPARE_TOKENS: usize = 64;

/// A JSON syntax error. It does not quote the input, and so is safe to show.
#[derive(Debug, thiserror::Error)]
#[error("{kind} at byte {at}")]
pub struct SyntaxError {
    kind: SyntaxErrorKind,
    at: usize,
}

/// What is wrong with the text.
#[derive(Clone, Copy, Debug, thiserror::Error)]
enum SyntaxErrorKind {
    #[error("unexpected end")]
    End,
    #[error("unexpected character")]
    Character,
    #[error("invalid escape")]
    Escape,
    #[error("invalid or oversized number")]
    Number,
    #[error("nested over the limit of {MAX_NESTING} levels")]
    Nesting,
    #[error("over the request's budget")]
    Budget,
}

/// Says which values to keep as raw JSON instead of tokens, because they are large and rarely
/// needed.
pub enum ScanLayout {
    /// Tokenize the whole value.
    Parse,
    /// Keep the value as raw JSON.
    Raw,
    /// A map in which these keys have their own layouts. Its other keys are tokenized.
    Map(&'static [(&'static str, ScanLayout)]),
}

impl ScanLayout {
    /// The layout of the value under a map's key.
    #[inline(always)]
    fn under(&self, key: Option<&Token<'_>>) -> &ScanLayout {
        let (ScanLayout::Map(members), Some(Token::Text(key))) = (self, key) else {
            return &ScanLayout::Parse;
        };
        let member = members.iter().find(|(name, _)| name == key);
        member.map_or(&ScanLayout::Parse, |(_, layout)| layout)
    }
}

impl<'a> Tokens<'a> {
    /// Tokenizes a whole JSON document.
    pub fn parse(text: &'a str) -> Result<Self, SyntaxError> {
        Self::parse_with(&ScanLayout::Parse, text)
    }

    /// Tokenizes a JSON document, except for the parts that `layout` keeps raw.
    pub fn parse_with(layout: &ScanLayout, text: &'a str) -> Result<Self, SyntaxError> {
        let mut scanner = Scanner {
            text,
            tokens: Vec::new(),
            depth: 0,
            error: None,
        };
        let result = scanner.whole_text(layout);
        let Scanner { mut tokens, .. } = scanner;
        if tokens.capacity() - tokens.len() > MAX_SPARE_TOKENS {
            tokens.shrink_to_fit();
        }
        budget::spend(Work::Values(5 * tokens.len()));
        result.map(|()| Tokens {
            memory: MemoryReservation::new(tokens.len() * BYTES_PER_TOKEN),
            all: tokens,
        })
    }
}

/// The scanner's state. Its methods take a position and return the position after what they read,
/// or `None` once `error` is set. Without `KEEP` they only check the syntax.
struct Scanner<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    depth: usize,
    error: Option<SyntaxError>,
}

impl<'a> Scanner<'a> {
    /// Scans one value, and checks that nothing follows it.
    fn whole_text(&mut self, layout: &ScanLayout) -> Result<(), SyntaxError> {
        let error = |kind, at| SyntaxError { kind, at };
        // The densest text has a token for every two bytes.
        let _room = MemoryReservation::new(self.text.len() / 2 * BYTES_PER_TOKEN);
        if !budget::try_spend(Work::Read(40 + self.text.len() / 2)) {
            return Err(error(SyntaxErrorKind::Budget, 0));
        }
        // Enough for a typical object. `push` makes room for a denser one.
        self.tokens.reserve_exact(self.text.len() / 8 + 4);
        let Some(end) = self.value::<true>(0, layout) else {
            let fallback = error(SyntaxErrorKind::Character, 0);
            return Err(self.error.take().unwrap_or(fallback));
        };
        match skip_spaces(self.text.as_bytes(), end) {
            (_, None) => Ok(()),
            (at, Some(_)) => Err(error(SyntaxErrorKind::Character, at)),
        }
    }

    /// Scans any value.
    #[inline(always)]
    fn value<const KEEP: bool>(&mut self, at: usize, layout: &ScanLayout) -> Option<usize> {
        let bytes = self.text.as_bytes();
        match skip_spaces(bytes, at) {
            (at, Some(b'"')) => self.string::<KEEP>(at),
            // Most of `managedFields` is empty maps.
            (at, Some(b'{'))
                if !KEEP && bytes.get(at + 1) == Some(&b'}') && self.depth < MAX_NESTING =>
            {
                Some(at + 2)
            }
            (at, Some(b'{')) => self.container::<KEEP, true>(at, layout),
            (at, Some(b'[')) => self.container::<KEEP, false>(at, layout),
            (at, _) => self.word(at, KEEP),
        }
    }

    /// Scans a list or a map.
    fn container<const KEEP: bool, const IS_MAP: bool>(
        &mut self,
        start: usize,
        layout: &ScanLayout,
    ) -> Option<usize> {
        let (bytes, head) = (self.text.as_bytes(), self.tokens.len());
        let closing = Some(if IS_MAP { b'}' } else { b']' });
        if self.depth == MAX_NESTING {
            return self.fail(SyntaxErrorKind::Nesting, start);
        }
        self.depth += 1;
        if KEEP {
            // A placeholder, until the container's size is known.
            self.push(Token::Null, start);
        }
        let (mut at, mut next) = skip_spaces(bytes, start + 1);
        while next != closing {
            at = if IS_MAP {
                self.member::<KEEP>(at, layout)?
            } else {
                self.value::<KEEP>(at, &ScanLayout::Parse)?
            };
            (at, next) = skip_spaces(bytes, at);
            if next == Some(b',') {
                at += 1;
            } else if next != closing {
                return self.fail(SyntaxErrorKind::Character, at);
            }
        }
        self.depth -= 1;
        if KEEP && let Some([token, inside @ ..]) = self.tokens.get_mut(head..) {
            let extent = Extent {
                tokens: inside.len(),
                text: self.text.get(start..=at),
            };
            *token = if IS_MAP {
                Token::Map(extent)
            } else {
                Token::List(extent)
            };
        }
        Some(at + 1)
    }

    /// Scans a map's key and its value.
    #[inline(always)]
    fn member<const KEEP: bool>(&mut self, at: usize, layout: &ScanLayout) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let after_key = match skip_spaces(bytes, at) {
            (at, Some(b'"')) => self.string::<KEEP>(at)?,
            (at, _) => return self.fail(SyntaxErrorKind::Character, at),
        };
        let start = match skip_spaces(bytes, after_key) {
            (at, Some(b':')) => at + 1,
            (at, _) => return self.fail(SyntaxErrorKind::Character, at),
        };
        match layout.under(self.tokens.last()) {
            ScanLayout::Raw => self.raw_json(start),
            layout => self.value::<KEEP>(start, layout),
        }
    }

    fn raw_json(&mut self, start: usize) -> Option<usize> {
        let end = self.value::<false>(start, &ScanLayout::Parse)?;
        self.push(Token::Raw(self.text.get(start..end)?.trim_start()), end);
        Some(end)
    }

    /// Scans a string, from its opening quote.
    #[inline(always)]
    fn string<const KEEP: bool>(&mut self, start: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let (mut at, mut has_escape) = (start + 1, false);
        loop {
            at = skip_plain_text(bytes, at);
            match bytes.get(at) {
                Some(b'"') => break,
                Some(b'\\') if bytes.get(at + 1) == Some(&b'"') => at += 2,
                Some(b'\\') => at = self.escape(at)?,
                _ => return self.fail(SyntaxErrorKind::Character, at),
            }
            has_escape = true;
        }
        if KEEP {
            let text = if has_escape {
                Cow::Owned(self.unescaped(start, at + 1)?)
            } else {
                Cow::Borrowed(self.text.get(start + 1..at)?)
            };
            self.push(Token::Text(text), at);
        }
        Some(at + 1)
    }

    /// Checks the syntax of an escape, from its backslash.
    fn escape(&mut self, at: usize) -> Option<usize> {
        match self.text.as_bytes().get(at + 1..)? {
            [b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => Some(at + 2),
            [b'u', a, b, c, d, ..]
                if [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()) =>
            {
                Some(at + 6)
            }
            _ => self.fail(SyntaxErrorKind::Escape, at),
        }
    }

    #[inline(never)]
    fn unescaped(&mut self, start: usize, end: usize) -> Option<String> {
        let decoded = serde_json::from_str(self.text.get(start..end)?).ok();
        decoded.or_else(|| self.fail(SyntaxErrorKind::Escape, start))
    }

    /// Scans a number, `true`, `false` or `null`.
    fn word(&mut self, start: usize, keep: bool) -> Option<usize> {
        let rest = self.text.get(start..)?;
        let length = rest
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.'))
            .count();
        let word = rest.get(..length)?;
        let token = match word.as_bytes() {
            [b'0'] => Token::Number(0.into()),
            [b'1'..=b'9', ..] if let Ok(integer) = word.parse::<i64>() => {
                Token::Number(integer.into())
            }
            [b'0'..=b'9' | b'-', ..] => Token::Number(
                Number::parse(word).or_else(|| self.fail(SyntaxErrorKind::Number, start))?,
            ),
            b"true" => Token::Bool(true),
            b"false" => Token::Bool(false),
            b"null" => Token::Null,
            _ => return self.fail(SyntaxErrorKind::Character, start),
        };
        if keep {
            self.push(token, start);
        }
        Some(start + length)
    }

    /// Appends a token. `at` is the position that the scanner has reached.
    #[inline(always)]
    fn push(&mut self, token: Token<'a>, at: usize) {
        if self.tokens.len() == self.tokens.capacity() {
            // A token takes at least two bytes, so this is the last growth. Doubling would waste
            // more.
            self.tokens
                .reserve_exact((self.text.len() - at) / 2 + MAX_NESTING);
        }
        self.tokens.push(token);
    }

    /// Sets `error`, and returns `None`.
    #[cold]
    fn fail<T>(&mut self, kind: SyntaxErrorKind, at: usize) -> Option<T> {
        let kind = if at < self.text.len() {
            kind
        } else {
            SyntaxErrorKind::End
        };
        self.error = Some(SyntaxError { kind, at });
        None
    }
}

/// The next byte that is not white space, and its position.
#[inline(always)]
fn skip_spaces(bytes: &[u8], mut at: usize) -> (usize, Option<u8>) {
    // A fast path outside the loop: the host writes no spaces, and wasmtime checks for a timeout in
    // every loop.
    if let Some(&byte @ b'!'..) = bytes.get(at) {
        return (at, Some(byte));
    }
    while let Some(b' ' | b'\n' | b'\r' | b'\t') = bytes.get(at) {
        at += 1;
    }
    (at, bytes.get(at).copied())
}

/// The position of the next quote, backslash or control character, or the end.
#[inline(always)]
fn skip_plain_text(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    // Eight bytes at a time: subtracting from each byte sets its top bit if it was too small.
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let chunk = u64::from_le_bytes(*chunk);
        let below = |chunk: u64, limit: u64| chunk.wrapping_sub(ONES * limit) & !chunk;
        let equal = |byte: u8| below(chunk ^ (ONES * u64::from(byte)), 1);
        let found = (equal(b'"') | equal(b'\\') | below(chunk, 0x20)) & (ONES << 7);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    while bytes
        .get(at)
        .is_some_and(|byte| !matches!(byte, b'"' | b'\\' | ..0x20))
    {
        at += 1;
    }
    at
}
