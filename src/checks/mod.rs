//! The checks. Each is a function from a request and some entries to violations.
//!
//! When a check runs and what it reads is in `settings/facts.rs`. Violations go to a callback one by
//! one, since a large request can hold a million.

pub mod condition;
pub mod create_only;
mod deletion;
mod escape_hatches;
mod forbidden;
mod ownership;
mod references;
pub mod stand_in;
mod violation;

use crate::budget::{self, Work};
use crate::lookup::Lookups;
use crate::request::Request;
use crate::settings::{Check, EntryFacts, Rule};
use crate::walk::{PathList, Paths, Role, Sides, Spot};

pub use escape_hatches::ClashingKey;
pub use ownership::KUBECTL;
pub use violation::{Clash, Problem, Referent, Unchecked, Violation};

pub type Found<'f, 'a> = dyn FnMut(Violation<'a, '_>) + 'f;

/// Which of a check's entries to run.
#[derive(Clone, Copy, PartialEq)]
pub enum Weight {
    /// Those whose violations get the request's action.
    Binding,
    /// Those that only warn.
    Advisory,
}

impl Weight {
    pub fn of(entry: &EntryFacts<'_>) -> Weight {
        match entry.only_warns {
            true => Weight::Advisory,
            false => Weight::Binding,
        }
    }
}

/// One check of one rule on one request, with the rule's paths as that check sees them.
pub struct Task<'a> {
    request: Request<'a>,
    check: Check<'a>,
    paths: Paths<'a>,
}

impl<'a> Task<'a> {
    pub fn new(request: &Request<'a>, rule: &'a Rule, check: Check<'a>) -> Self {
        let mut paths = PathList::default();
        rule.for_each_path(|it| {
            budget::spend(Work::Values(2 + it.path.steps().len()));
            let role = match it.check {
                Some(own) if own.is(check) => Role::Entry(it.entry),
                None if check.facts().yields_to_mutable => Role::CarveOut,
                _ if it.path.pairs_by_content() => Role::PairingOnly,
                _ => return,
            };
            paths.add(it.path, role, it.equivalence);
        });
        Task {
            request: *request,
            check,
            paths: paths.ready(),
        }
    }

    pub fn run(&self, weight: Weight, lookups: &mut Lookups<'_>, found: &mut Found<'_, 'a>) {
        match self.check {
            Check::CreateOnly(entries) => create_only::check(self, entries, found),
            Check::DenyDelete => deletion::check(self, found),
            Check::References(entries) => references::check(self, entries, weight, lookups, found),
            Check::EscapeHatches(entries) => escape_hatches::check(self, entries, found),
            Check::Forbidden(_) => forbidden::check(self, found),
            Check::Ownership(entries) => ownership::check(self, entries, found),
        }
    }

    /// The top of both objects.
    fn root(&self) -> Spot<'a, '_> {
        Spot::root(self.request.objects, self.request.scope(), &self.paths)
    }

    /// The top of the incoming object alone.
    fn incoming(&self) -> Spot<'a, '_> {
        let objects = Sides::of(None, self.request.objects.new);
        Spot::root(objects, self.request.scope(), &self.paths)
    }

    /// The top of the stored object, as if it were the incoming one.
    fn stored(&self) -> Spot<'a, '_> {
        let objects = Sides::of(None, self.request.objects.old);
        Spot::root(objects, self.request.scope(), &self.paths)
    }
}
