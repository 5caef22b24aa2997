//! How the settings are to be installed: as the caller says, or else as earlier output was.

use std::collections::BTreeSet;

use field_guard_manifests::error::Result;
use field_guard_manifests::input::{Document, Member};
use field_guard_policy::settings::{Bypass, Settings};
use k8s_openapi::Resource;
use k8s_openapi::api::admissionregistration::v1::MatchCondition;
use k8s_openapi::api::rbac::v1::ClusterRoleBinding;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kubewarden_policy_sdk::crd::policies::common::{FailurePolicy, PolicyMode};

use super::documents::{GENERATED_KEYS, OPTION_KEYS};
use super::names;
use crate::lint::Ignore;
use crate::match_conditions::{BYPASS, FILTER};
use crate::policy::user_options::{DEFAULT_TIMEOUT, UserOptions};
use crate::policy::{INSTALLATION_LABEL, Installation};
use crate::rule_facts::{active_rules, listed_targets};

const DEFAULT_NAME: &str = "field-guard";

/// The caller's choices. If the input is earlier output, a choice that is `None` keeps its value from
/// there. Otherwise it has its default.
#[derive(Default)]
pub struct ManifestOptions {
    /// The URL from which policy-server loads the module.
    pub module: String,
    /// The name of the installation, which prefixes each policy's name and labels every document.
    pub name: Option<String>,
    /// policy-server's service account, which is allowed to make the lookups.
    pub service_account: Option<ServiceAccountName>,
    /// Whether every denial and revert becomes a warning.
    pub is_trial: Option<bool>,
    /// Whether each policy gets a filter in its `matchConditions`.
    pub has_filter: Option<bool>,
    /// Users to add to the settings' bypass.
    pub bypass_users: Vec<String>,
    /// Groups to add to the settings' bypass.
    pub bypass_groups: Vec<String>,
    /// Lint findings to add to those that the policies accept.
    pub ignored: Vec<Ignore>,
    /// The policies' `policyServer`.
    pub policy_server: Option<String>,
    /// The policies' `mode`.
    pub mode: Option<PolicyMode>,
    /// The policies' `failurePolicy`.
    pub failure_policy: Option<FailurePolicy>,
    /// The policies' `timeoutSeconds`.
    pub timeout_seconds: Option<i32>,
    /// The policies' `namespaceSelector`. One with no expressions removes an earlier selector.
    pub namespace_selector: Option<LabelSelector>,
}

/// The namespace and name of a ServiceAccount.
#[derive(Clone)]
pub struct ServiceAccountName {
    /// Its namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
}

impl Default for ServiceAccountName {
    fn default() -> Self {
        ServiceAccountName {
            namespace: "kubewarden".to_owned(),
            name: "policy-server".to_owned(),
        }
    }
}

/// A `timeoutEvalSeconds` that Kubewarden would refuse. Both limits are in seconds.
#[derive(Debug, thiserror::Error)]
#[error(
    "timeoutEvalSeconds is {evaluation}, and Kubewarden refuses one above the policy's timeout of {webhook} seconds; lower it, or give --timeout {evaluation}"
)]
struct EvaluationOutlastsTimeout {
    evaluation: i32,
    webhook: i32,
}

/// [`ManifestOptions`], completed from earlier output and from the defaults. A field that is `None`
/// was not chosen by the user.
pub struct ResolvedOptions {
    pub name: String,
    pub module: String,
    pub service_account: ServiceAccountName,
    pub has_filter: bool,
    pub is_trial: bool,
    pub bypass: Bypass,
    pub ignored: BTreeSet<Ignore>,
    pub policy_server: Option<String>,
    pub mode: Option<PolicyMode>,
    /// The options that are adapted to each policy.
    pub chosen: UserOptions,
    /// The `matchConditions` that the user has added to earlier output.
    pub added_conditions: Vec<MatchCondition>,
    /// The other keys that the user has added to `spec`.
    pub added_keys: Vec<Member>,
}

impl ResolvedOptions {
    /// Resolves the options. `installed` are the policies among the input's `documents`.
    pub fn new(
        given: ManifestOptions,
        settings: &Settings,
        installed: &[&Installation],
        documents: &[Document],
    ) -> Result<ResolvedOptions> {
        let mut ignored: BTreeSet<Ignore> = given.ignored.into_iter().collect();
        for policy in installed {
            let listed = Ignore::from_annotation(policy)?;
            ignored.extend(listed.into_iter().map(|(_, ignore)| ignore));
        }

        let previous = last_generated(installed.iter().copied());
        let mut chosen = previous
            .map(|policy| policy.chosen.clone())
            .unwrap_or_default();
        chosen.failure_policy = given.failure_policy.or(chosen.failure_policy);
        chosen.timeout_seconds = given.timeout_seconds.or(chosen.timeout_seconds);
        if let Some(selector) = given.namespace_selector {
            let is_empty = selector.match_expressions.iter().all(Vec::is_empty);
            chosen.namespace_selector = (!is_empty).then_some(selector);
        }
        let webhook = chosen.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT);
        if let Some((previous, evaluation)) = previous.zip(chosen.timeout_eval_seconds)
            && evaluation > webhook
        {
            let cause = EvaluationOutlastsTimeout {
                evaluation,
                webhook,
            };
            return Err(previous.origin_of("timeoutEvalSeconds").error(cause));
        }

