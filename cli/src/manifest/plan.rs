//! Which policies install some settings, with the rules and the requests of each.

use std::collections::BTreeSet;

use field_guard_policy::internal::interest::PolicyRole;
use field_guard_policy::internal::{Operation, Rule, Settings};

use super::routes::Routes;
use crate::kinds::Catalog;
use crate::needs;

pub const OF_VALIDATING: &str = "-validate";
pub const OF_MUTATING: &str = "-revert";

/// One ClusterAdmissionPolicy.
pub struct Instance {
    pub name: String,
    /// `None` if no rule of the settings can revert.
    pub role: Option<PolicyRole>,
    /// By their places in the settings.
    pub rules: BTreeSet<usize>,
    pub routes: Routes,
}

/// As much of what a rule needs as one policy can be sent.
struct Share<'s> {
    index: usize,
    rule: &'s Rule,
    routes: Routes,
}

/// Shares that can be judged in the same versions.
#[derive(Default)]
struct Group<'s> {
    shares: Vec<Share<'s>>,
    routes: Routes,
}

/// The mutating policies, then the validating ones.
///
/// A name is only ever used for one of the two. If it changed sides, Kubewarden would leave its old
/// webhook behind, which fails every write once the policy is gone. Where there is a revert, NAME
/// itself is not used, since the first release of this command gave it to the mutating policy.
pub fn instances(name: &str, settings: &Settings, catalog: &Catalog) -> Vec<Instance> {
    let groups = groups(settings, catalog);
    let numbered = |suffix: &str, index: usize| match index {
        0 => format!("{name}{suffix}"),
        _ => format!("{name}{suffix}-{}", index + 1),
    };
    let mutating = groups.iter().filter_map(|it| it.to_revert(settings));
    let mutating = mutating
        .enumerate()
        .map(|(index, (rules, routes))| Instance {
            name: numbered(OF_MUTATING, index),
            role: Some(PolicyRole::Revert),
            rules,
            routes,
        });
    let mut instances: Vec<Instance> = mutating.collect();

    let has_revert = !instances.is_empty();
    let validating = groups
        .into_iter()
        .enumerate()
        .map(|(index, group)| Instance {
            name: match (index, has_revert) {
                (0, false) => name.to_owned(),
                _ => numbered(OF_VALIDATING, index),
            },
            role: has_revert.then_some(PolicyRole::Validate),
            rules: group.shares.iter().map(|it| it.index).collect(),
            routes: group.routes,
        });
    instances.extend(validating);
    instances
}

/// The NAMEs from which [`instances`] may have made a policy's name.
pub fn possible_names(policy: &str) -> impl Iterator<Item = &str> {
    let stems = [OF_VALIDATING, OF_MUTATING].map(|it| policy.rsplit_once(it));
    let stems = stems.into_iter().flatten().map(|(stem, _)| stem);
    stems.chain([policy])
}

fn groups<'s>(settings: &'s Settings, catalog: &Catalog) -> Vec<Group<'s>> {
    // The policies do not keep the order of all rules, and must give the same groups when read back.
    let mut rules: Vec<(usize, &Rule)> = settings.rules().iter().enumerate().collect();
    rules.sort_by_key(|(_, rule)| rule.name());

    let mut groups: Vec<Group<'s>> = Vec::new();
    for (index, rule) in rules {
        for routes in routes_of(rule, catalog) {
            let place = first_to_take(&mut groups, |it| it.routes.try_to_add(&routes));
            place.shares.push(Share {
                index,
                rule,
                routes,
            });
        }
    }
    groups
}

fn routes_of(rule: &Rule, catalog: &Catalog) -> Vec<Routes> {
    let mut all = vec![Routes::default()];
    for need in needs::of(rule, catalog) {
        let routes = Routes::of(&need);
        first_to_take(&mut all, |it| it.try_to_add(&routes));
    }
    all
}

/// The first that takes something, or else a new one, which is then given it.
fn first_to_take<T: Default>(all: &mut Vec<T>, takes: impl Fn(&mut T) -> bool) -> &mut T {
    let index = all.iter_mut().position(&takes).unwrap_or_else(|| {
        let mut new = T::default();
        takes(&mut new);
        all.push(new);
        all.len() - 1
    });
    &mut all[index]
}

impl Group<'_> {
    /// The rules and routes of its mutating policy, if it needs one. That also has the rules that may
    /// deny the same updates, so that it hides no denial by a revert.
    fn to_revert(&self, settings: &Settings) -> Option<(BTreeSet<usize>, Routes)> {
        let reverts = |share: &&Share<'_>| settings.may_revert(share.rule);
        let wanted: Vec<&Routes> = (self.shares.iter().filter(reverts))
            .map(|it| &it.routes)
            .collect();
        let routes = self.routes.updates_for(&wanted);
        let has_a_say = |share: &&Share<'_>| {
            reverts(share)
                || (settings.may_deny(share.rule, Operation::Update)
                    && share.routes.overlaps(&routes))
        };
        let rules = self.shares.iter().filter(has_a_say).map(|it| it.index);
        (!wanted.is_empty()).then(|| (rules.collect(), routes.clone()))
    }
}
