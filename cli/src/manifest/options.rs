//! How the settings are to be installed: as the flags say, or else as earlier output that is given back.

use std::collections::BTreeSet;

use field_guard_policy::settings::Bypass;
use field_guard_policy::settings::Settings;
use k8s_openapi::api::admissionregistration::v1::MatchCondition;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kubewarden_policy_sdk::crd::policies::common::{FailurePolicy, PolicyMode};

use super::args::{self, Account, ManifestArgs};
use super::documents::OWN_KEYS;
use super::{names, rbac};
use crate::lint::Ignore;
use field_guard_analysis::filter;
use field_guard_analysis::policy::Installation;
use field_guard_analysis::policy::chosen::DEFAULT_TIMEOUT;
use field_guard_manifests::error::Result;
use field_guard_manifests::input::{Document, Member};

const DEFAULT_NAME: &str = "field-guard";

#[derive(Debug, thiserror::Error)]
#[error(
    "timeoutEvalSeconds is {evaluation}, and Kubewarden refuses one above the policy's timeout of {webhook} seconds; lower it, or give --timeout {evaluation}"
)]
struct EvaluationOutlastsTimeout {
    evaluation: i32,
    webhook: i32,
}

pub struct Options {
    pub name: String,
    pub module: String,
    pub account: Account,
    pub has_filter: bool,
    pub is_trial: bool,
    pub bypass: Bypass,
    pub ignored: BTreeSet<Ignore>,
    pub policy_server: Option<String>,
    pub mode: Option<PolicyMode>,
    /// `None` unless the user has chosen one.
    pub failure_policy: Option<FailurePolicy>,
    pub timeout: Option<i32>,
    /// The `timeoutEvalSeconds` that the user has added to earlier output.
    pub timeout_eval_seconds: Option<i32>,
    pub namespace_selector: Option<LabelSelector>,
    pub object_selector: Option<LabelSelector>,
    /// The `matchConditions` that the user has added.
    pub added_conditions: Vec<MatchCondition>,
    /// The other keys that the user has added to `spec`.
    pub added_keys: Vec<Member>,
}

impl Options {
    /// `given` are the policies among the `documents` that hold the settings.
    pub fn new(
        args: &ManifestArgs,
        settings: &Settings,
        given: &[&Installation],
        documents: &[Document],
    ) -> Result<Options> {
        let earlier = given.iter().copied().rfind(|it| it.label().is_some());
        let mut ignored = BTreeSet::from_iter(args.ignored.iter().cloned());
        for installation in given {
            ignored.extend(
                Ignore::listed_by(installation)?
                    .into_iter()
                    .map(|(_, it)| it),
            );
        }
        let name = args.name.clone().or_else(|| earlier.and_then(name_of));
        let account = args.service_account.clone();
        let earlier_account = || earlier.and_then(|_| rbac::account_in(documents));
        let had_filter = earlier.is_none_or(|it| it.condition(filter::FILTER).is_some());
        let written = &settings.bypass;

        let spec = earlier
            .map(|policy| policy.spec.clone())
            .unwrap_or_default();
        let earlier_server = Some(spec.policy_server).filter(|name| !name.is_empty());
        let earlier_timeout = earlier.and_then(|policy| policy.timeout_seconds);
        let timeout = args.timeout.or(earlier_timeout);
        if let Some(earlier) = earlier {
            check_timeouts(earlier, timeout.unwrap_or(DEFAULT_TIMEOUT))?;
        }
        let namespace_selector = match &args.namespace_selector {
            Some(selector) if selector.match_expressions.iter().all(Vec::is_empty) => None,
            Some(selector) => Some(selector.clone()),
            None => earlier.and_then(|policy| policy.chosen.namespace_selector.clone()),
        };
        Ok(Options {
            ignored,
            name: name.unwrap_or_else(|| DEFAULT_NAME.to_owned()),
            module: args.module.clone(),
            account: account.or_else(earlier_account).unwrap_or_default(),
            has_filter: args.no_filter.map_or(had_filter, |it| !it),
            is_trial: args.trial.unwrap_or(settings.is_trial),
            bypass: Bypass {
                users: joined(&written.users, &args.bypass_users),
                groups: joined(&written.groups, &args.bypass_groups),
            },
            policy_server: args.policy_server.clone().or(earlier_server),
            mode: args.mode.map(mode).or(spec.mode),
            failure_policy: (args.failure_policy.map(failure_policy))
                .or_else(|| earlier?.chosen.failure_policy.clone()),
            timeout,
            timeout_eval_seconds: earlier.and_then(|policy| policy.chosen.timeout_eval_seconds),
            namespace_selector,
            object_selector: earlier.and_then(|policy| policy.chosen.object_selector.clone()),
            added_conditions: earlier.map(added_conditions).unwrap_or_default(),
            added_keys: earlier.map(added_keys).unwrap_or_default(),
        })
    }

