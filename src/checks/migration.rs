//! Migrations to server-side apply: takeovers that change no value, because a client rewrites
//! `managedFields` itself.
//!
//! After `kubectl apply --server-side`, kubectl sends a patch that gives its field manager all the
//! fields of whoever applied the object client-side. Flux does the same before it applies. A
//! restore from a backup rewrites `managedFields` too, but gives the fields to managers other than
//! the writer.

use crate::budget::{self, Work};
use crate::managed_fields::{Claim, Entry};
use crate::names::LAST_APPLIED;
use crate::request::Request;

/// The default manager of a client-side apply.
const CLIENT_SIDE_MANAGER: &str = "kubectl-client-side-apply";

/// The migration, if any, that one request makes in `managedFields`.
pub struct Migration<'e> {
    entries: &'e [Entry<'e>],
    /// The request's field manager, if the incoming object lists it with the operation `Apply`.
    writer: Option<&'e str>,
    /// For each entry, whether it is from a client-side apply and `writer` removes it.
    is_dropped: Vec<bool>,
}

impl<'e> Migration<'e> {
    /// Finds the entries that the request migrates.
    pub fn new(request: &Request<'_>, entries: &'e [Entry<'e>]) -> Self {
        let writer = entries
            .iter()
            .filter(|entry| entry.is_apply && entry.written.new.is_some())
            .map(|entry| entry.manager)
            .find(|manager| Some(*manager) == request.field_manager);
        let last_applied = format!("f:{LAST_APPLIED}");
        // kubectl also recognizes a client-side apply by the annotation that its entry owns.
        let annotation = ["fieldsV1", "f:metadata", "f:annotations", &last_applied];
        let is_dropped = entries.iter().map(|entry| {
            let is_removed = writer.is_some() && !entry.is_apply && entry.written.new.is_none();
            let stored = entry.written.old;
            is_removed && stored.is_some_and(|stored| stored.at(annotation).is_some())
        });
        Migration {
            entries,
            writer,
            is_dropped: is_dropped.collect(),
        }
    }

    /// Whether the claim belongs to a client-side apply's entry that the writer removes.
    pub fn drops(&self, claim: &Claim<'_>) -> bool {
        claim.fields.old.is_some() && self.is_dropped.get(claim.entry) == Some(&true)
    }

    /// The managers that get a member through the migration, given that it keeps its value and
    /// loses an owner.
    pub fn new_owners(&self, claims: &[Claim<'_>]) -> Vec<&'e str> {
        budget::spend(Work::Values(4 * claims.len()));
        let entry_of = |claim: &Claim<'_>| self.entries.get(claim.entry);
        let (incoming, given_up): (Vec<&Claim<'_>>, Vec<&Claim<'_>>) =
            claims.iter().partition(|claim| claim.fields.new.is_some());
        if incoming.is_empty() {
            // kubectl removes an entry for another API version without copying its fields. Its next
            // apply would find them unowned.
            let is_dropped = claims.iter().any(|claim| self.drops(claim));
            return self.writer.filter(|_| is_dropped).into_iter().collect();
        }
        // Not every tool that migrates these fields names its manager in the request.
        let was_client_side = given_up
            .into_iter()
            .filter_map(entry_of)
            .any(|entry| entry.manager == CLIENT_SIDE_MANAGER);
        incoming
            .into_iter()
            .filter_map(entry_of)
            .filter(|entry| entry.is_apply)
            .map(|entry| entry.manager)
            .filter(|manager| was_client_side || Some(*manager) == self.writer)
            .collect()
    }
}
