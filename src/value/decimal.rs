//! Exact decimal numbers, with only the arithmetic that quantities need.

use std::cmp::Ordering;
use std::fmt::{self, Write};

use super::{split_digits, split_sign};
use crate::budget::{self, Work};
use crate::json::Number;

/// The number `±digits × 10^exponent`, normalized so that equal numbers have equal fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decimal {
    negative: bool,
    /// The digits, least significant first, with no zero at either end. Empty for zero.
    digits: Vec<u8>,
    exponent: i64,
}

impl Decimal {
    /// Reads the number at the start of the text, and returns what follows it.
    pub fn parse_prefix(text: &str) -> Option<(Decimal, &str)> {
        let (negative, unsigned) = split_sign(text);
        let (whole, fraction, rest) = split_digits(unsigned)?;
        let digits = whole.bytes().chain(fraction.bytes()).rev();
        let decimal = Decimal {
            negative,
            digits: digits.map(|digit| digit - b'0').collect(),
            exponent: -i64::try_from(fraction.len()).ok()?,
        };
        Some((decimal.trimmed(), rest))
    }

    /// Converts a number from its JSON form, so that 0.1 is exactly one tenth.
    pub fn of_number(number: &Number) -> Option<Decimal> {
        let text = number.to_string();
        let (decimal, rest) = Decimal::parse_prefix(&text)?;
        let exponent = rest.strip_prefix('e').map_or(Ok(0), str::parse).ok()?;
        Some(decimal.times_ten_to(exponent))
    }

    /// Multiplies by `10^power`.
    pub fn times_ten_to(mut self, power: i64) -> Decimal {
        self.exponent += power;
        self.trimmed()
    }

    /// Multiplies by `2^power`. `power` must be at most 60, so that the carry fits in 64 bits.
    pub fn times_two_to(mut self, power: u32) -> Decimal {
        let mut carry = 0u64;
        for digit in &mut self.digits {
            carry += u64::from(*digit) << power;
            *digit = (carry % 10) as u8;
            carry /= 10;
        }
        while carry > 0 {
            self.digits.push((carry % 10) as u8);
            carry /= 10;
        }
        self.trimmed()
    }

    /// Whether this number is greater than `a + b`, computed exactly.
    pub fn exceeds_sum_of(&self, a: &Decimal, b: &Decimal) -> bool {
        let terms = [(self, 1), (a, -1), (b, -1)];
        let lowest = self.exponent.min(a.exponent).min(b.exponent);
        let highest = (self.leading_power().max(a.leading_power())).max(b.leading_power());
        // Long subtraction, from the last digit to the first. The final carry gives the sign.
        let (mut carry, mut has_a_digit) = (0i64, false);
        for power in lowest..highest {
            budget::spend(Work::Values(3));
            for (term, factor) in terms {
                let digit = usize::try_from(power - term.exponent)
                    .ok()
                    .and_then(|index| term.digits.get(index));
                carry += i64::from(factor * term.sign()) * i64::from(digit.copied().unwrap_or(0));
            }
            has_a_digit |= carry.rem_euclid(10) != 0;
            carry = carry.div_euclid(10);
        }
        carry > 0 || (carry == 0 && has_a_digit)
    }

    /// Normalizes the number, by removing the zeros at both ends of its digits.
    fn trimmed(mut self) -> Decimal {
        let Some(last) = self.digits.iter().rposition(|digit| *digit != 0) else {
            return Decimal::default();
        };
        self.digits.truncate(last + 1);
        let zeros = self.digits.iter().take_while(|digit| **digit == 0).count();
        self.digits.drain(..zeros);
        self.exponent += zeros as i64;
        self
    }

    fn sign(&self) -> i8 {
        if self.negative {
            -1
        } else {
            i8::from(!self.digits.is_empty())
        }
    }

    fn leading_power(&self) -> i64 {
        self.exponent + self.digits.len() as i64
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Decimal) -> Ordering {
        let size = (self.leading_power().cmp(&other.leading_power()))
            .then_with(|| self.digits.iter().rev().cmp(other.digits.iter().rev()));
        let size = if self.negative { size.reverse() } else { size };
        self.sign().cmp(&other.sign()).then(size)
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Decimal) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.negative {
            f.write_char('-')?;
        }
        for digit in self.digits.iter().rev() {
            f.write_char(char::from(b'0' + digit))?;
        }
        // A whole number that fits in 64 bits is printed as an integer.
        match usize::try_from(self.exponent) {
            _ if self.digits.is_empty() => f.write_char('0'),
            Ok(zeros) if self.leading_power() <= 19 => f.write_str(&"0".repeat(zeros)),
            _ => write!(f, "e{}", self.exponent),
        }
    }
}
