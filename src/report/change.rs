//! The wording for a change to a value, and for what a `createOnly` entry allows instead.

use super::style::MessageStyle;
use crate::checks::{DeniedChange, ItemRelation, Modification, ValueChange};
use crate::json::JsonRef;
use crate::settings::{Allow, CreateOnly};
use crate::value::{Compare, MaxStep};
use crate::walk::ObjectField;

/// Whether a sentence says "cannot change" or "changes".
#[derive(Clone, Copy, PartialEq)]
pub enum Phrasing {
    /// The change is kept out of the cluster.
    Denied,
    /// The change is admitted, with a warning.
    Admitted,
}

/// A verb and its object, such as `change` and `1 to 2`.
pub struct VerbPhrase {
    verb: &'static str,
    rest: String,
}

impl VerbPhrase {
    /// Creates a phrase. The verb must form its third person by adding `s`.
    pub fn new(verb: &'static str, rest: impl Into<String>) -> VerbPhrase {
        let rest = rest.into();
        VerbPhrase { verb, rest }
    }

    /// Describes what happens to the value of a field.
    pub fn at(field: &ObjectField<'_>, style: &MessageStyle<'_>) -> VerbPhrase {
        let values = field.values().map(|value| style.value(value));
        match (values.old, values.new) {
            (Some(old), Some(new)) => VerbPhrase::new("change", format!("{old} to {new}")),
            (None, Some(new)) if field.is_item() => VerbPhrase::new("add", new),
            (None, Some(new)) => VerbPhrase::new("set", format!("it to {new}")),
            (Some(old), None) => VerbPhrase::new("remove", old),
            (None, None) => VerbPhrase::new("change", "it"),
        }
    }

    /// The phrase with the request as its subject: `cannot change 1 to 2`, or `this request changes
    /// 1 to 2`.
    pub fn of_the_request(&self, phrasing: Phrasing) -> String {
        match phrasing {
            Phrasing::Denied => self.after_a_subject(phrasing),
            Phrasing::Admitted => format!("this request {}", self.after_a_subject(phrasing)),
        }
    }

    /// The phrase to put after a subject: `cannot change 1 to 2`, or `changes 1 to 2`.
    pub fn after_a_subject(&self, phrasing: Phrasing) -> String {
        match phrasing {
            Phrasing::Denied => format!("cannot {}", self.after_and(phrasing)),
            Phrasing::Admitted => self.after_and(phrasing),
        }
    }

    /// The phrase to put after "and": `change 1 to 2`, or `changes 1 to 2`.
    pub fn after_and(&self, phrasing: Phrasing) -> String {
        let ending = if phrasing == Phrasing::Admitted {
            "s"
        } else {
            ""
        };
        format!("{}{ending} {}", self.verb, self.rest)
    }
}

/// The words after the path of a change that a `createOnly` entry denies. `guarded` is the field
/// where the entry's path ends, at or above `field`.
pub fn denied_change(
    field: &ObjectField<'_>,
    guarded: &ObjectField<'_>,
    entry: &CreateOnly,
    reason: DeniedChange,
    style: &MessageStyle<'_>,
    phrasing: Phrasing,
) -> String {
    let phrase = VerbPhrase::at(field, style).of_the_request(phrasing);
    let is_duplicate = reason.change == ValueChange::Modified(Modification::DuplicateKey);
    if reason.is_frozen() {
        let why = match phrasing {
            _ if !is_duplicate => "",
            Phrasing::Denied => ", since another item has the same key",
            Phrasing::Admitted => ", and another item has the same key",
        };
        return format!("is create-only: {phrase}{why}");
    }

    let is_modified = matches!(reason.change, ValueChange::Modified(_)) && !is_duplicate;
    let is_at_the_path = guarded.depth() == field.depth();
    let scalars = field
        .values()
        .filter(|value| value.is_scalar() && is_at_the_path && is_modified);
    if let (Some(_), Some(old), Some(new)) = (&entry.transitions, scalars.old, scalars.new) {
        return denied_transition(old, new, entry, reason, style, phrasing);
    }

    let circumstance = match reason.change {
        ValueChange::Added(ItemRelation::InsideItem) => " in a new item",
        ValueChange::Removed(ItemRelation::InsideItem) => " by removing its item",
        _ if is_duplicate => " while another item has the same key",
        _ => "",
    };
    let subject = if is_at_the_path {
        "it".to_owned()
    } else {
        style.path(guarded)
    };
    let follows = entry
        .transitions
        .iter()
        .map(|_| "make an allowed transition".to_owned());
    let permitted = one_of(follows.chain(permitted(reason.allowed(), entry, style)));
    let remark = if entry.compare != Compare::Cidr && has_no_order(field, reason) {
        ", and these values cannot be ordered"
    } else {
        ""
    };
    format!("is restricted: {phrase}{circumstance} ({subject} may only {permitted}{remark})")
}

