//! Kubernetes' resource quantities, such as `500m` and `2Gi`.

use std::cmp::Ordering;
use std::fmt;

use serde_json::Value;

/// The smallest power of ten that a quantity can hold.
pub(crate) const NANO: i32 = -9;
/// The smallest power of ten that a quantity in a `ResourceList` keeps.
pub(crate) const MILLI: i32 = -3;

const NANOS_PER_UNIT: u128 = 1_000_000_000;
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// Why a string cannot be read as a [`Quantity`].
#[derive(Debug, PartialEq)]
pub(crate) enum QuantityError {
    /// The API server would refuse it too.
    Invalid,
    /// It is valid, but far beyond what Kubernetes can count.
    TooLarge,
}

/// A resource quantity. It compares by value, and prints as the API server would encode it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quantity {
    /// The value in billionths. Anything finer is rounded away from zero.
    nanos: i128,
    /// A quantity is printed with the same family of suffix that it was written with.
    suffix: Suffix,
    /// Go decides this by the spelling: `1k` is an integer, and `1000m` and `1.5Gi` are not.
    is_integer: bool,
}

/// The multiplier at the end of a quantity, such as `k`, `e3` or `Ki`.
#[derive(Clone, Copy, Debug)]
enum Suffix {
    Decimal { power_of_ten: i32 },
    Exponent { power_of_ten: i32 },
    Binary { power_of_1024: u32 },
}

/// The parts of a quantity as it is written.
struct Literal<'t> {
    is_negative: bool,
    /// The digits before the point, with no leading zeros.
    whole: &'t str,
    fraction: &'t str,
    suffix: Suffix,
}

/// The string that the API server stores for a quantity, rounded away from zero to `10^precision`.
pub(crate) fn canonical(value: &Value, precision: i32) -> Option<String> {
    let written = match value {
        Value::String(string) => string.trim().to_owned(),
        Value::Number(number) if number.is_f64() => number.as_f64()?.to_string(),
        Value::Number(number) => number.to_string(),
        _ => return None,
    };
    let literal = Literal::parse(&written)?;
    let mut quantity = literal.value()?;
    if literal.looks_canonical(precision) {
        return Some(written);
    }
    let step = 10u128.pow(precision.abs_diff(NANO));
    let magnitude = quantity.nanos.unsigned_abs().next_multiple_of(step);
    quantity.nanos = quantity.nanos.signum() * i128::try_from(magnitude).ok()?;
    Some(quantity.to_string())
}

impl Quantity {
    /// Parses a quantity as Go does.
    pub fn parse(string: &str) -> Result<Quantity, QuantityError> {
        let literal = Literal::parse(string).ok_or(QuantityError::Invalid)?;
        literal.value().ok_or(QuantityError::TooLarge)
    }

    /// The sum, or `None` if it overflows.
    pub fn checked_add(self, other: Quantity) -> Option<Quantity> {
        Some(Quantity {
            nanos: self.nanos.checked_add(other.nanos)?,
            suffix: if self.nanos == 0 { other } else { self }.suffix,
            is_integer: self.is_integer && other.is_integer,
        })
    }

    /// The difference, or `None` if it overflows.
    pub fn checked_sub(self, other: Quantity) -> Option<Quantity> {
        let nanos = other.nanos.checked_neg()?;
        self.checked_add(Quantity { nanos, ..other })
    }

    /// The value, if Go would hold it as an `int64`.
    pub fn as_integer(self) -> Option<i64> {
        let whole = i64::try_from(self.nanos / NANOS_PER_UNIT as i128).ok();
        whole.filter(|_| self.is_integer)
    }

    /// The nearest floating-point number.
    pub fn as_f64(self) -> f64 {
        self.nanos as f64 / NANOS_PER_UNIT as f64
    }

    /// -1, 0 or 1, by the sign of the value.
    pub fn signum(self) -> i64 {
        self.nanos.signum() as i64
    }
}

impl From<i64> for Quantity {
    fn from(integer: i64) -> Self {
        Quantity {
            nanos: i128::from(integer) * NANOS_PER_UNIT as i128,
            suffix: Suffix::Decimal { power_of_ten: 0 },
            is_integer: true,
        }
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Quantity {}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.nanos == 0 {
            return f.write_str("0");
        }
        let sign = if self.nanos < 0 { "-" } else { "" };
        let nanos = self.nanos.unsigned_abs();
        let fits_binary = nanos.is_multiple_of(NANOS_PER_UNIT) && nanos >= 1024 * NANOS_PER_UNIT;
        if matches!(self.suffix, Suffix::Binary { .. }) && fits_binary {
            let (number, steps) = reduce(nanos / NANOS_PER_UNIT, 1024, BINARY_SUFFIXES.len());
            return write!(f, "{sign}{number}{}", BINARY_SUFFIXES[steps]);
        }
        let (number, steps) = reduce(nanos, 1000, DECIMAL_SUFFIXES.len());
        match (self.suffix, NANO + 3 * steps as i32) {
            (Suffix::Exponent { .. }, power) if power != 0 => write!(f, "{sign}{number}e{power}"),
            _ => write!(f, "{sign}{number}{}", DECIMAL_SUFFIXES[steps]),
        }
    }
}

