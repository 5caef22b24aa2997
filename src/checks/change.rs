//! The ways in which a value can change, and which of them a `createOnly` entry allows.

use std::cmp::Ordering;

use crate::settings::{Allow, CreateOnly};

/// What an update does to the value at an entry's path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ValueChange {
    /// It is added with the list item or map key that a wildcard step matches.
    Added(ItemRelation),
    /// It is removed with such an item or key.
    Removed(ItemRelation),
    /// It goes from unset to a value, in any other way.
    Set,
    /// It goes from a value to unset, in any other way.
    Unset,
    /// Both objects have a value, and they differ.
    Modified(Modification),
}

/// How a value relates to the list item or map key that it is added or removed with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ItemRelation {
    /// The value is itself a map's value, as under `labels.*`.
    MapValue,
    /// The value is itself a list's item, as under `hosts[*]`.
    Item,
    /// The value is inside the item, as under `disks[name=*].size`.
    InsideItem,
}

/// How two values differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Modification {
    /// The stored value is `""`, which Go writes for a string that nobody has set.
    FromEmptyString,
    /// A scalar at or under the path grows.
    Increased,
    /// It moves further than the entry's `maxStep` or `maxStepDown`.
    ExceededMaxStep,
    /// A scalar at or under the path shrinks.
    Decreased,
    /// The list gains or loses an item with the same key as another. One of the two overrides the
    /// other.
    DuplicateKey,
    /// Any other difference.
    Other,
}

impl Modification {
    /// Classifies one difference within a modified value, given how the old scalar compares to the
    /// new.
    pub fn refined(self, order: Option<Ordering>) -> Modification {
        match order {
            Some(Ordering::Less) => Modification::Increased,
            Some(Ordering::Greater) => Modification::Decreased,
            Some(Ordering::Equal) | None => self,
        }
    }
}

impl ValueChange {
    /// The `allow` values of which any one permits the change.
    fn permitted_by(self) -> &'static [Allow] {
        use Modification::{
            Decreased, DuplicateKey, ExceededMaxStep, FromEmptyString, Increased, Other,
        };
        match self {
            ValueChange::Added(ItemRelation::MapValue) => &[Allow::Add, Allow::Set],
            ValueChange::Added(ItemRelation::Item | ItemRelation::InsideItem) => &[Allow::Add],
            ValueChange::Removed(ItemRelation::MapValue) => &[Allow::Remove, Allow::Unset],
            ValueChange::Removed(ItemRelation::Item | ItemRelation::InsideItem) => &[Allow::Remove],
            ValueChange::Set => &[Allow::Set],
            ValueChange::Unset => &[Allow::Unset],
            ValueChange::Modified(FromEmptyString) => &[Allow::Set, Allow::Change],
            ValueChange::Modified(Increased) => &[Allow::Increase, Allow::Change],
            ValueChange::Modified(Decreased) => &[Allow::Decrease, Allow::Change],
            ValueChange::Modified(ExceededMaxStep | DuplicateKey | Other) => &[Allow::Change],
        }
    }
}

/// What one entry allows.
#[derive(Clone, Copy)]
pub struct Permissions {
    /// The `allow` values, with a bit for each.
    allowed: u8,
    has_transitions: bool,
}

impl Permissions {
    /// The permissions of an entry.
    pub fn of(entry: &CreateOnly) -> Self {
        let bits = entry.allow.iter().map(|allow| 1 << *allow as u8);
        Permissions {
            allowed: bits.fold(0, |all, bit| all | bit),
            has_transitions: entry.transitions.is_some(),
        }
    }

    /// Checks a change against the entry's `allow`.
    pub fn permits(self, change: ValueChange) -> Result<(), DeniedChange> {
        if change.permitted_by().iter().any(|allow| self.has(*allow)) {
            return Ok(());
        }
        Err(DeniedChange {
            change,
            permissions: self,
        })
    }

    fn has(self, allow: Allow) -> bool {
        self.allowed & 1 << allow as u8 != 0
    }
}

/// A change that an entry does not allow.
#[derive(Clone, Copy)]
pub struct DeniedChange {
    /// The change.
    pub change: ValueChange,
    permissions: Permissions,
}

impl DeniedChange {
    /// What the entry does allow, in the order in which messages list it. Empty if it freezes its
    /// field.
    pub fn allowed(self) -> impl Iterator<Item = Allow> {
        use Allow::{Add, Change, Decrease, Increase, Remove, Set, Unset};
        let all = [Increase, Decrease, Change, Set, Unset, Add, Remove].into_iter();
        all.filter(move |allow| self.permissions.has(*allow))
    }

    /// Whether the entry allows no change at all.
    pub fn is_frozen(self) -> bool {
        self.allowed().next().is_none() && !self.permissions.has_transitions
    }
}
