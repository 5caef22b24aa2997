//! The checks. Each is a function from a request and some entries to violations.
//!
//! When a check runs and what it reads is declared in `settings/check.rs`. Violations are passed to
//! a callback one by one, since a large request can have a million.

mod change;
pub mod condition;
mod context;
mod create_only;
mod deletion;
mod escape_hatches;
mod forbidden;
mod member_key;
mod migration;
mod operand;
mod ownership;
mod references;
pub mod synthetic_object;
mod violation;

use crate::settings::Check;

pub(crate) use change::{DeniedChange, ItemRelation, Modification, ValueChange};
pub use condition::LookupMode;
pub(crate) use condition::{
    Explain, Explanation, ListMatches, UndecidedCondition, UndecidedReason,
};
pub use context::{CheckContext, Enforcement};
pub use ownership::{KUBECTL_MANAGERS, PLACEHOLDER_MANAGERS};
pub(crate) use violation::{
    Clash, ClashingKey, OnViolation, RawReference, UncheckedReason, Violation, ViolationKind,
};

impl<'a> CheckContext<'a, '_> {
    /// Runs the check, and reports the violations that have this enforcement.
    pub fn run(&self, enforcement: Enforcement, on_violation: &mut OnViolation<'_, 'a>) {
        match self.check {
            Check::CreateOnly(entries) => create_only::check(self, entries, on_violation),
            Check::DenyDelete => deletion::check(self, on_violation),
            Check::References(entries) => {
                references::check(self, entries, enforcement, on_violation)
            }
            Check::EscapeHatches(entries) => escape_hatches::check(self, entries, on_violation),
            Check::Forbidden(_) => forbidden::check(self, on_violation),
            Check::Ownership(entries) => ownership::check(self, entries, on_violation),
        }
    }

    /// Whether an entry treats an unset replica count differently from 0. The context must be for a
    /// synthetic object that holds only the count, at this `depth`.
    pub fn distinguishes_unset_from_zero(&self, depth: usize) -> bool {
        match self.check {
            Check::CreateOnly(entries) => {
                create_only::distinguishes_unset_from_zero(&self.incoming(), entries, depth)
            }
            Check::DenyDelete
            | Check::References(_)
            | Check::EscapeHatches(_)
            | Check::Forbidden(_)
            | Check::Ownership(_) => false,
        }
    }
}
