//! Violations as data. Only `report` turns them into words.

use std::borrow::Cow;

use super::change::DeniedChange;
use crate::glob::Glob;
use crate::lookup::{LookupError, ObjectRef};
use crate::path::Path;
use crate::settings::CreateOnly;
use crate::walk::{Dependencies, ObjectField, Undecided};

/// The callback that a check passes its violations to.
pub type OnViolation<'f, 'a> = dyn FnMut(Violation<'a, '_>) + 'f;

/// Something that a check found wrong with a request.
///
/// `'a` is the lifetime of the objects, and `'p` that of the details, which may be shorter.
pub struct Violation<'a, 'p> {
    /// The field that it is about.
    pub field: ObjectField<'a>,
    /// What is wrong.
    pub kind: ViolationKind<'p>,
    /// The fields whose stored values a revert would restore to fix it. Empty if a revert cannot.
    pub revert_at: &'p [ObjectField<'a>],
    /// The conditions without which this might not be a violation.
    pub dependencies: Dependencies,
}

/// What is wrong in a violation.
pub enum ViolationKind<'p> {
    /// A `createOnly` entry does not allow a change.
    Changed {
        /// The entry.
        entry: &'p CreateOnly,
        /// The change, and what the entry allows.
        reason: DeniedChange,
        /// The depth of the field where the entry's path ends, at or above the violation's field.
        guarded_depth: usize,
    },
    /// An object under `denyDelete` is deleted.
    Deleted,
    /// A `forbidden` field is set or changed.
    Forbidden,
    /// The lookup of a referenced object did not find it.
    UnresolvedReference(&'p ObjectRef, LookupError),
    /// A reference is not looked up.
    UncheckedReference(RawReference<'p>, UncheckedReason),
    /// An escape hatch has a key that it may not have.
    Clash {
        /// The key.
        key: &'p ClashingKey<'p>,
        /// Why it may not be used.
        clash: Clash<'p>,
    },
    /// A protected field is taken from its field manager.
    Takeover {
        /// The manager that owns the field.
        owner: &'p str,
        /// The manager that takes it. `None` if the request empties `managedFields` instead.
        taker: Option<&'p str>,
        /// Whether the request also changes the field's value.
        changes_value: bool,
    },
    /// `managedFields` is emptied while protected fields have owners.
    ManagedFieldsEmptied,
    /// `managedFields` is changed, and cannot be parsed.
    ManagedFieldsMalformed,
}

/// A reference as it is written in the object.
#[derive(Clone, Copy, Default)]
pub struct RawReference<'a> {
    /// The name. Empty if it gives none.
    pub name: &'a str,
    /// The kind, if it gives one.
    pub kind: Option<&'a str>,
    /// The API group, if it gives one.
    pub group: Option<&'a str>,
    /// The namespace, if it gives one.
    pub namespace: Option<&'a str>,
}

/// Why a reference is not looked up.
#[derive(Clone, Copy)]
pub enum UncheckedReason {
    /// The value is neither a name nor a map with a name.
    NotAReference,
    /// Its kind is not among the entry's `targets`.
    NotATarget,
    /// It could mean several of the entry's `targets`.
    AmbiguousKind,
    /// It names another namespace, and `crossNamespace` is off.
    OtherNamespace,
    /// Its name is not valid.
    InvalidName,
    /// Its namespace is not valid.
    InvalidNamespace,
}

/// A key of an escape hatch that clashes.
pub struct ClashingKey<'a> {
    /// The key.
    pub text: Cow<'a, str>,
    /// False if the key may be a value or part of one, which redaction has to hide.
    pub is_a_name: bool,
}

impl<'a> ClashingKey<'a> {
    /// A key that is certainly not a value.
    pub fn name(text: Cow<'a, str>) -> Self {
        ClashingKey {
            text,
            is_a_name: true,
        }
    }
}

/// Why a key of an escape hatch may not be used.
#[derive(Clone, Copy)]
pub enum Clash<'p> {
    /// This glob in `reserved` matches it.
    Reserved(&'p Glob),
    /// It is in `shadows`, and the real field at this path is set.
    Shadows(&'p Path),
    /// Another item has the same key.
    Repeated,
    /// The item's key cannot be read.
    Keyless,
}

impl<'a, 'p> Violation<'a, 'p> {
    /// A violation that cannot be reverted, and depends on no condition.
    pub fn new(field: &ObjectField<'a>, kind: ViolationKind<'p>) -> Self {
        Violation {
            field: field.clone(),
            kind,
            revert_at: &[],
            dependencies: Dependencies::default(),
        }
    }

    /// Sets the field that a revert would restore.
    pub fn reverted_at(self, field: &'p ObjectField<'a>) -> Self {
        let revert_at = std::slice::from_ref(field);
        Violation { revert_at, ..self }
    }

    /// Notes that the violation also depends on these conditions.
    pub fn depending_on(mut self, more: Dependencies) -> Self {
        let own = &mut self.dependencies;
        own.undecided = Undecided::more_severe(own.undecided, more.undecided);
        own.holding = own.holding.or(more.holding);
        self
    }

    /// Whether it is a change to a create-only field that allows no change at all.
    pub fn is_in_frozen_field(&self) -> bool {
        matches!(self.kind, ViolationKind::Changed { reason, .. } if reason.is_frozen())
    }

    /// Whether it might not be a violation if a lookup had not failed.
    pub fn depends_on_failed_lookup(&self) -> bool {
        self.dependencies
            .undecided
            .is_some_and(|undecided| undecided.is_failed_lookup)
            || matches!(
                self.kind,
                ViolationKind::UnresolvedReference(_, LookupError::Failed(_))
            )
    }
}
