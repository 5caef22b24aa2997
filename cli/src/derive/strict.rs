//! `--strict`: what is guarded cannot be removed, to be set anew by the next request.

use crate::translation::{Change, Claim, Compare, Direction, Refusal, Side, Test};

/// The refusal, and what closes the way round it. Removing a member of a list or a map is a change
/// in its own right, and stays as the CRD has it.
pub fn closed(refusal: Refusal) -> Vec<Refusal> {
    let place = &refusal.place;
    let needs_the_incoming_value = |claim: &Claim| {
        let fields = claim.fact.fields();
        let mut incoming = fields.iter().filter(|it| it.side == Side::Incoming);
        incoming.any(|it| it.place.is_within(place) || place.is_within(&it.place))
    };
    // A value that may still change, such as "", is kept from being removed like any other.
    let picks_stored_values = |claim: &Claim| match claim.test() {
        Some((field, Test::Matching(_))) => field.place == *place,
        Some((field, Test::Equal(_))) => field.place == *place && !claim.holds,
        _ => false,
    };
    let needs_a_parent = |claim: &Claim| {
        matches!(claim.test(), Some((field, Test::Present | Test::Filled))
            if claim.holds && field.side == Side::Incoming && place.is_under(&field.place))
    };
    match refusal.change {
        Change::Modified if Change::Unset.at(place).is_some() => {
            let removal = Refusal {
                place: place.clone(),
                change: Change::Unset,
                direction: Direction::Any,
                compare: Compare::Exact,
                when: (refusal.when)
                    .without(|it| needs_the_incoming_value(it) || picks_stored_values(it)),
                leniency: Default::default(),
            };
            vec![refusal, removal]
        }
        Change::Unset | Change::Removed => {
            let when = refusal.when.without(needs_a_parent);
            vec![Refusal { when, ..refusal }]
        }
        _ => vec![refusal],
    }
}
