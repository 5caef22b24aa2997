//! When a value is unset, when two are equal, and which is larger.

mod decimal;
mod duration;
mod fingerprint;
mod image;
mod quantity;
mod step;
mod values;
mod version;

use std::borrow::Cow;
use std::cmp::Ordering;

use serde::Deserialize;

use crate::budget::{self, Work};
use crate::json::{Node, Token};
use decimal::Decimal;
pub use fingerprint::push_text;
pub use step::MaxStep;
pub use values::Values;

/// Longer text is no quantity, duration or version.
const MOST_BYTES_PARSED: usize = 128;

/// How scalars are compared.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Compare {
    /// Strings by their text, numbers by value.
    #[default]
    Exact,
    /// As Kubernetes quantities: 1Gi equals 1024Mi.
    Quantity,
    /// As Go durations: 48h equals 48h0m0s.
    Duration,
    /// As semantic versions: the v is optional, missing parts are 0, build tags break ties.
    Version,
    /// Strings in any letter case.
    IgnoreCase,
    /// As the version that a container image's tag starts with: registry/db:16.4-alpine is 16.4.0.
    ImageVersion,
}

/// The finest part of a version that counts.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Precision {
    Major,
    Minor,
    /// Pre-release and build tags are ignored.
    Patch,
}

/// Which differences between two values do not count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Equivalence {
    pub compare: Compare,
    pub precision: Option<Precision>,
    pub zero_is_unset: bool,
}

/// A scalar that has an order among others of its sort.
#[derive(Clone)]
pub enum Measure {
    Amount(Decimal),
    Nanoseconds(i64),
    Version(version::Version),
}

impl Measure {
    /// `None` for two of different sorts.
    pub fn order(&self, other: &Measure) -> Option<Ordering> {
        match (self, other) {
            (Measure::Amount(a), Measure::Amount(b)) => Some(a.cmp(b)),
            (Measure::Nanoseconds(a), Measure::Nanoseconds(b)) => Some(a.cmp(b)),
            (Measure::Version(a), Measure::Version(b)) => Some(a.cmp(b)),
            _ => None,
        }
    }
}

impl Compare {
    /// Whether two texts can be in an order.
    pub fn orders_text(self) -> bool {
        match self {
            Compare::Exact | Compare::IgnoreCase => false,
            Compare::Quantity | Compare::Duration | Compare::Version | Compare::ImageVersion => {
                true
            }
        }
    }

    pub fn is_for_versions(self) -> bool {
        matches!(self, Compare::Version | Compare::ImageVersion)
    }
}

impl Equivalence {
    pub fn of(compare: Compare) -> Equivalence {
        Equivalence {
            compare,
            ..Equivalence::default()
        }
    }

    /// `None` where the two scalars differ and neither is the larger.
    pub fn order(self, a: Node<'_>, b: Node<'_>) -> Option<Ordering> {
        budget::spend(Work::Values(12));
        if a.is_spelt_like(b) {
            return Some(Ordering::Equal);
        }
        match (self.compare, a.token(), b.token()) {
            (Compare::IgnoreCase, Token::Text(a), Token::Text(b)) => {
                folded(a).eq(folded(b)).then_some(Ordering::Equal)
            }
            (_, Token::Number(a), Token::Number(b))
                if let Some((a, b)) = a.as_i64().zip(b.as_i64()) =>
            {
                Some(a.cmp(&b))
            }
            _ => self.measure(a)?.order(&self.measure(b)?),
        }
    }

    /// `None` for a value that has no order.
    pub fn measure(self, scalar: Node<'_>) -> Option<Measure> {
        let text = match scalar.token() {
            Token::Number(number) => return Decimal::of_number(number).map(Measure::Amount),
            Token::Text(text) if self.compare.orders_text() => text,
            _ => return None,
        };
        let short = || {
            let text = Some(&**text).filter(|it| it.len() <= MOST_BYTES_PARSED)?;
            budget::spend(Work::Folded(16 + 2 * text.len()));
            Some(text)
        };
        let cut = |version: version::Version| Measure::Version(version.cut_to(self.precision));
        match self.compare {
            Compare::Quantity => quantity::parse(short()?).map(Measure::Amount),
            Compare::Duration => duration::parse(short()?).map(Measure::Nanoseconds),
            Compare::Version => version::parse(short()?).map(cut),
            Compare::ImageVersion => image::parse(text).map(cut),
            Compare::Exact | Compare::IgnoreCase => None,
        }
    }
}

/// The text with letter case taken out.
pub fn folded(text: &str) -> impl Iterator<Item = char> {
    let is_paid_for = budget::affords(Work::Folded(4 + text.len()));
    let text = if is_paid_for { text } else { "" };
    text.chars().flat_map(char::to_lowercase)
}

/// `null`, or a list with nothing set in it.
pub fn is_unset(value: Node<'_>) -> bool {
    value.holds_nothing()
}

/// [`is_unset`] for the value at `parent.key`, which also knows that empty labels are none.
pub fn is_unset_at(parent: Option<&str>, key: Option<&str>, value: Node<'_>) -> bool {
    let is_empty_map = || value.is_map() && value.members().all(|(_, it)| is_unset(it));
    is_unset(value) || (is_label_map(parent, key) && is_empty_map())
}

/// Whether `parent.key` holds labels or annotations, of which an empty map is as good as none.
pub fn is_label_map(parent: Option<&str>, key: Option<&str>) -> bool {
    parent == Some("metadata") && matches!(key, Some("labels" | "annotations"))
}

/// `""`, `0` or `false`.
pub fn is_zero_scalar(value: Node<'_>) -> bool {
    match value.token() {
        Token::Bool(value) => !value,
        Token::Number(number) => number.as_f64() == 0.0,
        Token::Text(text) => text.is_empty(),
        _ => false,
    }
}

/// A scalar as it is written in `[port=80]`.
pub fn scalar_text(value: Node<'_>) -> Option<Cow<'_, str>> {
    match value.token() {
        Token::Text(text) => Some(Cow::Borrowed(text)),
        Token::Bool(value) => Some(Cow::Borrowed(if *value { "true" } else { "false" })),
        Token::Number(number) => Some(Cow::Owned(match number.as_i64() {
            Some(integer) => {
                budget::spend(Work::Allocation);
                itoa::Buffer::new().format(integer).to_owned()
            }
            None => number.to_string().trim_end_matches(".0").to_owned(),
        })),
        _ => None,
    }
}

/// Splits `-12.5rest` after its sign: whether it is negative, and what follows.
fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// Splits `12.5rest` into `12`, `5` and `rest`. One of the first two may be empty.
fn split_digits(text: &str) -> Option<(&str, &str, &str)> {
    fn digits(text: &str) -> Option<(&str, &str)> {
        text.split_at_checked(text.bytes().take_while(u8::is_ascii_digit).count())
    }
    let (whole, rest) = digits(text)?;
    let (fraction, rest) = rest.strip_prefix('.').map_or(Some(("", rest)), digits)?;
    (!whole.is_empty() || !fraction.is_empty()).then_some((whole, fraction, rest))
}
