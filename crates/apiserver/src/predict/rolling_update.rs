//! A workload that stops using rolling updates must lose its `rollingUpdate`.
//!
//! A server-side apply removes only what a manifest has named, so a default `rollingUpdate` stays and
//! the update is refused. Other tools can remove it.

use serde_json::Value;

use super::previous::PreviousApply;
use crate::json::ValueExt;
use crate::kinds::Kind;

const DEPENDS_ON_TOOL: &str = "unless an earlier manifest set rollingUpdate, a server-side \
    apply (Flux, Helm 4) keeps its default and is refused; first deploy with rollingUpdate written out, and then deploy the new \
    type without it";

/// Removes a leftover `rollingUpdate` if only some tools would keep it, and returns a note about that.
pub(super) fn resolve(
    stored: &Value,
    incoming: &mut Value,
    previous: &PreviousApply,
    kind: &Kind,
) -> Option<String> {
    let (strategy, other_type) = match kind.name.as_str() {
        "Deployment" if kind.is_built_in() => ("spec.strategy", "Recreate"),
        "StatefulSet" if kind.is_built_in() => ("spec.updateStrategy", "OnDelete"),
        _ => return None,
    };
    let path = &format!("{strategy}.rollingUpdate");
    if incoming.at(strategy)["type"] != other_type || stored.at(path).is_null() {
        return None;
    }
    let depends_on_tool = match previous {
        PreviousApply::ServerSide(_) => false,
        PreviousApply::Manifest(previous) => {
            previous.at(path).is_null() && incoming.at(path).is_null()
        }
        PreviousApply::Guessed(_) => true,
    };
    depends_on_tool.then(|| {
        incoming.unset(path);
        DEPENDS_ON_TOOL.to_owned()
    })
}
