//! `createOnly`: fields that an update may not change, or only in the ways allowed.

use std::cmp::Ordering;

use super::{Found, Problem, Violation, entry_of, start};
use crate::json::{Document, Node};
use crate::request::{Operation, Request};
use crate::settings::{Allow, Check, CreateOnly, Rule};
use crate::walk::{Cursor, Spot};

pub fn check<'a>(request: &Request<'a>, rule: &'a Rule, found: &mut Found<'_, 'a>) {
    if request.operation == Operation::Update && !rule.create_only.is_empty() {
        let root = start(request, request.objects, rule, Check::CreateOnly);
        visit(&root, &rule.create_only, false, found);
    }
}

/// Finds the spots where an entry decides. `is_covered` says that one covers this spot from above.
fn visit<'a>(
    spot: &Spot<'a>,
    entries: &'a [CreateOnly],
    is_covered: bool,
    found: &mut Found<'_, 'a>,
) {
    let decisive = spot.decisive();
    let entry = decisive.and_then(|cursor| Some((cursor, entry_of(entries, cursor)?.1)));
    let is_covered = is_covered && decisive.is_none() && !spot.needs_naming();
    // A list item that comes or goes is judged once, by the entry at or above it if there is one.
    if (spot.is_lone_item && is_covered) || spot.place.values().are_spelt_alike() {
        return;
    }
    if let Some(twin) = spot.twin {
        if is_guarded_repeat(spot, twin, entries) {
            found(Violation::new(&spot.place, Problem::RepeatedItem).undone_at(&spot.place));
        }
        return;
    }
    if let Some((cursor, entry)) = entry {
        judge(spot, cursor, entry, found);
        if spot.is_lone_item {
            return;
        }
    }
    let is_covered = is_covered || entry.is_some();
    spot.follow_paths(&mut |child| visit(child, entries, is_covered, found));
}

/// An item with a repeated key overrides its twin, so a guarded value in either one is at stake.
fn is_guarded_repeat<'a>(spot: &Spot<'a>, twin: Node<'a>, entries: &[CreateOnly]) -> bool {
    let entry_at = |spot: &Spot<'a>| Some(entry_of(entries, spot.decisive()?)?.1);
    let refuses_change =
        |spot: &Spot<'a>| entry_at(spot).is_some_and(|it| !it.allows(Allow::Change));
    if entry_at(spot).is_some() {
        return refuses_change(spot);
    }
    let mut is_guarded = false;
    for item in [spot.place.values().latest(), Some(twin)] {
        spot.holding(None, item)
            .select(&mut |inner| is_guarded |= refuses_change(inner));
    }
    is_guarded
}

fn judge<'a>(
    spot: &Spot<'a>,
    cursor: &Cursor<'a>,
    entry: &'a CreateOnly,
    found: &mut Found<'_, 'a>,
) {
    let equivalence = entry.equivalence();
    let is_set = |value: &Node<'a>| spot.counts_as_set(Some(*value), equivalence);
    let values = spot
        .place
        .values()
        .and_then(|value| Some(value).filter(is_set));
    if values.latest().is_none() {
        return;
    }
    let is_map_member = cursor.took_wildcard && !spot.place.is_item();
    let default = entry
        .default
        .as_ref()
        .filter(|_| !cursor.in_lone_member)
        .map(Document::root);

    let (old, new) = (values.old.or(default), values.new.or(default));
    let is_permitted = match (old, new) {
        (None, _) if cursor.in_lone_member => {
            entry.allows(Allow::Add) || (is_map_member && entry.allows(Allow::Set))
        }
        (_, None) if cursor.in_lone_member => {
            entry.allows(Allow::Remove) || (is_map_member && entry.allows(Allow::Unset))
        }
        (None, _) => entry.allows(Allow::Set),
        (_, None) => entry.allows(Allow::Unset),
        (Some(old), Some(_)) => {
            entry.allows(Allow::Change) || (old.text() == Some("") && entry.allows(Allow::Set))
        }
    };
    if is_permitted {
        return;
    }

    let defaulted = (default.is_some() && values.is_one_sided()).then(|| spot.holding(old, new));
    defaulted
        .as_ref()
        .unwrap_or(spot)
        .differences(equivalence, |place, order| {
            let is_permitted = match order {
                Some(Ordering::Less) => entry.allows(Allow::Increase),
                Some(Ordering::Greater) => entry.allows(Allow::Decrease),
                _ => false,
            };
            if !is_permitted {
                // A place inside the default is in neither object.
                let undo = if defaulted.is_some() {
                    &spot.place
                } else {
                    place
                };
                found(Violation::new(place, Problem::Changed(&entry.allow, order)).undone_at(undo));
            }
        });
}
