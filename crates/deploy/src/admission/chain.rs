//! The admission chain: mutating policies first, then validation.

use chrono::{DateTime, Utc};
use field_guard_analysis::policy::Policy;
use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::server::ServerRules;

use super::lookup::ClusterState;
use super::webhook::Webhook;
use crate::objects::Inventory;

/// The time that the policies' `during` is compared with.
#[derive(Clone, Copy)]
pub enum Clock {
    /// A time that the user has given.
    Given(DateTime<Utc>),
    /// The time of this run. A result that depends on it gets a note.
    Current(DateTime<Utc>),
    /// No time was given. A request whose verdict depends on a time window is then an error.
    Missing,
}

/// The admission chain of a cluster that has the given policies, kinds and objects.
pub struct Admission<'a> {
    /// The policies, in the order in which the API server calls them.
    pub(super) webhooks: Vec<Webhook<'a>>,
    /// The API server's own validation.
    pub(super) server: &'a ServerRules<'a>,
    /// The cluster's kinds and objects.
    pub(super) state: ClusterState<'a>,
    /// Whether the objects may have variables that the tool replaces.
    pub(crate) has_variables: bool,
}

impl<'a> Admission<'a> {
    /// Prepares the policies. Their conditions and references look up objects in `inventory`.
    pub fn new(
        policies: &'a [Policy],
        server: &'a ServerRules<'a>,
        catalog: &'a Catalog,
        inventory: &'a Inventory,
        clock: Clock,
    ) -> Self {
        let state = ClusterState {
            catalog,
            inventory,
            clock,
        };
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
            has_variables: false,
        }
    }
}
