//! The parts of a rule that can never do what they say.

use super::conditions;
use super::dead_end::{DeadEnd, dead_end, field_names};
use super::prelude::*;
use super::sorts::{Held, WrongSort};
use field_guard_apiserver::kinds::{
    Shape, Sort, follow, has_key, holds_only_text, shapes_at, through_lists,
};
use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{
    Check, CreateOnly, EntryFacts, Location, Operand, Rule, RulePath, Start, Target, When,
};
use field_guard_policy::value::Compare;
use field_guard_policy::walk::{Area, Scope, Visibility};

/// Why a part of a rule is in vain.
#[derive(Debug)]
pub enum Misfit {
    /// No schema has the path.
    DeadEnd(DeadEnd),
    /// A hatch's items have no such `keyField`, but these fields.
    NoKeyField { field: String, fields: Vec<String> },
    /// The entry asks for an order, and there is only text at the path, which it gives none.
    NoOrder(Path),
    /// The same where the path may hold a number too.
    OrderOnlyOfNumbers(Path),
    /// The API server writes this, so no check judges it.
    ServerWritten(Path),
    /// A condition asks for an order, and there is only text at the path, which it gives none.
    NoOrderInCondition(Path),
    /// This image reference is compared as a version, which it never parses as.
    ImageAsVersion { path: Path, has_literals: bool },
    /// A condition or a transition needs a value of another type than its path holds.
    WrongSort(WrongSort),
    /// A condition lists what looks like a glob, and compares it as it stands.
    GlobValue {
        path: Path,
        value: String,
        is_negated: bool,
    },
    /// A condition has a regular expression where a glob belongs.
    RegexAsGlob { path: Path, value: String },
    /// A condition on an image lists a version, which no image equals.
    BareVersion { path: Path, value: String },
    /// A condition asks for a change of this, in a rule that judges only deletions.
    ChangedInDeletion(Path),
    /// A rule for Namespaces names an object by `metadata.namespace`, perhaps to read the Namespace itself.
    NamespaceOfNamespace { reads_itself: bool },
    /// Any one item of this list makes a negative condition fail.
    AnyItem {
        list: Path,
        in_first_item: Path,
        in_every_item: Path,
    },
    /// A condition reads an `item` of this list, whose items have these fields and pair by position.
    ItemByPosition { list: Path, fields: Vec<String> },
}

pub trait RuleMisfits {
    /// What is in vain whatever the kind, each with its place in the rule.
    fn misfits_in_any_kind(&self) -> Vec<(Location, Misfit)>;

    /// What fits none of these kinds' schemas, each with its place in the rule.
    fn misfits<'s, S: Shape<'s>>(&self, kinds: &[S]) -> Vec<(Location, Misfit)>;

    /// What does not fit the objects that its conditions look up, where `schema_of` knows their kind.
    fn misfits_in_other_objects<'s, S: Shape<'s>>(
        &self,
        schema_of: impl Fn(&Target) -> Option<S>,
    ) -> Vec<(Location, &Target, Misfit)>;

    fn misfit_transitions(
        &self,
        held_at: impl Fn(&Path) -> Option<Held>,
    ) -> Vec<(Location, Misfit)>;

    /// Whether it judges anything in one of these schemas.
    fn touches<'s, S: Shape<'s>>(&self, schemas: &[S]) -> bool;

    /// The first of its checks' paths that none of these schemas has.
    fn first_dead_end<'s, S: Shape<'s>>(&self, schemas: &[S]) -> Option<DeadEnd>;

    /// The places in the rule that have a path into this field at the top of an object.
    fn places_that_name(&self, field: &str) -> Vec<Location>;
}

impl RuleMisfits for Rule {
    fn misfits_in_any_kind(&self) -> Vec<(Location, Misfit)> {
        let mut misfits = Vec::new();
        for it in self.paths().iter().filter(|it| is_hidden(it.path)) {
            misfits.push((it.location(), Misfit::ServerWritten(it.path.clone())));
        }
        let is_versioned = |it: &&RulePath<'_>| it.equivalence.compare == Compare::Version;
        for it in self.paths().iter().filter(is_versioned) {
            if is_container_image(it.path) {
                let misfit = Misfit::ImageAsVersion {
                    path: it.path.clone(),
                    has_literals: false,
                };
                misfits.push((it.location(), misfit));
            }
        }
        for when in self.whens() {
            for (index, condition) in when.conditions.iter().enumerate() {
                let mut found = conditions::misfits_in_any_kind(condition, paths_of(&when));
                found.extend(self.change_without_update(condition));
                found.extend(self.lookup_without_namespace(&when, condition));
                misfits.extend(found.into_iter().map(|it| (when.location(index), it)));
            }
        }
        misfits.extend(self.misfit_transitions(Held::of_label));
        misfits
    }

