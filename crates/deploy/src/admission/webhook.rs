//! One policy, prepared to receive requests.

use field_guard_analysis::policy::conditions::Conditions;
use field_guard_analysis::policy::{BadRequest, Policy};
use field_guard_apiserver::request::{AdmissionRequest, RequestExt};
use field_guard_policy::settings::Settings;
use field_guard_policy::verdict::Verdict;

use super::convert;
use super::lookup::{ClusterState, ObjectLookup};
use super::routing::{self, WebhookRoute};
use super::versions::RuleVersions;
use crate::request;

/// A policy with everything that decides which requests it receives.
pub(super) struct Webhook<'a> {
    /// The policy, either installed or as plain settings.
    pub policy: &'a Policy,
    /// The compiled `matchConditions` of an installed policy.
    pub conditions: Conditions,
    /// The API versions that the rules of plain settings need.
    pub versions: RuleVersions<'a>,
    /// What its lookups can find.
    pub state: ClusterState<'a>,
}

impl<'a> Webhook<'a> {
    /// Compiles the policy's conditions, and works out which versions its rules need.
    pub fn new(policy: &'a Policy, state: ClusterState<'a>) -> Self {
        let installation = policy.installation.as_ref();
        let conditions = installation.and_then(|policy| policy.spec.match_conditions.as_deref());
        Webhook {
            policy,
            conditions: Conditions::compile(conditions.unwrap_or_default()),
            versions: RuleVersions::new(policy, state.catalog),
            state,
        }
    }

    /// Evaluates other settings than the policy's own, with its permission to look up objects.
    pub fn evaluate(
        &self,
        settings: &Settings,
        request: &AdmissionRequest,
    ) -> Result<Verdict, BadRequest> {
        let installation = self.policy.installation.as_ref();
        let mut lookup = ObjectLookup::for_policy(request, self.state, installation);
        let verdict = settings.judge(&request.to_json_string(), &mut lookup);
        verdict.map_err(BadRequest::because)
    }

    /// The requests that the policy would receive if it had no `matchConditions`. Plain settings may
    /// receive one for each API version that their rules need.
    pub fn unfiltered_requests(&self, request: &AdmissionRequest) -> Vec<AdmissionRequest> {
        if routing::is_exempt(request) {
            return Vec::new();
        }
        let catalog = self.state.catalog;
        let mut request = request.clone();
        request::fill_defaults(&mut request, catalog);
        if let Some(installation) = &self.policy.installation {
            let no_conditions = Conditions::compile(&[]);
            let (route, _) = routing::route(&request, installation, &no_conditions, self.state);
            return match route {
                WebhookRoute::Sent(request) => vec![*request],
                _ => Vec::new(),
            };
        }
        let rules_by_version = self.versions.rules_by_version(&request, catalog);
        if rules_by_version.is_empty() {
            return vec![request];
        }
        rules_by_version
            .iter()
            .map(|(version, _)| convert::request(&request, version, catalog).0)
            .collect()
    }
}
