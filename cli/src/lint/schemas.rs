//! What the kinds' schemas show to be wrong with a rule.

use field_guard_analysis::questions::Misfit;
use field_guard_analysis::questions::prelude::*;
use field_guard_policy::names::split_api_version;
use field_guard_policy::settings::{Location, Target};

use super::problem::{ConditionProblem, PathProblem};
use super::{Review, key, selectors};
use field_guard_apiserver::kinds::{Kind, Schema};

pub fn review(review: &mut Review<'_>) {
    let rule = review.rule;
    let kinds = review.catalog.selected_by(rule);
    let names = names_of(&kinds);
    report_misfits(review, rule.misfits_in_any_kind(), &names);
    string_data(review, &kinds);
    // A path may be meant for any of the rule's kinds, so one without a schema leaves all in doubt.
    let knows_every_kind = selectors::review(review, &kinds);
    if knows_every_kind {
        report_misfits(review, rule.misfits(&schemas_of(&kinds)), &names);
    }
    other_objects(review);
    untouched_kinds(review, &kinds);
}

fn schemas_of<'k>(kinds: &[&'k Kind]) -> Vec<Schema<'k>> {
    kinds.iter().map(|kind| kind.schema()).collect()
}

fn names_of(kinds: &[&Kind]) -> String {
    let mut names: Vec<&str> = kinds.iter().map(|it| it.name.as_str()).collect();
    names.dedup();
    names.join(", ")
}

fn other_objects(review: &mut Review<'_>) {
    let Review { rule, catalog, .. } = *review;
    let schema_of = |target: &Target| {
        let (group, version) = split_api_version(&target.api_version);
        (catalog.version(group, version, &target.kind)).map(Kind::schema)
    };
    for (place, target, misfit) in rule.misfits_in_other_objects(schema_of) {
        report_misfits(review, vec![(place, misfit)], &target.kind);
    }
}

fn report_misfits(review: &mut Review<'_>, misfits: Vec<(Location, Misfit)>, kinds: &str) {
    for (place, misfit) in misfits {
        match misfit {
            Misfit::DeadEnd(end) => {
                let kinds = kinds.to_owned();
                review.report(place, PathProblem::UnknownPath { kinds, end });
            }
            Misfit::NoKeyField { field, fields } => {
                review.report(place, PathProblem::UnknownKeyField { field, fields })
            }
            Misfit::NoOrder(path) => review.report(place, PathProblem::NoOrder(path)),
            Misfit::OrderOnlyOfNumbers(path) => {
                review.report(place, PathProblem::OrderOnlyOfNumbers(path))
            }
            Misfit::NoOrderInCondition(path) => {
                review.report(place, ConditionProblem::NoOrder(path))
            }
            Misfit::ImageAsVersion { path, has_literals } => {
                review.report(place, PathProblem::ImageVersion { path, has_literals })
            }
            Misfit::ItemByPosition { list, fields } => {
                review.report(place, ConditionProblem::ItemByPosition { list, fields })
            }
            Misfit::RegexAsGlob { path, value } => {
                review.report(place, ConditionProblem::RegexAsGlob { path, value })
            }
            Misfit::BareVersion { path, value } => {
                review.report(place, ConditionProblem::BareVersion { path, value })
            }
            Misfit::ChangedInDeletion(path) => {
                review.report(place, ConditionProblem::ChangedInDeletion(path))
            }
            Misfit::NamespaceOfNamespace { reads_itself } => review.report(
                place,
                ConditionProblem::NamespaceOfNamespace { reads_itself },
            ),
            Misfit::ServerWritten(path) => review.report(place, PathProblem::ServerWritten(path)),
            Misfit::WrongSort(wrong) => review.report(place, ConditionProblem::WrongSort(wrong)),
            Misfit::GlobValue {
                path,
                value,
                is_negated,
            } => review.report(
                place,
                ConditionProblem::GlobValue {
                    path,
                    value,
                    is_negated,
                },
            ),
            Misfit::AnyItem {
                list,
                in_first_item,
                in_every_item,
            } => review.report(
                place,
                ConditionProblem::AnyItem {
                    list,
                    in_first_item,
                    in_every_item,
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