    fn misfits<'s, S: Shape<'s>>(&self, kinds: &[S]) -> Vec<(Location, Misfit)> {
        let mut misfits: Vec<_> = (self.paths().into_iter())
            .filter_map(|it| Some((it.location(), Misfit::DeadEnd(dead_end(kinds, it.path)?))))
            .collect();
        for when in self.whens() {
            let paths = paths_of(&when);
            for (index, condition) in when.conditions.iter().enumerate() {
                for (keys, operand) in condition.own_readings() {
                    let place = under(when.location(index), &keys);
                    misfits.extend(dead_end_of(operand, paths, kinds).map(|it| (place, it)));
                }
                let found = conditions::misfits(condition, paths, kinds).into_iter();
                misfits.extend(found.map(|it| (when.location(index), it)));
            }
            misfits.extend(item_by_position(&when, kinds));
        }
        for check in self.checks() {
            for (index, entry) in check.entries().enumerate() {
                misfits.extend(of_options(&entry, check.location(index), kinds));
            }
        }
        misfits.extend(self.misfit_transitions(|path| Held::unless_label(kinds, path)));
        misfits
    }

    fn misfits_in_other_objects<'s, S: Shape<'s>>(
        &self,
        schema_of: impl Fn(&Target) -> Option<S>,
    ) -> Vec<(Location, &Target, Misfit)> {
        let mut misfits = Vec::new();
        for when in self.whens() {
            for (index, condition) in when.conditions.iter().enumerate() {
                if let Some(object) = &condition.object
                    && let Some(schema) = schema_of(&object.target)
                {
                    let end = dead_end(&[schema], &condition.subject.path).map(Misfit::DeadEnd);
                    let found = conditions::misfits_of_subject(condition, &[schema]);
                    let all = end.into_iter().chain(found);
                    misfits.extend(all.map(|it| (when.location(index), &object.target, it)));
                }
            }
        }
        misfits
    }

    fn misfit_transitions(
        &self,
        held_at: impl Fn(&Path) -> Option<Held>,
    ) -> Vec<(Location, Misfit)> {
        let mut misfits = Vec::new();
        for (index, entry) in self.create_only.iter().enumerate() {
            let place = Check::CreateOnly(&self.create_only).location(index);
            let found = of_transitions(entry, &held_at).into_iter();
            misfits.extend(found.map(|(inner, it)| (place.clone().then(inner), it)));
        }
        misfits
    }

    fn touches<'s, S: Shape<'s>>(&self, schemas: &[S]) -> bool {
        let is_there = |path: &Path| !follow(schemas, path.steps()).is_empty();
        let mut entries = self.checks().flat_map(|check| check.entries());
        // An entry with no paths is about the object as a whole.
        entries.any(|entry| entry.paths.is_empty() || entry.paths.iter().any(is_there))
    }

    fn first_dead_end<'s, S: Shape<'s>>(&self, schemas: &[S]) -> Option<DeadEnd> {
        let mut judged = self.paths().into_iter().filter(|it| it.check.is_some());
        judged.find_map(|it| dead_end(schemas, it.path))
    }

    fn places_that_name(&self, field: &str) -> Vec<Location> {
        let names_it = |path: &Path| path.steps().first() == Some(&Step::field(field));
        let paths = self.paths().into_iter().filter(|it| names_it(it.path));
        paths.map(|it| it.location()).collect()
    }
}

pub fn of_condition(index: usize) -> Location {
    Location::default().key("when").index(index)
}

pub fn under(place: Location, keys: &[&str]) -> Location {
    keys.iter().fold(place, |place, key| place.key(key))
}

fn paths_of<'r>(when: &When<'r>) -> &'r [Path] {
    when.paths.unwrap_or_default()
}

/// Where an operand's path starts in some kinds, beside an entry with these paths.
pub fn starts_of<'s, S: Shape<'s>>(operand: &Operand, paths: &[Path], kinds: &[S]) -> Vec<S> {
    let members = paths.iter().filter_map(Path::steps_to_member);
    match operand.start {
        Start::Top => kinds.to_vec(),
        Start::Item => members.flat_map(|it| shapes_at(kinds, it)).collect(),
    }
}

fn dead_end_of<'s, S: Shape<'s>>(operand: &Operand, paths: &[Path], kinds: &[S]) -> Option<Misfit> {
    let starts = starts_of(operand, paths, kinds);
    // An entry's path that leads nowhere has been reported.
    let end = dead_end(&starts, &operand.path).filter(|_| !starts.is_empty())?;
    let member = paths.iter().find_map(Path::steps_to_member);
    let start = member.filter(|_| operand.start == Start::Item);
    Some(Misfit::DeadEnd(DeadEnd {
        start: start.map(|it| Path::from_steps(it.to_vec())),
        ..end
    }))
}

