//! `denyDelete`.

use super::{Found, Problem, Task, Violation};

pub fn check<'a>(task: &Task<'a, '_>, found: &mut Found<'_, 'a>) {
    if !task.request.is_terminating() {
        found(Violation::new(&task.root().place, Problem::Deleted));
    }
}
