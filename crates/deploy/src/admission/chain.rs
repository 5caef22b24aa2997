//! The admission chain: mutating policies first, then validation.

use field_guard_analysis::policy::Policy;
use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::predict::AfterMutation;
use field_guard_apiserver::request::AdmissionRequest;
use field_guard_apiserver::server::ServerRules;
use field_guard_manifests::error::{Origin, Result};
use serde_json::Value;

use super::exceptions::{self, UsedException};
use super::in_flight::InFlightRequest;
use super::inconclusive;
use super::lookup::{ClusterState, ObjectLookup};
use super::webhook::Webhook;
use crate::objects::Inventory;
use crate::request;
use crate::result::AdmissionResult;

/// What a request is validated against.
#[derive(Clone, Copy, PartialEq)]
pub enum Validation {
    /// Only the policies.
    Policies,
    /// The policies and the API server's own rules.
    PoliciesAndServer,
}

/// The admission chain of a cluster that has the given policies, kinds and objects.
pub struct Admission<'a> {
    /// The policies, in the order in which the API server calls them.
    webhooks: Vec<Webhook<'a>>,
    server: &'a ServerRules<'a>,
    state: ClusterState<'a>,
}

impl<'a> Admission<'a> {
    /// Prepares the policies. Their conditions and references look up objects in `inventory`.
    pub fn new(
        policies: &'a [Policy],
        server: &'a ServerRules<'a>,
        catalog: &'a Catalog,
        inventory: &'a Inventory,
    ) -> Self {
        let state = ClusterState { catalog, inventory };
        let mut webhooks: Vec<_> = policies
            .iter()
            .map(|policy| Webhook::new(policy, state))
            .collect();
        webhooks.sort_by_key(|webhook| {
            let installation = webhook.policy.installation.as_ref();
            installation.map(|installation| (!installation.spec.mutating, &installation.name))
        });
        Admission {
            webhooks,
            server,
            state,
        }
    }

    /// Sends a request through the chain, and leaves the mutating policies' changes in it.
    ///
    /// `storing` repeats the API server's defaulting after a revert. Without it, the reverted object
    /// is used as it is.
    pub fn admit(
        &self,
        request: &mut AdmissionRequest,
        storing: Option<AfterMutation>,
        origin: &Origin,
        validation: Validation,
    ) -> Result<AdmissionResult> {
        request::fill_defaults(request, self.state.catalog);
        let mut in_flight = InFlightRequest {
            webhooks: &self.webhooks,
            state: self.state,
            result: AdmissionResult::new(request, origin),
            request,
            storing,
        };
        for webhook in &self.webhooks {
            in_flight.call(webhook)?;
            if webhook.policy.is_mutating() && !in_flight.result.allowed {
                return Ok(in_flight.result);
            }
        }
        let mut result = in_flight.result;
        if validation == Validation::PoliciesAndServer {
            let mut lookup = ObjectLookup::for_server_rules(request, self.state);
            result.add_server_answer(self.server.validate(request, origin, &mut lookup)?);
        }
        Ok(result)
    }

    /// The exceptions that change what happens to a violation in this request.
    pub fn used_exceptions(
        &self,
        request: &AdmissionRequest,
        origin: &Origin,
    ) -> Result<Vec<UsedException>> {
        exceptions::used(&self.webhooks, request, origin)
    }

    /// Checks an update whose `stored` object was given in another API version than the incoming
    /// one. Returns why the result is inconclusive, if a rule needs a conversion that cannot be made
    /// offline.
    pub fn check_stored_version(
        &self,
        request: &AdmissionRequest,
        stored: Value,
    ) -> Option<String> {
        inconclusive::unconverted_stored_object(&self.webhooks, self.state, request, stored)
    }

    /// Checks an update that lacks `managedFields` on either side. Returns why the result is
    /// inconclusive, if it changes a field under an `ownership` rule.
    pub(crate) fn check_unknown_owners(&self, request: &AdmissionRequest) -> Option<String> {
        inconclusive::unknown_owners(&self.webhooks, request)
    }
}
