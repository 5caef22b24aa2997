//! Durations as Go's `time.ParseDuration` reads them: whole nanoseconds that fit in 64 bits.

use super::{split_digits, split_sign};

/// Parses a duration such as `1h30m` into nanoseconds.
pub fn parse(text: &str) -> Option<i64> {
    let (negative, mut rest) = split_sign(text);
    if rest == "0" {
        return Some(0);
    }
    let mut total = 0i128;
    loop {
        let (whole, fraction, after) = split_digits(rest)?;
        let end = after.find(|c: char| c == '.' || c.is_ascii_digit());
        let (unit, after) = after.split_at_checked(end.unwrap_or(after.len()))?;
        let unit = nanoseconds_in(unit)?;
        let whole: u64 = if whole.is_empty() {
            0
        } else {
            whole.parse().ok()?
        };
        total += i128::from(whole) * i128::from(unit) + i128::from(fraction_of(unit, fraction));
        rest = after;
        if rest.is_empty() {
            return i64::try_from(if negative { -total } else { total }).ok();
        }
    }
}

/// The nanoseconds in `0.digits` of a unit, rounded as Go rounds them. It keeps the digits that fit
/// in 63 bits and multiplies in floating point, so `0.3333333333333333333h` is exactly `20m`.
fn fraction_of(unit: u64, digits: &str) -> u64 {
    let (mut numerator, mut denominator) = (0u64, 1.0);
    for digit in digits.bytes() {
        let longer = u128::from(numerator) * 10 + u128::from(digit - b'0');
        if longer > 1 << 63 {
            break;
        }
        (numerator, denominator) = (longer as u64, denominator * 10.0);
    }
    (numerator as f64 * (unit as f64 / denominator)) as u64
}

/// The length of a unit such as `ms`.
fn nanoseconds_in(unit: &str) -> Option<u64> {
    Some(match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => 1_000_000_000,
        "m" => 60_000_000_000,
        "h" => 3_600_000_000_000,
        _ => return None,
    })
}
