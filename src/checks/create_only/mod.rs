//! `createOnly`: fields that an update may not change, or only in the ways allowed.
//!
//! This file finds what changes where an entry decides. `change.rs` says whether that is permitted.

mod change;

use super::{Found, Problem, Task, Violation};
use crate::json::{Node, Tokens};
use crate::settings::{Check, CreateOnly};
use crate::value::Equivalence;
use crate::walk::{Arrival, Place, Sides, Spot};

pub use change::{Change, Member, Modification, Permissions, Reason};

pub fn check<'a>(task: &Task<'a>, entries: &'a [CreateOnly], found: &mut Found<'_, 'a>) {
    let mut walk = Walk {
        guards: entries.iter().map(Guard::of).collect(),
        last_namesake: None,
        found,
    };
    walk.visit(&task.root(), Above::Nothing);
}

/// Whether the entry that decides the one value of a stand-in tells an unset value from 0. `depth`
/// is that of the value.
pub fn tells_unset_from_zero(task: &Task<'_>, depth: usize) -> bool {
    let Check::CreateOnly(entries) = task.check else {
        return false;
    };
    let mut does = false;
    task.incoming().select(&mut |spot| {
        let entry = spot.decisive().and_then(|it| entries.get(it.entry()?));
        if let Some(entry) = entry.filter(|_| spot.place.depth() == depth) {
            let allows_set = Permissions::of(entry).permits(Change::Set).is_ok();
            does = allows_set || entry.default.is_some();
        }
    });
    does
}

/// An entry, ready to judge.
#[derive(Clone, Copy)]
struct Guard<'a> {
    permissions: Permissions,
    equivalence: Equivalence,
    default: Option<Node<'a>>,
}

impl<'a> Guard<'a> {
    fn of(entry: &'a CreateOnly) -> Self {
        Guard {
            permissions: Permissions::of(entry),
            equivalence: entry.facts().equivalence,
            default: entry.default.as_ref().map(Tokens::root),
        }
    }
}

/// What the nearest path that ends above a spot makes of it.
#[derive(Clone, Copy, PartialEq)]
enum Above {
    /// An entry judges it as a part of a larger value.
    Entry,
    /// There is no such path, or it is a `mutable` one.
    Nothing,
}

struct Walk<'w, 'f, 'a> {
    guards: Vec<Guard<'a>>,
    /// Thousands of items may repeat one key, and their namesake is searched once for them all.
    last_namesake: Option<Namesake>,
    found: &'w mut Found<'f, 'a>,
}

#[derive(Clone, Copy)]
struct Namesake {
    id: usize,
    refusal: Option<Reason>,
}

impl<'a> Walk<'_, '_, 'a> {
    /// Finds the spots, at or under this one, where an entry decides.
    fn visit(&mut self, spot: &Spot<'a, '_>, above: Above) {
        let decisive = spot.decisive();
        let is_part_of_an_entry_above =
            above == Above::Entry && decisive.is_none() && !spot.must_be_named;

        // An item that comes or goes is judged once: by the entry at or above it, if there is one.
        if spot.is_unpaired_item && is_part_of_an_entry_above {
            return;
        }
        if let Some(namesake) = spot.namesake {
            return self.judge_repeat(spot, namesake);
        }
        let guard = self.guard_of(decisive);
        if let (Some(arrival), Some(guard)) = (decisive, guard) {
            self.judge(spot, arrival, guard);
            if spot.is_unpaired_item {
                return;
            }
        }
        let above_children = match guard.is_some() || is_part_of_an_entry_above {
            true => Above::Entry,
            false => Above::Nothing,
        };
        spot.follow_changes(&mut |child| self.visit(child, above_children));
    }

