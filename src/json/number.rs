//! A JSON number that needs no alignment. `serde_json`'s would make every token 50% larger.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::budget::{self, Work};

/// A JSON number, stored as native-endian bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// An `i64`.
    Signed([u8; 8]),
    /// A `u64` that is too large for an `i64`.
    Unsigned([u8; 8]),
    /// An `f64`.
    Float([u8; 8]),
}

impl Number {
    /// Parses a JSON number. `None` if it is invalid or too large for an `f64`.
    pub(super) fn parse(text: &str) -> Option<Number> {
        budget::spend(Work::Read(40 + 2 * text.len()));
        let number: serde_json::Number = text.parse().ok()?;
        Some(match (number.as_i64(), number.as_u64()) {
            (Some(signed), _) => signed.into(),
            (_, Some(unsigned)) => Number::Unsigned(unsigned.to_ne_bytes()),
            _ => Number::Float(number.as_f64()?.to_ne_bytes()),
        })
    }

    /// The number, if it is an integer that fits.
    pub fn as_i64(self) -> Option<i64> {
        match self {
            Number::Signed(bytes) => Some(i64::from_ne_bytes(bytes)),
            _ => None,
        }
    }

    /// The number, rounded if necessary.
    pub fn as_f64(self) -> f64 {
        match self {
            Number::Signed(bytes) => i64::from_ne_bytes(bytes) as f64,
            Number::Unsigned(bytes) => u64::from_ne_bytes(bytes) as f64,
            Number::Float(bytes) => f64::from_ne_bytes(bytes),
        }
    }
}

impl From<i64> for Number {
    fn from(signed: i64) -> Self {
        Number::Signed(signed.to_ne_bytes())
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Number::Signed(bytes) => serializer.serialize_i64(i64::from_ne_bytes(bytes)),
            Number::Unsigned(bytes) => serializer.serialize_u64(u64::from_ne_bytes(bytes)),
            Number::Float(bytes) => serializer.serialize_f64(f64::from_ne_bytes(bytes)),
        }
    }
}

/// Formats the number as JSON.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        budget::spend(Work::Number);
        f.write_str(&serde_json::to_string(self).or(Err(fmt::Error))?)
    }
}
