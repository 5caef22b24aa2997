//! A case, put as the settings put it: one change of one place, under conditions.

mod subject;

use super::case::Case;
use super::cases::Budget;
use super::change::{Change, Direction};
use super::fact::{Compare, Field, Side, Test};
use super::gap::Gap;
use super::leniency::Leniency;
use super::node::Node;
use super::place::{Place, Step};
use subject::{Subject, may_stay};

#[derive(Clone)]
pub struct Refusal {
    pub place: Place,
    pub change: Change,
    pub direction: Direction,
    pub compare: Compare,
    /// A condition of the settings can say each of these, except that the list of a member that comes
    /// or goes is there.
    pub when: Case,
    /// What must not count as a modification.
    pub leniency: Leniency,
}

/// What a case comes to.
#[derive(Default)]
pub struct Refusals {
    pub all: Vec<Refusal>,
    /// Why they are not the whole of it.
    pub gap: Option<Gap>,
}

impl Refusals {
    pub fn of(case: &Case, root: Node<'_>, budget: &Budget) -> Refusals {
        let failed = |gap: Gap| Refusals {
            all: Vec::new(),
            gap: Some(gap),
        };
        if let Some(gap) = case.gap() {
            return failed(gap.clone());
        }
        let subjects = subjects_in(case);
        // Entries for these would be on fields that the rule only reads, and would puzzle a reader.
        let lacks_spec = |side: &Side| case.has(&side.at(&Place::spec()).is_not(Test::Present));
        if Side::BOTH.iter().any(lacks_spec) && subjects.len() > 1 {
            return failed(Gap::NoSpec);
        }
        let mut best: Option<Refusals> = None;
        for place in subjects {
            if !(0..10 + 5 * case.size()).all(|_| budget.affords_testing(case)) {
                return failed(Gap::TooComplex);
            }
            let refusals = Subject {
                root,
                budget,
                place,
            }
            .refusals(case);
            if refusals.gap.is_none() {
                return refusals;
            }
            if best
                .as_ref()
                .is_none_or(|it| it.all.is_empty() && !refusals.all.is_empty())
            {
                best = Some(refusals);
            }
        }
        best.unwrap_or_else(|| failed(Gap::NoPath))
    }
}

/// The places whose change a case may be about, the likeliest first.
fn subjects_in(case: &Case) -> Vec<Place> {
    let mut fields = Vec::from_iter(case.fields());
    let is_at_a_position = |it: &Field| it.place.steps().iter().any(|it| matches!(it, Step::At(_)));
    fields.retain(|it| !it.place.is_root() && !is_at_a_position(it));
    let is_compared = |place: &Place| {
        let own = Side::BOTH.map(|it| it.at(place));
        (case.claims()).any(|claim| own.iter().all(|it| claim.fact.fields().contains(it)))
    };
    fields.sort_by_cached_key(|Field { place, side }| {
        let is_changed = !may_stay(case, place);
        std::cmp::Reverse((is_changed, is_compared(place), place.steps().len(), *side))
    });
    let mut places: Vec<Place> = Vec::new();
    for field in fields {
        if !places.contains(&field.place) {
            places.push(field.place);
        }
    }
    places
}
