//! What an update can do at one place.

use super::case::Case;
use super::fact::{Claim, Fact, Side, Test};
use super::place::{Place, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// Both objects have a value, and they differ.
    Modified,
    Unset,
    Set,
    /// The value goes with the member that the place's last wildcard step matches.
    Removed,
    Added,
}

impl Change {
    pub const ALL: [Change; 5] = [
        Change::Modified,
        Change::Unset,
        Change::Set,
        Change::Removed,
        Change::Added,
    ];

    /// The updates that make it at a place. `None` if the place has no such change.
    pub fn at(self, place: &Place) -> Option<Case> {
        let member = place.member();
        let only_in = |side: Side, has_member: bool| {
            let other_member = member.iter().map(|it| Claim {
                holds: has_member,
                ..side.other().at(it).is(Test::Present)
            });
            let own = side.at(place);
            let values = [
                own.is(Test::Present),
                own.counterpart().is_not(Test::Present),
            ];
            Case::of(other_member.chain(values))
        };
        let is_in_both = place.steps().iter().all(Step::has_identity);
        match self {
            Change::Modified if is_in_both => {
                Some(Case::of([Fact::Differs(place.clone()).holds()]))
            }
            Change::Unset if is_in_both && !place.is_member() => Some(only_in(Side::Stored, true)),
            Change::Set if is_in_both && !place.is_member() => Some(only_in(Side::Incoming, true)),
            Change::Removed if member.is_some() => Some(only_in(Side::Stored, false)),
            Change::Added if member.is_some() => Some(only_in(Side::Incoming, false)),
            _ => None,
        }
    }
}

/// Which of the modifications of a value are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Any,
    Down,
    Up,
}
