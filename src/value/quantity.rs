//! Kubernetes quantities. Unlike Go's parser, this one neither rounds to nanos nor caps at 2^63.

use super::decimal::Decimal;

const MAX_EXPONENT: u64 = 64;

/// Parses a quantity such as `10Gi` or `500m`.
pub fn parse(text: &str) -> Option<Decimal> {
    let (number, suffix) = Decimal::parse_prefix(text)?;
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    if let Some((steps, _)) = (1..).zip(binary).find(|(_, unit)| *unit == suffix) {
        return Some(number.times_two_to(10 * steps));
    }
    let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
    let power = match (-3..).zip(decimal).find(|(_, unit)| *unit == suffix) {
        Some((steps, _)) => 3 * steps,
        None => suffix.strip_prefix(['e', 'E'])?.parse().ok()?,
    };
    (i64::unsigned_abs(power) <= MAX_EXPONENT).then(|| number.times_ten_to(power))
}