/// Only a schema says whether a `*` goes into a list.
fn item_by_position<'s, S: Shape<'s>>(when: &When<'_>, kinds: &[S]) -> Option<(Location, Misfit)> {
    // These read the incoming item alone, so it does not matter which stored one is its partner.
    if matches!(
        when.check,
        Some(Check::References(_) | Check::EscapeHatches(_))
    ) {
        return None;
    }
    let index = when.conditions.iter().position(|it| it.reads_item())?;
    let misfit = paths_of(when).iter().find_map(|path| {
        let [list @ .., Step::Every] = path.steps_to_member()? else {
            return None;
        };
        let mut lists = shapes_at(kinds, list);
        lists.retain(|it| it.sort() == Some(Sort::List));
        (!lists.is_empty()).then(|| Misfit::ItemByPosition {
            list: Path::from_steps(list.to_vec()),
            fields: field_names(&lists).into_iter().map(Into::into).collect(),
        })
    })?;
    Some((when.location(index), misfit))
}

/// Each with its place in the entry. Paths share their transitions, so a value need fit only one.
fn of_transitions(
    entry: &CreateOnly,
    held_at: impl Fn(&Path) -> Option<Held>,
) -> Vec<(Location, Misfit)> {
    let mut misfits = Vec::new();
    for (index, transition) in entry.transitions.iter().flatten().enumerate() {
        for (key, values) in [("from", &transition.from), ("to", &transition.to)] {
            let wrong = values.iter().find_map(|value| {
                let at = |path| held_at(path)?.against_transition(path, value, entry.compare);
                let at_each: Vec<WrongSort> = entry.path.iter().map(at).collect::<Option<_>>()?;
                at_each.into_iter().next()
            });
            let place = Location::default().key("transitions").index(index).key(key);
            misfits.extend(wrong.map(|it| (place, Misfit::WrongSort(it))));
        }
    }
    misfits
}

pub fn is_container_image(path: &Path) -> bool {
    let keys: Vec<&str> = path.steps().iter().filter_map(Step::literal_key).collect();
    matches!(
        keys[..],
        [
            ..,
            "containers" | "initContainers" | "ephemeralContainers",
            "image"
        ]
    )
}

pub fn is_hidden(path: &Path) -> bool {
    let mut area = Area::Top;
    path.steps().iter().map_while(Step::literal_key).any(|key| {
        let visibility = Scope::Judged.visibility(area, key);
        area = area.under(key);
        visibility == Visibility::Hidden
    })
}

fn of_options<'s, S: Shape<'s>>(
    entry: &EntryFacts<'_>,
    place: Location,
    kinds: &[S],
) -> Vec<(Location, Misfit)> {
    let selected = entry.paths.iter().flat_map(|it| follow(kinds, it.steps()));
    let (shapes, holders): (Vec<S>, Vec<Option<S>>) =
        selected.map(|it| (it.shape, it.holder)).unzip();
    let holders: Vec<S> = holders.into_iter().flatten().collect();
    let mut misfits = Vec::new();
    // Paths that lead nowhere have been reported, and their options cannot be tried.
    if shapes.is_empty() {
        return misfits;
    }

    if let Some(field) = entry.key_field
        && !shapes.iter().any(|it| has_key(through_lists(*it), field))
    {
        let misfit = Misfit::NoKeyField {
            field: field.to_owned(),
            fields: field_names(&shapes).into_iter().map(Into::into).collect(),
        };
        misfits.push((place.clone().key("keyField"), misfit));
    }
    if let Some(operand) = entry.default_from {
        let end = dead_end_of(operand, entry.paths, kinds);
        misfits.extend(end.map(|it| (place.clone().key("defaultFrom"), it)));
    }
    for (key, path) in entry.shadows.into_iter().flatten() {
        let place = place.clone().key("shadows").key(key);
        misfits.extend(dead_end(&holders, path).map(|end| (place, Misfit::DeadEnd(end))));
    }
    if entry.needs_order && !entry.equivalence.compare.orders_text() {
        for path in entry.paths {
            let shapes = shapes_at(kinds, path.steps());
            if !shapes.is_empty() && shapes.iter().copied().all(holds_only_text) {
                misfits.push((place.clone(), Misfit::NoOrder(path.clone())));
            } else if shapes.iter().any(|it| it.is_number_or_text()) {
                misfits.push((place.clone(), Misfit::OrderOnlyOfNumbers(path.clone())));
            }
        }
    }
    misfits
}
