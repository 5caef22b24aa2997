//! `ownership`: fields that one field manager may not take from another.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::migration::Migration;
use super::{CheckContext, OnViolation, Violation, ViolationKind};
use crate::budget::{self, Work};
use crate::glob::{Globs, matches_or_unset};
use crate::managed_fields::{
    self as fields, Alias, Claim, Entry, MalformedManagedFields, ManagedFields, MemberName,
    Members, ValueFinder,
};
use crate::request::Request;
use crate::settings::Ownership;
use crate::value::Equivalence;
use crate::walk::{Descend, ObjectField, OldNew, Scope, Undecided, WalkNode, are_equal};

/// The field manager names that kubectl uses, which count as one manager.
pub const KUBECTL_MANAGERS: [&str; 3] = [
    "kubectl",
    "kubectl-client-side-apply",
    "kubectl-last-applied",
];
/// The API server's placeholders for unknown managers. They never count as owners.
pub const PLACEHOLDER_MANAGERS: [&str; 2] = ["ancient-changes", "before-first-apply"];

/// Reports each protected field that the request takes from its owner.
pub fn check<'a>(
    context: &CheckContext<'a, '_>,
    entries: &'a [Ownership],
    on_violation: &mut OnViolation<'_, 'a>,
) {
    let Some(texts) = fields::changed_texts(context.request.objects) else {
        return;
    };
    let root = context.root();
    let field = root.field.at(&fields::KEYS);
    let is_only_reformatted = || {
        ManagedFields::parse(texts)
            .is_ok_and(|managed| are_equal(managed.lists(), Scope::Everything))
    };
    match takeovers(&root, texts, entries, &context.request, on_violation) {
        Ok(Orphans::None) => {}
        Ok(Orphans::Some(undecided)) => {
            let violation = Violation::new(&field, ViolationKind::ManagedFieldsEmptied);
            on_violation(violation.reverted_at(&field).depending_on(undecided.into()));
        }
        // A request is never denied for a `managedFields` that it does not change, however odd that
        // is.
        Err(MalformedManagedFields) if is_only_reformatted() => {}
        Err(MalformedManagedFields) => {
            let kind = ViolationKind::ManagedFieldsMalformed;
            on_violation(Violation::new(&field, kind));
        }
    }
}

/// Whether protected fields lose their owners because the request empties `managedFields`.
enum Orphans {
    None,
    /// Has an undecided condition, unless one of the fields is certainly protected.
    Some(Option<Undecided>),
}

/// Reports the takeovers. `texts` is the raw JSON of each object's `managedFields`.
fn takeovers<'a>(
    root: &WalkNode<'a, '_>,
    texts: OldNew<&'a str>,
    guards: &'a [Ownership],
    request: &Request<'_>,
    on_violation: &mut OnViolation<'_, 'a>,
) -> Result<Orphans, MalformedManagedFields> {
    let managed = ManagedFields::parse(texts)?;
    let entries = managed.entries()?;
    let claims = fields::root_claims(&entries);
    let claims_nothing = |claim: &Claim<'_>| {
        let incoming = claim.fields.new;
        incoming.is_none_or(|set| set.is_map() && fields::is_empty_set(set))
    };
    let mut walk = OwnershipWalk {
        guards,
        entries: &entries,
        alias: request.alias(),
        migration: Migration::new(request, &entries),
        root: &root.field,
        changes_only_owners: OnceCell::new(),
        is_emptied: claims.iter().all(claims_nothing),
        orphans: Orphans::None,
        on_violation,
    };
    walk.visit_container(root, &MemberName::Itself, &claims, &[])?;
    Ok(walk.orphans)
}

/// A walk over the members of `managedFields`, alongside the objects.
struct OwnershipWalk<'w, 'f, 'a> {
    guards: &'a [Ownership],
    entries: &'w [Entry<'w>],
    alias: Option<Alias>,
    migration: Migration<'w>,
    root: &'w ObjectField<'a>,
    changes_only_owners: OnceCell<bool>,
    is_emptied: bool,
    orphans: Orphans,
    on_violation: &'w mut OnViolation<'f, 'a>,
}

/// How the owners of one member change.
struct OwnerChange<'h, 'a> {
    field: &'h ObjectField<'a>,
    is_unchanged: bool,
    owners: Vec<&'h str>,
    takers: Vec<&'h str>,
    an_owner_lost_it: bool,
    /// Whether the takers got it through a [`Migration`], so that no owner gave it up.
    is_migrated: bool,
}

