//! The remarks on the conditions that a violation depends on.

use super::lookup::{list_error, object_error};
use super::redaction::REDACTED;
use super::style::MessageStyle;
use crate::checks::{Explanation, ListMatches, UndecidedCondition, UndecidedReason};

/// The remarks to put after a violation's sentence, each in parentheses. Most violations have none.
pub fn remarks(explanation: &Explanation<'_>, style: &MessageStyle<'_>) -> String {
    let mut remarks = String::new();
    for matches in &explanation.lists {
        remarks.extend([" (", &found_objects(matches, style), ")"]);
    }
    if let Some(undecided) = &explanation.undecided {
        remarks.extend([" (", &undecided_condition(undecided, style), ")"]);
    }
    remarks
}

/// What a list has found: `because of Deployment "api", "web" and 4 more`.
fn found_objects(matches: &ListMatches<'_>, style: &MessageStyle<'_>) -> String {
    let kind = &matches.query.target.kind;
    let shown = matches
        .names
        .iter()
        .filter_map(|name| style.listed_name(name, matches.query));
    let mut parts: Vec<String> = shown.collect();
    match (parts.len(), matches.count - parts.len()) {
        (0, 0) => return format!("because there is no matching {kind}"),
        (0, 1) => return format!("because of 1 {kind}"),
        (0, count) => return format!("because of {count} objects of the kind {kind}"),
        (_, 0) => {}
        (_, more) => parts.push(format!("{more} more")),
    }
    match parts.split_last() {
        Some((last, [])) => format!("because of {kind} {last}"),
        Some((last, others)) => format!("because of {kind} {} and {last}", others.join(", ")),
        None => String::new(),
    }
}

/// Whether a message says that it depends on a list of this kind. The command uses it to read the
/// denials of an installed policy.
pub fn blames_listed_kind(message: &str, kind: &str) -> bool {
    let remarks = [
        format!("(because of {kind} \""),
        format!("(because of 1 {kind})"),
        format!(" objects of the kind {kind})"),
        format!("(because there is no matching {kind})"),
    ];
    remarks.iter().any(|remark| message.contains(remark))
}

/// Which condition is undecided, and why. No value is shown, since it may be from another object.
fn undecided_condition(undecided: &UndecidedCondition<'_>, style: &MessageStyle<'_>) -> String {
    let subject = &undecided.condition.subject;
    let listed = subject.query().map(|query| &query.target);
    let why = match &undecided.reason {
        UndecidedReason::Lookup {
            object,
            error,
            is_confidential: true,
        } => &object_error(object, *error, &|_| REDACTED.to_owned()),
        UndecidedReason::Lookup { object, error, .. } => {
            &object_error(object, *error, &|text| style.secret(text))
        }
        UndecidedReason::List(error) => &listed
            .map(|target| list_error(target, *error))
            .unwrap_or_default(),
        UndecidedReason::NoOrder => "its values cannot be ordered",
        UndecidedReason::NoKey => "it has sameKey, and a list's items have no key",
        UndecidedReason::LookupDeferred => "the object that it reads was not looked up",
        UndecidedReason::SeveralNames => {
            "the field that names the object to look up has several values"
        }
        UndecidedReason::InvalidName => "the object to look up has an invalid name",
        UndecidedReason::InvalidNamespace => "the object to look up has an invalid namespace",
        UndecidedReason::NoObject if undecided.condition.object().is_some() => {
            "the request has no oldObject, which names the object to look up"
        }
        UndecidedReason::NoObject => "the request has no oldObject",
    };
    let tested = match listed {
        Some(target) => format!("{} objects", target.kind),
        None => style.setting(&subject.path),
    };
    format!("the condition on {tested} could not be decided: {why}")
}
