//! Text that is the same for two values exactly when they are equal, to sort and look them up by.

use std::fmt::Write;

use super::{Compare, Equivalence, Measure, folded, is_unset, is_unset_at, is_zero_scalar};
use crate::budget::{self, Work};
use crate::json::{Node, Token};

impl Equivalence {
    /// Empty for a value that counts as unset.
    pub fn fingerprint(self, value: Node<'_>) -> String {
        let mut out = String::new();
        self.push_fingerprint(value, &mut out);
        out
    }

    pub fn push_fingerprint(self, value: Node<'_>, out: &mut String) {
        if !is_unset(value) {
            self.push(value, None, self.zero_is_unset, out);
        }
    }

    fn push(self, value: Node<'_>, key: Option<&str>, drop_zero: bool, out: &mut String) {
        budget::spend(Work::Values(5));
        match value.token() {
            Token::Map(_) => self.push_map(value, key, drop_zero, out),
            Token::List(_) => self.push_list(value, out),
            _ if drop_zero && is_zero_scalar(value) => {}
            _ => self.push_scalar(value, out),
        }
    }

    fn push_map(self, map: Node<'_>, parent: Option<&str>, drop_zero: bool, out: &mut String) {
        let start = out.len();
        out.push('{');
        for (key, value) in map.sorted_members() {
            let before = out.len();
            if !is_unset_at(parent, Some(key), value) {
                self.push(value, Some(key), self.zero_is_unset, out);
            }
            if out.len() > before {
                push_text(key, out);
            }
        }
        if drop_zero && out.len() == start + 1 {
            out.truncate(start);
        } else {
            out.push('}');
        }
    }

    fn push_list(self, list: Node<'_>, out: &mut String) {
        out.push('[');
        let mut end = out.len();
        for item in list.items() {
            if !is_unset(item) {
                self.push(item, None, false, out);
                end = out.len();
            }
            out.push(',');
        }
        // Unset items keep their position, but at the end they are as good as absent.
        out.truncate(end);
        out.push(']');
    }

    fn push_scalar(self, scalar: Node<'_>, out: &mut String) {
        if let Token::Number(number) = scalar.token()
            && let Some(integer) = number.as_i64()
        {
            // What a `Decimal` would print, without making one.
            return out.extend(["#", itoa::Buffer::new().format(integer), ";"]);
        }
        // Writing to a String cannot fail.
        let _ = match (self.measure(scalar), scalar.token()) {
            (Some(Measure::Amount(amount)), _) => write!(out, "#{amount};"),
            (Some(Measure::Nanoseconds(count)), _) => write!(out, "d{count};"),
            (Some(Measure::Version(version)), _) => write!(out, "v{version};"),
            (None, Token::Bool(value)) => write!(out, "{value}"),
            (None, Token::Text(text)) if self.compare == Compare::IgnoreCase => {
                return push_text(&folded(text).collect::<String>(), out);
            }
            (None, Token::Text(text)) => return push_text(text, out),
            (None, _) => Ok(()),
        };
    }
}

/// Delimits the text, so that no two runs of values share a fingerprint.
pub fn push_text(text: &str, out: &mut String) {
    if !budget::affords(Work::Read(text.len())) {
        return;
    }
    out.push('"');
    if text.bytes().any(|byte| matches!(byte, b'"' | b'\\')) {
        budget::spend(Work::Folded(text.len()));
        out.push_str(&text.replace('\\', "\\\\").replace('"', "\\\""));
    } else {
        out.push_str(text);
    }
    out.push('"');
}
