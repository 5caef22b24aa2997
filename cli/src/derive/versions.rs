//! Keeps the refusals that hold in every served version of a CRD.
//!
//! A CRD's rule judges only the writes in its own version. An installed policy judges those of all
//! versions, since the API server converts them for it.

use std::collections::BTreeMap;

use field_guard_analysis::translation::{
    Budget, Case, Change, Compare, Direction, Gap, Node, Place, Refusal, Side, Step, Test,
    Translation,
};
use field_guard_apiserver::kinds::Kind;

/// One served version, and what its rules come to.
pub struct Version<'s> {
    pub kind: &'s Kind,
    pub root: Node<'s>,
    pub translations: Vec<Translation<'s>>,
}

/// Drops each refusal that another version may admit, and says so in its translation's gap.
pub fn keep_common(versions: &mut [Version<'_>], budget: &Budget) {
    let originals: Vec<Refused> = versions.iter().map(Refused::by).collect();
    for (index, version) in versions.iter_mut().enumerate() {
        let own = &originals[index];
        let others = || originals.iter().filter(|other| !std::ptr::eq(*other, own));
        for translation in &mut version.translations {
            translation.refusals.retain(|refusal| {
                let admitting = others().find(|other| {
                    !other.prunes_a_field_of(refusal) && !other.covers(refusal, own.root, budget)
                });
                if let Some(other) = admitting {
                    let names = [own, other].map(|version| version.kind.version.as_str().into());
                    translation.gap = Some(Gap::OtherVersion(names));
                }
                admitting.is_none()
            });
        }
    }
}

/// Drops each refusal that an earlier version makes too.
pub fn drop_repeated(versions: &mut [Version<'_>], budget: &Budget) {
    let mut earlier: Vec<Refused> = Vec::new();
    for version in versions {
        for translation in &mut version.translations {
            translation.refusals.retain(|refusal| {
                !(earlier.iter()).any(|refused| refused.covers(refusal, version.root, budget))
            });
        }
        earlier.push(Refused::by(version));
    }
}

/// The refusals of one version, by their places.
struct Refused<'s> {
    kind: &'s Kind,
    root: Node<'s>,
    by_place: BTreeMap<Place, Vec<Refusal>>,
}

impl<'s> Refused<'s> {
    fn by(version: &Version<'s>) -> Self {
        let mut by_place: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let translations = version.translations.iter();
        for refusal in translations.flat_map(|translation| &translation.refusals) {
            let at_its_place = by_place.entry(refusal.place.clone()).or_default();
            at_its_place.push(refusal.clone());
        }
        Refused {
            kind: version.kind,
            root: version.root,
            by_place,
        }
    }

    /// Whether a write in this version lacks a field that the refusal needs. With no conversion webhook,
    /// the API server drops undeclared fields from both objects before a policy sees them.
    fn prunes_a_field_of(&self, refusal: &Refusal) -> bool {
        let holding = refusal.when.claims().filter(|claim| claim.holds);
        let mut needed = holding.flat_map(|claim| claim.fact.fields());
        self.kind.pruning_schema().is_some()
            && (self.root.prunes(&refusal.place)
                || needed.any(|field| self.root.prunes(&field.place)))
    }

    /// Whether this version refuses every update that `refusal` does, which is of the schema `its_root`.
    fn covers(&self, refusal: &Refusal, its_root: Node<'_>, budget: &Budget) -> bool {
        let Some(change) = refusal.change.at(&refusal.place) else {
            return false;
        };
        // The entry for a set's items also refuses to repeat one, which another kind of list allows.
        let is_in_a_set = |root: Node<'_>| {
            let list = refusal.place.parent().and_then(|list| root.at(&list));
            list.is_some_and(Node::is_set)
        };
        if is_in_a_set(its_root) && !is_in_a_set(self.root) {
            return false;
        }
        let updates = change.and(&refusal.when);
        let places = std::iter::successors(Some(refusal.place.clone()), Place::parent);
        let mut candidates = places
            .filter_map(|place| self.by_place.get(&place))
            .flatten();
        candidates.any(|wider| {
            budget.affords(1)
                && refuses_its_change(wider, refusal)
                && needs(wider).claims().all(|claim| {
                    updates.has(claim)
                        || (budget.affords_testing(&updates) && updates.implies(claim))
                })
        })
    }
}

/// Whether `wider`, which is for the same place or one above it, refuses the change that `refusal` does.
fn refuses_its_change(wider: &Refusal, refusal: &Refusal) -> bool {
    let is_frozen = (wider.change, wider.direction, wider.compare)
        == (Change::Modified, Direction::Any, Compare::Exact);
    let is_as_strict = wider.leniency.is_within(&refusal.leniency, &refusal.place);
    if wider.place == refusal.place {
        let is_same_limit =
            (wider.direction, wider.compare) == (refusal.direction, refusal.compare);
        return wider.change == refusal.change && (is_frozen || is_same_limit) && is_as_strict;
    }
    let steps_between = &refusal.place.steps()[wider.place.steps().len()..];
    is_frozen
        && is_as_strict
        && steps_between
            .iter()
            .all(|step| matches!(step, Step::Field(_)))
}

/// What must hold for a refusal to apply, besides that something changes at or under its place.
fn needs(refusal: &Refusal) -> Case {
    if refusal.change != Change::Modified {
        return refusal.when.clone();
    }
    let present = Side::BOTH.map(|side| side.at(&refusal.place).is(Test::Present));
    refusal.when.and(&Case::of(present))
}
