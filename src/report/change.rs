//! The words for what a request does to a value, and for what an entry would have permitted.

use super::shown::Style;
use crate::checks::create_only::{Change, Member, Modification, Reason};
use crate::json::Node;
use crate::settings::{Allow, CreateOnly};
use crate::value::MaxStep;
use crate::walk::Place;

/// Whether what a request does is kept out of the cluster.
#[derive(Clone, Copy, PartialEq)]
pub enum Mood {
    Refused,
    Admitted,
}

/// A verb and what follows it, such as `change` and `1 to 2`.
pub struct Act {
    verb: &'static str,
    rest: String,
}

impl Act {
    /// The verb must be one that takes an `s` in the third person.
    pub fn new(verb: &'static str, rest: impl Into<String>) -> Act {
        let rest = rest.into();
        Act { verb, rest }
    }

    /// What happens to the value at a place.
    pub fn at(place: &Place<'_>, style: &Style<'_>) -> Act {
        let values = place.values().map(|value| style.value(value));
        match (values.old, values.new) {
            (Some(old), Some(new)) => Act::new("change", format!("{old} to {new}")),
            (None, Some(new)) if place.is_item() => Act::new("add", new),
            (None, Some(new)) => Act::new("set", format!("it to {new}")),
            (Some(old), None) => Act::new("remove", old),
            (None, None) => Act::new("change", "it"),
        }
    }

    /// `cannot change 1 to 2`, or `this request changes 1 to 2`.
    pub fn of_the_request(&self, mood: Mood) -> String {
        match mood {
            Mood::Refused => self.after_a_subject(mood),
            Mood::Admitted => format!("this request {}", self.after_a_subject(mood)),
        }
    }

    /// `cannot change 1 to 2`, or `changes 1 to 2`.
    pub fn after_a_subject(&self, mood: Mood) -> String {
        match mood {
            Mood::Refused => format!("cannot {}", self.after_and(mood)),
            Mood::Admitted => self.after_and(mood),
        }
    }

    /// `change 1 to 2`, or `changes 1 to 2`.
    pub fn after_and(&self, mood: Mood) -> String {
        let ending = if mood == Mood::Admitted { "s" } else { "" };
        format!("{}{ending} {}", self.verb, self.rest)
    }
}

/// What follows the path of a change that a `createOnly` entry refuses. `guarded` is where the
/// entry's path ends, at or above `place`.
pub fn refusal(
    place: &Place<'_>,
    guarded: &Place<'_>,
    entry: &CreateOnly,
    reason: Reason,
    style: &Style<'_>,
    mood: Mood,
) -> String {
    let act = Act::at(place, style).of_the_request(mood);
    let is_a_repeat = reason.change == Change::Modified(Modification::Repeated);
    if reason.is_plainly_frozen() {
        let why = match mood {
            _ if !is_a_repeat => "",
            Mood::Refused => ", since another item has the same key",
            Mood::Admitted => ", and another item has the same key",
        };
        return format!("is create-only: {act}{why}");
    }

    let is_modified = matches!(reason.change, Change::Modified(_)) && !is_a_repeat;
    let is_at_the_path = guarded.depth() == place.depth();
    let scalars = place
        .values()
        .filter(|it| it.is_scalar() && is_at_the_path && is_modified);
    if let (Some(_), Some(old), Some(new)) = (&entry.transitions, scalars.old, scalars.new) {
        return refused_transition(old, new, entry, reason, style, mood);
    }

    let circumstance = match reason.change {
        Change::Added(Member::Holder) => " in a new item",
        Change::Removed(Member::Holder) => " by removing its item",
        _ if is_a_repeat => " while another item has the same key",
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
    let remark = if has_no_order(place, reason) {
        ", and these values cannot be ordered"
    } else {
        ""
    };
    format!("is restricted: {act}{circumstance} ({subject} may only {permitted}{remark})")
}

/// What follows the path where one of its values is a `defaultFrom`'s, which the user never wrote there.
pub fn origin_of_value(guarded: &Place<'_>, entry: &CreateOnly, style: &Style<'_>) -> String {
    let id = |value: Option<Node<'_>>| value.map(Node::id);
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

/// `cannot go from "Draft" to "Live"; it may go to "Review" or "Dropped"`.
fn refused_transition(
    old: Node<'_>,
    new: Node<'_>,
    entry: &CreateOnly,
    reason: Reason,
    style: &Style<'_>,
    mood: Mood,
) -> String {
    const MOST_LISTED: usize = 8;
    let (from, to) = (style.value(old), style.value(new));
    let act = match mood {
        Mood::Refused => format!("cannot go from {from} to {to}"),
        Mood::Admitted => format!("goes from {from} to {to} in this request"),
    };
    // Where it may go would tell where it is.
    if style.redacts() {
        return format!("{act}, which is not an allowed transition");
    }
    let mut open: Vec<String> = Vec::new();
    for value in entry.transitions_from(old).flat_map(|it| it.to.iter()) {
        let shown = style.literal(value);
        if open.len() == MOST_LISTED {
            open.push("others".to_owned());
            break;
        } else if !open.contains(&shown) {
            open.push(shown);
        }
    }
    let goes = (!open.is_empty()).then(|| format!("go to {}", one_of(open.into_iter())));
    let moves = reason
        .allowed()
        .filter(|it| matches!(it, Allow::Increase | Allow::Decrease));
    let ways: Vec<String> = goes
        .into_iter()
        .chain(permitted(moves, entry, style))
        .collect();
    match ways.is_empty() {
        true => format!("{act}; no transition from {from} is allowed"),
        false => format!("{act}; it may {}", ways.join(", or ")),
    }
}

/// `increase`, `be set` and so on.
fn permitted(
    words: impl Iterator<Item = Allow>,
    entry: &CreateOnly,
    style: &Style<'_>,
) -> impl Iterator<Item = String> {
    let can_start_again = (entry.allow.iter()).any(|it| matches!(it, Allow::Unset | Allow::Change))
        || entry.transitions.is_some();
    words.map(move |word| {
        let phrase = match (word, &entry.max_step) {
            (Allow::Increase, Some(step)) => return limited_increase(step.root(), entry, style),
            (Allow::Increase, None) => "increase",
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

fn limited_increase(step: Node<'_>, entry: &CreateOnly, style: &Style<'_>) -> String {
    match MaxStep::read(step, entry.compare) {
        Some(MaxStep::Major) => "increase as far as the next major version".to_owned(),
        Some(MaxStep::Minor) => "increase as far as the next minor version".to_owned(),
        _ => format!("increase by at most {} at a time", style.literal(step)),
    }
}

/// Two values with no order may look as if they had moved the right way.
fn has_no_order(place: &Place<'_>, reason: Reason) -> bool {
    let is_ordered = |word| matches!(word, Allow::Increase | Allow::Decrease);
    let is_unordered = matches!(
        reason.change,
        Change::Modified(Modification::Other | Modification::Filled)
    );
    is_unordered && !place.values().is_one_sided() && reason.allowed().any(is_ordered)
}

/// `a`, `a or b`, or `a, b or c`.
fn one_of(choices: impl Iterator<Item = String>) -> String {
    let choices: Vec<String> = choices.collect();
    match choices.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => choices.concat(),
    }
}
