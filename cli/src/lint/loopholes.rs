//! Ways around a rule: the scale subresource, and a condition that a writer can lift.

use field_guard_policy::internal::{Glob, Path, Rule};

use super::{Problem, Review, key};
use crate::kinds::{Catalog, Plural, builtin};

pub fn review(review: &mut Review<'_>) {
    idle_scale(review);
    open_scale(review);
    for switch in review.policy.settings.switches_of(review.rule) {
        review.report(switch.location.clone(), Problem::LiftableCondition(switch));
    }
}

fn idle_scale(review: &mut Review<'_>) {
    let rule = review.rule;
    if let Some(count) = rule.replicas_path()
        && !rule.would_guard_scale_of(&count)
    {
        review.report(key("scale"), Problem::IdleScale(count));
    }
}

/// A kind that has a `scale` subresource.
struct Scalable {
    kind: String,
    plural: Plural,
    count: Path,
}

fn open_scale(review: &mut Review<'_>) {
    let (rule, settings) = (review.rule, &review.policy.settings);
    for Scalable {
        kind,
        plural,
        count,
    } in scalable_kinds(rule, review.catalog)
    {
        let is_the_resource = |glob: &Glob| {
            glob.matches(&plural.text) || glob.literal().is_some_and(|it| plural.may_be(it))
        };
        let is_for_it = |other: &Rule| {
            let resources = other.scaled_resources();
            resources.is_some_and(|globs| globs.iter().any(is_the_resource))
        };
        if rule.would_guard_scale_of(&count) && !settings.guards_scale_for(rule, &count, is_for_it)
        {
            let problem = Problem::OpenScale {
                kind,
                plural: plural.text,
                count,
                needs_another_rule: !rule.could_meet_scale(),
            };
            review.report(key("createOnly"), problem);
        }
    }
}

fn scalable_kinds(rule: &Rule, catalog: &Catalog) -> Vec<Scalable> {
    let selected = catalog.selected_by(rule);
    let known = selected.iter().filter_map(|kind| {
        Some(Scalable {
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
            kind: name.to_owned(),
            plural: catalog.plural("", name),
            count: usual_count.clone()?,
        })
    });
    known.chain(guessed).collect()
}
