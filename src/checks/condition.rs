//! Evaluates the conditions of a `when`.

use crate::json::Node;
use crate::settings::{Condition, Source};
use crate::walk::{Sides, select_values};

/// Whether a condition holds, with its path read from these values: a request's objects, or what
/// they hold at any one place. A value that only one side has is read there, whatever `from` says.
pub fn holds(condition: &Condition, values: Sides<Node<'_>>) -> bool {
    let Condition {
        path,
        from,
        predicate,
    } = condition;
    let start = match from {
        Source::Stored => values.old.or(values.new),
        Source::Incoming => values.latest(),
    };
    // A DELETE may come without its object, and what cannot be ruled out is guarded.
    start.is_none_or(|start| predicate.holds(|visit| select_values(start, path, visit)))
}
