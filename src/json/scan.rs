//! JSON text to tokens, in one pass.
//!
//! This pass is most of what the policy costs, and through `serde_json`'s visitors it takes twice
//! as long in wasm. `serde_json` still decodes the rare parts: escapes, and numbers that are not
//! small integers. A property test and a fuzzer hold the two to the same answers.

use std::borrow::Cow;

use super::{BYTES_PER_TOKEN, Extent, Number, Token, Tokens};
use crate::budget::{self, Memory, Work};

/// As deep as policy-server reads.
const MOST_NESTING: usize = 128;
/// Room for more tokens than this is given back, so that what comes next needs no new page.
const MOST_SPARE_TOKENS: usize = 64;

/// It has no text of the input, and so is safe to show.
#[derive(Debug, thiserror::Error)]
#[error("{fault} at byte {at}")]
pub struct SyntaxError {
    fault: Fault,
    at: usize,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
enum Fault {
    #[error("unexpected end")]
    End,
    #[error("unexpected character")]
    Character,
    #[error("invalid escape")]
    Escape,
    #[error("invalid or oversized number")]
    Number,
    #[error("nested over the limit of {MOST_NESTING} levels")]
    Nesting,
    #[error("over the request's budget")]
    Budget,
}

/// Which values to keep as text instead of as tokens, since they are large and rarely needed.
pub enum Layout {
    Read,
    Unread,
    /// A map with layouts of their own under these keys. All else in it is read.
    Map(&'static [(&'static str, Layout)]),
}

impl Layout {
    #[inline(always)]
    fn under(&self, key: Option<&Token<'_>>) -> &Layout {
        let (Layout::Map(members), Some(Token::Text(key))) = (self, key) else {
            return &Layout::Read;
        };
        let member = members.iter().find(|(name, _)| name == key);
        member.map_or(&Layout::Read, |(_, layout)| layout)
    }
}

impl<'a> Tokens<'a> {
    pub fn parse(text: &'a str) -> Result<Self, SyntaxError> {
        Self::parse_with(&Layout::Read, text)
    }

    pub fn parse_with(layout: &Layout, text: &'a str) -> Result<Self, SyntaxError> {
        let mut scanner = Scanner {
            text,
            tokens: Vec::new(),
            depth: 0,
            error: None,
        };
        let result = scanner.whole_text(layout);
        let Scanner { mut tokens, .. } = scanner;
        if tokens.capacity() - tokens.len() > MOST_SPARE_TOKENS {
            tokens.shrink_to_fit();
        }
        budget::spend(Work::Values(5 * tokens.len()));
        result.map(|()| Tokens {
            memory: Memory::of(tokens.len() * BYTES_PER_TOKEN),
            all: tokens,
        })
    }
}

/// Its methods take a position and return the one after what they read, or `None` once `error` is
/// set. Without `KEEP` they only check the syntax.
struct Scanner<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    depth: usize,
    error: Option<SyntaxError>,
}

impl<'a> Scanner<'a> {
    fn whole_text(&mut self, layout: &Layout) -> Result<(), SyntaxError> {
        let error = |fault, at| SyntaxError { fault, at };
        // The densest text has a token for every two bytes.
        let _room = Memory::of(self.text.len() / 2 * BYTES_PER_TOKEN);
        if !budget::affords(Work::Read(40 + self.text.len() / 2)) {
            return Err(error(Fault::Budget, 0));
        }
        // Enough for a usual object. `push` makes room for a denser one.
        self.tokens.reserve_exact(self.text.len() / 8 + 4);
        let Some(end) = self.value::<true>(0, layout) else {
            return Err(self.error.take().unwrap_or(error(Fault::Character, 0)));
        };
        match skip_spaces(self.text.as_bytes(), end) {
            (_, None) => Ok(()),
            (at, Some(_)) => Err(error(Fault::Character, at)),
        }
    }

    #[inline(always)]
    fn value<const KEEP: bool>(&mut self, at: usize, layout: &Layout) -> Option<usize> {
        let bytes = self.text.as_bytes();
        match skip_spaces(bytes, at) {
            (at, Some(b'"')) => self.string::<KEEP>(at),
            // Most of `managedFields` is empty maps.
            (at, Some(b'{'))
                if !KEEP && bytes.get(at + 1) == Some(&b'}') && self.depth < MOST_NESTING =>
            {
                Some(at + 2)
            }
            (at, Some(b'{')) => self.container::<KEEP, true>(at, layout),
            (at, Some(b'[')) => self.container::<KEEP, false>(at, layout),
            (at, _) => self.word(at, KEEP),
        }
    }

