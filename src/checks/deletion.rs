//! `denyDelete`: objects that may not be deleted.

use super::{OnViolation, Task, Violation, ViolationKind};

/// Reports the deletion, unless the object is already terminating.
pub fn check<'a>(context: &Task<'a, '_>, found: &mut OnViolation<'_, 'a>) {
    if !context.request.is_terminating() {
        found(Violation::new(
            &context.root().field,
            ViolationKind::Deleted,
        ));
    }
}
