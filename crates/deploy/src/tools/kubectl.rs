//! `kubectl apply`, client-side and server-side.

use field_guard_apiserver::ManagedFieldsEntry;
use field_guard_apiserver::predict::{Migration, WriteMethod};
use field_guard_apiserver::server::refusal;
use field_guard_policy::names::LAST_APPLIED;

use super::plan::{ObjectState, Plan, Planner, WritePlan};
use super::tool::{Deployment, Tool};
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
    keep_annotation: None,
    planner: |deployment| {
        Kubectl::planner(deployment, WritePlan::new(WriteMethod::ClientSideApply))
    },
};

pub(super) const SERVER_SIDE: Tool = Tool {
    name: "kubectl-server-side",
    description: "kubectl apply --server-side",
    field_manager: SERVER_SIDE_MANAGER,
    is_manager: |manager, is_server_side| manager == SERVER_SIDE_MANAGER && is_server_side,
    deploys_alone: false,
    keep_annotation: None,
    planner: |deployment| {
        Kubectl::planner(
            deployment,
            WritePlan {
                migration: Some(Migration {
                    takes_over: has_applied_client_side,
                    is_before_apply: false,
                    may_fail: true,
                }),
                ..WritePlan::server_side(deployment.options.force_conflicts)
            },
        )
    },
};

/// kubectl, which writes every object in the same way.
struct Kubectl {
    write: WritePlan,
    /// Whether the user has said that the command is `kubectl apply`, and so not `kubectl create`.
    is_named: bool,
}

impl Kubectl {
    fn planner(deployment: &Deployment<'_>, write: WritePlan) -> Box<dyn Planner> {
        let is_named = deployment.is_tool_named();
        Box::new(Kubectl { write, is_named })
    }
}

impl Planner for Kubectl {
    fn plan(&self, object: &ObjectState<'_>) -> Plan {
        if self.is_named && object.object.identity.name.is_empty() {
            return Plan::Fail(refusal(
                CLIENT_SIDE.name,
                "metadata.generateName",
                "metadata.generateName: kubectl cannot apply an object that has no name",
                "Give it a metadata.name, or create it separately with kubectl create.",
            ));
        }
        Plan::Write(self.write)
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
