//! The sentence for each kind of violation.

use super::change::{Phrasing, VerbPhrase, denied_change, origin_of_value};
use super::style::{MessageStyle, escape_recreate_phrases};
use super::{conditions, lookup};
use crate::checks::{
    Clash, ClashingKey, Explanation, RawReference, UncheckedReason, Violation, ViolationKind,
};
use crate::revert::Hazard;
use crate::walk::ObjectField;

/// The sentence for a violation, without the rule's name or a full stop.
pub fn sentence(
    violation: &Violation<'_, '_>,
    explanation: &Explanation<'_>,
    style: &MessageStyle<'_>,
    phrasing: Phrasing,
) -> String {
    let sentence = what_happened(violation, style, phrasing);
    escape_recreate_phrases(sentence + &conditions::remarks(explanation, style))
}

/// The explanation for a violation that is denied instead of reverted. `container` is a path.
pub fn why_not_reverted(container: &str, hazard: Hazard) -> String {
    match hazard {
        Hazard::ItemsMayHaveMoved => format!(
            " (not reverted, since {container} has other changes too and its items may have moved; the rule should pair that list by a key)"
        ),
        Hazard::TypeChanged => {
            format!(" (not reverted, since that would discard the new value of {container})")
        }
    }
}

/// The sentence for a violation, without the conditions that it depends on.
fn what_happened(
    violation: &Violation<'_, '_>,
    style: &MessageStyle<'_>,
    phrasing: Phrasing,
) -> String {
    let field = &violation.field;
    let path = style.path(field);
    match violation.kind {
        ViolationKind::Changed {
            entry,
            reason,
            guarded_depth,
        } => {
            let guarded = field.at_depth(guarded_depth).unwrap_or(field);
            let origin = origin_of_value(guarded, entry, style);
            let change = denied_change(field, guarded, entry, reason, style, phrasing);
            format!("{path}{origin} {change}")
        }
        ViolationKind::Deleted => {
            let phrase = VerbPhrase::new("delete", "it").of_the_request(phrasing);
            format!("this object is protected: {phrase}")
        }
        ViolationKind::Forbidden => {
            let phrase = VerbPhrase::at(field, style).of_the_request(phrasing);
            format!("{path} is forbidden: {phrase}")
        }
        ViolationKind::UnresolvedReference(object, error) => {
            format!(
                "{path}: {}",
                lookup::object_error(object, error, &|text| style.secret(text))
            )
        }
        ViolationKind::UncheckedReference(reference, reason) => {
            let name = match reference.name {
                "" => "reference".to_owned(),
                name => style.secret(name),
            };
            let why = why_unchecked(reference, reason, style);
            format!("{path}: {name} not checked: {why}")
        }
        ViolationKind::Clash { key, clash } => format!("{path}: {}", clashing(key, clash, style)),
        ViolationKind::Takeover {
            owner,
            taker,
            changes_value,
        } => {
            let phrase = takeover(field, taker, changes_value, style, phrasing);
            format!("{path} is owned by {}: {phrase}", style.name(owner))
        }
        ViolationKind::ManagedFieldsEmptied => {
            let verb = match phrasing {
                Phrasing::Denied => "cannot be",
                Phrasing::Admitted => "is",
            };
            format!("{path} {verb} emptied while protected fields have owners")
        }
        ViolationKind::ManagedFieldsMalformed => {
            format!("{path} is malformed, so ownership cannot be judged")
        }
    }
}

/// The words for a takeover, which follow the owner's name.
fn takeover(
    field: &ObjectField<'_>,
    taker: Option<&str>,
    changes_value: bool,
    style: &MessageStyle<'_>,
    phrasing: Phrasing,
) -> String {
    let phrase = match taker {
        Some(taker) => {
            let phrase = VerbPhrase::new("take", "it over").after_a_subject(phrasing);
            format!("{} {phrase}", style.name(taker))
        }
        None => VerbPhrase::new("drop", "its owner").of_the_request(phrasing),
    };
    match field.values().new.filter(|_| !changes_value) {
        Some(value) => format!("{phrase}, even with the same value {}", style.value(value)),
        None => format!(
            "{phrase} and {}",
            VerbPhrase::at(field, style).after_and(phrasing)
        ),
    }
}

/// The words for a clashing key of an escape hatch.
fn clashing(key: &ClashingKey<'_>, clash: Clash<'_>, style: &MessageStyle<'_>) -> String {
    let key = match clash {
        _ if key.is_a_name => style.name(&key.text),
        // If the key may be a value, redaction shows only the glob from the settings.
        Clash::Reserved(glob) if style.redacts() => {
            format!("that matches {}", style.name(&glob.to_string()))
        }
        _ => style.secret(&key.text),
    };
    match clash {
        Clash::Reserved(_) => format!("the key {key} is reserved"),
        Clash::Shadows(field) => {
            format!("the key {key} clashes with the field {field}, which is set")
        }
        Clash::Repeated => format!("the key {key} is repeated"),
        Clash::Keyless => {
            "this item's key cannot be read; a list of maps needs a keyField that holds a scalar"
                .to_owned()
        }
    }
}

/// Why a reference was not looked up.
fn why_unchecked(
    reference: RawReference<'_>,
    reason: UncheckedReason,
    style: &MessageStyle<'_>,
) -> String {
    let why = match reason {
        UncheckedReason::NotAReference => "it is neither a name nor a map with a name",
        UncheckedReason::NotATarget => {
            let RawReference { kind, group, .. } = reference;
            let kind = kind.map_or_else(String::new, |kind| format!(" {}", style.secret(kind)));
            let group = group.map_or_else(String::new, |group| {
                format!(" in the group {}", style.secret(group))
            });
            return format!("its kind{kind}{group} is not a target of the rule");
        }
        UncheckedReason::AmbiguousKind => "it does not say which of the rule's targets it means",
        UncheckedReason::OtherNamespace => "it is in another namespace, and crossNamespace is off",
        UncheckedReason::InvalidName => "it is not a valid name",
        UncheckedReason::InvalidNamespace => "its namespace is not a valid name",
    };
    why.to_owned()
}
