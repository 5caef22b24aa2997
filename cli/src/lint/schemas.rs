//! What the kinds' schemas show to be wrong with a rule.

use field_guard_policy::internal::{Location, Misfit};

use super::problem::{ConditionProblem, PathProblem};
use super::{Review, key, selectors};
use crate::kinds::{Kind, Schema};

pub fn review(review: &mut Review<'_>) {
    let rule = review.rule;
    let kinds = review.catalog.selected_by(rule);
    report_misfits(review, rule.misfits_in_any_kind(), &kinds);
    string_data(review, &kinds);
    // A path may be meant for any of the rule's kinds, so one without a schema leaves all in doubt.
    let knows_every_kind = selectors::review(review, &kinds);
    if knows_every_kind {
        report_misfits(review, rule.misfits(&schemas_of(&kinds)), &kinds);
    }
    untouched_kinds(review, &kinds);
}

fn schemas_of<'k>(kinds: &[&'k Kind]) -> Vec<Schema<'k>> {
    kinds.iter().map(|kind| kind.schema()).collect()
}

fn report_misfits(review: &mut Review<'_>, misfits: Vec<(Location, Misfit)>, kinds: &[&Kind]) {
    let mut names: Vec<&str> = kinds.iter().map(|it| it.name.as_str()).collect();
    names.dedup();
    for (place, misfit) in misfits {
        match misfit {
            Misfit::DeadEnd(end) => {
                let kinds = names.join(", ");
                review.report(place, PathProblem::UnknownPath { kinds, end });
            }
            Misfit::NoKeyField { field, fields } => {
                review.report(place, PathProblem::UnknownKeyField { field, fields })
            }
            Misfit::NoOrder(path) => review.report(place, PathProblem::NoOrder(path)),
            Misfit::ImageAsVersion(path) => review.report(place, PathProblem::ImageVersion(path)),
            Misfit::ServerWritten(path) => review.report(place, PathProblem::ServerWritten(path)),
            Misfit::WrongSort(wrong) => review.report(place, ConditionProblem::WrongSort(wrong)),
            Misfit::GlobValue { path, value } => {
                review.report(place, ConditionProblem::GlobValue { path, value })
            }
            Misfit::AnyItem {
                list,
                in_first_item,
            } => review.report(
                place,
                ConditionProblem::AnyItem {
                    list,
                    in_first_item,
                },
            ),
        }
    }
}

/// A kind that has none of the paths, which the rule's other kinds do have.
fn untouched_kinds(review: &mut Review<'_>, kinds: &[&Kind]) {
    let rule = review.rule;
    if !rule.touches(&schemas_of(kinds)) {
        return;
    }
    for (index, name) in rule.kinds().iter().enumerate() {
        let is_it = |kind: &&Kind| name.literal() == Some(&kind.name);
        let versions: Vec<&Kind> = kinds.iter().copied().filter(is_it).collect();
        let schemas = schemas_of(&versions);
        if !schemas.is_empty()
            && !rule.touches(&schemas)
            && let Some(end) = rule.first_dead_end(&schemas)
        {
            let kind = name.to_string();
            review.report(
                key("kinds").index(index),
                PathProblem::UntouchedKind { kind, end },
            );
        }
    }
}

fn string_data(review: &mut Review<'_>, kinds: &[&Kind]) {
    if matches!(kinds, [kind] if kind.is_built_in() && kind.name == "Secret") {
        for place in review.rule.places_that_name("stringData") {
            review.report(place, PathProblem::StringData);
        }
    }
}
