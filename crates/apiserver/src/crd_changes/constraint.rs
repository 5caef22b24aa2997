//! The keywords of a schema that limit a value, and when a change narrows them.

use std::cell::OnceCell;
use std::collections::HashSet;

use regex_automata::meta::Regex;
use serde_json::Value;

use super::change::{from_to, shown};
use super::node::INT_OR_STRING;
use crate::json::ValueExt;
use crate::wording::first_few;

/// The memory that a pattern may take when it is compiled.
const MAX_PATTERN_BYTES: usize = 1 << 18;
/// The most values of an enum that are tested against a new constraint.
const MAX_TESTED_VALUES: usize = 1000;
/// The keywords that limit the size of a string, a list and a map.
const SIZE_KEYWORDS: [(&str, &str); 3] = [
    ("minLength", "maxLength"),
    ("minItems", "maxItems"),
    ("minProperties", "maxProperties"),
];

/// A condition that a schema puts on a value.
pub(super) enum Constraint<'a> {
    Type(&'a str),
    Required(&'a str),
    NotNull,
    /// The allowed values, each in its [`canonical`] form.
    Enum(HashSet<String>),
    Minimum(Bound),
    Maximum(Bound),
    MultipleOf(f64),
    MinSize(u64),
    MaxSize(u64),
    /// The pattern, which is compiled on first use.
    Pattern(&'a str, OnceCell<Option<Regex>>),
}

/// A lower bound on a number. An upper bound is kept as the lower bound on the negated number, so
/// that the greater of two bounds is always the narrower.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Bound {
    limit: f64,
    is_exclusive: bool,
}

impl Bound {
    fn rejects(self, number: f64) -> bool {
        number < self.limit || (self.is_exclusive && number == self.limit)
    }

    /// The inclusive bound that allows the same integers.
    fn for_integers(self) -> Bound {
        let limit = self.limit.ceil();
        Bound {
            limit: if self.rejects(limit) {
                limit + 1.0
            } else {
                limit
            },
            is_exclusive: false,
        }
    }
}

impl Constraint<'_> {
    /// Whether a value is known not to meet the constraint.
    pub fn rejects(&self, value: &Value) -> bool {
        let number = value.as_f64();
        match self {
            Self::NotNull => value.is_null(),
            _ if value.is_null() => false,
            Self::Type(name) => !has_type(value, name),
            Self::Required(field) => value.is_object() && value.get(field).is_none(),
            Self::Enum(allowed) => !allowed.contains(&canonical(value)),
            Self::Minimum(bound) => number.is_some_and(|number| bound.rejects(number)),
            Self::Maximum(bound) => number.is_some_and(|number| bound.rejects(-number)),
            Self::MultipleOf(factor) => number.is_some_and(|number| !is_multiple(number, *factor)),
            Self::MinSize(limit) => size(value).is_some_and(|size| size < *limit),
            Self::MaxSize(limit) => size(value).is_some_and(|size| size > *limit),
            Self::Pattern(..) => value
                .as_str()
                .is_some_and(|text| self.regex().is_some_and(|regex| !regex.is_match(text))),
        }
    }

    /// Whether a value that it does not reject is known to meet it.
    fn is_testable(&self) -> bool {
        !matches!(self, Self::Pattern(..)) || self.regex().is_some()
    }

    /// The compiled pattern, unless it is invalid or too large.
    fn regex(&self) -> Option<&Regex> {
        let Self::Pattern(pattern, compiled) = self else {
            return None;
        };
        compiled.get_or_init(|| compile(pattern)).as_ref()
    }
}

/// A way in which a schema allows fewer values than before.
pub(super) struct Narrowing<'a> {
    /// The words that follow the field's path.
    pub description: String,
    /// The new condition, if a value can be tested against it.
    pub constraint: Option<Constraint<'a>>,
}

