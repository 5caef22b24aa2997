//! Finds any other value of a type that the field cannot have, in a condition or in `transitions`:
//! `"3"` for a number, or a scalar for a list or a map. It also finds a glob for a field that is not
//! a string, an order operator for a type that has no order, and `sameAs` between two different types.
//! Under `compare: quantity`, a number and a string count as one type.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [PersistentVolumeClaim]
//! when: [{path: spec.accessModes, in: [ReadWriteMany]}]
//! createOnly: [spec.resources]
//! ```
//!
//! **Fix:** Remove the quotes, or extend the path to a field. A list is one value, so write
//! `spec.accessModes[*]` for its items.

use field_guard_apiserver::JsonType;

use crate::lint::prelude::*;
use crate::lint::types::{NeededType, TypeMismatch};

pub(super) const LINT: Lint = Lint::error("wrong-type");

/// Reports a type mismatch, unless `unquoted-value` or `no-order` does.
pub(super) fn check(context: &RuleContext<'_>, location: &Location, mismatch: &TypeMismatch) {
    if mismatch.lacks_quotes() || mismatch.lacks_compare() {
        return;
    }
    let consequence = match &mismatch.needed {
        NeededType::EqualTo(_, value) => format!("never equals {value}"),
        NeededType::String => "a glob matches only a string".to_owned(),
        NeededType::Ordered => "has no order".to_owned(),
        NeededType::SameAs(other_type, other) => {
            format!("never equals {other}, which is {}", noun(*other_type))
        }
    };
    let (path, actual) = (&mismatch.path, noun(mismatch.actual));
    let message = format!("{path} is always {actual}, and {consequence}");
    let fix = fix(mismatch);
    context.report(LINT).at(location.clone(), message, fix);
}

/// What to write instead.
fn fix(mismatch: &TypeMismatch) -> String {
    let (path, actual) = (&mismatch.path, &mismatch.actual);
    match (actual, &mismatch.needed, mismatch.fields.first()) {
        (_, NeededType::EqualTo(JsonType::Null, _), _) => {
            "for an unset field, use exists".to_owned()
        }
        (JsonType::Array, _, Some(field)) => {
            format!("extend the path to a field of its items, as in {path}[*].{field}")
        }
        (JsonType::Array, _, None) => format!("a list is one value: write {path}[*] for its items"),
        (JsonType::Object, _, Some(field)) => {
            format!("extend the path to one of its fields, as in {path}.{field}")
        }
        (JsonType::Object, _, None) => {
            format!("extend the path to one of its keys, as in {path}[\"KEY\"]")
        }
        (_, NeededType::EqualTo(_, value), _) => match without_quotes(value, *actual) {
            Some(bare) => format!("write {bare} without quotes"),
            None => format!("list {} in its place", noun(*actual)),
        },
        (_, NeededType::String | NeededType::Ordered, _) => {
            "list each value, without quotes, and with in or notIn if this is a condition"
                .to_owned()
        }
        (_, NeededType::SameAs(..), _) => "compare two fields of the same type".to_owned(),
    }
}

/// A JSON string without its quotes, if it then has the field's type.
fn without_quotes(value: &str, field_type: JsonType) -> Option<String> {
    let bare = value.trim_matches('"').to_lowercase();
    let fits = match field_type {
        JsonType::Boolean => bare.parse::<bool>().is_ok(),
        JsonType::Number => bare.parse::<serde_json::Number>().is_ok(),
        JsonType::Null | JsonType::String | JsonType::Array | JsonType::Object => false,
    };
    fits.then_some(bare)
}

fn noun(json_type: JsonType) -> &'static str {
    match json_type {
        JsonType::Null => "null",
        JsonType::String => "a string",
        JsonType::Number => "a number",
        JsonType::Boolean => "a boolean",
        JsonType::Array => "a list",
        JsonType::Object => "a map",
    }
}
