//! `--strict`: what is guarded cannot be removed, to be set anew by the next request.

use field_guard_analysis::translation::{
    Case, Change, Claim, Compare, Direction, Leniency, Node, Place, Refusal, Side, Test,
};

/// The refusal, and what closes the way round it. Removing a member of a list or a map is a change
/// in its own right, and stays as the CRD has it.
pub fn closed(mut refusal: Refusal, root: Node<'_>) -> Vec<Refusal> {
    let place = refusal.place.clone();
    // A field that could go, and come back with another value, would not be guarded.
    refusal.leniency.interchangeable.clear();
    let removal = match refusal.change {
        Change::Modified => {
            let when = (refusal.when)
                .without(|it| reads_incoming(it, &place) || picks_stored_values(it, &place));
            removal_of(&place, when)
        }
        // The CRD lets these go along with their parent.
        Change::Unset | Change::Removed => {
            let needs_a_parent = |it: &Claim| parent_in(it, Side::Incoming, &place).is_some();
            refusal.when = refusal.when.without(needs_a_parent);
            None
        }
        // And it lets these come along with a parent that an earlier request has removed.
        Change::Set | Change::Added => {
            let claims = refusal.when.claims();
            let parents = claims.filter_map(|it| parent_in(it, Side::Stored, &place));
            let parent = parents.max().filter(|it| !root.surely_has(it));
            parent.and_then(|it| removal_of(it, refusal.when.without(|claim| reads(claim, it))))
        }
    };
    [refusal].into_iter().chain(removal).collect()
}

/// `None` for a member.
fn removal_of(place: &Place, when: Case) -> Option<Refusal> {
    Change::Unset.at(place).map(|_| Refusal {
        place: place.clone(),
        change: Change::Unset,
        direction: Direction::Any,
        compare: Compare::Exact,
        when,
        leniency: Leniency::default(),
    })
}

/// The parent of a place that a claim says one object has.
fn parent_in<'c>(claim: &'c Claim, side: Side, place: &Place) -> Option<&'c Place> {
    let (field, Test::Present | Test::Filled) = claim.test()? else {
        return None;
    };
    (claim.holds && field.side == side && place.is_under(&field.place)).then_some(&field.place)
}

fn reads(claim: &Claim, place: &Place) -> bool {
    claim
        .fact
        .fields()
        .iter()
        .any(|it| it.place.overlaps(place))
}

fn reads_incoming(claim: &Claim, place: &Place) -> bool {
    let fields = claim.fact.fields();
    (fields.iter()).any(|it| it.side == Side::Incoming && it.place.overlaps(place))
}

/// A value that may still change, such as "", is kept from being removed like any other.
fn picks_stored_values(claim: &Claim, place: &Place) -> bool {
    match claim.test() {
        Some((field, Test::Matching(_))) => field.place == *place,
        Some((field, Test::Equal(_))) => field.place == *place && !claim.holds,
        _ => false,
    }
}
