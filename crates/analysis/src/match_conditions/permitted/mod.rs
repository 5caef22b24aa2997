//! CEL that recognizes the changes which a `createOnly` entry's `allow` plainly permits.
//!
//! The rest of the filter may err towards `true`. These tests may only err towards `false`: if one
//! passes, the entry reports no violation at its path, and the request is not sent for it.

mod collections;
mod values;

use field_guard_policy::path::{PairingIndex, Path, Step};
use field_guard_policy::settings::{Allow, CreateOnly, Rule};
use field_guard_policy::value::Equivalence;
use field_guard_policy::walk::Area;

use super::differences::differ;
use super::expr::{Expr, all, any, atom};
use super::fields::{Field, Pair, has_list_in_the_way, pairs_of, value_at, with_both_bound};
use super::shape::Shape;
use values::Runs;

/// Writes the tests for the entries of one rule.
pub struct PermittedChanges<'r, 'c> {
    pairings: PairingIndex<'r>,
    /// Whether some entry's options make the policy pair list items that CEL finds unequal.
    pairs_items_loosely: bool,
    shape: &'r Shape<'c>,
}

impl<'r, 'c> PermittedChanges<'r, 'c> {
    /// Prepares for a rule whose objects have this shape.
    pub fn new(rule: &'r Rule, shape: &'r Shape<'c>) -> Self {
        let ends_at_items = |path: &Path| {
            let last = path.steps().last();
            matches!(last, Some(Step::Set | Step::Scalars(_) | Step::Keyed(_)))
        };
        let pairs_loosely = |entry: &CreateOnly| {
            entry.equivalence() != Equivalence::default() && entry.path.iter().any(ends_at_items)
        };
        PermittedChanges {
            pairings: PairingIndex::of(rule.paths().into_iter().map(|own| own.path)),
            pairs_items_loosely: rule.create_only.iter().any(pairs_loosely),
            shape,
        }
    }

    /// Tests whether an entry permits all that an update changes at one of its paths.
    pub fn at(&self, entry: &CreateOnly, path: &Path) -> Expr {
        let has_uncertain_pairing = self.pairings.may_disagree_with(path)
            || (self.pairs_items_loosely && path.pairs_by_content());
        if entry.allow.is_empty()
            || entry.default_from.is_some()
            || has_uncertain_pairing
            || may_enter_label_map_by_wildcard(path)
        {
            return Expr::False;
        }
        let root = Field::root(self.shape);
        Entry(entry).permits_along(Pair::OBJECTS, root, path.steps(), Area::Top)
    }

    /// Returns the keys of the map that holds a path's field, if a list may be in the way to it. The
    /// fields of such a map can share their tests, which are long.
    pub fn untyped_parent<'p>(&self, path: &'p Path) -> Option<Vec<&'p str>> {
        let mut keys = path.plain_keys()?;
        let field = Field::root(self.shape).at(keys.iter().copied());
        keys.pop();
        field.may_have_list_at(keys.len()).then_some(keys)
    }

    /// Like [`Self::at`], for several paths that have one [parent](Self::untyped_parent), and that each
    /// permit some change.
    pub fn at_siblings<'p>(
        &self,
        entry: &CreateOnly,
        paths: impl Iterator<Item = &'p Path>,
    ) -> Expr {
        let field = |path: &Path| Some(Field::root(self.shape).at(path.plain_keys()?));
        let fields: Vec<Field<'_>> = paths.filter_map(field).collect();
        let untyped = Shape::default();
        let is_permitted = any([
            Entry(entry).permits_value(&untyped, Runs::Once),
            are_same(&untyped),
        ]);
        let fields: Vec<&Field<'_>> = fields.iter().collect();
        let is_unreadable = has_list_in_the_way("it", fields.iter().copied());
        all([
            Pair::OBJECTS.both().exists("it", is_unreadable).negated(),
            pairs_of(Pair::OBJECTS, &fields).all("both", with_both_bound(is_permitted)),
        ])
    }
}