        let had_filter = previous.is_none_or(|policy| policy.condition(FILTER).is_some());
        let previous_server = previous
            .map(|policy| policy.spec.policy_server.clone())
            .filter(|name| !name.is_empty());

        Ok(ResolvedOptions {
            name: given
                .name
                .or_else(|| installation_name(previous?))
                .unwrap_or_else(|| DEFAULT_NAME.to_owned()),
            module: given.module,
            service_account: given
                .service_account
                .or_else(|| previous.and_then(|_| bound_service_account(documents)))
                .unwrap_or_default(),
            has_filter: given.has_filter.unwrap_or(had_filter),
            is_trial: given.is_trial.unwrap_or(settings.is_trial),
            bypass: Bypass {
                users: ordered_union(&settings.bypass.users, &given.bypass_users),
                groups: ordered_union(&settings.bypass.groups, &given.bypass_groups),
            },
            ignored,
            policy_server: given.policy_server.or(previous_server),
            mode: given.mode.or_else(|| previous?.spec.mode.clone()),
            chosen,
            added_conditions: previous.map(added_conditions).unwrap_or_default(),
            added_keys: previous.map(added_keys).unwrap_or_default(),
        })
    }

    /// Returns whether the policies are in Kubewarden's monitor mode.
    pub fn is_monitor_mode(&self) -> bool {
        self.mode == Some(PolicyMode::Monitor)
    }

    /// Returns whether the policies fail open although the user did not ask for that. A policy that is
    /// only being tried must not refuse a write because policy-server is down, or the object is too large.
    pub fn fails_open_by_default(&self) -> bool {
        self.chosen.failure_policy.is_none() && (self.is_trial || self.is_monitor_mode())
    }

    /// Returns the `timeoutEvalSeconds` for a policy that fails open or lists objects, unless the user
    /// has chosen one.
    ///
    /// By default, policy-server denies a request after one or two seconds, whatever the failure
    /// policy is. Raising that limit to `timeoutSeconds`, the most that Kubewarden allows, lets a slow
    /// request get its verdict, or be admitted when the API server stops waiting. A list is slow the
    /// first time, when policy-server has to fetch all of it.
    pub fn default_timeout_eval_seconds(&self, settings: &Settings) -> Option<i32> {
        let chosen = &self.chosen;
        let fails_open =
            self.fails_open_by_default() || chosen.failure_policy == Some(FailurePolicy::Ignore);
        let lists_objects = active_rules(settings).any(|rule| !listed_targets(rule).is_empty());
        ((fails_open || lists_objects) && chosen.timeout_eval_seconds.is_none())
            .then_some(chosen.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT))
    }
}

/// Returns the last policy that `manifest` generated, whose options every new policy inherits.
pub fn last_generated<'p>(
    mut policies: impl DoubleEndedIterator<Item = &'p Installation>,
) -> Option<&'p Installation> {
    policies.rfind(|policy| policy.label().is_some())
}

/// Returns the `matchConditions` of a policy that `manifest` did not generate.
pub fn added_conditions(policy: &Installation) -> Vec<MatchCondition> {
    let mut conditions = policy.spec.match_conditions.clone().unwrap_or_default();
    conditions.retain(|condition| condition.name != FILTER && condition.name != BYPASS);
    conditions
}

/// Returns the keys of a policy's `spec` that `manifest` never generates.
pub fn added_keys(policy: &Installation) -> Vec<Member> {
    let is_known = |key: &str| OPTION_KEYS.contains(&key) || GENERATED_KEYS.contains(&key);
    let mut members = policy.members_at(&["spec"]);
    members.retain(|member| !is_known(&member.key) && !member.value.is_null());
    members
}

fn ordered_union(first: &[String], second: &[String]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let all = first.iter().chain(second);
    all.filter(|name| seen.insert(*name)).cloned().collect()
}

/// Recovers the installation's name from a policy's name, since its label may be shortened.
fn installation_name(policy: &Installation) -> Option<String> {
    names::possible_installations(&policy.name)
        .find(|name| Some(names::label(name)) == policy.label())
        .map(str::to_owned)
}

/// Returns the service account of the ClusterRoleBinding in earlier output.
fn bound_service_account(documents: &[Document]) -> Option<ServiceAccountName> {
    let binding = documents.iter().find(|document| {
        document.text("kind") == Some(ClusterRoleBinding::KIND)
            && document
                .at(&["metadata", "labels", INSTALLATION_LABEL])
                .is_some()
    })?;
    let subject = binding.items_of("subjects").into_iter().next()?;
    Some(ServiceAccountName {
        namespace: subject.text("namespace")?.to_owned(),
        name: subject.text("name")?.to_owned(),
    })
}
