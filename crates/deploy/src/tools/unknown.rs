//! A tool of which nothing is known, except whether it applies server-side.

use field_guard_apiserver::predict::WriteMethod;

use super::kubectl;
use super::plan::{ObjectState, Plan, Planner, WritePlan};
use super::tool::Deployment;

/// The field manager to assume, if nothing names one.
pub(super) const FIELD_MANAGER: &str = kubectl::SERVER_SIDE_MANAGER;

/// The approximate size from which a manifest may not fit in the 256 KiB of annotations.
const LARGE_MANIFEST_BYTES: usize = 128 << 10;

/// A tool that reads no annotations, and writes every object in the same way.
pub(super) struct UnknownTool(WritePlan);

impl UnknownTool {
    /// One that applies server-side.
    pub fn server_side(deployment: &Deployment<'_>) -> Self {
        UnknownTool(WritePlan::server_side(deployment.options.force_conflicts))
    }

    /// One that patches.
    pub fn client_side() -> Self {
        UnknownTool(WritePlan::new(WriteMethod::HelmPatch))
    }
}

impl Planner for UnknownTool {
    fn plan(&self, object: &ObjectState<'_>) -> Plan {
        // Unless a live object shows otherwise, the tool may be kubectl. That differs from Helm's patch
        // only if its copy of the manifest is too large for an annotation.
        let may_be_kubectl = self.0.method == WriteMethod::HelmPatch && !object.is_stored_live();
        if may_be_kubectl && object.object.document.tree.size > LARGE_MANIFEST_BYTES {
            return Plan::Write(WritePlan::new(WriteMethod::ClientSideApply));
        }
        Plan::Write(self.0)
    }
}
