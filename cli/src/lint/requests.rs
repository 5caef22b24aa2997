//! The requests that a rule needs, and that its policies are not sent, or not in a version that will do.

use field_guard_analysis::questions::prelude::*;
use field_guard_policy::glob::Glob;
use field_guard_policy::settings::PolicyRole;
use field_guard_policy::settings::{Operation, Rule};
use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;
use kubewarden_policy_sdk::crd::policies::common::MatchPolicy;

use super::Review;
use super::policies::Policies;
use super::problem::{InstallationProblem, Unsent, VersionProblem};
use super::webhook_index::WebhookIndex;
use field_guard_analysis::needs::{self, ANY_VERSION, Need};
use field_guard_analysis::policy::Installation;
use field_guard_analysis::policy::webhook::{has_scope, lists, lists_any, operation_name};
use field_guard_apiserver::kinds::{Catalog, Kind, Schema};

pub fn review(review: &mut Review<'_>, installation: &Installation, all: &Policies<'_>) {
    let Review {
        policy,
        rule,
        catalog,
        ..
    } = *review;
    let only_reverts = policy.settings.role == Some(PolicyRole::Revert);
    if only_reverts && !policy.settings.may_revert(rule) {
        return;
    }
    let holders = all.holders_of(rule, review.policy_index);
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
        } else if let Some(problem) =
            (wanted.version_problem(&holders)).or_else(|| wanted.other_event_group(&holders))
        {
            review.report_at(origin, problem);
        }
    }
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
    fn webhook_rules<'p>(&self, holder: &WebhookIndex<'p>) -> Vec<&'p RuleWithOperations> {
        let Wanted { need, known, .. } = self;
        // Nothing says which of several groups a kind with no schema is in.
        let groups: &[Glob] = if known.is_empty() {
            self.rule.groups()
        } else {
            std::slice::from_ref(&need.group)
        };
        let resources: Vec<Glob> = match &need.plural {
            Some(plural) => (plural.forms().iter())
                .map(|form| Glob::exactly(form))
                .collect(),
            None => vec![Glob::from("*")],
        };
        let mut rules = holder.listing(groups, &resources, need.door.subresource);
        rules.retain(|webhook| {
            lists(&webhook.operations, operation_name(need.door.operation))
                && known.iter().all(|it| has_scope(webhook, it.is_namespaced))
        });
        rules
    }

    fn is_sent_to(&self, holder: &WebhookIndex<'_>) -> bool {
        self.webhook_rules(holder).iter().any(|webhook| {
            let is_listed = |kind: &&Kind| lists(&webhook.api_versions, &kind.version);
            lists_any(&webhook.api_versions, |it| self.rule.selects_version(it))
                && (self.need.versions.known.is_empty() || self.known.iter().any(is_listed))
        })
    }

    /// What the rule misses of a write in some version, because no holder is sent one that will do.
    fn version_problem(&self, holders: &[&WebhookIndex<'_>]) -> Option<VersionProblem> {
        let (subresource, will_do) = (self.need.door.subresource, &self.need.versions.known);
        let passes = |written: String| VersionProblem::NotConverted {
            rule: self.rule.name().to_owned(),
            resource: self.need.resource(),
            written,
            needed: self.versions_needed(),
        };
        if will_do.is_empty() {
            let strays: Option<Vec<String>> = (holders.iter())
                .filter(|holder| self.is_sent_to(holder))
                .map(|holder| self.stray_version(holder))
                .collect();
            return strays?.into_iter().next().map(passes);
        }
        let targets = (self.catalog).conversion_order(|it| self.need.is_for(it), subresource);
        // Where no version that will do has the subresource, no policy can help. That has its own finding.
        if !targets.iter().flatten().any(|it| will_do.contains(*it)) {
            return None;
        }

        let mut advice = None;
        let open = (self.known.iter())
            .filter(|it| it.is_surely_served() && it.has_subresource(subresource));
        for written in open {
            let sent: Vec<String> = (holders.iter())
                .filter_map(|holder| {
                    let rules = self.webhook_rules(holder);
                    (holder.installation).version_sent(&rules, &written.version, targets.as_deref())
                })
                .collect();
            if sent.iter().any(|version| will_do.contains(version)) {
                continue;
            }
            // A built-in kind is known to carry the fields that a version lacks in annotations.
            let Some(crd) = written
                .custom()
                .filter(|_| self.sees_all_of(written, &sent))
            else {
                return Some(passes(written.version.clone()));
            };
            // With no webhook, the other fields are pruned, which has its own finding.
            if crd.is_converted_by_webhook {
                advice.get_or_insert_with(|| VersionProblem::OtherFields {
                    rule: self.rule.name().to_owned(),
                    resource: self.need.resource(),
                    written: written.version.clone(),
                    needed: self.versions_needed(),
                });
            }
        }
        advice
    }

    /// An Event can be written in two API groups. The API server converts it only for a policy whose
    /// webhook rules do not list the group that it is written in.
    fn other_event_group(&self, holders: &[&WebhookIndex<'_>]) -> Option<VersionProblem> {
        let other = match (self.need.group.literal()?, self.need.resource().as_str()) {
            ("", "events") => "events.k8s.io",
            ("events.k8s.io", "events") => "",
            _ => return None,
        };
        let converts = |holder: &&WebhookIndex<'_>| {
            let listing = holder.listing(&[Glob::exactly(other)], &[Glob::exactly("events")], "");
            let operation = operation_name(self.need.door.operation);
            self.is_sent_to(holder)
                && holder.installation.spec.match_policy != Some(MatchPolicy::Exact)
                && !(listing.iter()).any(|webhook| lists(&webhook.operations, operation))
        };
        let is_judged =
            self.rule.selects_kind(other, "v1", "Event") || holders.iter().any(converts);
        (!is_judged).then(|| VersionProblem::OtherEventGroup {
            rule: self.rule.name().to_owned(),
            group: other,
        })
    }

    /// Whether the rule sees every guarded field of a write, when it is sent that in these versions.
    fn sees_all_of(&self, written: &Kind, sent: &[String]) -> bool {
        let selected = (self.known.iter()).filter(|kind| self.rule.selects_version(&kind.version));
        let all: Vec<Schema<'_>> = selected.clone().map(|kind| kind.schema()).collect();
        let sent: Vec<Schema<'_>> = (selected.filter(|kind| sent.contains(&kind.version)))
            .map(|kind| kind.schema())
            .collect();
        self.rule.sees_writes_in(written.schema(), &sent, &all)
    }

    /// With no schema: a version that a policy is sent as it is written, and the rule does not select.
    fn stray_version(&self, holder: &WebhookIndex<'_>) -> Option<String> {
        let rules = self.webhook_rules(holder);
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
