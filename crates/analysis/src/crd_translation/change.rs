//! The kinds of change that an update can make at one path, and the denial of such a change.

use field_guard_policy::settings::Side;
use field_guard_policy::value::Compare;

use super::conjunction::Conjunction;
use super::fact::{Fact, FieldRef};
use super::ignored_differences::IgnoredDifferences;
use super::path::{PathPattern, PatternStep};

/// What an update does to the value at a path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChangeType {
    /// Both objects have a value, and the values differ.
    Modified,
    /// Only the stored object has a value.
    Unset,
    /// Only the incoming object has a value.
    Set,
    /// The value disappears with the list item or map value that the path's last wildcard selects.
    Removed,
    /// The value appears with that list item or map value.
    Added,
}

impl ChangeType {
    /// Every kind of change.
    pub const ALL: [ChangeType; 5] = [
        ChangeType::Modified,
        ChangeType::Unset,
        ChangeType::Set,
        ChangeType::Removed,
        ChangeType::Added,
    ];

    /// Describes the updates that make this change at a path. Returns `None` if it cannot happen there.
    pub fn at(self, path: &PathPattern) -> Option<Conjunction> {
        let member = path.member();
        let only_in = |side: Side, other_has_member: bool| {
            let member_in_other = member.iter().map(|member| {
                FieldRef::new(side, member)
                    .counterpart()
                    .present()
                    .with_outcome(other_has_member)
            });
            let field = FieldRef::new(side, path);
            let values = [field.present(), field.counterpart().absent()];
            Some(Conjunction::of(member_in_other.chain(values)))
        };
        let is_correlatable = path.steps().iter().all(PatternStep::is_correlatable);
        let is_field = is_correlatable && !path.is_member();
        match self {
            ChangeType::Modified if is_correlatable => {
                Some(Conjunction::of([Fact::Changed(path.clone()).holds()]))
            }
            ChangeType::Unset if is_field => only_in(Side::Stored, true),
            ChangeType::Set if is_field => only_in(Side::Incoming, true),
            ChangeType::Removed if member.is_some() => only_in(Side::Stored, false),
            ChangeType::Added if member.is_some() => only_in(Side::Incoming, false),
            _ => None,
        }
    }
}

/// The direction in which a value is modified.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChangeDirection {
    /// Any modification.
    Any,
    /// A decrease.
    Down,
    /// An increase.
    Up,
}

/// A change that a CRD's rule denies, in a form that one `createOnly` entry can express.
#[derive(Clone)]
pub struct DeniedUpdate {
    /// The field that changes.
    pub path: PathPattern,
    /// How it changes.
    pub change: ChangeType,
    /// For a modification, the direction that is denied.
    pub direction: ChangeDirection,
    /// For a modification, how the two values are compared.
    pub compare: Compare,
    /// The conditions under which it is denied. The settings can express each of them, except that the
    /// list is present when one of its items is added or removed.
    pub when: Conjunction,
    /// The differences that must not count as a modification.
    pub ignored: IgnoredDifferences,
}

impl DeniedUpdate {
    /// Denies a change in any direction, with an exact comparison.
    pub fn new(path: PathPattern, change: ChangeType, when: Conjunction) -> DeniedUpdate {
        DeniedUpdate {
            path,
            change,
            direction: ChangeDirection::Any,
            compare: Compare::Exact,
            when,
            ignored: IgnoredDifferences::default(),
        }
    }
}
