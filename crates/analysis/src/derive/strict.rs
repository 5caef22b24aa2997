//! `--strict`: a guarded field cannot be removed, and then set to anything by the next request.

use field_guard_apiserver::Schema;
use field_guard_policy::settings::Side;

use crate::crd_translation::schema::is_always_present;
use crate::crd_translation::{
    Assertion, ChangeType, Conjunction, DeniedUpdate, PathPattern, ValueTest,
};

/// Widens a denial so that it cannot be bypassed, and returns the removal that must be denied too, if
/// there is one. Removing a list item or a map value is a change in its own right, and is left to the CRD.
pub fn tighten(denial: &mut DeniedUpdate, root: Schema<'_>) -> Option<DeniedUpdate> {
    let (path, when) = (&denial.path, &denial.when);
    // A field that could be removed and come back with another value would not be guarded.
    denial.ignored.unknown_fields.clear();
    match denial.change {
        ChangeType::Modified => {
            let when = when.without_any(|assertion| {
                sides_read(assertion, path).any(|side| side == Side::Incoming)
                    || exempts_stored_values(assertion, path)
            });
            removal_of(path, when)
        }
        // The CRD lets the field disappear together with its parent.
        ChangeType::Unset | ChangeType::Removed => {
            denial.when = when.without_any(|assertion| {
                required_ancestor(assertion, Side::Incoming, path).is_some()
            });
            None
        }
        // It also lets the field appear together with a parent that an earlier request removed.
        ChangeType::Set | ChangeType::Added => {
            let parent = when
                .iter()
                .filter_map(|assertion| required_ancestor(assertion, Side::Stored, path))
                .max()
                .filter(|parent| !is_always_present(root, parent))?;
            let reads_parent =
                |assertion: &Assertion| sides_read(assertion, parent).next().is_some();
            removal_of(parent, when.without_any(reads_parent))
        }
    }
}

/// Denies unsetting a field. Returns `None` for a list item or a map value.
fn removal_of(path: &PathPattern, when: Conjunction) -> Option<DeniedUpdate> {
    ChangeType::Unset.at(path)?;
    Some(DeniedUpdate::new(path.clone(), ChangeType::Unset, when))
}

/// Returns the ancestor of a path that an assertion requires one of the objects to have.
fn required_ancestor<'a>(
    assertion: &'a Assertion,
    side: Side,
    path: &PathPattern,
) -> Option<&'a PathPattern> {
    let (field, ValueTest::Present | ValueTest::NonEmpty) = assertion.as_test()? else {
        return None;
    };
    (assertion.holds && field.side == side && path.is_below(&field.path)).then_some(&field.path)
}

/// Returns the objects in which an assertion reads a field that overlaps a path.
fn sides_read(assertion: &Assertion, path: &PathPattern) -> impl Iterator<Item = Side> {
    let fields = assertion.fact.fields().into_iter();
    fields.filter_map(|field| field.path.overlaps(path).then_some(field.side))
}

/// Returns whether an assertion lets some values, such as `""`, still be modified. Removing those is
/// denied like removing any other.
fn exempts_stored_values(assertion: &Assertion, path: &PathPattern) -> bool {
    match assertion.as_test() {
        Some((field, ValueTest::Matches(_))) => field.path == *path,
        Some((field, ValueTest::Equal(_))) => field.path == *path && !assertion.holds,
        _ => false,
    }
}
