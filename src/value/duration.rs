//! Durations as Go's `time.ParseDuration` reads them: whole nanoseconds that fit in 64 bits.

use super::{split_digits, split_sign};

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
        // From the last digit to the first, which rounds down exactly however many there are.
        let digits = fraction.bytes().rev().map(|digit| u64::from(digit - b'0'));
        let fraction = digits.fold(0, |below, digit| (below + digit * unit) / 10);
        total += i128::from(whole) * i128::from(unit) + i128::from(fraction);
        rest = after;
        if rest.is_empty() {
            return i64::try_from(if negative { -total } else { total }).ok();
        }
    }
}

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
