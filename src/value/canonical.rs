//! Canonical forms: strings that are the same for two values exactly when the values are equal.
//! They are used to sort and look up values.

use std::fmt::Write;

use super::{Compare, Equivalence, OrderedValue, fold_case, is_unset, is_unset_at, is_zero_scalar};
use crate::budget::{self, Work};
use crate::json::{JsonRef, Token};
use crate::sorted::SortedStrings;

impl Equivalence {
    /// The canonical form of a value. Empty if the value counts as unset.
    pub(crate) fn canonical_form(self, value: JsonRef<'_>) -> String {
        let mut out = String::new();
        self.write_canonical_form(value, &mut out);
        out
    }

    /// Appends the canonical form of a value to `out`.
    pub(crate) fn write_canonical_form(self, value: JsonRef<'_>, out: &mut String) {
        if !is_unset(value) {
            self.write_value(value, None, self.zero_is_unset, out);
        }
    }

    /// Returns a test for whether a value has one of these canonical forms.
    pub(crate) fn membership(self, forms: &SortedStrings) -> impl FnMut(JsonRef<'_>) -> bool {
        let mut form = String::new();
        move |value| {
            form.clear();
            self.write_canonical_form(value, &mut form);
            forms.find(&form).is_some()
        }
    }

    /// Appends a value that is under `key`. With `drop_zero`, a zero value appends nothing.
    fn write_value(self, value: JsonRef<'_>, key: Option<&str>, drop_zero: bool, out: &mut String) {
        budget::spend(Work::Values(5));
        match value.token() {
            Token::Map(_) => self.write_map(value, key, drop_zero, out),
            Token::List(_) => self.write_list(value, out),
            _ if drop_zero && is_zero_scalar(value) => {}
            _ => self.write_scalar(value, out),
        }
    }

    /// Appends the members that are set, each as its value followed by its key.
    fn write_map(self, map: JsonRef<'_>, parent: Option<&str>, drop_zero: bool, out: &mut String) {
        let start = out.len();
        out.push('{');
        for (key, value) in map.sorted_members() {
            let before = out.len();
            if !is_unset_at(parent, Some(key), value) {
                self.write_value(value, Some(key), self.zero_is_unset, out);
            }
            if out.len() > before {
                write_quoted(key, out);
            }
        }
        if drop_zero && out.len() == start + 1 {
            out.truncate(start);
        } else {
            out.push('}');
        }
    }

    /// Appends a list's items, in order.
    fn write_list(self, list: JsonRef<'_>, out: &mut String) {
        out.push('[');
        let mut end = out.len();
        for item in list.items() {
            if !is_unset(item) {
                self.write_value(item, None, false, out);
                end = out.len();
            }
            out.push(',');
        }
        // Unset items keep their position, but trailing ones are the same as absent.
        out.truncate(end);
        out.push(']');
    }

    /// Appends a scalar, with a prefix that says how it was parsed.
    fn write_scalar(self, scalar: JsonRef<'_>, out: &mut String) {
        if let Token::Number(number) = scalar.token()
            && let Some(integer) = number.as_i64()
        {
            // The same output as a `Decimal`, without allocating one.
            return out.extend(["#", itoa::Buffer::new().format(integer), ";"]);
        }
        // Writing to a String cannot fail.
        let _ = match (self.parse_ordered(scalar), scalar.token()) {
            (Some(OrderedValue::Amount(amount)), _) => write!(out, "#{amount};"),
            (Some(OrderedValue::Nanoseconds(count)), _) => write!(out, "d{count};"),
            (Some(OrderedValue::Version(version)), _) => write!(out, "v{version};"),
            (Some(OrderedValue::Network(range)), _) => write!(out, "n{range};"),
            (None, Token::Bool(value)) => write!(out, "{value}"),
            (None, Token::Text(text)) if self.compare == Compare::IgnoreCase => {
                return write_quoted(&fold_case(text).collect::<String>(), out);
            }
            (None, Token::Text(text)) => return write_quoted(text, out),
            (None, _) => Ok(()),
        };
    }
}

/// Appends a string in quotes, so that different sequences of values have different canonical
/// forms.
pub fn write_quoted(text: &str, out: &mut String) {
    if !budget::try_spend(Work::Read(text.len())) {
        return;
    }
    out.push('"');
    if text.bytes().any(|byte| matches!(byte, b'"' | b'\\')) {
        budget::spend(Work::ProcessText(text.len()));
        out.push_str(&text.replace('\\', "\\\\").replace('"', "\\\""));
    } else {
        out.push_str(text);
    }
    out.push('"');
}