/// The words after the path if one of the values came from `defaultFrom`, and so was never written
/// there.
pub fn origin_of_value(
    guarded: &ObjectField<'_>,
    entry: &CreateOnly,
    style: &MessageStyle<'_>,
) -> String {
    let id = |value: Option<JsonRef<'_>>| value.map(JsonRef::id);
    let (values, written) = (guarded.values(), guarded.written());
    let is_supplied = |value, written| id(value).is_some() && id(value) != id(written);
    match &entry.default_from {
        Some(operand)
            if is_supplied(values.old, written.old) || is_supplied(values.new, written.new) =>
        {
            format!(" (which defaults to {})", style.setting(&operand.path))
        }
        _ => String::new(),
    }
}

/// The words for a denied transition: `cannot go from "Draft" to "Live"; it may go to "Review" or
/// "Dropped"`.
fn denied_transition(
    old: JsonRef<'_>,
    new: JsonRef<'_>,
    entry: &CreateOnly,
    reason: DeniedChange,
    style: &MessageStyle<'_>,
    phrasing: Phrasing,
) -> String {
    const MAX_LISTED: usize = 8;
    let (from, to) = (style.value(old), style.value(new));
    let phrase = match phrasing {
        Phrasing::Denied => format!("cannot go from {from} to {to}"),
        Phrasing::Admitted => format!("goes from {from} to {to} in this request"),
    };
    // Listing the allowed values would reveal the current one.
    if style.redacts() {
        return format!("{phrase}, which is not an allowed transition");
    }
    let mut targets: Vec<String> = Vec::new();
    for value in entry
        .transitions_from(old)
        .flat_map(|transition| transition.to.iter())
    {
        let shown = style.literal(value);
        if targets.len() == MAX_LISTED {
            targets.push("others".to_owned());
            break;
        } else if !targets.contains(&shown) {
            targets.push(shown);
        }
    }
    let goes = (!targets.is_empty()).then(|| format!("go to {}", one_of(targets.into_iter())));
    let moves = reason
        .allowed()
        .filter(|allow| matches!(allow, Allow::Increase | Allow::Decrease));
    let ways: Vec<String> = goes
        .into_iter()
        .chain(permitted(moves, entry, style))
        .collect();
    if ways.is_empty() {
        format!("{phrase}; no transition from {from} is allowed")
    } else {
        format!("{phrase}; it may {}", ways.join(", or "))
    }
}

/// The phrase for each `allow` value: `increase`, `be set` and so on.
fn permitted(
    allowed: impl Iterator<Item = Allow>,
    entry: &CreateOnly,
    style: &MessageStyle<'_>,
) -> impl Iterator<Item = String> {
    let can_start_again = entry
        .allow
        .iter()
        .any(|allow| matches!(allow, Allow::Unset | Allow::Change))
        || entry.transitions.is_some();
    let is_a_range = entry.compare == Compare::Cidr;
    allowed.map(move |allow| {
        let phrase = match (allow, &entry.max_step) {
            (Allow::Increase, Some(step)) => return limited_increase(step.root(), entry, style),
            (Allow::Increase, None) if is_a_range => "grow to a range that contains it",
            (Allow::Increase, None) if entry.max_step_down.is_some() => "increase by any amount",
            (Allow::Increase, None) => "increase",
            (Allow::Decrease, _) if let Some(step) = &entry.max_step_down => {
                return format!(
                    "decrease by at most {} at a time",
                    style.literal(step.root())
                );
            }
            (Allow::Decrease, _) if is_a_range => "shrink to a range inside it",
            (Allow::Decrease, _) => "decrease",
            (Allow::Change, _) => "change its value",
            (Allow::Set, _) if can_start_again => "be set",
            (Allow::Set, _) => "be set once",
            (Allow::Unset, _) => "be unset",
            (Allow::Add, _) => "be added",
            (Allow::Remove, _) => "be removed",
        };
        phrase.to_owned()
    })
}

fn limited_increase(step: JsonRef<'_>, entry: &CreateOnly, style: &MessageStyle<'_>) -> String {
    match MaxStep::parse(step, entry.compare) {
        Some(MaxStep::Major) => "increase as far as the next major version".to_owned(),
        Some(MaxStep::Minor) => "increase as far as the next minor version".to_owned(),
        _ => format!("increase by at most {} at a time", style.literal(step)),
    }
}

/// Whether to point out that the values have no order, since they may look as if they had moved the
/// allowed way.
fn has_no_order(field: &ObjectField<'_>, reason: DeniedChange) -> bool {
    let is_ordered = |allow| matches!(allow, Allow::Increase | Allow::Decrease);
    let is_unordered = matches!(
        reason.change,
        ValueChange::Modified(Modification::Other | Modification::FromEmptyString)
    );
    is_unordered && !field.values().has_only_one() && reason.allowed().any(is_ordered)
}

/// Joins choices as `a`, `a or b`, or `a, b or c`.
fn one_of(choices: impl Iterator<Item = String>) -> String {
    let choices: Vec<String> = choices.collect();
    match choices.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => choices.concat(),
    }
}