/// The ways in which a schema's own keywords allow fewer values than the old ones.
pub(super) fn narrowings<'a>(old: &'a Value, new: &'a Value) -> Vec<Narrowing<'a>> {
    let mut found = Vec::new();
    let mut add = |keyword: &str, constraint: Option<Constraint<'a>>| {
        if !constraint
            .as_ref()
            .is_some_and(|new| is_implied_by_enum(old, new))
        {
            let description = describe(keyword, old, new);
            found.push(Narrowing {
                description,
                constraint,
            });
        }
    };
    if let Some(bound) = narrower_bound(old, new, "minimum", 1.0) {
        add("minimum", Some(Constraint::Minimum(bound)));
    }
    if let Some(bound) = narrower_bound(old, new, "maximum", -1.0) {
        add("maximum", Some(Constraint::Maximum(bound)));
    }
    for (min, max) in SIZE_KEYWORDS {
        if let Some(limit) = new[min].as_u64()
            && limit > old[min].as_u64().unwrap_or(0)
        {
            add(min, Some(Constraint::MinSize(limit)));
        }
        if let Some(limit) = new[max].as_u64()
            && limit < old[max].as_u64().unwrap_or(u64::MAX)
        {
            add(max, Some(Constraint::MaxSize(limit)));
        }
    }
    if let Some(factor) = new["multipleOf"].as_f64() {
        let implied = (old["type"] == "integer").then_some(1.0);
        let old_factor = old["multipleOf"].as_f64().or(implied);
        if !old_factor.is_some_and(|old_factor| is_multiple(old_factor, factor)) {
            add("multipleOf", Some(Constraint::MultipleOf(factor)));
        }
    }
    if let Some(pattern) = new["pattern"].as_str()
        && !pattern.is_empty()
        && old["pattern"] != pattern
    {
        add(
            "pattern",
            Some(Constraint::Pattern(pattern, OnceCell::new())),
        );
    }
    if is_format_narrower(old, new) {
        add("format", None);
    }
    if old["nullable"] == true && new["nullable"] != true {
        found.push(Narrowing {
            description: "is no longer nullable".to_owned(),
            constraint: Some(Constraint::NotNull),
        });
    }
    found.extend(narrower_enum(old, new));
    found.extend(narrower_combinators(old, new));
    found
}

/// A value as JSON, in which equal numbers are written alike.
pub(super) fn canonical(value: &Value) -> String {
    match value.as_f64() {
        Some(number) if value.is_f64() => number.to_string(),
        _ => value.to_string(),
    }
}

/// The change of one keyword in words.
fn describe(keyword: &str, old: &Value, new: &Value) -> String {
    let value = |schema: &Value| {
        let suffix = if is_exclusive(schema, keyword) {
            " (exclusive)"
        } else {
            ""
        };
        canonical(&schema[keyword]) + suffix
    };
    if old[keyword].is_null() {
        format!("now has the {keyword} {}", shown(&value(new)))
    } else {
        format!(
            "changes its {keyword} {}",
            from_to(&value(old), &value(new))
        )
    }
}

fn is_exclusive(schema: &Value, keyword: &str) -> bool {
    match keyword {
        "minimum" => schema["exclusiveMinimum"] == true,
        "maximum" => schema["exclusiveMaximum"] == true,
        _ => false,
    }
}

/// The new bound, if it is narrower. `sign` is -1 for an upper bound.
fn narrower_bound(old: &Value, new: &Value, keyword: &str, sign: f64) -> Option<Bound> {
    let read = |schema: &Value| {
        let bound = Bound {
            limit: schema[keyword].as_f64()? * sign,
            is_exclusive: is_exclusive(schema, keyword),
        };
        Some(if old["type"] == "integer" {
            bound.for_integers()
        } else {
            bound
        })
    };
    read(new).filter(|new| read(old).is_none_or(|old| *new > old))
}

