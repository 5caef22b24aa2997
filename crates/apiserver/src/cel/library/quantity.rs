//! Kubernetes' quantities, such as `500m` and `2Gi`.

use std::cmp::Ordering;

use cel::common::types::CelDouble;

use super::{CallError, CallResult, FunctionGroup, evaluation_error, opaque, unsupported};
use crate::cel::values::{Opaque, ValueRef, boolean, integer};

const NANOS: i128 = 1_000_000_000;

pub const FUNCTIONS: FunctionGroup = FunctionGroup {
    names: "add asApproximateFloat asInteger isInteger isQuantity quantity sign sub",
    call,
};

#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    /// The API server rounds anything finer away from zero.
    nanos: i128,
    /// The API server goes by how it is written: `1k` is an integer, and `1000m` and `1.5Gi` are not.
    is_written_whole: bool,
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

fn call(function: &str, operands: &[ValueRef]) -> CallResult {
    match (function, operands) {
        ("isQuantity", [ValueRef::Text(text)]) => Ok(boolean(Written::read(text).is_some())),
        ("quantity", [ValueRef::Text(text)]) => {
            let written =
                Written::read(text).ok_or_else(|| evaluation_error("a value is not a quantity"))?;
            opaque(Opaque::Quantity(written.value().ok_or_else(too_large)?))
        }
        (_, [ValueRef::Opaque(Opaque::Quantity(it)), rest @ ..]) => it.call(function, rest),
        _ => Err(CallError::WrongTypes),
    }
}

fn too_large() -> CallError {
    unsupported("a quantity of so many digits")
}

impl Quantity {
    pub fn order(&self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }

    fn call(self, function: &str, operands: &[ValueRef]) -> CallResult {
        let whole = i64::try_from(self.nanos / NANOS)
            .ok()
            .filter(|_| self.is_written_whole);
        let other = match (function, operands) {
            ("sign", []) => return Ok(integer(self.nanos.signum() as i64)),
            ("isInteger", []) => return Ok(boolean(whole.is_some())),
            ("asInteger", []) => {
                return whole
                    .map(integer)
                    .ok_or_else(|| evaluation_error("a quantity is not an integer"));
            }
            ("asApproximateFloat", []) => {
                return Ok(Box::new(CelDouble::from(self.nanos as f64 / NANOS as f64)));
            }
            ("add" | "sub", [ValueRef::Opaque(Opaque::Quantity(other))]) => *other,
            ("add" | "sub", [ValueRef::Int(other)]) => Quantity {
                nanos: i128::from(*other) * NANOS,
                is_written_whole: true,
            },
            _ => return Err(CallError::WrongTypes),
        };
        let nanos = match function {
            "add" => self.nanos.checked_add(other.nanos),
            _ => self.nanos.checked_sub(other.nanos),
        };
        opaque(Opaque::Quantity(Quantity {
            nanos: nanos.ok_or_else(too_large)?,
            is_written_whole: self.is_written_whole && other.is_written_whole,
        }))
    }
}

struct Written<'t> {
    is_negative: bool,
    whole: &'t str,
    fraction: &'t str,
    suffix: Suffix,
}

#[derive(Clone, Copy)]
enum Suffix {
    PowerOfTen(i64),
    PowerOfTwo(u32),
}

impl<'t> Written<'t> {
    fn read(text: &'t str) -> Option<Self> {
        let digits = |text: &'t str| {
            text.split_at(
                text.find(|it: char| !it.is_ascii_digit())
                    .unwrap_or(text.len()),
            )
        };
        let (whole, rest) = digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), digits);
        let position_in = |all: &[&str]| all.iter().position(|it| *it == suffix);
        let decimal = position_in(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]);
        let suffix = match (decimal, position_in(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"])) {
            (Some(position), _) => Suffix::PowerOfTen(3 * position as i64 - 9),
            (_, Some(position)) => Suffix::PowerOfTwo(10 * position as u32 + 10),
            _ => Suffix::PowerOfTen(suffix.strip_prefix(['e', 'E'])?.parse::<i32>().ok()?.into()),
        };
        (!text.is_empty()).then_some(Written {
            is_negative: text.starts_with('-'),
            whole: whole.trim_start_matches('0'),
            fraction,
            suffix,
        })
    }

    /// `None` if it does not fit.
    fn value(&self) -> Option<Quantity> {
        let digits: u128 = format!("0{}{}", self.whole, self.fraction).parse().ok()?;
        let (whole_digits, decimals) = (self.whole.len().max(1), self.fraction.len());
        let (scaled, power, is_written_whole) = match self.suffix {
            Suffix::PowerOfTen(power) => (
                digits,
                power,
                power >= decimals as i64 && whole_digits + decimals <= 18,
            ),
            Suffix::PowerOfTwo(power) => {
                let is_short = whole_digits + power as usize * 3 / 10 <= 14;
                (
                    digits.checked_mul(1 << power)?,
                    0,
                    decimals == 0 && is_short,
                )
            }
        };
        let shift = power + 9 - decimals as i64;
        let factor = u32::try_from(shift.abs())
            .ok()
            .and_then(|it| 10u128.checked_pow(it));
        let mut nanos = match shift >= 0 {
            true => scaled.checked_mul(factor?)?,
            false => scaled.div_ceil(factor.unwrap_or(u128::MAX)),
        };
        if let Suffix::PowerOfTwo(_) = self.suffix {
            nanos = nanos.min(i64::MAX as u128 * NANOS as u128);
        }
        let nanos = i128::try_from(nanos).ok()?;
        Some(Quantity {
            nanos: if self.is_negative { -nanos } else { nanos },
            is_written_whole,
        })
    }
}
