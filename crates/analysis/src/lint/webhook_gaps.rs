//! Finds the requests that a rule needs, and that its policies are not sent in a suitable version.

use field_guard_apiserver::Schema;
use field_guard_apiserver::kinds::Kind;
use field_guard_policy::glob::Glob;
use field_guard_policy::settings::{Operation, PolicyRole, Rule};
use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;
use kubewarden_policy_sdk::crd::policies::common::MatchPolicy;

use super::context::RuleContext;
use super::webhook_index::WebhookIndex;
use crate::api_versions::sees_writes_in;
use crate::policy::webhook::{has_scope, lists, lists_any, operation_name};
use crate::rule_facts::may_revert;
use crate::webhook_rules::{ANY_VERSION, RequiredRequest};

/// A request that a rule needs, and would miss in whole or in part.
pub struct MissedRequest<'a> {
    /// The name of the rule's policy.
    pub policy_name: &'a str,
    /// The request.
    pub request: &'a RequiredRequest,
    /// How it is missed.
    pub gap: WebhookGap,
}

/// How a rule misses a request.
pub enum WebhookGap {
    /// No webhook rule asks for the request.
    NotSent,
    /// A write in this version is not converted to one in which the rule sees its fields.
    NotConverted(String),
    /// The rule sees all the fields of a write in this version. But the storage version has others,
    /// which a conversion webhook may let the write change.
    OtherFields(String),
    /// An Event that is written in this other API group is not converted to the rule's group.
    OtherEventGroup(&'static str),
}

impl MissedRequest<'_> {
    /// The message for a request that no webhook rule asks for.
    pub fn never_sent_message(&self, rule: &Rule) -> String {
        format!(
            "{} is never sent {} of {} ({}), which rule {} needs",
            self.policy_name,
            operation_name(self.request.operation),
            self.request.resource(),
            self.request.subject,
            rule.name
        )
    }

    /// The fix for a request that no webhook rule asks for.
    pub fn add_webhook_rule_fix(&self) -> String {
        let request = self.request;
        format!(
            "add to spec.rules: {{apiGroups: [\"{}\"], apiVersions: [\"{}\"], resources: [\"{}\"], operations: [{}]}}",
            request.group.literal().unwrap_or("*"),
            request.versions.listed.first().map_or("", String::as_str),
            request.resource(),
            operation_name(request.operation)
        )
    }

    /// The versions in which the rule has to be sent the request.
    pub fn needed_versions(&self, rule: &Rule) -> Vec<String> {
        let known = &self.request.versions.known;
        match &rule.api_versions {
            Some(globs) if known.is_empty() => globs.iter().map(Glob::to_string).collect(),
            _ => known.iter().cloned().collect(),
        }
    }
}

/// The requests that a rule would miss. There are none for bare settings, which have no webhook rules.
pub fn missed_requests<'a>(context: &'a RuleContext<'a>) -> Vec<MissedRequest<'a>> {
    let Some(installation) = context.installation else {
        return Vec::new();
    };
    let only_reverts = context.settings.role == Some(PolicyRole::Revert);
    if only_reverts && !may_revert(context.settings, context.rule) {
        return Vec::new();
    }
    let policies = context.policy_set.webhooks_for(context.rule);
    context
        .required_requests
        .iter()
        .filter(|request| !only_reverts || request.operation == Operation::Update)
        .filter_map(|request| {
            let search = GapSearch {
                context,
                request,
                versions: context
                    .catalog
                    .all()
                    .filter(|kind| request.is_for(kind))
                    .collect(),
                policies: &policies,
            };
            Some(MissedRequest {
                policy_name: &installation.name,
                request,
                gap: search.find()?,
            })
        })
        .collect()
}

/// Compares one required request with the webhook rules of the policies that have the rule.
struct GapSearch<'a> {
    context: &'a RuleContext<'a>,
    request: &'a RequiredRequest,
    /// The known versions of the request's kind. Empty if it has no schema.
    versions: Vec<&'a Kind>,
    policies: &'a [&'a WebhookIndex<'a>],
}

