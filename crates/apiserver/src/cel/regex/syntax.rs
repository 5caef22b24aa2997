//! Translates a regular expression from Go's syntax to that of the `regex` crates.
//!
//! In Go, `\d`, `\s`, `\w` and `\b` match only ASCII, classes do not nest, more characters are
//! literal, and there are octal escapes.

/// The pattern in Rust's syntax. What Go would refuse is copied as it is.
pub fn to_rust_syntax(pattern: &str) -> String {
    let mut translator = Translator {
        rest: pattern,
        rust: String::new(),
    };
    while let Some(first) = translator.rest.chars().next() {
        match first {
            '[' => translator.class(),
            '\\' => translator.escape(),
            '(' => translator.group(),
            '{' => match repetition(translator.rest) {
                Some(counts) => translator.copy(counts.len()),
                None => translator.literal(),
            },
            _ => translator.copy(first.len_utf8()),
        }
    }
    translator.rust
}

/// What remains of a Go pattern, and the translation of the part before it.
struct Translator<'p> {
    rest: &'p str,
    rust: String,
}

impl Translator<'_> {
    /// Translates the opening of a group. Go allows more names than Rust, and no name is needed.
    fn group(&mut self) {
        let named = ["(?P<", "(?<"].map(|opening| self.rest.strip_prefix(opening));
        let named = named.into_iter().flatten().next();
        let after_name = named
            .map(|name| name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_'));
        match after_name.and_then(|rest| rest.strip_prefix('>')) {
            Some(body) => {
                self.rust.push('(');
                self.rest = body;
            }
            None => self.copy(1),
        }
    }

    /// Translates a class in brackets.
    fn class(&mut self) {
        self.copy(if self.rest.starts_with("[^") { 2 } else { 1 });
        // A bracket that comes first does not close the class.
        let mut is_first = true;
        while !self.rest.is_empty() {
            if self.rest.starts_with(']') && !is_first {
                return self.copy(1);
            }
            is_first = false;
            if let Some(name) = posix_class(self.rest) {
                self.copy(name.len());
            } else if !self.escaped_class() {
                self.character();
                if self.rest.starts_with('-') && !self.rest.starts_with("-]") {
                    self.copy(1);
                    self.character();
                }
            }
        }
    }

    /// Translates an escape outside a class.
    fn escape(&mut self) {
        if self.escaped_class() {
            return;
        }
        match self.rest.split_at_checked(2) {
            Some((boundary @ (r"\b" | r"\B"), rest)) => {
                self.rust.extend(["(?-u:", boundary, ")"]);
                self.rest = rest;
            }
            Some((r"\Q", rest)) => {
                let (quoted, rest) = rest.split_once(r"\E").unwrap_or((rest, ""));
                quoted.chars().for_each(|c| self.push_code(c.into()));
                self.rest = rest;
            }
            _ => self.character(),
        }
    }

    /// Translates an escape that stands for a class, such as `\d` or `\pL`, if one comes next.
    fn escaped_class(&mut self) -> bool {
        let Some((escape, rest)) = self.rest.split_at_checked(2) else {
            return false;
        };
        let (class, rest) = match (escape, rest.strip_prefix("{^")) {
            (r"\d", _) => ("[0-9]", rest),
            (r"\D", _) => ("[^0-9]", rest),
            (r"\s", _) => (r"[\t\n\f\r ]", rest),
            (r"\S", _) => (r"[^\t\n\f\r ]", rest),
            (r"\w", _) => ("[0-9A-Za-z_]", rest),
            (r"\W", _) => ("[^0-9A-Za-z_]", rest),
            (r"\p", Some(name)) => (r"\P{", name),
            (r"\P", Some(name)) => (r"\p{", name),
            (r"\p" | r"\P", None) => (escape, rest),
            _ => return false,
        };
        self.rust.push_str(class);
        self.rest = rest;
        if class.ends_with('{') || (class == escape && rest.starts_with('{')) {
            self.copy_through_brace();
        } else if class == escape {
            self.copy(rest.ceil_char_boundary(1));
        }
        true
    }

    /// Translates one character, which may be escaped.
    fn character(&mut self) {
        let Some(escaped) = self.rest.strip_prefix('\\') else {
            return self.literal();
        };
        let digits = escaped.bytes().take(3);
        let octal = digits.take_while(|digit| matches!(digit, b'0'..=b'7'));
        let (octal, after_octal) = escaped.split_at(octal.count());
        // Any other single digit would be a backreference.
        if (octal.len() > 1 || octal == "0")
            && let Ok(code) = u32::from_str_radix(octal, 8)
        {
            self.push_code(code);
            self.rest = after_octal;
        } else if escaped.starts_with("x{") {
            self.copy_through_brace();
        } else if escaped.starts_with('x') {
            self.copy(self.rest.ceil_char_boundary(r"\x00".len()));
        } else if escaped.starts_with(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric()) {
            self.rest = escaped;
            self.literal();
        } else {
            self.copy(self.rest.ceil_char_boundary(2));
        }
    }

    /// Translates the next character, whatever it is, as one with no special meaning.
    fn literal(&mut self) {
        let mut characters = self.rest.chars();
        if let Some(character) = characters.next() {
            self.push_code(character.into());
        }
        self.rest = characters.as_str();
    }

    fn push_code(&mut self, code: u32) {
        self.rust.push_str(&format!("\\x{{{code:x}}}"));
    }

    fn copy_through_brace(&mut self) {
        let end = self.rest.find('}');
        self.copy(end.map_or(self.rest.len(), |index| index + 1));
    }

    fn copy(&mut self, bytes: usize) {
        let (part, rest) = self.rest.split_at(bytes);
        self.rust.push_str(part);
        self.rest = rest;
    }
}

/// The POSIX class that the text starts with, such as `[:alpha:]`.
fn posix_class(text: &str) -> Option<&str> {
    let name = text.strip_prefix("[:")?;
    let after = name.trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '^');
    Some(&text[..text.len() - after.strip_prefix(":]")?.len()])
}

/// The repetition that the text starts with, such as `{2,5}`.
fn repetition(text: &str) -> Option<&str> {
    fn after_count(text: &str) -> Option<&str> {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let count = &text[..text.len() - rest.len()];
        (count == "0" || count.starts_with(|first| first != '0')).then_some(rest)
    }
    let mut rest = after_count(&text[1..])?;
    if let Some(maximum) = rest.strip_prefix(',') {
        rest = after_count(maximum).unwrap_or(maximum);
    }
    Some(&text[..text.len() - rest.strip_prefix('}')?.len()])
}
