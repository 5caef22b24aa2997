//! The requests that a rule needs, and that its policies are not sent, or not in a version that will do.

use field_guard_policy::internal::interest::PolicyRole;
use field_guard_policy::internal::{Operation, Rule};
use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;

use super::problem::{InstallationProblem, Unsent, VersionProblem};
use super::{Review, are_installed_together};
use crate::kinds::{Catalog, Kind};
use crate::needs::{self, ANY_VERSION, Need};
use crate::policy::webhook::{has_resource, has_scope, lists, lists_any, operation_name};
use crate::policy::{Installation, Policy};

pub fn review(review: &mut Review<'_>, installation: &Installation, all: &[Policy]) {
    let Review {
        policy,
        rule,
        catalog,
        ..
    } = *review;
    let only_reverts = policy.settings.role() == Some(PolicyRole::Revert);
    if only_reverts && !policy.settings.may_revert(rule) {
        return;
    }
    let holders = holders_of(rule, policy, all);
    let needs = needs::of(rule, catalog).into_iter();
    for need in needs.filter(|it| !only_reverts || it.door.operation == Operation::Update) {
        let wanted = Wanted::new(&need, rule, catalog);
        let origin = installation.origin_of("rules");
        if !holders.iter().any(|it| wanted.is_sent_to(it)) {
            let unsent = wanted.unsent(installation);
            match (need.door.is_essential, need.door.subresource) {
                (true, _) => review.report_at(origin, InstallationProblem::NeverSent(unsent)),
                // With no schema, a main write is needed only if there turns out to be no subresource.
                (false, "") => {}
                (false, _) => {
                    review.report_at(origin, InstallationProblem::OpenSubresource(unsent))
                }
            }
        } else if let Some(written) = wanted.version_that_passes(&holders) {
            let problem = VersionProblem::NotConverted {
                rule: rule.name().to_owned(),
                resource: need.resource(),
                written,
                needed: wanted.versions_needed(),
            };
            review.report_at(origin, problem);
        }
    }
}

/// The policies of one side that share the rule's work. One may get its kinds in one version, and
/// another in another.
fn holders_of<'p>(rule: &Rule, policy: &'p Policy, all: &'p [Policy]) -> Vec<&'p Installation> {
    let holds_it = |other: &&Policy| {
        (std::ptr::eq(*other, policy) || are_installed_together(policy, other))
            && other.is_mutating() == policy.is_mutating()
            && other.has_rule(rule.name())
    };
    let holders = all.iter().filter(holds_it);
    holders.filter_map(|it| it.installation.as_ref()).collect()
}

/// A need, with what is known of its kind.
struct Wanted<'a> {
    need: &'a Need,
    rule: &'a Rule,
    catalog: &'a Catalog,
    known: Vec<&'a Kind>,
}

impl<'a> Wanted<'a> {
    fn new(need: &'a Need, rule: &'a Rule, catalog: &'a Catalog) -> Self {
        let known = catalog.all().filter(|it| need.is_for(it)).collect();
        Wanted {
            need,
            rule,
            catalog,
            known,
        }
    }

    /// The webhook rules that ask for it in any version. Where the rule has a glob, any part of what
    /// that stands for will do.
    fn webhook_rules<'i>(&self, installation: &'i Installation) -> Vec<&'i RuleWithOperations> {
        let Wanted { need, known, .. } = self;
        // Nothing says which of several groups a kind with no schema is in.
        let is_group = |listed: &str| match known.is_empty() {
            true => self.rule.groups().matches(listed),
            false => need.group.matches(listed),
        };
        let is_resource = |listed: &str| need.plural.as_ref().is_none_or(|it| it.may_be(listed));
        let rules = installation.webhook_rules().iter().filter(|webhook| {
            lists(&webhook.operations, operation_name(need.door.operation))
                && lists_any(&webhook.api_groups, is_group)
                && has_resource(webhook, is_resource, need.door.subresource)
                && known.iter().all(|it| has_scope(webhook, it.is_namespaced))
        });
        rules.collect()
    }

    fn is_sent_to(&self, installation: &Installation) -> bool {
        self.webhook_rules(installation).iter().any(|webhook| {
            let is_listed = |kind: &&Kind| lists(&webhook.api_versions, &kind.version);
            lists_any(&webhook.api_versions, |it| self.rule.selects_version(it))
                && (self.need.versions.known.is_empty() || self.known.iter().any(is_listed))
        })
    }

    /// A version in which a client can write, and no holder is sent one that will do.
    fn version_that_passes(&self, holders: &[&Installation]) -> Option<String> {
        let (subresource, will_do) = (self.need.door.subresource, &self.need.versions.known);
        if will_do.is_empty() {
            let mut strays = holders
                .iter()
                .filter(|it| self.is_sent_to(it))
                .map(|it| self.stray_version(it));
            return strays
                .clone()
                .all(|it| it.is_some())
                .then(|| strays.next())
                .flatten()?;
        }
        let targets = (self.catalog).conversion_order(|it| self.need.is_for(it), subresource);
        let is_judged = |written: &str| {
            let mut sent = holders.iter().filter_map(|holder| {
                holder.version_sent(&self.webhook_rules(holder), written, targets.as_deref())
            });
            sent.any(|it| will_do.contains(&it))
        };
        // Where no version that will do has the subresource, no policy can help. That has its own finding.
        let can_be_converted = targets.iter().flatten().any(|it| will_do.contains(*it));
        let mut open = (self.known.iter())
            .filter(|it| it.is_surely_served() && it.has_subresource(subresource));
        let passing = open.find(|it| can_be_converted && !is_judged(&it.version));
        passing.map(|it| it.version.clone())
    }

    /// With no schema: a version that a policy is sent as it is written, and the rule does not select.
    fn stray_version(&self, installation: &Installation) -> Option<String> {
        let rules = self.webhook_rules(installation);
        let mut listed = rules.iter().flat_map(|it| it.api_versions.iter().flatten());
        let stray = listed.find(|it| !self.rule.selects_version(it))?;
        Some(match stray.as_str() {
            ANY_VERSION => "any other version".to_owned(),
            version => version.to_owned(),
        })
    }

    fn versions_needed(&self) -> Vec<String> {
        let versions = &self.need.versions;
        match (versions.known.is_empty(), self.rule.versions()) {
            (true, Some(globs)) => globs.iter().map(ToString::to_string).collect(),
            _ => versions.known.iter().cloned().collect(),
        }
    }

    fn unsent(&self, installation: &Installation) -> Unsent {
        let Wanted { need, rule, .. } = self;
        Unsent {
            policy: installation.name.clone(),
            rule: rule.name().to_owned(),
            subject: need.subject.to_string(),
            group: need.group.literal().unwrap_or("*").to_owned(),
            version: need.versions.listed.first().cloned().unwrap_or_default(),
            resource: need.resource(),
            operation: operation_name(need.door.operation),
        }
    }
}
