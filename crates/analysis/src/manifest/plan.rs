//! Decides which policies install some settings, and the rules and requests of each.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_apiserver::kinds::Catalog;
use field_guard_policy::settings::{Operation, PolicyRole, Rule, Settings};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelectorRequirement;
use serde_json::json;

use super::names::{self, KindScope};
use super::options::ResolvedOptions;
use super::resources::{MatchedResources, ResourceMatch, add_request};
use crate::namespace_selector::requirements_of_rule;
use crate::rule_facts::{may_deny, may_revert};
use crate::webhook_rules::{
    ApiVersions, RequiredRequest, required_requests, required_requests_for_kind,
};

/// One ClusterAdmissionPolicy of the output.
pub struct PlannedPolicy {
    /// Its `metadata.name`.
    pub name: String,
    /// The `role` in its settings. It is `None` for a validating policy with no rule that can revert.
    pub role: Option<PolicyRole>,
    /// The kinds that it is for.
    pub scope: KindScope,
    /// What the conditions of the rules that it is called for require of a Namespace's labels.
    pub rule_selector: Vec<LabelSelectorRequirement>,
    /// Its rules, as indices into the settings.
    pub rules: BTreeSet<usize>,
    /// The requests that it must receive.
    pub resources: MatchedResources,
    /// Whether the audit scanner could find anything with it.
    pub wants_audit: bool,
}

impl PlannedPolicy {
    /// Returns whether it is a mutating policy.
    pub fn is_mutating(&self) -> bool {
        self.role == Some(PolicyRole::Revert)
    }
}

/// What the rules of one webhook must have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct GroupKey {
    scope: KindScope,
    versions: BTreeSet<String>,
    /// The group's `rule_selector` as JSON, unless it is empty.
    selector: Option<String>,
}

/// The rules that have the same [`GroupKey`].
#[derive(Default)]
struct RuleGroup {
    rule_selector: Vec<LabelSelectorRequirement>,
    rules: BTreeSet<usize>,
    resources: MatchedResources,
    reverting_rules: BTreeSet<usize>,
    reverted_resources: MatchedResources,
}

/// Returns the mutating policies, and then the validating ones.
pub fn policies(
    options: &ResolvedOptions,
    settings: &Settings,
    catalog: &Catalog,
) -> Vec<PlannedPolicy> {
    let rules = &settings.rules;
    let denies = |index: usize, operation| may_deny(settings, &rules[index], operation);
    let reverts = |index: usize| may_revert(settings, &rules[index]);
    // A mutating policy also gets these rules, so that a revert cannot hide a denial.
    let denying_rules: BTreeSet<usize> = (0..rules.len())
        .filter(|&index| denies(index, Operation::Update) && !reverts(index))
        .collect();

    // For the same reason, policies that differ only in their selector share their reverting rules.
    // Whichever is called first then does what a single policy would.
    let groups = group_rules(options, settings, catalog);
    let mut reverting_rules: BTreeMap<_, BTreeSet<usize>> = BTreeMap::new();
    for (key, group) in &groups {
        let shared = reverting_rules.entry((key.scope, key.versions.clone()));
        shared.or_default().extend(&group.reverting_rules);
    }

    let (mut mutating, mut validating) = (Vec::new(), Vec::new());
    for (key, group) in groups {
        let (scope, selector) = (key.scope, key.selector.as_deref());
        let name = |role| names::policy(&options.name, role, &key.versions, scope, selector);
        if !group.reverting_rules.is_empty() {
            mutating.push(PlannedPolicy {
                name: name(PolicyRole::Revert),
                role: Some(PolicyRole::Revert),
                scope,
                rule_selector: group.rule_selector.clone(),
                rules: &reverting_rules[&(scope, key.versions.clone())] | &denying_rules,
                resources: group.reverted_resources,
                wants_audit: false,
            });
        }
        // The audit scanner replays objects as CREATE requests, and reports only denials.
        let denies_creation = group
            .rules
            .iter()
            .any(|&index| denies(index, Operation::Create));
        let receives_creation = group.resources.values().any(ResourceMatch::has_create);
        let must_not_mutate = group.rules.iter().any(|&index| reverts(index));
        validating.push(PlannedPolicy {
            name: name(PolicyRole::Validate),
            role: must_not_mutate.then_some(PolicyRole::Validate),
            scope,
            rule_selector: group.rule_selector,
            rules: group.rules,
            resources: group.resources,
            wants_audit: !options.is_trial && denies_creation && receives_creation,
        });
    }
    mutating.extend(validating);
    mutating
}

/// Groups the rules, because a webhook has one `namespaceSelector`, and receives each resource in one
/// set of versions. A rule is in several groups if its kinds or fields need different versions.
fn group_rules(
    options: &ResolvedOptions,
    settings: &Settings,
    catalog: &Catalog,
) -> BTreeMap<GroupKey, RuleGroup> {
    let mut groups: BTreeMap<_, RuleGroup> = BTreeMap::new();
    for (index, rule) in settings.rules.iter().enumerate() {
        let requests = requests_of(rule, options, catalog);
        let rule_selector = requirements_of_rule(rule);
        let key = |scope, versions| GroupKey {
            scope,
            versions,
            selector: (!rule_selector.is_empty()).then(|| json!(rule_selector).to_string()),
        };
        let new_group = || RuleGroup {
            rule_selector: rule_selector.clone(),
            ..RuleGroup::default()
        };
        if requests.is_empty() {
            let key = key(KindScope::OtherKinds, ApiVersions::as_written(rule).listed);
            let group = groups.entry(key).or_insert_with(new_group);
            group.rules.insert(index);
        }
        for request in requests {
            let key = key(scope_of(&request), request.versions.listed.clone());
            let group = groups.entry(key).or_insert_with(new_group);
            group.rules.insert(index);
            add_request(&mut group.resources, &request);
            if request.operation == Operation::Update && may_revert(settings, rule) {
                group.reverting_rules.insert(index);
                add_request(&mut group.reverted_resources, &request);
            }
        }
    }
    groups
}

/// Returns the requests that must be sent for a rule under these options.
fn requests_of(rule: &Rule, options: &ResolvedOptions, catalog: &Catalog) -> Vec<RequiredRequest> {
    let mut requests = required_requests(rule, catalog);
    let names_namespaces = requests
        .iter()
        .any(|request| scope_of(request) == KindScope::Namespaces);
    if options.chosen.namespace_selector.is_some() && !names_namespaces {
        // A glob may select Namespaces too.
        let for_namespaces = required_requests_for_kind(rule, "", "Namespace", catalog).into_iter();
        requests.extend(for_namespaces.filter(|request| request.operation == Operation::Update));
    }
    requests
}

fn scope_of(request: &RequiredRequest) -> KindScope {
    match (request.group.literal(), request.plural_or_wildcard()) {
        (Some(""), "namespaces") => KindScope::Namespaces,
        (Some(""), "events") => KindScope::CoreEvents,
        (Some("events.k8s.io"), "events") => KindScope::Events,
        _ => KindScope::OtherKinds,
    }
}