    pub fn only_monitors(&self) -> bool {
        self.mode == Some(PolicyMode::Monitor)
    }

    /// Whether the policies fail open although the user did not ask for that. A policy that is only
    /// being tried must not refuse a write because policy-server is down, or the object is too large.
    pub fn fails_open_by_default(&self) -> bool {
        self.failure_policy.is_none() && (self.is_trial || self.only_monitors())
    }

    /// The `timeoutEvalSeconds` for policies that fail open, unless the user has chosen one.
    ///
    /// By default, policy-server denies a request after one or two seconds, whatever the failure
    /// policy is. Raising that limit to `timeoutSeconds`, the most that Kubewarden allows, lets a slow
    /// request get its verdict, or be admitted when the API server stops waiting.
    pub fn default_timeout_eval_seconds(&self) -> Option<i32> {
        let fails_open =
            self.fails_open_by_default() || self.failure_policy == Some(FailurePolicy::Ignore);
        (fails_open && self.timeout_eval_seconds.is_none())
            .then_some(self.timeout.unwrap_or(DEFAULT_TIMEOUT))
    }
}

fn check_timeouts(earlier: &Installation, webhook: i32) -> Result<()> {
    match earlier.chosen.timeout_eval_seconds {
        Some(evaluation) if evaluation > webhook => {
            let cause = EvaluationOutlastsTimeout {
                evaluation,
                webhook,
            };
            Err(earlier.origin_of("timeoutEvalSeconds").error(cause))
        }
        _ => Ok(()),
    }
}

fn mode(flag: args::Mode) -> PolicyMode {
    match flag {
        args::Mode::Protect => PolicyMode::Protect,
        args::Mode::Monitor => PolicyMode::Monitor,
    }
}

fn failure_policy(flag: args::FailurePolicy) -> FailurePolicy {
    match flag {
        args::FailurePolicy::Fail => FailurePolicy::Fail,
        args::FailurePolicy::Ignore => FailurePolicy::Ignore,
    }
}

/// The `matchConditions` of a policy that `manifest` did not write.
pub fn added_conditions(policy: &Installation) -> Vec<MatchCondition> {
    let conditions = policy.spec.match_conditions.iter().flatten();
    let is_added =
        |condition: &&MatchCondition| ![filter::FILTER, filter::BYPASS].contains(&&*condition.name);
    conditions.filter(is_added).cloned().collect()
}

/// The keys of a policy's `spec` that `manifest` never writes by itself.
pub fn added_keys(policy: &Installation) -> Vec<Member> {
    let mut members = policy.members_at(&["spec"]);
    members.retain(|member| !OWN_KEYS.contains(&&*member.key) && !member.value.is_null());
    members
}

fn joined(written: &[String], given: &[String]) -> Vec<String> {
    let mut all: Vec<String> = Vec::new();
    for name in written.iter().chain(given) {
        if !all.contains(name) {
            all.push(name.clone());
        }
    }
    all
}

fn name_of(earlier: &Installation) -> Option<String> {
    let mut names = names::possible_installations(&earlier.name);
    let name = names.find(|name| Some(names::label(name)) == earlier.label());
    name.map(str::to_owned)
}
