//! Parses durations as Kubernetes does.

const SECOND: i64 = 1_000_000_000;
const HOUR: i64 = 3600 * SECOND;

/// Splits a string before its first character that fails the predicate.
fn split_while(text: &str, predicate: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !predicate(c)).unwrap_or(text.len()))
}

/// The nanoseconds in a Go duration, such as `-1h2.5m`.
pub fn parse_go(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    let mut total = 0i64;
    if rest == "0" {
        return Some(0);
    }
    loop {
        let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
        let (number, after) = split_while(rest, is_numeric);
        let (unit, after) = split_while(after, |c| !is_numeric(c));
        let unit = match unit {
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => 60 * SECOND,
            "h" => HOUR,
            _ => return None,
        };
        number.parse::<f64>().ok()?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let whole = format!("0{whole}").parse::<i64>().ok()?.checked_mul(unit)?;
        let fraction = format!("0.{fraction}0").parse::<f64>().ok()? * unit as f64;
        total = total
            .checked_add(whole)?
            .checked_add(fraction.round() as i64)?;
        rest = after;
        if rest.is_empty() {
            return Some(if text.starts_with('-') { -total } else { total });
        }
    }
}

/// The nanoseconds in OpenAPI's looser form of a duration, such as `3d` or `1 week 2 days`.
/// Anything that is not a number with a unit is ignored.
pub(crate) fn parse_words(text: &str) -> Option<i64> {
    const UNITS: [(&[&str], &str, i64); 8] = [
        (&["ns"], "nano", 1),
        (&["us", "µs"], "micro", 1_000),
        (&["ms"], "milli", 1_000_000),
        (&["s"], "sec", SECOND),
        (&["m"], "min", 60 * SECOND),
        (&["h", "hr"], "hour", HOUR),
        (&["d"], "day", 24 * HOUR),
        (&["w", "wk"], "week", 7 * 24 * HOUR),
    ];
    let (mut rest, mut total) = (text, None);
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (count, after) = split_while(&rest[start..], |c| c.is_ascii_digit());
        let (word, after) =
            split_while(after.trim_start(), |c| c.is_ascii_alphabetic() || c == 'µ');
        let word = word.to_ascii_lowercase();
        for (short, stem, unit) in UNITS {
            if short.contains(&word.as_str()) || word.starts_with(stem) {
                let part = count.parse::<i64>().ok()?.wrapping_mul(unit);
                total = Some(part.wrapping_add(total.unwrap_or(0)));
            }
        }
        rest = after;
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_go_duration_needs_a_unit_for_each_number() {
        assert_eq!(parse_go("1m30s"), Some(90 * SECOND));
        assert_eq!(parse_go("-1.5h"), Some(-HOUR - HOUR / 2));
        assert_eq!(parse_go("0"), Some(0));
        assert_eq!(parse_go("30"), None);
        assert_eq!(parse_go("1d"), None);
    }
}
