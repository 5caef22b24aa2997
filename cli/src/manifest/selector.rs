//! Reads a label selector as kubectl's `--selector` does: `env in (prod,stage),team!=a,!legacy`.

use field_guard_policy::names::is_subdomain;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};

/// Why a selector is invalid.
#[derive(Debug, thiserror::Error)]
pub enum SelectorError {
    /// A term has none of the known forms.
    #[error("{0:?} is none of KEY, !KEY, KEY=VALUE, KEY!=VALUE, KEY in (A,B) and KEY notin (A,B)")]
    Syntax(String),
    /// A label key is invalid.
    #[error("{0:?} is not a label's key")]
    Key(String),
    /// A label value is invalid.
    #[error("{0:?} is not a valid label value; a selector cannot have globs")]
    Value(String),
}

/// Parses a selector into `matchExpressions` only, because Kubewarden 1.36 drops `matchLabels`. An
/// empty string gives no expressions.
pub fn parse(text: &str) -> Result<LabelSelector, SelectorError> {
    let mut is_in_parentheses = false;
    let ends_a_term = |character| {
        is_in_parentheses = (is_in_parentheses || character == '(') && character != ')';
        character == ',' && !is_in_parentheses
    };
    let terms = text.split(ends_a_term).filter(|_| !text.trim().is_empty());
    Ok(LabelSelector {
        match_expressions: Some(terms.map(requirement).collect::<Result<_, _>>()?),
        match_labels: None,
    })
}

/// Parses one term of a selector.
fn requirement(term: &str) -> Result<LabelSelectorRequirement, SelectorError> {
    let term = term.trim();
    let (key, operator, values) =
        split_term(term).ok_or_else(|| SelectorError::Syntax(term.into()))?;
    let key = key.trim();
    let (prefix, name) = key.split_once('/').unwrap_or(("a", key));
    if !is_subdomain(prefix) || !is_label_name(name) {
        return Err(SelectorError::Key(key.to_owned()));
    }
    let value = |written: &str| match written.trim() {
        value if value.is_empty() || is_label_name(value) => Ok(value.to_owned()),
        other => Err(SelectorError::Value(other.to_owned())),
    };
    let values = values.map(|values| values.split(',').map(value).collect());
    Ok(LabelSelectorRequirement {
        key: key.to_owned(),
        operator: operator.to_owned(),
        values: values.transpose()?,
    })
}

/// Splits a term into its key, its operator and its comma-separated values.
fn split_term(term: &str) -> Option<(&str, &'static str, Option<&str>)> {
    if let Some((before, values)) = term.split_once('(') {
        let (key, operator) = match before.split_whitespace().collect::<Vec<_>>()[..] {
            [key, "in"] => (key, "In"),
            [key, "notin"] => (key, "NotIn"),
            _ => return None,
        };
        let values = values
            .strip_suffix(')')
            .filter(|values| !values.trim().is_empty())?;
        return Some((key, operator, Some(values)));
    }
    for (sign, operator) in [("!=", "NotIn"), ("==", "In"), ("=", "In")] {
        if let Some((key, value)) = term.split_once(sign) {
            return Some((key, operator, Some(value)));
        }
    }
    match term.strip_prefix('!') {
        Some(key) => Some((key, "DoesNotExist", None)),
        None if term.is_empty() || term.contains(char::is_whitespace) => None,
        None => Some((term, "Exists", None)),
    }
}

/// Returns whether a string is valid as the name in a label's key, or as its value.
fn is_label_name(text: &str) -> bool {
    let is_alphanumeric = |character: char| character.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && text
            .chars()
            .all(|character| is_alphanumeric(character) || "-_.".contains(character))
}
