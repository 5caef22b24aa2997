//! `mutable` entries whose conditions a request can meet by what it writes itself.

use super::peers::Peers;
use super::prelude::*;
use field_guard_policy::path::Path;
use field_guard_policy::settings::{Condition, Location, Predicate, Rule, Source, Start};

impl Peers<'_> {
    /// The first condition of each such entry, with its place in the rule and the field that it reads.
    pub fn claimable_exemptions_of(&self, rule: &Rule) -> Vec<(Location, Path)> {
        let is_kept = |field: &Path| {
            let known = |it: &Condition| it.is_among(&rule.when).then_some(true);
            (self.covering(rule).iter())
                .any(|peer| peer.rule.surely_runs(&known) && peer.rule.keeps(field, &known))
        };
        let of_mutable = rule.whens().into_iter().filter(|it| it.check.is_none());
        let claimable = of_mutable.filter_map(|when| {
            let paths = when.paths?;
            let free_field = |condition: &Condition| {
                let mut fields = condition.subject.paths_from_top(paths).into_iter();
                let field = fields
                    .find(|field| paths.iter().any(|it| field.is_within(it)) && !is_kept(field));
                field.filter(|_| tests_incoming_item(condition))
            };
            let fields: Vec<Path> = when
                .conditions
                .iter()
                .map(free_field)
                .collect::<Option<_>>()?;
            // An entry that frees only what it tests says which new values that may take.
            let frees_more = paths.iter().any(|it| !fields.contains(it));
            let field = fields.into_iter().next().filter(|_| frees_more)?;
            Some((when.location(0), field))
        });
        claimable.collect()
    }
}

fn tests_incoming_item(condition: &Condition) -> bool {
    condition.subject.start == Start::Item
        && condition.subject.source() == Source::Incoming
        && condition.object.is_none()
        && condition.operand().is_none()
        && !matches!(condition.predicate, Predicate::Changed)
}