    fn container<const KEEP: bool, const IS_MAP: bool>(
        &mut self,
        start: usize,
        layout: &Layout,
    ) -> Option<usize> {
        let (bytes, head) = (self.text.as_bytes(), self.tokens.len());
        let closing = Some(if IS_MAP { b'}' } else { b']' });
        if self.depth == MOST_NESTING {
            return self.fail(Fault::Nesting, start);
        }
        self.depth += 1;
        if KEEP {
            // Holds the head's place until the container's size is known.
            self.push(Token::Null, start);
        }
        let (mut at, mut next) = skip_spaces(bytes, start + 1);
        while next != closing {
            at = if IS_MAP {
                self.member::<KEEP>(at, layout)?
            } else {
                self.value::<KEEP>(at, &Layout::Read)?
            };
            (at, next) = skip_spaces(bytes, at);
            if next == Some(b',') {
                at += 1;
            } else if next != closing {
                return self.fail(Fault::Character, at);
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

    #[inline(always)]
    fn member<const KEEP: bool>(&mut self, at: usize, layout: &Layout) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let after_key = match skip_spaces(bytes, at) {
            (at, Some(b'"')) => self.string::<KEEP>(at)?,
            (at, _) => return self.fail(Fault::Character, at),
        };
        let start = match skip_spaces(bytes, after_key) {
            (at, Some(b':')) => at + 1,
            (at, _) => return self.fail(Fault::Character, at),
        };
        match layout.under(self.tokens.last()) {
            Layout::Unread => self.unread(start),
            layout => self.value::<KEEP>(start, layout),
        }
    }

    fn unread(&mut self, start: usize) -> Option<usize> {
        let end = self.value::<false>(start, &Layout::Read)?;
        self.push(Token::Unread(self.text.get(start..end)?.trim_start()), end);
        Some(end)
    }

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
                _ => return self.fail(Fault::Character, at),
            }
            has_escape = true;
        }
        if KEEP {
            let text = match has_escape {
                false => Cow::Borrowed(self.text.get(start + 1..at)?),
                true => Cow::Owned(self.unescaped(start, at + 1)?),
            };
            self.push(Token::Text(text), at);
        }
        Some(at + 1)
    }

    fn escape(&mut self, at: usize) -> Option<usize> {
        match self.text.as_bytes().get(at + 1..)? {
            [b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => Some(at + 2),
            [b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(|it| it.is_ascii_hexdigit()) => {
                Some(at + 6)
            }
            _ => self.fail(Fault::Escape, at),
        }
    }

    #[inline(never)]
    fn unescaped(&mut self, start: usize, end: usize) -> Option<String> {
        let decoded = serde_json::from_str(self.text.get(start..end)?).ok();
        decoded.or_else(|| self.fail(Fault::Escape, start))
    }

    /// A number, `true`, `false` or `null`.
    fn word(&mut self, start: usize, keep: bool) -> Option<usize> {
        let rest = self.text.get(start..)?;
        let length = rest
            .bytes()
            .take_while(|it| it.is_ascii_alphanumeric() || matches!(it, b'+' | b'-' | b'.'))
            .count();
        let word = rest.get(..length)?;
        let token = match word.as_bytes() {
            [b'0'] => Token::Number(0.into()),
            [b'1'..=b'9', ..] if let Ok(integer) = word.parse::<i64>() => {
                Token::Number(integer.into())
            }
            [b'0'..=b'9' | b'-', ..] => {
                Token::Number(Number::parse(word).or_else(|| self.fail(Fault::Number, start))?)
            }
            b"true" => Token::Bool(true),
            b"false" => Token::Bool(false),
            b"null" => Token::Null,
            _ => return self.fail(Fault::Character, start),
        };
        if keep {
            self.push(token, start);
        }
        Some(start + length)
    }

    #[inline(always)]
    fn push(&mut self, token: Token<'a>, at: usize) {
        if self.tokens.len() == self.tokens.capacity() {
            // A token takes at least two bytes, so this is the last growth. Doubling would waste more.
            self.tokens
                .reserve_exact((self.text.len() - at) / 2 + MOST_NESTING);
        }
        self.tokens.push(token);
    }

    #[cold]
    fn fail<T>(&mut self, fault: Fault, at: usize) -> Option<T> {
        let fault = if at < self.text.len() {
            fault
        } else {
            Fault::End
        };
        self.error = Some(SyntaxError { fault, at });
        None
    }
}

/// The next byte that is not white space, and its position.
#[inline(always)]
fn skip_spaces(bytes: &[u8], mut at: usize) -> (usize, Option<u8>) {
    // Outside the loop, since the host writes no spaces and a loop checks for time-outs.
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