impl GapSearch<'_> {
    fn find(&self) -> Option<WebhookGap> {
        if !self.policies.iter().any(|policy| self.is_sent_to(policy)) {
            return Some(WebhookGap::NotSent);
        }
        let version_gap = if self.request.versions.known.is_empty() {
            self.version_gap_without_schema()
        } else {
            self.version_gap()
        };
        version_gap.or_else(|| self.event_group_gap())
    }

    /// A policy's webhook rules that ask for the request in any version. Where the rule has a glob,
    /// it is enough that they ask for some of what it matches.
    fn webhook_rules<'p>(&self, policy: &WebhookIndex<'p>) -> Vec<&'p RuleWithOperations> {
        let request = self.request;
        // Nothing says which of several groups a kind with no schema is in.
        let groups: &[Glob] = if self.versions.is_empty() {
            &self.context.rule.api_groups
        } else {
            std::slice::from_ref(&request.group)
        };
        let resources: Vec<Glob> = match &request.plural {
            Some(plural) => plural
                .forms()
                .iter()
                .map(|form| Glob::literal_of(form))
                .collect(),
            None => vec![Glob::from("*")],
        };
        let mut rules = policy.rules_for(groups, &resources, request.subresource);
        rules.retain(|webhook| {
            lists(&webhook.operations, operation_name(request.operation))
                && self
                    .versions
                    .iter()
                    .all(|kind| has_scope(webhook, kind.is_namespaced))
        });
        rules
    }

    fn is_sent_to(&self, policy: &WebhookIndex<'_>) -> bool {
        self.webhook_rules(policy).iter().any(|webhook| {
            let is_listed = |kind: &&Kind| lists(&webhook.api_versions, &kind.version);
            lists_any(&webhook.api_versions, |version| {
                self.context.rule.selects_version(version)
            }) && (self.request.versions.known.is_empty() || self.versions.iter().any(is_listed))
        })
    }

    /// The gap if every policy that is sent the request also lists a version that the rule does not
    /// select. The API server does not convert a write in a version that is listed.
    fn version_gap_without_schema(&self) -> Option<WebhookGap> {
        let unselected_version = |policy: &&WebhookIndex<'_>| {
            let version = self
                .webhook_rules(policy)
                .into_iter()
                .flat_map(|webhook| webhook.api_versions.iter().flatten())
                .find(|version| !self.context.rule.selects_version(version))?;
            Some(match version.as_str() {
                ANY_VERSION => "any other version".to_owned(),
                version => version.to_owned(),
            })
        };
        let receiving = self
            .policies
            .iter()
            .filter(|policy| self.is_sent_to(policy));
        let unselected: Vec<String> = receiving.map(unselected_version).collect::<Option<_>>()?;
        unselected.into_iter().next().map(WebhookGap::NotConverted)
    }

    /// The gap if a write in some served version reaches no policy in a version that suits the rule.
    fn version_gap(&self) -> Option<WebhookGap> {
        let (subresource, suitable) = (self.request.subresource, &self.request.versions.known);
        let targets = self
            .context
            .catalog
            .conversion_order(|kind| self.request.is_for(kind), subresource);
        // If no suitable version has the subresource, no webhook rule can help. That is reported separately.
        if !targets
            .iter()
            .flatten()
            .any(|target| suitable.contains(*target))
        {
            return None;
        }

        let mut lesser_gap = None;
        for written in &self.versions {
            if !written.is_always_served() || !written.has_subresource(subresource) {
                continue;
            }
            let version_sent_to = |policy: &&WebhookIndex<'_>| {
                let rules = self.webhook_rules(policy);
                policy
                    .installation
                    .version_sent(&rules, &written.version, targets.as_deref())
            };
            let sent: Vec<String> = self.policies.iter().filter_map(version_sent_to).collect();
            if sent.iter().any(|version| suitable.contains(version)) {
                continue;
            }
            // A built-in kind is known to carry the fields that a version lacks in annotations.
            let Some(crd) = written
                .custom()
                .filter(|_| self.sees_all_fields(written, &sent))
            else {
                return Some(WebhookGap::NotConverted(written.version.clone()));
            };
            // Without a webhook the other fields are pruned, which `pruned-field` reports.
            if crd.is_converted_by_webhook {
                lesser_gap.get_or_insert_with(|| WebhookGap::OtherFields(written.version.clone()));
            }
        }
        lesser_gap
    }

    /// Whether the rule sees every guarded field of a write, when it is sent the write in these versions.
    fn sees_all_fields(&self, written: &Kind, sent: &[String]) -> bool {
        let rule = self.context.rule;
        let selected = self
            .versions
            .iter()
            .filter(|kind| rule.selects_version(&kind.version));
        let all: Vec<Schema<'_>> = selected.clone().map(|kind| kind.schema()).collect();
        let sent: Vec<Schema<'_>> = selected
            .filter(|kind| sent.contains(&kind.version))
            .map(|kind| kind.schema())
            .collect();
        sees_writes_in(rule, written.schema(), &sent, &all)
    }

    /// The gap for Events, which can be written in two API groups. The API server converts one only
    /// for a policy whose webhook rules do not list the group that it is written in.
    fn event_group_gap(&self) -> Option<WebhookGap> {
        let other_group = match (
            self.request.group.literal()?,
            self.request.resource().as_str(),
        ) {
            ("", "events") => "events.k8s.io",
            ("events.k8s.io", "events") => "",
            _ => return None,
        };
        let gets_converted_events = |policy: &&WebhookIndex<'_>| {
            let rules = policy.rules_for(
                &[Glob::literal_of(other_group)],
                &[Glob::literal_of("events")],
                "",
            );
            let operation = operation_name(self.request.operation);
            self.is_sent_to(policy)
                && policy.installation.spec.match_policy != Some(MatchPolicy::Exact)
                && !rules
                    .iter()
                    .any(|webhook| lists(&webhook.operations, operation))
        };
        let is_checked = self.context.rule.selects_kind(other_group, "v1", "Event")
            || self.policies.iter().any(gets_converted_events);
        (!is_checked).then_some(WebhookGap::OtherEventGroup(other_group))
    }
}
