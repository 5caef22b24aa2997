//! A tool of which nothing is known, except whether it applies server-side.

use field_guard_apiserver::predict::WriteMethod;

use super::kubectl;
use super::plan::{ObjectState, Plan, Planner, WritePlan};
use super::tool::Deployment;

/// The field manager to assume, if nothing names one.
pub(super) const FIELD_MANAGER: &str = kubectl::SERVER_SIDE_MANAGER;

/// A tool that reads no annotations, and writes every object in the same way.
pub(super) struct UnknownTool(WritePlan);

impl UnknownTool {
    /// One that applies server-side.
    pub fn server_side(deployment: &Deployment<'_>) -> Self {
        UnknownTool(WritePlan::server_side(deployment.options.force_conflicts))
    }

    /// One that patches. It cannot be kubectl, which would have left its annotation.
    pub fn client_side() -> Self {
        UnknownTool(WritePlan::new(WriteMethod::HelmPatch))
    }
}

impl Planner for UnknownTool {
    fn plan(&self, _: &ObjectState<'_>) -> Plan {
        Plan::Write(self.0)
    }
}
