//! The ways in which a value can change, and which of them an entry permits.

use std::cmp::Ordering;

use crate::settings::{Allow, CreateOnly};

/// What an update does to the value at an entry's path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// It comes with a member that a wildcard step matches.
    Added(Member),
    /// It goes with such a member.
    Removed(Member),
    /// It appears, and not with such a member.
    Set,
    /// It disappears, and not with such a member.
    Unset,
    /// Both objects have one.
    Modified(Modification),
}

/// The member that a value comes or goes with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Member {
    /// The value is itself a map's member, as under `labels.*`.
    MapValue,
    /// The value is itself a list's item, as under `hosts[*]`.
    Item,
    /// The value is inside the member, as under `disks[name=*].size`.
    Holder,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Modification {
    /// The stored value is `""`, which Go writes for a string that nobody has set.
    Filled,
    /// A scalar at or under the path grows.
    Increased,
    /// It grows by more than the entry's `maxStep`.
    Leapt,
    /// A scalar at or under the path shrinks.
    Decreased,
    /// The list gains or loses an item whose key another has. One of the two overrides the other.
    Repeated,
    Other,
}

impl Modification {
    /// One difference within a modified value, given how the old scalar compares to the new.
    pub fn narrowed(self, order: Option<Ordering>) -> Modification {
        match order {
            Some(Ordering::Less) => Modification::Increased,
            Some(Ordering::Greater) => Modification::Decreased,
            Some(Ordering::Equal) | None => self,
        }
    }
}

impl Change {
    /// Any one of these words permits it.
    fn permitted_by(self) -> &'static [Allow] {
        use Modification::{Decreased, Filled, Increased, Leapt, Other, Repeated};
        match self {
            Change::Added(Member::MapValue) => &[Allow::Add, Allow::Set],
            Change::Added(Member::Item | Member::Holder) => &[Allow::Add],
            Change::Removed(Member::MapValue) => &[Allow::Remove, Allow::Unset],
            Change::Removed(Member::Item | Member::Holder) => &[Allow::Remove],
            Change::Set => &[Allow::Set],
            Change::Unset => &[Allow::Unset],
            Change::Modified(Filled) => &[Allow::Set, Allow::Change],
            Change::Modified(Increased) => &[Allow::Increase, Allow::Change],
            Change::Modified(Decreased) => &[Allow::Decrease, Allow::Change],
            Change::Modified(Leapt | Repeated | Other) => &[Allow::Change],
        }
    }
}

/// What one entry permits.
#[derive(Clone, Copy)]
pub struct Permissions {
    allowed: Words,
    has_transitions: bool,
}

impl Permissions {
    pub fn of(entry: &CreateOnly) -> Self {
        Permissions {
            allowed: entry.allow.iter().copied().collect(),
            has_transitions: entry.transitions.is_some(),
        }
    }

    /// Whether the entry's `allow` permits a change.
    pub fn permits(self, change: Change) -> Result<(), Reason> {
        let mut words = change.permitted_by().iter();
        if words.any(|word| self.allowed.contains(*word)) {
            Ok(())
        } else {
            let permissions = self;
            Err(Reason {
                change,
                permissions,
            })
        }
    }
}

/// Why a change is refused.
#[derive(Clone, Copy)]
pub struct Reason {
    pub change: Change,
    permissions: Permissions,
}

impl Reason {
    /// What the entry does permit. Nothing, if it simply freezes its path.
    pub fn allowed(self) -> impl Iterator<Item = Allow> {
        let words = Words::ALL.into_iter();
        words.filter(move |word| self.permissions.allowed.contains(*word))
    }

    pub fn is_plainly_frozen(self) -> bool {
        self.allowed().next().is_none() && !self.permissions.has_transitions
    }
}

/// A set of `allow` words, a bit for each.
#[derive(Clone, Copy)]
struct Words(u8);

impl Words {
    /// In the order in which messages list them.
    const ALL: [Allow; 7] = [
        Allow::Increase,
        Allow::Decrease,
        Allow::Change,
        Allow::Set,
        Allow::Unset,
        Allow::Add,
        Allow::Remove,
    ];

    fn contains(self, word: Allow) -> bool {
        self.0 & 1 << word as u8 != 0
    }
}

impl FromIterator<Allow> for Words {
    fn from_iter<I: IntoIterator<Item = Allow>>(words: I) -> Self {
        let bits = words.into_iter().map(|word| 1 << word as u8);
        Words(bits.fold(0, |all, bit| all | bit))
    }
}
