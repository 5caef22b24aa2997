//! The words for what a request does to a value, and for what an entry would have permitted.

use super::shown::Style;
use crate::checks::create_only::{Change, Member, Modification, Reason};
use crate::settings::Allow;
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
    pub fn at(place: &Place<'_>, style: &Style) -> Act {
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
    reason: Reason,
    style: &Style,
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

    let circumstance = match reason.change {
        Change::Added(Member::Holder) => " in a new member",
        Change::Removed(Member::Holder) => " with its member",
        _ if is_a_repeat => " beside an item of the same key",
        _ => "",
    };
    let subject = match guarded.depth() == place.depth() {
        true => "it".to_owned(),
        false => style.path(guarded),
    };
    let permitted = permitted(reason);
    let remark = match has_no_order(place, reason) {
        true => ", and these have no order",
        false => "",
    };
    let sentence =
        format!("is restricted: {act}{circumstance} ({subject} may only {permitted}{remark})");
    match mood {
        Mood::Admitted => sentence,
        Mood::Refused => {
            let missing = one_of(reason.missing().map(|it| format!("\"{}\"", it.word())));
            format!("{sentence}, which needs {missing} in allow")
        }
    }
}

/// `increase or be set`.
fn permitted(reason: Reason) -> String {
    let can_start_again = reason
        .allowed()
        .any(|it| matches!(it, Allow::Unset | Allow::Change));
    one_of(reason.allowed().map(|word| {
        let phrase = match word {
            Allow::Increase => "increase",
            Allow::Decrease => "decrease",
            Allow::Change => "change its value",
            Allow::Set if can_start_again => "be set",
            Allow::Set => "be set once",
            Allow::Unset => "be unset",
            Allow::Add => "be added",
            Allow::Remove => "be removed",
        };
        phrase.to_owned()
    }))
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
