//! The checks. Each is a pure function from a request and a rule to violations.
//!
//! Violations go to a callback one by one, since a large request can hold a million.

pub mod create_only;
pub mod deletion;
pub mod escape_hatches;
pub mod forbidden;
pub mod ownership;
pub mod references;
mod violation;

use crate::json::Node;
use crate::request::Request;
use crate::settings::{Check, Rule};
use crate::walk::{Cursor, Role, Sides, Spot};

pub use violation::{Clash, Problem, Referent, Unchecked, Violation};

pub type Found<'f, 'a> = dyn FnMut(Violation<'a, '_>) + 'f;

/// The top of the objects, with the paths of one check ready to walk.
fn start<'a>(
    request: &Request<'a>,
    objects: Sides<Node<'a>>,
    rule: &'a Rule,
    check: Check,
) -> Spot<'a> {
    let has_carve_outs = matches!(check, Check::CreateOnly | Check::Ownership);
    let cursors = rule.paths().filter_map(|it| {
        let role = match it.check {
            own if own == check => Role::Entry(it.entry),
            Check::Mutable if has_carve_outs => Role::Mutable,
            _ if it.path.pairs_by_content() => Role::Pairing,
            _ => return None,
        };
        let entry = rule
            .create_only
            .get(it.entry)
            .filter(|_| it.check == Check::CreateOnly);
        let equivalence = entry.map(|entry| entry.equivalence()).unwrap_or_default();
        Some(Cursor::new(it.path, role, equivalence))
    });
    Spot::root(objects, request.scope(), cursors.collect())
}

/// The entry that a cursor's path belongs to, if it is one of the running check's.
fn entry_of<'e, T>(entries: &'e [T], cursor: &Cursor<'_>) -> Option<(usize, &'e T)> {
    match cursor.role {
        Role::Entry(index) => Some((index, entries.get(index)?)),
        Role::Mutable | Role::Pairing => None,
    }
}
