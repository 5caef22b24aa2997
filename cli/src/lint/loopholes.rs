//! Ways around a rule: the scale subresource, and a condition that a writer can lift.

use field_guard_analysis::questions::prelude::*;
use field_guard_policy::glob::Glob;
use field_guard_policy::path::Path;
use field_guard_policy::settings::Rule;

use super::problem::{ConditionProblem, ScaleProblem, ScaleRemedy};
use super::{Review, key};
use field_guard_apiserver::kinds::{Catalog, Kind, Plural, builtin};

pub fn review(review: &mut Review<'_>) {
    idle_scale(review);
    open_scale(review);
    unset_count(review);
    for (place, switch) in review.peers.switches_of(review.rule) {
        review.report(place, ConditionProblem::Liftable(switch));
    }
    for (place, field) in review.peers.claimable_exemptions_of(review.rule) {
        review.report(place, ConditionProblem::Claimable(field));
    }
}

fn idle_scale(review: &mut Review<'_>) {
    let rule = review.rule;
    if let Some(count) = rule.replicas_path()
        && !rule.would_guard_scale_of(&count)
    {
        review.report(key("scale"), ScaleProblem::Idle(count));
    }
}

/// A kind that has a `scale` subresource.
struct Scalable {
    /// `None` for a kind with no schema.
    api_version: Option<String>,
    kind: String,
    plural: Plural,
    count: Path,
}

fn open_scale(review: &mut Review<'_>) {
    let Review {
        rule,
        peers,
        catalog,
        ..
    } = *review;
    for Scalable {
        api_version,
        kind,
        plural,
        count,
    } in scalable_kinds(rule, catalog)
    {
        let Some(open) = peers.open_count(rule, &count, &plural.forms()) else {
            continue;
        };
        let plural = plural.text;
        let problem = match open.could_judge_scale {
            true => ScaleProblem::Open {
                kind,
                plural,
                is_frozen: open.is_frozen,
                remedy: match rule.fields_to_read_in_parent(&count) {
                    _ if rule.could_meet_scale(&count) => ScaleRemedy::SameRule,
                    Some(fields) => ScaleRemedy::LookUpParent {
                        api_version,
                        fields,
                    },
                    None => ScaleRemedy::AnotherRule,
                },
                count,
            },
            false => ScaleProblem::Unjudged {
                kind,
                plural,
                count,
            },
        };
        review.report(open.location, problem);
    }
}

/// A built-in kind's count always has a default.
fn unset_count(review: &mut Review<'_>) {
    let Review { rule, catalog, .. } = *review;
    let Some(count) = rule.replicas_path() else {
        return;
    };
    let is_scaled = |kind: &&Kind| {
        rule.groups().matches(&kind.group)
            && rule.selects_version(&kind.version)
            && rule.scales_any_of(std::slice::from_ref(&kind.plural))
            && kind.replicas_path.as_ref() == Some(&count)
    };
    for kind in catalog
        .all()
        .filter(|it| !it.is_built_in())
        .filter(is_scaled)
    {
        if let Some(place) = rule.entry_misled_by_zero(kind.schema()) {
            let (kind, count) = (kind.name.clone(), count.clone());
            review.report(place, ScaleProblem::UnsetCount { kind, count });
        }
    }
}

fn scalable_kinds(rule: &Rule, catalog: &Catalog) -> Vec<Scalable> {
    let selected = catalog.selected_by(rule);
    let known = selected.iter().filter_map(|kind| {
        Some(Scalable {
            api_version: Some(match kind.group.is_empty() {
                true => kind.version.clone(),
                false => format!("{}/{}", kind.group, kind.version),
            }),
            kind: kind.name.clone(),
            plural: Plural::known(&kind.plural),
            count: kind.replicas_path.clone()?,
        })
    });
    // With no schema, only a path that names the usual field suggests that the kind scales.
    let usual_count = builtin::usual_replicas_path().filter(|it| rule.names_count(it));
    let names = rule.kinds().iter().filter_map(Glob::literal);
    let without_schema = names.filter(|name| selected.iter().all(|it| it.name != *name));
    let guessed = without_schema.filter_map(|name| {
        Some(Scalable {
            api_version: None,
            kind: name.to_owned(),
            plural: catalog.plural("", name),
            count: usual_count.clone()?,
        })
    });
    known.chain(guessed).collect()
}
