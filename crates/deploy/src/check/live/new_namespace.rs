//! Has the API server validate an object whose namespace does not exist yet.
//!
//! The API server refuses such an object before it validates it. Its validation is the same in every
//! namespace, so the creation is dry-run in one that always exists.

use field_guard_client::{ClusterClient, DryRunWrite, Refusal};

use super::dry_run::DryRun;

const EXISTING_NAMESPACE: &str = "default";

/// The core kinds that are not tried. The data of the first two is not for another namespace's
/// webhooks to see, and a Pod is changed by its namespace's LimitRanges and injectors.
const SKIPPED_KINDS: [&str; 3] = ["Secret", "ConfigMap", "Pod"];

/// The API server's refusal of a built-in object, if it is invalid.
///
/// Any other answer is ignored, including an error: a policy, a quota or a missing permission in the
/// other namespace says nothing about the object's own.
pub(super) fn validate_elsewhere(run: &DryRun<'_>, cluster: &ClusterClient) -> Option<Refusal> {
    let identity = &run.object().identity;
    if identity.group.is_empty() && SKIPPED_KINDS.contains(&identity.kind.as_str()) {
        return None;
    }
    let mut object = run.incoming.manifest.clone();
    object["metadata"]["namespace"] = EXISTING_NAMESPACE.into();
    let write = DryRunWrite {
        resource: run.incoming.live.resource.as_ref()?,
        object: &object,
        stored: None,
        field_manager: &run.deployer.manager,
        // Unknown fields are checked offline, as the tool would have them checked.
        is_strict: false,
    };
    let response = cluster.wait_for(cluster.dry_run_create(&write)).ok()?;
    response.outcome.err().filter(Refusal::is_invalid)
}
