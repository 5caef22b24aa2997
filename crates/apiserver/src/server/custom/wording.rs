//! How messages show values, rules and lists.

use field_guard_policy::quote::{printable, quoted};
use serde_json::Value;

use crate::{FieldPath, truncate};

const MAX_VALUE_BYTES: usize = 100;
const MAX_RULE_BYTES: usize = 160;

/// The remedy for a rule or a pattern that only the API server can evaluate.
pub const ASK_THE_CLUSTER: &str = "Check the object with --live.";

/// A value as a message shows it: escaped, and cut short if it is long.
pub fn display_value(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(&truncate(text, MAX_VALUE_BYTES)),
        other => printable(&truncate(&other.to_string(), MAX_VALUE_BYTES)),
    }
}

/// Names a rule, such as `the rule "self == oldSelf" at spec.size`.
pub fn rule_at(text: &str, path: &FieldPath) -> String {
    let text = rule_text(text);
    if path.is_root() {
        format!("the rule {text} at the root")
    } else {
        format!("the rule {text} at {path}")
    }
}

/// A rule's text on one line, since a long rule is often written on several.
pub fn rule_text(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().take(MAX_RULE_BYTES).collect();
    quoted(&truncate(&words.join(" "), MAX_RULE_BYTES))
}

/// A pattern as it is written in the CRD, without the backslashes that quotes would add.
pub fn pattern_text(pattern: &str) -> String {
    printable(&truncate(pattern, MAX_RULE_BYTES))
}

/// The first few of some phrases, as in `a, b and c` or `a, b or 7 more`.
pub fn enumerate(
    phrases: impl ExactSizeIterator<Item = String>,
    max_listed: usize,
    conjunction: &str,
) -> String {
    let more = phrases.len().saturating_sub(max_listed);
    let mut listed: Vec<_> = phrases.take(max_listed).collect();
    listed.extend((more > 0).then(|| format!("{more} more")));
    match listed.split_last() {
        Some((last, others @ [_, ..])) => format!("{} {conjunction} {last}", others.join(", ")),
        _ => listed.concat(),
    }
}
