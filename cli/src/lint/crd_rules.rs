//! What an exception admits in vain, since a CRD's own rule refuses it after the policy has answered.

use field_guard_analysis::questions::prelude::*;
use std::collections::{BTreeSet, HashMap};

use field_guard_policy::path::Path;
use field_guard_policy::settings::{Allow, Location};

use super::Review;
use super::problem::CrdProblem;
use field_guard_analysis::translation::{Budget, Change, Direction, Node, Refusal, Translator};
use field_guard_apiserver::kinds::Kind;
use field_guard_apiserver::kinds::structural::cut_short;

const MOST_RULE_BYTES_SHOWN: usize = 160;

/// What the CRDs refuse, worked out when a rule with an exception first selects a kind.
#[derive(Default)]
pub struct CrdRules {
    translator: Translator,
    /// By group and kind.
    budgets: HashMap<[String; 2], Budget>,
    /// By group, version and kind.
    refused: HashMap<[String; 3], Vec<Refused>>,
}

/// One change that one of a CRD's rules refuses.
struct Refused {
    field: Path,
    change: Allow,
    rule: String,
}

pub fn review(review: &mut Review<'_>, crd_rules: &mut CrdRules) {
    let Review {
        policy,
        rule,
        catalog,
        ..
    } = *review;
    let Some(exception) = policy.settings.exception_that_relaxes(rule) else {
        return;
    };
    for kind in catalog
        .selected_by(rule)
        .into_iter()
        .filter(|it| it.is_served)
    {
        // An entry such as `spec` may cover many of the CRD's rules, and gets one finding.
        let mut by_entry: Vec<(Location, &Refused, BTreeSet<&Path>)> = Vec::new();
        for refused in crd_rules.of(kind) {
            let Some(entry) = rule.entry_that_refuses(&refused.field, refused.change) else {
                continue;
            };
            match by_entry.iter_mut().find(|it| it.0 == entry) {
                Some((.., fields)) => fields.extend([&refused.field]),
                None => by_entry.push((entry, refused, [&refused.field].into())),
            }
        }
        for (entry, first, fields) in by_entry {
            let problem = CrdProblem {
                exception: exception.to_owned(),
                kind: kind.name.clone(),
                field: first.field.clone(),
                rule: first.rule.clone(),
                other_fields: fields.len() - 1,
            };
            review.report(entry, problem);
        }
    }
}

impl CrdRules {
    fn of(&mut self, kind: &Kind) -> &[Refused] {
        let Some(schema) = kind.custom_schema() else {
            return &[];
        };
        let name = [&kind.group, &kind.version, &kind.name].map(String::clone);
        self.refused.entry(name).or_insert_with(|| {
            let budget = self
                .budgets
                .entry([&kind.group, &kind.name].map(String::clone));
            let budget = budget.or_insert_with(Budget::for_a_crd);
            let mut refused = Vec::new();
            for translation in self.translator.translate(Node(schema), budget) {
                refused.extend(translation.refusals.iter().filter_map(|refusal| {
                    Some(Refused {
                        field: refusal.place.as_path()?,
                        change: word_for(refusal),
                        rule: cut_short(translation.rule, MOST_RULE_BYTES_SHOWN),
                    })
                }));
            }
            refused
        })
    }
}

fn word_for(refusal: &Refusal) -> Allow {
    match (refusal.change, refusal.direction) {
        (Change::Modified, Direction::Any) => Allow::Change,
        (Change::Modified, Direction::Up) => Allow::Increase,
        (Change::Modified, Direction::Down) => Allow::Decrease,
        (Change::Set, _) => Allow::Set,
        (Change::Unset, _) => Allow::Unset,
        (Change::Added, _) => Allow::Add,
        (Change::Removed, _) => Allow::Remove,
    }
}