/// Divides by `base` while that is exact and there is a larger suffix. Also returns how many times.
fn reduce(mut number: u128, base: u128, suffixes: usize) -> (u128, usize) {
    let mut steps = 0;
    while steps + 1 < suffixes && number.is_multiple_of(base) {
        number /= base;
        steps += 1;
    }
    (number, steps)
}

impl Suffix {
    fn parse(string: &str) -> Option<Suffix> {
        let mut decimal = DECIMAL_SUFFIXES.into_iter().zip((NANO..).step_by(3));
        if let Some((_, power_of_ten)) = decimal.find(|(suffix, _)| *suffix == string) {
            return Some(Suffix::Decimal { power_of_ten });
        }
        let mut binary = BINARY_SUFFIXES.into_iter().zip(0..);
        if let Some((_, power_of_1024)) = binary.find(|(suffix, _)| *suffix == string) {
            return Some(Suffix::Binary { power_of_1024 });
        }
        let power_of_ten = string.strip_prefix(['e', 'E'])?.parse().ok()?;
        Some(Suffix::Exponent { power_of_ten })
    }
}

impl<'t> Literal<'t> {
    fn parse(string: &'t str) -> Option<Self> {
        let split_digits = |string: &'t str| {
            let end = string.find(|c: char| !c.is_ascii_digit());
            string.split_at(end.unwrap_or(string.len()))
        };
        let (whole, rest) = split_digits(string.strip_prefix(['+', '-']).unwrap_or(string));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let has_digits = !whole.is_empty() || !fraction.is_empty();
        let literal = Literal {
            is_negative: string.starts_with('-'),
            whole: whole.trim_start_matches('0'),
            fraction,
            suffix: Suffix::parse(suffix)?,
        };
        // Go reads a suffix alone as zero, unless it needs a big decimal for it.
        (has_digits || (!string.is_empty() && literal.fits_int64())).then_some(literal)
    }

    /// All the digits as one number, without the point.
    fn digits(&self) -> Option<u128> {
        format!("0{}{}", self.whole, self.fraction).parse().ok()
    }

    /// The power of ten of the last digit.
    fn scale(&self) -> Option<i32> {
        let power = match self.suffix {
            Suffix::Decimal { power_of_ten } | Suffix::Exponent { power_of_ten } => power_of_ten,
            Suffix::Binary { .. } => 0,
        };
        power.checked_sub(self.fraction.len().try_into().ok()?)
    }

    /// Whether Go parses it into an `int64` and a scale, rather than into a big decimal.
    fn fits_int64(&self) -> bool {
        let digits = self.whole.len().max(1) + self.fraction.len();
        match self.suffix {
            Suffix::Binary { power_of_1024 } => {
                self.fraction.is_empty() && digits + 3 * power_of_1024 as usize <= 14
            }
            _ => digits <= 18,
        }
    }

    /// The quantity, or `None` if it is too large.
    fn value(&self) -> Option<Quantity> {
        let (factor, max_nanos) = match self.suffix {
            Suffix::Binary { power_of_1024 } => (
                1024u128.pow(power_of_1024),
                i64::MAX as u128 * NANOS_PER_UNIT,
            ),
            _ => (1, u128::MAX),
        };
        let digits = self.digits()?.checked_mul(factor)?;
        let scale = self.scale()?;
        let power = 10u128.checked_pow(scale.abs_diff(NANO));
        let nanos = if scale >= NANO {
            digits.checked_mul(power?)?
        } else {
            digits.div_ceil(power.unwrap_or(u128::MAX))
        };
        let nanos = i128::try_from(nanos.min(max_nanos)).ok()?;
        Some(Quantity {
            nanos: if self.is_negative { -nanos } else { nanos },
            suffix: self.suffix,
            is_integer: scale >= 0 && self.fits_int64(),
        })
    }

    /// Whether Go keeps the spelling. Its quick test for the canonical form also passes `1.500` and `+1`.
    fn looks_canonical(&self, precision: i32) -> bool {
        let (Some(digits), Some(scale)) = (self.digits(), self.scale()) else {
            return false;
        };
        let is_reduced = match self.suffix {
            Suffix::Binary { .. } => digits % 8 != 0,
            _ => {
                scale >= precision && scale % 3 == 0 && !self.whole.is_empty() && digits % 1000 != 0
            }
        };
        is_reduced && self.fits_int64()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_are_stored_in_canonical_form() {
        for (written, stored) in [("0.5", "500m"), ("1024Mi", "1Gi"), ("-0.0001", "-1m")] {
            assert_eq!(canonical(&written.into(), MILLI).as_deref(), Some(stored));
        }
        assert_eq!(canonical(&"1 cpu".into(), MILLI), None);
    }

    #[test]
    fn the_spelling_decides_whether_a_quantity_is_an_integer() {
        let integer = |string| Quantity::parse(string).unwrap().as_integer();
        assert_eq!(integer("1k"), Some(1000));
        assert_eq!(integer("1000m"), None);
        assert_eq!(Quantity::parse("1000m"), Ok(Quantity::from(1)));
        assert_eq!(Quantity::parse("1e99"), Err(QuantityError::TooLarge));
    }
}
