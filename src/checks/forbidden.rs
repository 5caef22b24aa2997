//! `forbidden`: fields that may not be set or changed.

use super::{CheckContext, OnViolation, Violation, ViolationKind};
use crate::json::JsonRef;
use crate::value::Equivalence;
use crate::walk::{Dependencies, Visibility, WalkNode};

/// Reports each forbidden field that the request sets or changes.
pub fn check<'a>(context: &CheckContext<'a, '_>, on_violation: &mut OnViolation<'_, 'a>) {
    visit(&context.root(), on_violation);
}

/// Reports the violations at and under a node.
fn visit<'a>(node: &WalkNode<'a, '_>, on_violation: &mut OnViolation<'_, 'a>) {
    let Some(incoming) = node.field.values().new else {
        return;
    };
    let exact = Equivalence::default();
    let is_certain = node.best_match().is_some();
    let is_violated = node.candidates().next().is_some()
        && node.counts_as_set(incoming, exact)
        && node.differs(exact);
    if is_violated {
        let mut dependencies = node.dependencies();
        dependencies.undecided = dependencies.undecided.filter(|_| !is_certain);
        report(node, dependencies, on_violation);
    }
    if !(is_violated && is_certain) {
        node.follow_changes(&mut |child| visit(child, on_violation));
    }
}

/// Reports the whole value, or only its differences if the message would otherwise show fields that
/// are out of scope.
fn report<'a>(
    node: &WalkNode<'a, '_>,
    dependencies: Dependencies,
    on_violation: &mut OnViolation<'_, 'a>,
) {
    let mut report_at = |node: &WalkNode<'a, '_>| {
        on_violation(
            Violation::new(&node.field, ViolationKind::Forbidden).depending_on(dependencies),
        );
    };
    let mut members = node.field.values().into_iter().flat_map(JsonRef::members);
    if members.all(|(key, _)| node.visibility_of(key) == Visibility::Open) {
        report_at(node);
    } else {
        node.differences(Equivalence::default(), |part, _| report_at(part));
    }
}