/// Tests whether the change to a Scale's count is permitted by every entry that may cover `replicas`,
/// the count's path in the scaled object.
pub fn scaling(rule: &Rule, replicas: &Path) -> Expr {
    let may_cover = |entry: &&CreateOnly| entry.path.iter().any(|path| path.overlaps(replicas));
    let (mut may_increase, mut may_decrease) = (true, true);
    for entry in rule.create_only.iter().filter(may_cover) {
        let is_plain = !entry.zero_is_unset && entry.default_from.is_none();
        let allows = |change| {
            is_plain && (Entry(entry).allows(Allow::Change) || Entry(entry).allows(change))
        };
        may_increase &= allows(Allow::Increase) && entry.max_step.is_none();
        may_decrease &= allows(Allow::Decrease) && entry.max_step_down.is_none();
    }
    // Go omits a count of 0, and a negative count means that the object has none.
    let is_permitted = any([
        all([atom!("old >= 0"), atom!("new > old")]).only_if(may_increase),
        all([atom!("new >= 0"), atom!("new < old")]).only_if(may_decrease),
    ]);
    let count_in = |scale: &str| format!("{scale}.?spec.?replicas.orValue(0)");
    Pair::OBJECTS.bind(count_in, is_permitted)
}

/// Whether a wildcard before the path's last step may match `labels` or `annotations`. Unlike any other
/// map, those count as unset when they are empty.
fn may_enter_label_map_by_wildcard(path: &Path) -> bool {
    let may_be_metadata = |step: &Step| match step {
        Step::Field(glob) => glob.matches("metadata"),
        step => *step == Step::Every,
    };
    let is_map_wildcard =
        |step: &Step| step.is_wildcard() && matches!(step, Step::Field(_) | Step::Every);
    let mut windows = path.steps().windows(3);
    windows.any(|steps| may_be_metadata(&steps[0]) && is_map_wildcard(&steps[1]))
}

/// An entry whose permitted changes are being written.
#[derive(Clone, Copy)]
struct Entry<'r>(&'r CreateOnly);

impl Entry<'_> {
    fn allows(self, change: Allow) -> bool {
        self.0.allow.contains(&change)
    }

    /// Tests the changes at the rest of the path, which starts at `root`.
    fn permits_along(self, pair: Pair, root: Field<'_>, steps: &[Step], area: Area) -> Expr {
        let (mut field, mut steps, mut area) = (root, steps, area);
        while let [step, rest @ ..] = steps {
            let child = match step {
                Step::Position(position) => field.item(*position),
                step => step.literal_key().map(|key| field.child(key)),
            };
            let Some(child) = child else { break };
            area = step
                .literal_key()
                .map_or(Area::Elsewhere, |key| area.under(key));
            (field, steps) = (child, rest);
        }
        let with_default = |default: &str, test| {
            if field.keys.is_empty() && pair == Pair::BOUND {
                test
            } else {
                pair.bind(|variable| value_at(variable, &field.keys, default), test)
            }
        };
        let shape = &field.shape;
        let is_permitted = match steps.split_first() {
            Some((step, rest)) => any([
                with_default("[]", self.permits_in_list(step, rest, shape)),
                with_default("{}", self.permits_in_map(step, rest, shape, area)),
            ]),
            // Outside a loop, the filter has already found that the value differs.
            None if pair == Pair::OBJECTS => {
                with_default("null", self.permits_value(shape, Runs::Once))
            }
            None => with_default(
                "null",
                any([
                    self.permits_value(shape, Runs::ForEachMember),
                    are_same(shape),
                ]),
            ),
        };
        let is_unreadable = pair
            .both()
            .exists("it", has_list_in_the_way("it", [&field]));
        all([is_unreadable.negated(), is_permitted])
    }
}

/// Tests whether the bound values are the same.
fn are_same(shape: &Shape<'_>) -> Expr {
    if shape.has_exact_equality() {
        atom!("[old] == [new]")
    } else {
        differ(Pair::BOUND, shape).negated()
    }
}
