//! Finds the requests that a rule needs, and that its policies are not sent in a suitable version.

use field_guard_apiserver::kinds::Kind;
use field_guard_policy::glob::Glob;
use field_guard_policy::settings::{Operation, PolicyRole, Rule};
use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;
use kubewarden_policy_sdk::crd::policies::common::MatchPolicy;

use super::context::{RuleContext, schemas_of};
use super::webhook_index::WebhookIndex;
use crate::api_versions::sees_writes_in;
use crate::policy::Installation;
use crate::policy::webhook::{has_scope, lists, lists_any};
use crate::webhook_rules::{ANY_VERSION, RequiredRequest};

/// A request that a rule needs, and would miss in whole or in part.
pub struct MissedRequest<'a> {
    /// The rule's policy document.
    installation: &'a Installation,
    /// The rule.
    rule: &'a Rule,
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
    pub fn never_sent_message(&self) -> String {
        format!(
            "{} is never sent {} of {} ({}), which rule {} needs",
            self.installation.name,
            self.request.operation.name(),
            self.request.resource(),
            self.request.subject,
            self.rule.name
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
            request.operation.name()
        )
    }

    /// The versions in which the rule has to be sent the request.
    pub fn needed_versions(&self) -> Vec<String> {
        let known = &self.request.versions.known;
        match &self.rule.api_versions {
            Some(globs) if known.is_empty() => globs.iter().map(Glob::to_string).collect(),
            _ => known.iter().cloned().collect(),
        }
    }
}

/// The requests that a rule of a policy document would miss.
pub fn missed_requests<'a>(
    context: &'a RuleContext<'a>,
    installation: &'a Installation,
) -> Vec<MissedRequest<'a>> {
    let rule = context.rule;
    let policies = &context.policy_set.webhooks_for(rule);
    let only_reverts = context.settings.role == Some(PolicyRole::Revert);
    let may_revert = context.may_revert();
    let mut missed = Vec::new();
    for request in &context.required_requests {
        if only_reverts && !(may_revert && request.operation == Operation::Update) {
            continue;
        }
        let search = GapSearch {
            context,
            request,
            versions: context.versions_for(request),
            policies,
        };
        if let Some(gap) = search.find() {
            missed.push(MissedRequest {
                installation,
                rule,
                request,
                gap,
            });
        }
    }
    missed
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
    /// How the rule misses the request, if it does.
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
        let literal = |form: &String| Glob::literal_of(form);
        let resources: Vec<Glob> = match &request.plural {
            Some(plural) => plural.forms().iter().map(literal).collect(),
            None => vec![Glob::from("*")],
        };
        let mut rules = policy.rules_for(groups, &resources, request.subresource);
        rules.retain(|webhook| {
            let is_in_scope = |kind: &&Kind| has_scope(webhook, kind.is_namespaced);
            lists(&webhook.operations, request.operation.name())
                && self.versions.iter().all(is_in_scope)
        });
        rules
    }

    /// Whether a policy is sent the request in some version that the rule selects.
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
        let policies = self.policies.iter();
        let receiving = policies.filter(|policy| self.is_sent_to(policy));
        let unselected: Vec<String> = receiving.map(unselected_version).collect::<Option<_>>()?;
        unselected.into_iter().next().map(WebhookGap::NotConverted)
    }

    /// The gap if a write in some served version reaches no policy in a version that suits the rule.
    fn version_gap(&self) -> Option<WebhookGap> {
        let (subresource, suitable) = (self.request.subresource, &self.request.versions.known);
        let catalog = self.context.catalog;
        let targets = catalog.conversion_order(|kind| self.request.is_for(kind), subresource);
        // If no suitable version has the subresource, no webhook rule can help. That is reported separately.
        let mut reachable = targets.iter().flatten();
        if !reachable.any(|target| suitable.contains(*target)) {
            return None;
        }

        let mut lesser_gap = None;
        for written in &self.versions {
            if !written.is_always_served() || !written.has_subresource(subresource) {
                continue;
            }
            let version_sent_to = |policy: &&WebhookIndex<'_>| {
                let (installation, rules) = (policy.installation, self.webhook_rules(policy));
                installation.version_sent(&rules, &written.version, targets.as_deref())
            };
            let sent: Vec<String> = self.policies.iter().filter_map(version_sent_to).collect();
            if sent.iter().any(|version| suitable.contains(version)) {
                continue;
            }
            // A built-in kind is known to carry the fields that a version lacks in annotations.
            let crd = written.custom();
            let Some(crd) = crd.filter(|_| self.sees_all_fields(written, &sent)) else {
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
        let mut selected = self.versions.clone();
        selected.retain(|kind| rule.selects_version(&kind.version));
        let all = schemas_of(&selected);
        selected.retain(|kind| sent.contains(&kind.version));
        sees_writes_in(rule, written.schema(), &schemas_of(&selected), &all)
    }

    /// The gap for Events, which can be written in two API groups. The API server converts one only
    /// for a policy whose webhook rules do not list the group that it is written in.
    fn event_group_gap(&self) -> Option<WebhookGap> {
        let other_group = match self.request.group.literal()? {
            _ if self.request.resource() != "events" => return None,
            "" => "events.k8s.io",
            "events.k8s.io" => "",
            _ => return None,
        };
        let (groups, events) = ([Glob::literal_of(other_group)], [Glob::from("events")]);
        let operation = self.request.operation.name();
        let gets_converted_events = |policy: &&WebhookIndex<'_>| {
            let mut rules = policy.rules_for(&groups, &events, "").into_iter();
            self.is_sent_to(policy)
                && policy.installation.spec.match_policy != Some(MatchPolicy::Exact)
                && !rules.any(|webhook| lists(&webhook.operations, operation))
        };
        let is_checked = self.context.rule.selects_kind(other_group, "v1", "Event")
            || self.policies.iter().any(gets_converted_events);
        (!is_checked).then_some(WebhookGap::OtherEventGroup(other_group))
    }
}
