//! Kubernetes quantities. Unlike Go's parser, this one neither rounds to nanos nor caps at 2^63.

use super::decimal::Decimal;

const MAX_EXPONENT: u64 = 64;

/// Parses a quantity such as `10Gi` or `500m`.
pub fn parse(text: &str) -> Option<Decimal> {
    let (number, suffix) = Decimal::parse_prefix(text)?;
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    if let Some((_, steps)) = binary
        .into_iter()
        .zip(1..)
        .find(|(unit, _)| *unit == suffix)
    {
        return Some(number.times_two_to(10 * steps));
    }
    let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
    let power = match decimal
        .into_iter()
        .zip(-3..)
        .find(|(unit, _)| *unit == suffix)
    {
        Some((_, steps)) => 3 * steps,
        None => suffix.strip_prefix(['e', 'E'])?.parse().ok()?,
    };
    (i64::unsigned_abs(power) <= MAX_EXPONENT).then(|| number.times_ten_to(power))
}
