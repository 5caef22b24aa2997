//! Reads one object from the cluster, and has the cluster dry-run the write to it.

use field_guard_apiserver::discovery::Resource;
use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_apiserver::predict::{self, Update};
use field_guard_apiserver::storage::SYSTEM_METADATA;
use field_guard_client::{ClusterClient, DryRunResponse, DryRunWrite};
use field_guard_manifests::error::Result;
use kube_core::GroupVersion;
use serde_json::Value;

use super::diff::{has_removals, merge_patch};
use super::discovery::resource_of;
use super::managers;
use crate::objects::{Identity, Object};
use crate::tools::{self, Replacement, Trigger};

/// How often to try an object that someone else keeps changing.
const MAX_ATTEMPTS: usize = 5;

/// Everything that the cluster says about one incoming object.
pub(super) struct DryRun {
    /// The manifest.
    pub object: Object,
    /// The object's resource, or `None` if the cluster does not serve its version yet.
    pub resource: Option<Resource>,
    /// The object that the cluster has now.
    pub stored: Option<Value>,
    /// The result of the apply, or `None` if the cluster cannot try it.
    pub apply: Option<DryRunResponse>,
    /// Whether the apply was tried as a patch, to remove fields that were applied client-side.
    pub was_patched: bool,
    /// How the tool would replace the stored object, if there is one and the annotations ask for it.
    pub replacement: Option<Replacement>,
    /// The result of creating the object that would replace the stored one.
    pub recreate: Option<DryRunResponse>,
}

impl DryRun {
    /// Reads the stored object and tries the writes that deploying `object` could involve.
    pub async fn run(
        object: Object,
        cluster: &ClusterClient,
        catalog: &Catalog,
        field_manager: &str,
    ) -> Result<DryRun> {
        let manifest = object.to_json();
        let mut run = DryRun {
            resource: resource_of(&object, cluster).await?,
            object,
            stored: None,
            apply: None,
            was_patched: false,
            replacement: None,
            recreate: None,
        };
        let (namespace, name) = (&run.object.identity.namespace, &run.object.identity.name);
        // The API server would mistake ciphertexts for the real values.
        let Some(resource) = run.resource.as_ref().filter(|_| !run.object.is_encrypted()) else {
            run.stored = match &run.resource {
                _ if name.is_empty() => None,
                Some(resource) => cluster.get(resource, namespace, name).await?,
                None => get_in_any_version(&run.object.identity, cluster, catalog).await?,
            };
            run.replacement = run.requested_replacement(&manifest);
            return Ok(run);
        };
        let write = DryRunWrite {
            resource,
            object: &manifest,
            stored: None,
            field_manager,
        };
        if name.is_empty() {
            run.apply = Some(cluster.dry_run_create(&write).await?);
            return Ok(run);
        }
        for _ in 0..MAX_ATTEMPTS {
            run.stored = cluster.get(resource, namespace, name).await?;
            let stored = run.stored.as_ref();
            let write = DryRunWrite { stored, ..write };
            let (result, was_patched) = apply(write, run.object.kind_in(catalog), cluster).await?;
            run.apply = Some(result);
            run.was_patched = was_patched;
            if !run.had_concurrent_write() {
                break;
            }
        }
        run.replacement = run.requested_replacement(&manifest);
        if run.replacement.is_some() {
            let stored = run.stored.as_ref();
            let write = DryRunWrite { stored, ..write };
            run.recreate = Some(cluster.dry_run_create(&write).await?);
        }
        Ok(run)
    }

    /// How the tool would replace the stored object, if the annotations ask for that.
    fn requested_replacement(&self, manifest: &Value) -> Option<Replacement> {
        tools::replacement(&manifest["metadata"], &self.stored.as_ref()?["metadata"])
    }

    /// The object that the apply would store, if the cluster accepts it.
    pub fn applied_object(&self) -> Option<&Value> {
        self.apply.as_ref()?.outcome.as_ref().ok()
    }

    /// Whether someone wrote between the read and the dry run, so that their change looks like ours.
    pub fn had_concurrent_write(&self) -> bool {
        fn resource_version(object: &Value) -> Option<&Value> {
            object.pointer("/metadata/resourceVersion")
        }
        let read_version = self.stored.as_ref().and_then(resource_version);
        self.applied_object()
            .is_some_and(|applied| resource_version(applied) != read_version)
    }

    /// Whether the cluster tried an update that the tool would send too.
    pub fn is_update(&self) -> bool {
        let trigger = self.replacement.map(|replacement| replacement.trigger);
        self.apply.is_some() && self.stored.is_some() && trigger != Some(Trigger::Always)
    }

    /// If the write changes the spec of a stored CRD, the group and kind that the CRD defines.
    pub fn changed_crd(&self) -> Option<(&str, &str)> {
        let spec = &self.applied_object()?["spec"];
        if !self.object.identity.is_crd() || *spec == self.stored.as_ref()?["spec"] {
            return None;
        }
        spec["group"].as_str().zip(spec["names"]["kind"].as_str())
    }
}

/// Tries the write as the deployment tool would make it. Also returns whether that took a patch.
async fn apply(
    write: DryRunWrite<'_>,
    kind: Option<&Kind>,
    cluster: &ClusterClient,
) -> Result<(DryRunResponse, bool)> {
    let Some(stored) = write.stored else {
        return Ok((cluster.dry_run_apply(&write).await?, false));
    };
    let object = &managers::with_tool_metadata(write.object.clone(), stored, write.field_manager);
    let applied = cluster
        .dry_run_apply(&DryRunWrite { object, ..write })
        .await?;
    let before_removals = match &applied.outcome {
        Ok(result) => result,
        Err(refusal) if refusal.violates_schema => return Ok((applied, false)),
        // The cause may be a field that the apply leaves behind, such as a probe's previous handler.
        Err(_) => stored,
    };
    // Without a schema, the server's own fields cannot be told from those that were applied.
    if kind.is_some() && managers::writes_client_side(stored, write.field_manager) {
        let written = Update {
            stored: stored.clone(),
            incoming: without_system_metadata(write.object),
        };
        let update = predict::updated(written, kind, &mut Vec::new())?;
        if has_removals(&without_system_metadata(before_removals), &update.incoming) {
            let patch = merge_patch(&update.stored, &update.incoming);
            return Ok((cluster.dry_run_patch(&write, &patch).await?, true));
        }
    }
    Ok((applied, false))
}

/// A copy of an object without the metadata that the API server writes.
fn without_system_metadata(object: &Value) -> Value {
    let mut object = object.clone();
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.retain(|key, _| !SYSTEM_METADATA.contains(&key.as_str()));
    }
    object
}

/// Reads an object in the first served version of its kind. A CRD that gains a version may already
/// have objects in its other versions.
async fn get_in_any_version(
    object: &Identity,
    cluster: &ClusterClient,
    catalog: &Catalog,
) -> Result<Option<Value>> {
    for kind in catalog.versions(&object.group, &object.kind) {
        let api_version = GroupVersion::gv(&kind.group, &kind.version).api_version();
        if let Some(resource) = cluster.resource(&api_version, &kind.name).await? {
            let (namespace, name) = (&object.namespace, &object.name);
            return cluster.get(&resource, namespace, name).await;
        }
    }
    Ok(None)
}