/// Whether every value of the old schema's enum meets a new constraint.
fn is_implied_by_enum(old: &Value, constraint: &Constraint) -> bool {
    let values = old["enum"].as_items();
    (1..=MAX_TESTED_VALUES).contains(&values.len())
        && constraint.is_testable()
        && !values.iter().any(|value| constraint.rejects(value))
}

fn is_format_narrower(old: &Value, new: &Value) -> bool {
    match new["format"].as_str() {
        // These allow every value of their type.
        None | Some("" | "int64" | "double" | "password") => false,
        Some(format) => {
            // The API server ignores dashes, so that `datetime` is `date-time`.
            let old_format = old["format"].as_str().unwrap_or_default();
            old_format.replace('-', "") != format.replace('-', "")
        }
    }
}

fn narrower_enum<'a>(old: &Value, new: &Value) -> Option<Narrowing<'a>> {
    let (old, new) = (old["enum"].as_items(), new["enum"].as_items());
    if new.is_empty() {
        return None;
    }
    let allowed: HashSet<_> = new.iter().map(canonical).collect();
    let description = if old.is_empty() {
        let values = new.iter().map(|value| shown(&canonical(value)));
        format!("now has an enum, which allows only {}", first_few(values))
    } else {
        let removed = old.iter().map(canonical);
        let removed: Vec<_> = removed.filter(|value| !allowed.contains(value)).collect();
        if removed.is_empty() {
            return None;
        }
        let values = removed.iter().map(|value| shown(value));
        format!("no longer has {} in its enum", first_few(values))
    };
    Some(Narrowing {
        description,
        constraint: Some(Constraint::Enum(allowed)),
    })
}

/// The changes to `allOf`, `anyOf`, `oneOf` and `not`, except those that add an alternative or
/// remove a condition.
fn narrower_combinators<'a>(old: &Value, new: &Value) -> impl Iterator<Item = Narrowing<'a>> {
    let is_subset = |part: &Value, whole: &Value| {
        let whole: HashSet<_> = whole.as_items().iter().collect();
        part.as_items().iter().all(|schema| whole.contains(schema))
    };
    // Generators spell out an int-or-string as alternatives that have only a type.
    let is_only_type = |schema: &Value| schema.members().all(|(keyword, _)| keyword == "type");
    let is_narrower = move |keyword: &&str| match (*keyword, &old[keyword], &new[keyword]) {
        (_, _, Value::Null) => false,
        ("not", old, new) => old != new,
        ("allOf", old, new) => !is_subset(new, old),
        ("anyOf", _, new) if new.as_items().iter().all(is_only_type) => false,
        (_, old, new) => old.is_null() || !is_subset(old, new),
    };
    let keywords = ["allOf", "anyOf", "oneOf", "not"].into_iter();
    keywords.filter(is_narrower).map(|keyword| Narrowing {
        description: format!("has a new or changed condition under {keyword}"),
        constraint: None,
    })
}

fn has_type(value: &Value, name: &str) -> bool {
    let is_integer = value.as_f64().is_some_and(|number| number.fract() == 0.0);
    match name {
        "object" => value.is_object(),
        "array" => value.is_array(),
        "string" => value.is_string(),
        "boolean" => value.is_boolean(),
        "number" => value.is_number(),
        "integer" => is_integer,
        INT_OR_STRING => is_integer || value.is_string(),
        _ => true,
    }
}

fn size(value: &Value) -> Option<u64> {
    let size = match value {
        Value::String(text) => text.chars().count(),
        Value::Array(items) => items.len(),
        Value::Object(fields) => fields.len(),
        _ => return None,
    };
    size.try_into().ok()
}

/// Whether a number is a multiple of a factor, apart from rounding errors.
fn is_multiple(number: f64, factor: f64) -> bool {
    let quotient = number / factor;
    (quotient - quotient.round()).abs() < 1e-9
}

fn compile(pattern: &str) -> Option<Regex> {
    let config = Regex::config().nfa_size_limit(Some(MAX_PATTERN_BYTES));
    Regex::builder().configure(config).build(pattern).ok()
}
