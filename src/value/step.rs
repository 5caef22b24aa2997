//! How far a value may rise at once.

use super::decimal::Decimal;
use super::{Compare, Equivalence, Measure};
use crate::json::Node;

/// A `maxStep`, as its entry's `compare` reads it.
pub enum MaxStep {
    Amount(Decimal),
    Nanoseconds(i64),
    /// At most to the next major version.
    Major,
    /// At most to the next minor version of the same major.
    Minor,
}

impl MaxStep {
    /// `None` for a value that is no positive step under that `compare`.
    pub fn read(written: Node<'_>, compare: Compare) -> Option<MaxStep> {
        if compare.is_for_versions() {
            return match written.text()? {
                "major" => Some(MaxStep::Major),
                "minor" => Some(MaxStep::Minor),
                _ => None,
            };
        }
        match (compare, Equivalence::of(compare).measure(written)?) {
            (Compare::Duration, Measure::Nanoseconds(count)) if count > 0 => {
                Some(MaxStep::Nanoseconds(count))
            }
            (Compare::Exact | Compare::Quantity, Measure::Amount(amount))
                if amount > Decimal::default() =>
            {
                Some(MaxStep::Amount(amount))
            }
            _ => None,
        }
    }

    /// For a value that rises. False also where the step does not fit the values.
    pub fn reaches(&self, old: &Measure, new: &Measure) -> bool {
        match (self, old, new) {
            (MaxStep::Amount(step), Measure::Amount(old), Measure::Amount(new)) => {
                !new.exceeds_sum_of(old, step)
            }
            (MaxStep::Nanoseconds(step), Measure::Nanoseconds(old), Measure::Nanoseconds(new)) => {
                *new <= old.saturating_add(*step)
            }
            (MaxStep::Major, Measure::Version(old), Measure::Version(new)) => {
                new.major() <= old.major().saturating_add(1)
            }
            (MaxStep::Minor, Measure::Version(old), Measure::Version(new)) => {
                new.major() == old.major() && new.minor() <= old.minor().saturating_add(1)
            }
            _ => false,
        }
    }
}
