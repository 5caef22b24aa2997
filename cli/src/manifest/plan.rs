//! Which policies install some settings, with the rules and the requests of each.

use field_guard_analysis::questions::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

use field_guard_policy::settings::PolicyRole;
use field_guard_policy::settings::{Operation, Rule, Settings};

use super::names;
use super::options::Options;
use super::routes::Routes;
use field_guard_analysis::needs::{self, Need, Versions};
use field_guard_apiserver::kinds::Catalog;

/// One ClusterAdmissionPolicy.
pub struct Instance {
    pub name: String,
    /// `None` for a validating policy none of whose rules can revert.
    pub role: Option<PolicyRole>,
    pub scope: Scope,
    /// By their places in the settings.
    pub rules: BTreeSet<usize>,
    pub routes: Routes,
}

/// Which kinds a policy is for. Some kinds need a webhook of their own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// A `namespaceSelector` tests a Namespace on its incoming labels alone, and so would hide the
    /// request that removes a label. This policy has an `objectSelector` instead, which tests both.
    Namespaces,
    /// An Event can be written in two API groups. The API server converts it for a webhook only if
    /// that webhook does not list the other group too.
    CoreEvents,
    Events,
    OtherKinds,
}

impl Instance {
    pub fn is_mutating(&self) -> bool {
        self.role == Some(PolicyRole::Revert)
    }
}

/// The rules that need the same scope and versions.
#[derive(Default)]
struct Group {
    rules: BTreeSet<usize>,
    routes: Routes,
    reverting_rules: BTreeSet<usize>,
    routes_to_revert: Routes,
}

/// The mutating policies, then the validating ones.
pub fn instances(options: &Options, settings: &Settings, catalog: &Catalog) -> Vec<Instance> {
    // A mutating policy also has these, so that it hides no denial by a revert.
    let only_denies =
        |rule| settings.may_deny(rule, Operation::Update) && !settings.may_revert(rule);
    let rules = settings.rules().iter().enumerate();
    let denying_rules: BTreeSet<usize> = rules
        .filter(|(_, rule)| only_denies(rule))
        .map(|(index, _)| index)
        .collect();

    let (mut mutating, mut validating) = (Vec::new(), Vec::new());
    for ((scope, versions), group) in groups(options, settings, catalog) {
        let name = |role| names::policy(&options.name, role, &versions, scope);
        let has_revert = !group.reverting_rules.is_empty();
        if has_revert {
            mutating.push(Instance {
                name: name(PolicyRole::Revert),
                role: Some(PolicyRole::Revert),
                scope,
                rules: &group.reverting_rules | &denying_rules,
                routes: group.routes_to_revert,
            });
        }
        let must_not_mutate = |index: &usize| settings.may_revert(&settings.rules()[*index]);
        validating.push(Instance {
            name: name(PolicyRole::Validate),
            role: (group.rules.iter().any(must_not_mutate)).then_some(PolicyRole::Validate),
            scope,
            rules: group.rules,
            routes: group.routes,
        });
    }
    mutating.extend(validating);
    mutating
}

/// One webhook is sent each resource in one set of versions, so each set has its own group. A rule
/// is in several groups if its kinds or fields need different versions.
fn groups(
    options: &Options,
    settings: &Settings,
    catalog: &Catalog,
) -> BTreeMap<(Scope, BTreeSet<String>), Group> {
    let mut groups: BTreeMap<_, Group> = BTreeMap::new();
    for (index, rule) in settings.rules().iter().enumerate() {
        let needs = needs_of(rule, options, catalog);
        if needs.is_empty() {
            let key = (Scope::OtherKinds, Versions::as_written(rule).listed);
            groups.entry(key).or_default().rules.insert(index);
        }
        for need in needs {
            let key = (scope_of(&need), need.versions.listed.clone());
            let group = groups.entry(key).or_default();
            group.rules.insert(index);
            group.routes.add(&need);
            if need.door.operation == Operation::Update && settings.may_revert(rule) {
                group.reverting_rules.insert(index);
                group.routes_to_revert.add(&need);
            }
        }
    }
    groups
}

fn needs_of(rule: &Rule, options: &Options, catalog: &Catalog) -> Vec<Need> {
    let mut needs = needs::of(rule, catalog);
    let names_namespaces = needs.iter().any(|need| scope_of(need) == Scope::Namespaces);
    if options.namespace_selector.is_some() && !names_namespaces {
        // A glob may stand for Namespaces too.
        let of_namespaces = needs::of_kind(rule, "", "Namespace", catalog).into_iter();
        needs.extend(of_namespaces.filter(|need| need.door.operation == Operation::Update));
    }
    needs
}

fn scope_of(need: &Need) -> Scope {
    let plural = need.plural.as_ref().map(|plural| plural.text.as_str());
    match (need.group.literal(), plural) {
        (Some(""), Some("namespaces")) => Scope::Namespaces,
        (Some(""), Some("events")) => Scope::CoreEvents,
        (Some("events.k8s.io"), Some("events")) => Scope::Events,
        _ => Scope::OtherKinds,
    }
}
