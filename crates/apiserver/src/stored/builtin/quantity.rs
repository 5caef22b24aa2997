//! The spelling in which the API server writes a quantity back.

use std::fmt;

use serde_json::Value;

/// The finest power of ten that any quantity keeps.
pub const NANOS: i32 = -9;
pub const THOUSANDTHS: i32 = -3;

const ONE: u128 = 1_000_000_000;
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// A quantity keeps the sort of suffix that it was written with.
#[derive(Clone, Copy, PartialEq)]
enum Suffix {
    Decimal { power_of_ten: i32 },
    Exponent { power_of_ten: i32 },
    Binary { power_of_1024: u32 },
}

#[derive(Clone, Copy)]
pub struct Quantity {
    is_negative: bool,
    nanos: u128,
    suffix: Suffix,
}

/// The parts of a quantity's text.
struct Written<'t> {
    is_negative: bool,
    /// With no leading zeros.
    whole: &'t str,
    fraction: &'t str,
    suffix: Suffix,
}

/// Rounded away from zero, to the power of ten `finest`. `None` for what is no quantity, or one
/// far beyond what Kubernetes can count.
pub fn canonical(value: &Value, finest: i32) -> Option<String> {
    let text = match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Number(number) if number.is_f64() => number.as_f64()?.to_string(),
        Value::Number(number) => number.to_string(),
        _ => return None,
    };
    let written = Written::parse(&text)?;
    let mut quantity = written.quantity()?;
    if written.is_taken_for_canonical(finest) {
        return Some(text);
    }
    let step = 10u128.pow(finest.abs_diff(NANOS));
    quantity.nanos = quantity.nanos.checked_next_multiple_of(step)?;
    Some(quantity.to_string())
}

impl<'t> Written<'t> {
    fn parse(text: &'t str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let suffix = unsigned.trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
        let number = unsigned.strip_suffix(suffix)?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let is_number = !fraction.contains('.') && whole.len() + fraction.len() > 0;
        is_number.then_some(Written {
            is_negative: text.starts_with('-'),
            whole: whole.trim_start_matches('0'),
            fraction,
            suffix: Suffix::parse(suffix)?,
        })
    }

    fn digits(&self) -> Option<u128> {
        format!("0{}{}", self.whole, self.fraction).parse().ok()
    }

    /// The power of ten that the last digit stands for.
    fn scale(&self) -> Option<i32> {
        let power = match self.suffix {
            Suffix::Decimal { power_of_ten } | Suffix::Exponent { power_of_ten } => power_of_ten,
            Suffix::Binary { .. } => 0,
        };
        power.checked_sub(self.fraction.len().try_into().ok()?)
    }

    fn quantity(&self) -> Option<Quantity> {
        let (factor, most) = match self.suffix {
            Suffix::Binary { power_of_1024 } => {
                (1024u128.pow(power_of_1024), i64::MAX as u128 * ONE)
            }
            _ => (1, u128::MAX),
        };
        let digits = self.digits()?.checked_mul(factor)?;
        let shift = self.scale()?.checked_sub(NANOS)?;
        let power = 10u128.checked_pow(shift.unsigned_abs());
        let nanos = match shift >= 0 {
            true => digits.checked_mul(power?)?,
            false => digits.div_ceil(power.unwrap_or(u128::MAX)),
        };
        Some(Quantity {
            is_negative: self.is_negative,
            nanos: nanos.min(most),
            suffix: self.suffix,
        })
    }

    /// Go keeps the text that passes a quick test, which `1.500` and `+1` do too.
    fn is_taken_for_canonical(&self, finest: i32) -> bool {
        let (Some(digits), Some(scale)) = (self.digits(), self.scale()) else {
            return false;
        };
        let length = self.whole.len() + self.fraction.len();
        match self.suffix {
            Suffix::Binary { power_of_1024 } => {
                let is_short = length + 3 * power_of_1024 as usize <= 14;
                is_short && self.fraction.is_empty() && digits % 8 != 0
            }
            _ => {
                let is_on_a_suffix = scale >= finest && scale % 3 == 0;
                length <= 18 && is_on_a_suffix && !self.whole.is_empty() && digits % 1000 != 0
            }
        }
    }
}

impl Suffix {
    fn parse(text: &str) -> Option<Suffix> {
        let mut decimal = DECIMAL_SUFFIXES.into_iter().zip((NANOS..).step_by(3));
        if let Some((_, power_of_ten)) = decimal.find(|(it, _)| *it == text) {
            return Some(Suffix::Decimal { power_of_ten });
        }
        let mut binary = BINARY_SUFFIXES.into_iter().zip(0..);
        if let Some((_, power_of_1024)) = binary.find(|(it, _)| *it == text) {
            return Some(Suffix::Binary { power_of_1024 });
        }
        let power_of_ten = text.strip_prefix(['e', 'E'])?.parse().ok()?;
        Some(Suffix::Exponent { power_of_ten })
    }
}

impl Quantity {
    /// An amount of a resource, which is text by now and never negative.
    pub fn of_resource(value: &Value) -> Option<Quantity> {
        let quantity = Written::parse(value.as_str()?)?.quantity()?;
        (!quantity.is_negative).then_some(quantity)
    }

    pub fn plus(self, other: Quantity) -> Quantity {
        Quantity {
            nanos: self.nanos.saturating_add(other.nanos),
            ..if self.nanos == 0 { other } else { self }
        }
    }

    pub fn max(self, other: Quantity) -> Quantity {
        if other.nanos > self.nanos {
            other
        } else {
            self
        }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.nanos == 0 {
            return f.write_str("0");
        }
        let sign = if self.is_negative { "-" } else { "" };
        let is_whole_kibi = self.nanos.is_multiple_of(ONE) && self.nanos >= 1024 * ONE;
        if matches!(self.suffix, Suffix::Binary { .. }) && is_whole_kibi {
            let (number, steps) = reduced(self.nanos / ONE, 1024, BINARY_SUFFIXES.len());
            return write!(f, "{sign}{number}{}", BINARY_SUFFIXES[steps]);
        }
        let (number, steps) = reduced(self.nanos, 1000, DECIMAL_SUFFIXES.len());
        match (self.suffix, NANOS + 3 * steps as i32) {
            (Suffix::Exponent { .. }, power) if power != 0 => write!(f, "{sign}{number}e{power}"),
            _ => write!(f, "{sign}{number}{}", DECIMAL_SUFFIXES[steps]),
        }
    }
}

/// Divides while nothing is lost and there is a larger suffix, and says how often.
fn reduced(mut number: u128, base: u128, suffixes: usize) -> (u128, usize) {
    let mut steps = 0;
    while steps + 1 < suffixes && number.is_multiple_of(base) {
        number /= base;
        steps += 1;
    }
    (number, steps)
}
