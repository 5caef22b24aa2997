//! Turns the entries that refuse some pairs of values into one that lists the pairs which stay open.

use std::collections::BTreeSet;

use super::entry::{Entry, Limit};
use field_guard_analysis::translation::{Claim, Place, Scalar, Side, Test};

const MOST_VALUES: usize = 50;

/// `None` stands for any value.
#[derive(Clone, PartialEq)]
pub struct Pair {
    pub from: Option<Vec<Scalar>>,
    pub to: Option<Vec<Scalar>>,
}

/// The entries are for one path.
pub fn folded(mut entries: Vec<Entry>) -> Vec<Entry> {
    let mut folded = Vec::new();
    while let Some(first) = entries.first().cloned() {
        let other_conditions = |entry: &Entry| {
            entry
                .when
                .without(|it| value_in(it, &entry.place).is_some())
        };
        let when = other_conditions(&first);
        let is_alike = |it: &Entry| it.options == first.options && other_conditions(it) == when;
        let alike = Vec::from_iter(entries.extract_if(.., |it| is_alike(it)));
        match first.is_frozen().then(|| open_pairs(&alike)).flatten() {
            Some(pairs) => {
                let remarks = alike.into_iter().flat_map(|it| it.remarks).collect();
                let mut entry = Entry {
                    when,
                    remarks,
                    ..first
                };
                if !pairs.is_empty() {
                    entry.options.limit = Some(Limit::AllBut(pairs));
                }
                folded.push(entry);
            }
            None => folded.extend(alike),
        }
    }
    folded
}

/// The value that a claim holds a place against, and in which object.
fn value_in<'c>(claim: &'c Claim, place: &Place) -> Option<(Side, &'c Scalar)> {
    match claim.test()? {
        (field, Test::Equal(value)) if field.place == *place => Some((field.side, value)),
        _ => None,
    }
}

/// `None` if a list of pairs cannot say it, as when all but a few changes are open.
fn open_pairs(entries: &[Entry]) -> Option<Vec<Pair>> {
    let place = &entries.first()?.place;
    let claims = entries.iter().flat_map(|it| it.when.claims());
    let mut named =
        BTreeSet::from_iter(claims.filter_map(|it| Some(value_in(it, place)?.1.clone())));
    let would_be_a_glob =
        |it: &Scalar| matches!(it, Scalar::Text(text) if text.contains(['*', '\\']));
    if named.len() > MOST_VALUES || named.iter().any(would_be_a_glob) {
        return None;
    }
    let is_boolean = named.contains(&Scalar::Boolean(true));
    named.extend(is_boolean.then_some(Scalar::Boolean(false)));

    // `None` is any value that is not named.
    let is_open = |old: Option<&Scalar>, new: Option<&Scalar>| {
        let holds = |claim: &Claim| match value_in(claim, place) {
            Some((Side::Stored, value)) => (old == Some(value)) == claim.holds,
            Some((Side::Incoming, value)) => (new == Some(value)) == claim.holds,
            None => true,
        };
        let is_possible = !is_boolean || (old.is_some() && new.is_some());
        is_possible && !entries.iter().any(|it| it.when.claims().all(holds))
    };
    let values_where = |test: &dyn Fn(&Scalar) -> bool| {
        Vec::from_iter(named.iter().filter(|it| test(it)).cloned())
    };
    let sources = values_where(&|it| is_open(Some(it), None));
    let targets = values_where(&|it| is_open(None, Some(it)));
    if is_open(None, None) {
        return None;
    }

    let mut pairs = Vec::new();
    for old in &named {
        let is_covered = |new: &Scalar| sources.contains(old) || targets.contains(new);
        let is_misjudged =
            |new: &Scalar| new != old && is_covered(new) && !is_open(Some(old), Some(new));
        if named.iter().any(is_misjudged) {
            return None;
        }
        let to =
            values_where(&|new| new != old && !is_covered(new) && is_open(Some(old), Some(new)));
        pairs.extend((!to.is_empty()).then(|| Pair {
            from: Some(vec![old.clone()]),
            to: Some(to),
        }));
    }
    pairs.extend((!sources.is_empty()).then_some(Pair {
        from: Some(sources),
        to: None,
    }));
    pairs.extend((!targets.is_empty()).then_some(Pair {
        from: None,
        to: Some(targets),
    }));
    Some(pairs)
}
