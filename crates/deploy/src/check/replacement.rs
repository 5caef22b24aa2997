//! The requests of a tool that may delete and recreate an object instead of updating it.

use field_guard_apiserver::server::warning;
use field_guard_manifests::error::Result;

use crate::result::AdmissionResult;
use crate::tools::{Replacement, Trigger};

/// A request that such a tool may make.
pub(super) enum ReplaceStep {
    /// The update, checked against the API server's rules even if the user did not ask for those.
    ProbeUpdate,
    /// The update, as it is reported.
    Update,
    /// The deletion of the stored object.
    Delete,
    /// The creation of the new object.
    Create,
}

/// The results of the requests that the tool makes. `send` makes one of them.
pub(super) fn run(
    replacement: Replacement,
    send: impl Fn(ReplaceStep) -> Result<AdmissionResult>,
) -> Result<Vec<AdmissionResult>> {
    let reason = replacement.reason;
    if let Trigger::InvalidUpdate { or_denial_with } = replacement.trigger {
        let probe = send(ReplaceStep::ProbeUpdate)?;
        let denial = probe.message.as_deref().unwrap_or_default();
        if !probe.is_invalid() && !or_denial_with.iter().any(|phrase| denial.contains(phrase)) {
            let mut update = send(ReplaceStep::Update)?;
            if !update.allowed {
                update.notes.push(format!(
                    "it is {reason}, but a policy's denial does not trigger that"
                ));
            }
            return Ok(vec![update]);
        }
    }
    let mut delete = send(ReplaceStep::Delete)?;
    if replacement.trigger == Trigger::HookSucceeds {
        let update = send(ReplaceStep::Update)?;
        if delete.is_clean() {
            return Ok(vec![update]);
        }
        delete.notes.insert(
            0,
            format!("it is {reason}, so it is deleted once it has run"),
        );
        return Ok(vec![update, delete]);
    }
    let create = send(ReplaceStep::Create)?;
    if replacement.trigger == Trigger::HookLeavesRelease {
        delete.add_violation(warning(
            "helm",
            "",
            "it has become a hook, so after the hook has run, Helm deletes it with the rest of what has left the release",
            "To have it exist afterwards, add helm.sh/resource-policy: keep to the hook. Helm will still delete it and create it again.",
        ));
        return Ok(vec![create, delete]);
    }
    let is_expected = replacement.trigger == Trigger::HookRuns && delete.is_clean();
    // The deletion is reported only if it is denied, or has a warning or a note.
    let mut results = if delete.is_clean() {
        vec![create]
    } else {
        vec![delete, create]
    };
    for result in results.iter_mut().filter(|_| !is_expected) {
        let note =
            format!("it is {reason}, so it is deleted and created again instead of being updated");
        result.notes.insert(0, note);
    }
    Ok(results)
}
