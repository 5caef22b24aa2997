//! Comparing values: when a value is unset, when two are equal, and which is larger.

mod canonical;
mod cidr;
mod decimal;
mod duration;
mod image;
mod list;
mod max_step;
mod quantity;
mod version;

use std::borrow::Cow;
use std::cmp::Ordering;

use serde::Deserialize;

use crate::budget::{self, Work};
use crate::json::{JsonRef, Token};
use decimal::Decimal;

pub(crate) use canonical::write_quoted;
pub(crate) use duration::parse as parse_duration;
pub use list::ValueList;
pub(crate) use max_step::MaxStep;

/// Longer strings are not parsed as quantities, durations, versions or ranges.
const MAX_PARSED_BYTES: usize = 128;

/// How scalars are compared.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Compare {
    /// Strings exactly, and numbers by value.
    #[default]
    Exact,
    /// As Kubernetes quantities: 1Gi equals 1024Mi.
    Quantity,
    /// As Go durations: 48h equals 48h0m0s.
    Duration,
    /// As semantic versions: the v is optional, missing parts are 0, build tags break ties.
    Version,
    /// Strings, ignoring letter case.
    IgnoreCase,
    /// As the version that a container image's tag starts with: registry/db:16.4-alpine is 16.4.0.
    ImageVersion,
    /// As IPv4 or IPv6 ranges: a range is greater than those that it contains.
    Cidr,
}

/// The most precise part of a version that is compared.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Precision {
    /// Only the major version.
    Major,
    /// The major and the minor version.
    Minor,
    /// The major, minor and patch version. Pre-release and build tags are ignored.
    Patch,
}

/// The options that decide when two values are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Equivalence {
    /// How scalars are compared.
    pub compare: Compare,
    /// For versions, the most precise part that is compared.
    pub precision: Option<Precision>,
    /// Whether `""`, `0`, `false` and maps of only those count as unset.
    pub zero_is_unset: bool,
}

/// A parsed scalar, which can be ordered against others of the same variant.
#[derive(Clone)]
pub enum OrderedValue {
    /// A number or a quantity.
    Amount(Decimal),
    /// A duration.
    Nanoseconds(i64),
    /// A version, or the version in an image's tag.
    Version(version::Version),
    /// An address range.
    Network(cidr::Network),
}

impl OrderedValue {
    /// Compares two values. `None` if their variants differ, or if they are disjoint ranges.
    pub fn order(&self, other: &OrderedValue) -> Option<Ordering> {
        match (self, other) {
            (OrderedValue::Amount(a), OrderedValue::Amount(b)) => Some(a.cmp(b)),
            (OrderedValue::Nanoseconds(a), OrderedValue::Nanoseconds(b)) => Some(a.cmp(b)),
            (OrderedValue::Version(a), OrderedValue::Version(b)) => Some(a.cmp(b)),
            (OrderedValue::Network(a), OrderedValue::Network(b)) => a.partial_cmp(b),
            _ => None,
        }
    }
}

impl Compare {
    /// Whether strings have an order under this comparison.
    pub fn orders_strings(self) -> bool {
        match self {
            Compare::Exact | Compare::IgnoreCase => false,
            Compare::Quantity
            | Compare::Duration
            | Compare::Version
            | Compare::ImageVersion
            | Compare::Cidr => true,
        }
    }

    /// Whether this comparison reads versions.
    pub(crate) fn is_for_versions(self) -> bool {
        matches!(self, Compare::Version | Compare::ImageVersion)
    }
}

impl Equivalence {
    /// The equivalence with this comparison and no other option.
    pub fn of(compare: Compare) -> Equivalence {
        Equivalence {
            compare,
            ..Equivalence::default()
        }
    }

    /// Compares two scalars. `None` if they differ and cannot be ordered.
    pub fn order(self, a: JsonRef<'_>, b: JsonRef<'_>) -> Option<Ordering> {
        budget::spend(Work::Values(12));
        if a.is_identical_to(b) {
            return Some(Ordering::Equal);
        }
        match (self.compare, a.token(), b.token()) {
            (Compare::IgnoreCase, Token::Text(a), Token::Text(b)) => {
                fold_case(a).eq(fold_case(b)).then_some(Ordering::Equal)
            }
            (_, Token::Number(a), Token::Number(b))
                if let Some((a, b)) = a.as_i64().zip(b.as_i64()) =>
            {
                Some(a.cmp(&b))
            }
            _ => self.parse_ordered(a)?.order(&self.parse_ordered(b)?),
        }
    }

    /// Parses a scalar for ordering. `None` if it has no order under this comparison.
    pub fn parse_ordered(self, scalar: JsonRef<'_>) -> Option<OrderedValue> {
        let text = match scalar.token() {
            Token::Number(number) => return Decimal::of_number(number).map(OrderedValue::Amount),
            Token::Text(text) if self.compare.orders_strings() => text,
            _ => return None,
        };
        let bounded_text = || {
            let text = Some(&**text).filter(|text| text.len() <= MAX_PARSED_BYTES)?;
            budget::spend(Work::ProcessText(16 + 2 * text.len()));
            Some(text)
        };
        let at_precision =
            |version: version::Version| OrderedValue::Version(version.truncated_to(self.precision));
        match self.compare {
            Compare::Quantity => quantity::parse(bounded_text()?).map(OrderedValue::Amount),
            Compare::Duration => duration::parse(bounded_text()?).map(OrderedValue::Nanoseconds),
            Compare::Version => version::parse(bounded_text()?).map(at_precision),
            Compare::ImageVersion => image::parse(text).map(at_precision),
            Compare::Cidr => cidr::Network::parse(bounded_text()?).map(OrderedValue::Network),
            Compare::Exact | Compare::IgnoreCase => None,
        }
    }
}

/// The characters of a string in lower case.
pub(crate) fn fold_case(text: &str) -> impl Iterator<Item = char> {
    let is_in_budget = budget::try_spend(Work::ProcessText(4 + text.len()));
    let text = if is_in_budget { text } else { "" };
    text.chars().flat_map(char::to_lowercase)
}

/// Whether a value is unset: `null`, or a list with nothing set in it.
pub(crate) fn is_unset(value: JsonRef<'_>) -> bool {
    value.has_only_nulls_and_lists()
}

/// Like [`is_unset`] for the value at `parent.key`, where empty labels and annotations are unset
/// too.
pub(crate) fn is_unset_at(parent: Option<&str>, key: Option<&str>, value: JsonRef<'_>) -> bool {
    let is_empty_map = || value.is_map() && value.members().all(|(_, value)| is_unset(value));
    is_unset(value) || (is_label_map(parent, key) && is_empty_map())
}

/// Whether `parent.key` is `metadata.labels` or `metadata.annotations`.
pub fn is_label_map(parent: Option<&str>, key: Option<&str>) -> bool {
    parent == Some("metadata") && matches!(key, Some("labels" | "annotations"))
}

/// Whether a value is `""`, `0` or `false`.
pub(crate) fn is_zero_scalar(value: JsonRef<'_>) -> bool {
    match value.token() {
        Token::Bool(value) => !value,
        Token::Number(number) => number.as_f64() == 0.0,
        Token::Text(text) => text.is_empty(),
        _ => false,
    }
}

/// A scalar as a string, the way it is written in `[port=80]`. `None` for `null`, lists and maps.
pub fn scalar_text(value: JsonRef<'_>) -> Option<Cow<'_, str>> {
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
