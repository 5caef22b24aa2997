//! Reads a label selector as kubectl's `--selector` does: `env in (prod,stage),team!=a,!legacy`.

use field_guard_policy::names::is_subdomain;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};

#[derive(Debug, thiserror::Error)]
pub enum SelectorError {
    #[error("{0:?} is none of KEY, !KEY, KEY=VALUE, KEY!=VALUE, KEY in (A,B) and KEY notin (A,B)")]
    Form(String),
    #[error("{0:?} is not a label's key")]
    Key(String),
    #[error("{0:?} is not a label's value, and a selector has no globs")]
    Value(String),
}

/// It has only expressions, since Kubewarden 1.36 drops `matchLabels`. An empty text has none.
pub fn parse(text: &str) -> Result<LabelSelector, SelectorError> {
    let mut is_in_brackets = false;
    let ends_a_term = |character| {
        is_in_brackets = (is_in_brackets || character == '(') && character != ')';
        character == ',' && !is_in_brackets
    };
    let terms = text.split(ends_a_term).filter(|_| !text.trim().is_empty());
    Ok(LabelSelector {
        match_expressions: Some(terms.map(requirement).collect::<Result<_, _>>()?),
        match_labels: None,
    })
}

fn requirement(term: &str) -> Result<LabelSelectorRequirement, SelectorError> {
    let term = term.trim();
    let (key, operator, values) = parts(term).ok_or_else(|| SelectorError::Form(term.into()))?;
    let key = key.trim();
    let (prefix, name) = key.split_once('/').unwrap_or(("a", key));
    if !is_subdomain(prefix) || !is_name(name) {
        return Err(SelectorError::Key(key.to_owned()));
    }
    let value = |it: &str| match it.trim() {
        value if value.is_empty() || is_name(value) => Ok(value.to_owned()),
        other => Err(SelectorError::Value(other.to_owned())),
    };
    let values = values.map(|it| it.split(',').map(value).collect());
    Ok(LabelSelectorRequirement {
        key: key.to_owned(),
        operator: operator.to_owned(),
        values: values.transpose()?,
    })
}

/// The key, the operator, and the values with commas between.
fn parts(term: &str) -> Option<(&str, &'static str, Option<&str>)> {
    if let Some((before, values)) = term.split_once('(') {
        let (key, operator) = match before.split_whitespace().collect::<Vec<_>>()[..] {
            [key, "in"] => (key, "In"),
            [key, "notin"] => (key, "NotIn"),
            _ => return None,
        };
        let values = values
            .strip_suffix(')')
            .filter(|it| !it.trim().is_empty())?;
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

fn is_name(text: &str) -> bool {
    let is_plain = |it: char| it.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(is_plain)
        && text.ends_with(is_plain)
        && text.chars().all(|it| is_plain(it) || "-_.".contains(it))
}