    fn guard_of(&self, arrival: Option<Arrival>) -> Option<Guard<'a>> {
        self.guards.get(arrival?.entry()?).copied()
    }

    // Kept apart from `visit`, whose frame is on the stack once for each level.
    #[inline(never)]
    fn judge(&mut self, spot: &Spot<'a, '_>, arrival: Arrival, guard: Guard<'a>) {
        let is_set = |value: &Node<'a>| spot.counts_as_set(*value, guard.equivalence);
        let values = spot.place.values().filter(is_set);
        let member = member_that_comes_or_goes(&spot.place, arrival);
        // A default stands in for a value, not for a whole member that one object lacks.
        let default = guard
            .default
            .filter(|_| values.is_one_sided() && member.is_none());
        let (old, new) = (values.old.or(default), values.new.or(default));

        let Some(change) = change_between(Sides::of(old, new), member) else {
            return;
        };
        if guard.permissions.permits(change).is_ok() {
            return;
        }
        let defaulted = default.map(|_| spot.holding(old, new));
        let compared = defaulted.as_ref().unwrap_or(spot);
        compared.differences(guard.equivalence, |place, order| {
            let difference = match change {
                Change::Modified(whole) => Change::Modified(whole.narrowed(order)),
                _ => change,
            };
            if let Err(reason) = guard.permissions.permits(difference) {
                // A place inside the default is in neither object.
                let undo = if default.is_some() {
                    &spot.place
                } else {
                    place
                };
                self.report(place, &spot.place, reason, undo);
            }
        });
    }

    /// An item with a repeated key overrides its namesake, so a guarded value in either is at stake.
    #[inline(never)]
    fn judge_repeat(&mut self, spot: &Spot<'a, '_>, namesake: Node<'a>) {
        let refusal = match self.guard_of(spot.decisive()) {
            Some(guard) => refusal_of_repeat(guard),
            None => (spot.place.values().latest())
                .and_then(|item| self.refusal_within(spot, item))
                .or_else(|| self.refusal_within_namesake(spot, namesake)),
        };
        if let Some(reason) = refusal {
            self.report(&spot.place, &spot.place, reason, &spot.place);
        }
    }

    fn refusal_within_namesake(&mut self, spot: &Spot<'a, '_>, item: Node<'a>) -> Option<Reason> {
        let known = self.last_namesake.filter(|it| it.id == item.id());
        let namesake = known.unwrap_or_else(|| Namesake {
            id: item.id(),
            refusal: self.refusal_within(spot, item),
        });
        self.last_namesake.insert(namesake).refusal
    }

    /// The first entry that guards a value in the item against a repeat.
    fn refusal_within(&self, spot: &Spot<'a, '_>, item: Node<'a>) -> Option<Reason> {
        let mut refusal = None;
        spot.holding(None, Some(item)).select(&mut |inner| {
            refusal = refusal.or_else(|| refusal_of_repeat(self.guard_of(inner.decisive())?));
        });
        refusal
    }

    fn report(&mut self, place: &Place<'a>, guarded: &Place<'a>, reason: Reason, undo: &Place<'a>) {
        let problem = Problem::Changed {
            reason,
            guarded_depth: guarded.depth(),
        };
        (self.found)(Violation::new(place, problem).undone_at(undo));
    }
}

fn refusal_of_repeat(guard: Guard<'_>) -> Option<Reason> {
    let repeat = Change::Modified(Modification::Repeated);
    guard.permissions.permits(repeat).err()
}

/// The member that a path's last wildcard step matched, if only one of the objects has it.
fn member_that_comes_or_goes(place: &Place<'_>, arrival: Arrival) -> Option<Member> {
    let member = place.at_depth(arrival.wildcard_depth?)?;
    let kind = match member.depth() == place.depth() {
        true if member.is_item() => Member::Item,
        true => Member::MapValue,
        false => Member::Holder,
    };
    member.values().is_one_sided().then_some(kind)
}

/// What happens to the value as a whole. Two values that are equal count as modified in no place.
fn change_between(values: Sides<Node<'_>>, member: Option<Member>) -> Option<Change> {
    Some(match (values.old, values.new) {
        (None, None) => return None,
        (None, Some(_)) => member.map_or(Change::Set, Change::Added),
        (Some(_), None) => member.map_or(Change::Unset, Change::Removed),
        (Some(old), Some(_)) if old.text() == Some("") => Change::Modified(Modification::Filled),
        (Some(_), Some(_)) => Change::Modified(Modification::Other),
    })
}