impl<'w, 'a> OwnershipWalk<'w, '_, 'a> {
    /// Visits the members under a map or list.
    fn visit_container(
        &mut self,
        node: &WalkNode<'a, '_>,
        name: &MemberName<'_>,
        claims: &[Claim<'_>],
        guards: &[&'a Ownership],
    ) -> Result<(), MalformedManagedFields> {
        if !self.may_be_taken(claims) {
            return Ok(());
        }
        let values = node.field.values();
        let (mut old, mut new) = (ValueFinder::new(values.old), ValueFinder::new(values.new));
        let descend = if guards.is_empty() {
            Descend::AlongPaths
        } else {
            Descend::Everywhere
        };
        let mut members = Members::of(claims)?;
        if let Some(alias) = self.alias.filter(|_| node.field.depth() == 0) {
            members.resolve(alias);
        }
        for member in members.iter() {
            if !self.may_be_taken(&member.claims) {
                continue;
            }
            let items = OldNew::of(old.find(&member.name)?, new.find(&member.name)?);
            let child = match &member.name {
                MemberName::Itself | MemberName::Unknown(_) => None,
                MemberName::Field(field) if name.is_key_field(field) => None,
                MemberName::Field(field) => {
                    let field_values = items.map(|item| item.value);
                    new.key(field)
                        .and_then(|key| node.child_field(descend, key, field_values))
                }
                item => {
                    // Messages name the item by the rule's own key, unless the rule pairs by
                    // position.
                    let pairing = node.pairing().unwrap_or_else(|| item.pairing());
                    node.child_item(descend, items, &pairing)
                }
            };
            // Removing a field is not a takeover.
            let Some(child) = child.filter(|child| child.field.values().new.is_some()) else {
                continue;
            };
            let guards = self.guards_at(&child, guards);
            if guards.is_empty() && !child.has_paths_below() {
                continue;
            }
            if fields::is_atomic(&member.claims) {
                self.check_atomic(&child, &member.claims, &guards);
            } else {
                self.visit_container(&child, &member.name, &member.claims, &guards)?;
            }
        }
        Ok(())
    }

    /// Whether any entry claims something new. This is false nearly everywhere.
    fn may_be_taken(&self, claims: &[Claim<'_>]) -> bool {
        budget::spend(Work::Values(claims.len()));
        self.is_emptied
            || claims
                .iter()
                .any(|claim| claim.fields.new.is_some() && !claim.fields.are_identical())
            || claims.iter().any(|claim| self.migration.drops(claim))
    }

    /// The most specific entries at or above a node. Empty under a `mutable` path.
    fn guards_at(&self, node: &WalkNode<'a, '_>, above: &[&'a Ownership]) -> Vec<&'a Ownership> {
        budget::spend(Work::Values(10 + 2 * above.len()));
        let mut guards = Vec::new();
        if node.candidates().next().is_some() {
            let entries = node.most_specific_entries().into_iter();
            guards.extend(entries.filter_map(|index| self.guards.get(index)));
        }
        if node.best_match().is_none() && !node.must_be_named {
            guards.extend(above);
        }
        guards
    }

    /// Checks an atomic member, whose owners own everything under it.
    fn check_atomic(
        &mut self,
        node: &WalkNode<'a, '_>,
        claims: &[Claim<'_>],
        guards: &[&'a Ownership],
    ) {
        let before = self.managers(claims.iter().filter(|claim| claim.fields.old.is_some()));
        let now = self.managers(claims.iter().filter(|claim| claim.fields.new.is_some()));
        let takers = now
            .iter()
            .filter(|(manager, _)| !before.contains_key(*manager));
        let takers: Vec<&str> = takers.map(|(_, name)| *name).collect();
        let an_owner_lost_it = before.keys().any(|manager| !now.contains_key(manager));
        let mut migrated_to = Vec::new();
        if an_owner_lost_it {
            migrated_to = self.migration.new_owners(claims);
            migrated_to.retain(|name| !before.contains_key(canonical_manager(name)));
        }
        if before.is_empty() || (takers.is_empty() && migrated_to.is_empty() && !self.is_emptied) {
            return;
        }
        let is_unchanged = are_equal(node.field.values(), Scope::Everything);
        let is_migrated = is_unchanged && !migrated_to.is_empty();
        let change = OwnerChange {
            field: &node.field,
            is_unchanged,
            owners: before.values().copied().collect(),
            takers: if is_migrated { migrated_to } else { takers },
            an_owner_lost_it,
            is_migrated,
        };
        self.check_part(node, &change, guards);
    }

    /// The managers of some claims, each with the name that it used.
    fn managers<'c>(
        &self,
        claims: impl Iterator<Item = &'c Claim<'c>>,
    ) -> BTreeMap<&'w str, &'w str> {
        let names = claims.filter_map(|claim| Some(self.entries.get(claim.entry)?.manager));
        let mut managers = BTreeMap::new();
        for name in names.filter(|name| !PLACEHOLDER_MANAGERS.contains(name)) {
            let (among, bytes) = (managers.len(), name.len());
            budget::spend(Work::Search { among, bytes });
            budget::spend(Work::Allocation);
            managers.entry(canonical_manager(name)).or_insert(name);
        }
        managers
    }

    /// Checks the part of an atomic member that `guards` protect, and then the parts with entries
    /// of their own.
    fn check_part(
        &mut self,
        node: &WalkNode<'a, '_>,
        change: &OwnerChange<'_, 'a>,
        guards: &[&'a Ownership],
    ) {
        let exact = Equivalence::default();
        let parties = guards.iter().find_map(|guard| {
            let owner = first_selected(&guard.owned_by, &change.owners)?;
            let taker = first_selected(&guard.taken_by, &change.takers);
            (taker.is_some() || self.is_emptied).then_some((owner, taker))
        });
        if let Some((owner, taker)) = parties
            && let Some(incoming) = node.field.values().new
            && node.counts_as_set(incoming, exact)
        {
            if self.is_emptied && !matches!(self.orphans, Orphans::Some(None)) {
                self.orphans = Orphans::Some(node.undecided());
            }
            let revert_of_migration = change.is_migrated.then(|| self.revert_of_migration(change));
            let mut report =
                |part: &WalkNode<'a, '_>, revert_at: &ObjectField<'a>, changes_value| {
                    let kind = ViolationKind::Takeover {
                        owner,
                        taker,
                        changes_value,
                    };
                    let violation = Violation::new(&part.field, kind).reverted_at(revert_at);
                    (self.on_violation)(violation.depending_on(part.dependencies()));
                };
            if let Some(revert_at) = revert_of_migration {
                report(node, &revert_at, false);
            } else if !node.differs(exact) {
                if !change.an_owner_lost_it {
                    let revert_at = if change.is_unchanged {
                        change.field
                    } else {
                        &node.field
                    };
                    report(node, revert_at, false);
                }
            } else if node.has_paths_below() {
                node.differences(exact, |part, _| report(part, &part.field, true));
            } else {
                report(node, &node.field, true);
            }
        }
        node.follow_paths(&mut |child| {
            let own_guards = self.guards_at(child, &[]);
            self.check_part(child, change, &own_guards);
        });
    }

    /// What a revert of a migration restores: all of `managedFields`, unless the request also
    /// writes values.
    ///
    /// If only the protected fields were restored, the taker would still own the list items that
    /// hold them, and its next apply would remove those that it does not list.
    fn revert_of_migration(&self, change: &OwnerChange<'_, 'a>) -> ObjectField<'a> {
        let changes_only_owners = self
            .changes_only_owners
            .get_or_init(|| are_equal(self.root.values(), Scope::Checks));
        if *changes_only_owners {
            self.root.at(&fields::KEYS)
        } else {
            change.field.clone()
        }
    }
}

/// The canonical name of a manager that has several.
fn canonical_manager(name: &str) -> &str {
    if KUBECTL_MANAGERS.contains(&name) {
        "kubectl"
    } else {
        name
    }
}

/// The first manager that the globs match, under any of its names.
fn first_selected<'n>(globs: &Option<Globs>, managers: &[&'n str]) -> Option<&'n str> {
    let is_selected = |name: &&str| {
        if KUBECTL_MANAGERS.contains(name) {
            KUBECTL_MANAGERS
                .iter()
                .any(|alias| matches_or_unset(globs, alias))
        } else {
            matches_or_unset(globs, name)
        }
    };
    managers.iter().copied().find(is_selected)
}
