//! `kubectl apply`, client-side and server-side.

use field_guard_apiserver::ManagedFieldsEntry;
use field_guard_apiserver::predict::{Migration, WriteMethod};
use field_guard_policy::names::LAST_APPLIED;

use super::plan::{ObjectState, Plan, Planner, WritePlan};
use super::tool::Tool;
use crate::objects::Object;

/// The field manager of `kubectl apply --server-side`.
pub(super) const SERVER_SIDE_MANAGER: &str = "kubectl";
/// The field manager of a client-side `kubectl apply`.
pub(super) const CLIENT_SIDE_MANAGER: &str = "kubectl-client-side-apply";

pub(super) const CLIENT_SIDE: Tool = Tool {
    name: "kubectl",
    description: "kubectl apply: a client-side apply",
    field_manager: CLIENT_SIDE_MANAGER,
    is_manager: |manager, _| manager == CLIENT_SIDE_MANAGER,
    deploys_alone: false,
    planner: |_| Box::new(Kubectl(WritePlan::new(WriteMethod::ClientSideApply))),
};

pub(super) const SERVER_SIDE: Tool = Tool {
    name: "kubectl-server-side",
    description: "kubectl apply --server-side",
    field_manager: SERVER_SIDE_MANAGER,
    is_manager: |manager, is_server_side| manager == SERVER_SIDE_MANAGER && is_server_side,
    deploys_alone: false,
    planner: |deployment| {
        Box::new(Kubectl(WritePlan {
            migration: Some(Migration {
                takes_over: has_applied_client_side,
                is_before_apply: false,
                may_fail: true,
            }),
            ..WritePlan::server_side(deployment.options.force_conflicts)
        }))
    },
};

/// kubectl, which writes every object in the same way.
struct Kubectl(WritePlan);

impl Planner for Kubectl {
    fn plan(&self, _: &ObjectState<'_>) -> Plan {
        Plan::Write(self.0)
    }

    fn writes_in_order(&self) -> bool {
        true
    }

    /// kubectl looks up every object's kind before it writes the first.
    fn waits_for_crd(&self, _: &Object) -> bool {
        false
    }
}

/// Whether an entry is that of a client-side apply, which owns the last-applied annotation.
fn has_applied_client_side(entry: &ManagedFieldsEntry) -> bool {
    let annotation = entry.fields.get(&["metadata", "annotations", LAST_APPLIED]);
    !entry.is_apply() && annotation.is_some()
}
