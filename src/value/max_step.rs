//! `maxStep` and `maxStepDown`: how far a value may move in one update.

use super::decimal::Decimal;
use super::{Compare, Equivalence, OrderedValue};
use crate::json::JsonRef;

/// A `maxStep` or `maxStepDown`, parsed according to its entry's `compare`.
pub enum MaxStep {
    /// At most this number or quantity.
    Amount(Decimal),
    /// At most this duration.
    Nanoseconds(i64),
    /// At most to the next major version.
    Major,
    /// At most to the next minor version of the same major.
    Minor,
}

impl MaxStep {
    /// Parses a step. `None` if the value is not a positive step under that `compare`.
    pub fn parse(written: JsonRef<'_>, compare: Compare) -> Option<MaxStep> {
        if compare.is_for_versions() {
            return match written.as_str()? {
                "major" => Some(MaxStep::Major),
                "minor" => Some(MaxStep::Minor),
                _ => None,
            };
        }
        match (compare, Equivalence::of(compare).parse_ordered(written)?) {
            (Compare::Duration, OrderedValue::Nanoseconds(count)) if count > 0 => {
                Some(MaxStep::Nanoseconds(count))
            }
            (Compare::Exact | Compare::Quantity, OrderedValue::Amount(amount))
                if amount > Decimal::default() =>
            {
                Some(MaxStep::Amount(amount))
            }
            _ => None,
        }
    }

    /// Whether an increase from `old` to `new` is within the step. `false` if the step has another
    /// type than the values.
    pub fn allows(&self, old: &OrderedValue, new: &OrderedValue) -> bool {
        match (self, old, new) {
            (MaxStep::Amount(step), OrderedValue::Amount(old), OrderedValue::Amount(new)) => {
                !new.exceeds_sum_of(old, step)
            }
            (
                MaxStep::Nanoseconds(step),
                OrderedValue::Nanoseconds(old),
                OrderedValue::Nanoseconds(new),
            ) => *new <= old.saturating_add(*step),
            (MaxStep::Major, OrderedValue::Version(old), OrderedValue::Version(new)) => {
                new.major() <= old.major().saturating_add(1)
            }
            (MaxStep::Minor, OrderedValue::Version(old), OrderedValue::Version(new)) => {
                new.major() == old.major() && new.minor() <= old.minor().saturating_add(1)
            }
            _ => false,
        }
    }
}
