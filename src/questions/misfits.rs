//! The parts of a rule that can never do what they say.

use super::conditions::{self, WrongSort};
use super::dead_end::{DeadEnd, dead_end, field_names};
use super::shape::{Shape, follow, has_key, holds_only_text, shapes_at, through_lists};
use crate::path::{Path, Step};
use crate::settings::{EntryFacts, Location, Rule, RulePath};
use crate::value::Compare;
use crate::walk::{Area, Scope, Visibility};

/// Why a part of a rule is in vain.
#[derive(Debug)]
pub enum Misfit {
    /// No schema has the path.
    DeadEnd(DeadEnd),
    /// A hatch's items have no such `keyField`, but these fields.
    NoKeyField { field: String, fields: Vec<String> },
    /// The entry asks for an order, and there is only text at the path, which it gives none.
    NoOrder(Path),
    /// The API server writes this, so no check judges it.
    ServerWritten(Path),
    /// The entry compares this image reference as a version, which it never parses as.
    ImageAsVersion(Path),
    /// A condition lists a value of another type than its path holds.
    WrongSort(WrongSort),
    /// A condition lists what looks like a glob, and compares it as it stands.
    GlobValue { path: Path, value: String },
    /// Any one item of this list makes a negative condition fail.
    AnyItem { list: Path, in_first_item: Path },
}

impl Rule {
    /// What is in vain whatever the kind, each with its place in the rule.
    pub fn misfits_in_any_kind(&self) -> Vec<(Location, Misfit)> {
        let mut misfits = Vec::new();
        for it in self.paths().iter().filter(|it| is_hidden(it.path)) {
            misfits.push((it.location(), Misfit::ServerWritten(it.path.clone())));
        }
        let is_versioned = |it: &&RulePath<'_>| it.equivalence.compare == Compare::Version;
        for it in self.paths().iter().filter(is_versioned) {
            if is_container_image(it.path) {
                misfits.push((it.location(), Misfit::ImageAsVersion(it.path.clone())));
            }
        }
        for (index, condition) in self.when.iter().enumerate() {
            let found = conditions::misfits_in_any_kind(condition).into_iter();
            misfits.extend(found.map(|it| (of_condition(index), it)));
        }
        misfits
    }

    /// What fits none of these kinds' schemas, each with its place in the rule.
    pub fn misfits<'s, S: Shape<'s>>(&self, kinds: &[S]) -> Vec<(Location, Misfit)> {
        let paths = self.paths().into_iter().map(|it| (it.location(), it.path));
        let conditions = (0..)
            .map(of_condition)
            .zip(&self.when)
            .filter(|(_, it)| it.object.is_none())
            .map(|(place, it)| (place, &it.subject.path));
        let mut misfits: Vec<_> = (paths.chain(conditions))
            .filter_map(|(place, path)| Some((place, Misfit::DeadEnd(dead_end(kinds, path)?))))
            .collect();
        for (index, condition) in self
            .when
            .iter()
            .enumerate()
            .filter(|(_, it)| it.object.is_none())
        {
            let found = conditions::misfits(condition, kinds).into_iter();
            misfits.extend(found.map(|it| (of_condition(index), it)));
        }
        for check in self.checks() {
            for (index, entry) in check.entries().enumerate() {
                misfits.extend(of_options(&entry, check.location(index), kinds));
            }
        }
        misfits
    }

    /// Whether it judges anything in one of these schemas.
    pub fn touches<'s, S: Shape<'s>>(&self, schemas: &[S]) -> bool {
        let is_there = |path: &Path| !follow(schemas, path.steps()).is_empty();
        let mut entries = self.checks().flat_map(|check| check.entries());
        // An entry with no paths is about the object as a whole.
        entries.any(|entry| entry.paths.is_empty() || entry.paths.iter().any(is_there))
    }

    /// The first of its checks' paths that none of these schemas has.
    pub fn first_dead_end<'s, S: Shape<'s>>(&self, schemas: &[S]) -> Option<DeadEnd> {
        let mut judged = self.paths().into_iter().filter(|it| it.check.is_some());
        judged.find_map(|it| dead_end(schemas, it.path))
    }

    /// The places in the rule that have a path into this field at the top of an object.
    pub fn places_that_name(&self, field: &str) -> Vec<Location> {
        let names_it = |path: &Path| path.steps().first() == Some(&Step::field(field));
        let paths = self.paths().into_iter().filter(|it| names_it(it.path));
        paths.map(|it| it.location()).collect()
    }
}

pub(super) fn of_condition(index: usize) -> Location {
    Location::default().key("when").index(index)
}

fn is_container_image(path: &Path) -> bool {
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

fn is_hidden(path: &Path) -> bool {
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
    for (key, path) in entry.shadows.into_iter().flatten() {
        let place = place.clone().key("shadows").key(key);
        misfits.extend(dead_end(&holders, path).map(|end| (place, Misfit::DeadEnd(end))));
    }
    if entry.needs_order && !entry.equivalence.compare.orders_text() {
        for path in entry.paths {
            let shapes = shapes_at(kinds, path.steps());
            if !shapes.is_empty() && shapes.into_iter().all(holds_only_text) {
                misfits.push((place.clone(), Misfit::NoOrder(path.clone())));
            }
        }
    }
    misfits
}
