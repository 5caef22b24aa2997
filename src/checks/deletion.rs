//! `denyDelete`: objects that may not be deleted.

use super::{CheckContext, OnViolation, Violation, ViolationKind};

/// Reports the deletion, unless the object is already terminating.
pub fn check<'a>(context: &CheckContext<'a, '_>, on_violation: &mut OnViolation<'_, 'a>) {
    if !context.request.is_terminating() {
        let root = context.root();
        on_violation(Violation::new(&root.field, ViolationKind::Deleted));
    }
}
