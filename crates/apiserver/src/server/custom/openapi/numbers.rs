//! Checks a number's bounds, `multipleOf` and format, with the API server's arithmetic.

use std::cmp::Ordering;

use serde_json::Number;

use super::node::Node;
use super::problem::Problem;
use crate::SchemaType;
use crate::cel::as_integer;
use crate::version::KubeVersion;

/// The first release that validates the formats `int32` and `float`.
const NUMBER_FORMATS: KubeVersion = KubeVersion::v1(36);
/// The first release in which a quotient just below a whole number counts as whole too.
const SYMMETRIC_TOLERANCE: KubeVersion = KubeVersion::v1(37);
/// The largest whole number that JSON is trusted to hold exactly.
const MAX_EXACT: f64 = ((1u64 << 53) - 1) as f64;
const TOLERANCE: f64 = 1e-9;

/// Each bound's keyword, the keyword that makes it exclusive, the order that breaks it, and the
/// relation that a value must have to an inclusive and to an exclusive bound.
const BOUNDS: [(&str, &str, Ordering, [&str; 2]); 2] = [
    (
        "minimum",
        "exclusiveMinimum",
        Ordering::Less,
        ["at least", "more than"],
    ),
    (
        "maximum",
        "exclusiveMaximum",
        Ordering::Greater,
        ["at most", "less than"],
    ),
];

/// The first problem with a number, if it has any.
pub fn problem<'s>(number: &Number, node: Node<'s>, version: KubeVersion) -> Option<Problem<'s>> {
    for (keyword, exclusive, wrong_side, relations) in BOUNDS {
        if let Some(bound) = node.keyword(keyword).as_number() {
            let (order, is_exclusive) = (compare(number, bound), node.keyword(exclusive) == true);
            if order == wrong_side || (is_exclusive && order.is_eq()) {
                return Some(Problem::Bound(relations[usize::from(is_exclusive)], bound));
            }
        }
    }
    let factor = node.keyword("multipleOf").as_number();
    factor
        .and_then(|factor| multiple_problem(number, factor, version))
        .or_else(|| format_problem(number, node).filter(|_| version >= NUMBER_FORMATS))
}

/// Compares a number with a bound. For an integer, the API server drops the bound's fraction.
fn compare(number: &Number, bound: &Number) -> Ordering {
    match number.as_i64() {
        Some(integer) => integer.cmp(&(float(bound) as i64)),
        None => float(number).total_cmp(&float(bound)),
    }
}

fn multiple_problem<'s>(
    number: &Number,
    factor: &'s Number,
    version: KubeVersion,
) -> Option<Problem<'s>> {
    let (value, divisor) = (float(number), float(factor));
    let quotient = if divisor < 1.0 {
        1.0 / divisor * value
    } else {
        value / divisor
    };
    let is_multiple = divisor > 0.0 && is_nearly_whole(quotient, version);
    match number.as_i64().map(|integer| (integer, divisor as i64)) {
        Some((integer, rounded @ 1..)) if integer % rounded == 0 => None,
        Some(_) if is_multiple && divisor.fract() != 0.0 => Some(Problem::RoundedFactor(factor)),
        None if is_multiple => None,
        _ => Some(Problem::NotAMultiple(factor)),
    }
}

fn is_nearly_whole(quotient: f64, version: KubeVersion) -> bool {
    let (whole, scale) = if version >= SYMMETRIC_TOLERANCE {
        (quotient.round(), quotient.round().abs())
    } else {
        // The older code converts to an unsigned integer, which only works for a positive number.
        (quotient.trunc(), (quotient + quotient.trunc()).max(0.0))
    };
    let is_close = whole != 0.0 && (quotient - whole).abs() < TOLERANCE * scale;
    quotient.abs() <= MAX_EXACT && (quotient == whole || is_close)
}

/// Checks that a number fits its format. The API server asks that of the schema's own numbers too.
fn format_problem(number: &Number, node: Node) -> Option<Problem<'static>> {
    let (format, fits): (_, fn(&Number) -> bool) =
        match (node.declared_type(), node.keyword("format").as_str()) {
            (SchemaType::Integer, Some("int32")) => ("int32", fits_int32),
            (SchemaType::Integer, _) => ("int64", |number| as_integer(number).is_some()),
            (SchemaType::Number, Some("float")) => {
                ("float", |number| (float(number) as f32).is_finite())
            }
            _ => return None,
        };
    if !fits(number) {
        return Some(Problem::OutOfRange(format));
    }
    let is_unfit = |keyword: &&str| {
        // The API server holds these as floats.
        let rounded = node.keyword(keyword).as_f64().and_then(Number::from_f64);
        rounded.is_some_and(|number| !fits(&number))
    };
    let keyword = ["minimum", "maximum", "multipleOf"]
        .into_iter()
        .find(is_unfit)?;
    Some(Problem::KeywordOutOfRange(keyword, format))
}

fn fits_int32(number: &Number) -> bool {
    as_integer(number).is_some_and(|integer| i32::try_from(integer).is_ok())
}

fn float(number: &Number) -> f64 {
    number.as_f64().unwrap_or_default()
}
