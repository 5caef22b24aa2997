//! All that the cluster says about one incoming object.

use serde_json::Value;

use super::difference::{loses_something, merge_patch};
use super::kinds::{api_version, is_crd, resource_of};
use super::managers;
use crate::check::marks::Replacement;
use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_apiserver::stored::{self, Update};
use field_guard_client::cluster::{Cluster, DryRun, Fate, Resource};
use field_guard_deploy::objects::{Identity, Object, sops};
use field_guard_manifests::error::Result;

const MOST_ATTEMPTS: usize = 5;

pub struct Trial {
    pub object: Object,
    /// `None` too if there is no stored object to replace.
    pub replacement: Option<Replacement>,
    /// `None` if the cluster does not serve the object's version yet.
    pub resource: Option<Resource>,
    pub stored: Option<Value>,
    /// What becomes of the apply, if it can be tried.
    pub applied: Option<Fate>,
    /// It was tried as a patch, which removes what was written client-side.
    pub was_patched: bool,
    /// What becomes of creating an object that is to replace the stored one.
    pub created_again: Option<Fate>,
}

impl Trial {
    pub async fn run(
        object: Object,
        cluster: &Cluster,
        catalog: &Catalog,
        field_manager: &str,
    ) -> Result<Trial> {
        let written = object.to_json();
        let mut trial = Trial {
            replacement: None,
            resource: resource_of(&object, cluster).await?,
            object,
            stored: None,
            applied: None,
            was_patched: false,
            created_again: None,
        };
        let identity = &trial.object.identity;
        let Some(resource) = trial.resource.as_ref().filter(|_| !trial.is_encrypted()) else {
            trial.stored = match &trial.resource {
                _ if identity.name.is_empty() => None,
                Some(it) => cluster.get(it, &identity.namespace, &identity.name).await?,
                None => in_any_version(identity, cluster, catalog).await?,
            };
            trial.replacement = trial.replacement_asked_by(&written);
            return Ok(trial);
        };
        let write = DryRun {
            resource,
            object: &written,
            stored: None,
            field_manager,
        };
        if identity.name.is_empty() {
            trial.applied = Some(cluster.try_to_create(&write).await?);
            return Ok(trial);
        }
        for _ in 0..MOST_ATTEMPTS {
            trial.stored = (cluster.get(resource, &identity.namespace, &identity.name)).await?;
            let stored = trial.stored.as_ref();
            let kind = trial.object.kind_in(catalog);
            let (fate, was_patched) = deploy(DryRun { stored, ..write }, kind, cluster).await?;
            (trial.applied, trial.was_patched) = (Some(fate), was_patched);
            if !trial.was_overtaken() {
                break;
            }
        }
        trial.replacement = trial.replacement_asked_by(&written);
        if trial.replacement.is_some() {
            let stored = trial.stored.as_ref();
            trial.created_again = Some(cluster.try_to_create(&DryRun { stored, ..write }).await?);
        }
        Ok(trial)
    }

    /// The server would take the ciphertext for the values.
    pub fn is_encrypted(&self) -> bool {
        sops::is_encrypted(&self.object.document)
    }

    fn replacement_asked_by(&self, written: &Value) -> Option<Replacement> {
        Replacement::asked_by(&written["metadata"], &self.stored.as_ref()?["metadata"])
    }

    /// The object that the apply would store.
    pub fn result(&self) -> Option<&Value> {
        self.applied.as_ref()?.outcome.as_ref().ok()
    }

    /// Whether someone wrote between the read and the dry-run, so that their change would pass for ours.
    pub fn was_overtaken(&self) -> bool {
        fn version(object: &Value) -> Option<&Value> {
            object.pointer("/metadata/resourceVersion")
        }
        let as_read = self.stored.as_ref().and_then(version);
        self.result().is_some_and(|it| version(it) != as_read)
    }

    pub fn is_surely_an_update(&self) -> bool {
        self.applied.is_some()
            && self.stored.is_some()
            && self.replacement.is_none_or(Replacement::tries_the_update)
    }

    /// If this changes a stored CRD, the group and the kind that it defines.
    pub fn changed_crd(&self) -> Option<(&str, &str)> {
        let stored = (self.stored.as_ref()).filter(|_| is_crd(&self.object.identity))?;
        let spec = Some(&self.result()?["spec"]).filter(|it| **it != stored["spec"])?;
        spec["group"].as_str().zip(spec["names"]["kind"].as_str())
    }
}

/// Tries the write as the deployment tool would make it, and says whether that took a patch.
async fn deploy(write: DryRun<'_>, kind: Option<&Kind>, cluster: &Cluster) -> Result<(Fate, bool)> {
    let Some(stored) = write.stored else {
        return Ok((cluster.try_to_apply(&write).await?, false));
    };
    let object = &managers::with_tool_marks(write.object.clone(), stored, write.field_manager);
    let applied = cluster.try_to_apply(&DryRun { object, ..write }).await?;
    let before_removals = match &applied.outcome {
        Ok(result) => result,
        Err(refusal) if refusal.is_against_the_schema => return Ok((applied, false)),
        // What the apply leaves behind may be the cause, as with a probe's earlier handler.
        Err(_) => stored,
    };
    // With no schema, nothing tells the server's own fields from those that were applied.
    if kind.is_some() && managers::is_written_client_side(stored, write.field_manager) {
        let written = Update {
            stored: stored.clone(),
            incoming: without_system_metadata(write.object),
        };
        let update = stored::updated(written, kind, &mut Vec::new())?;
        if loses_something(&without_system_metadata(before_removals), &update.incoming) {
            let patch = merge_patch(&update.stored, &update.incoming);
            return Ok((cluster.try_to_patch(&write, &patch).await?, true));
        }
    }
    Ok((applied, false))
}

fn without_system_metadata(object: &Value) -> Value {
    let mut object = object.clone();
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.retain(|key, _| !stored::SYSTEM_METADATA.contains(&key.as_str()));
    }
    object
}

/// A CRD that gains a version may have objects in its others.
async fn in_any_version(
    of: &Identity,
    cluster: &Cluster,
    catalog: &Catalog,
) -> Result<Option<Value>> {
    let is_its_kind = |group: &str, kind: &str| group == of.group && kind == of.kind;
    for kind in catalog.all().filter(|it| is_its_kind(&it.group, &it.name)) {
        let api_version = api_version(&kind.group, &kind.version);
        if let Some(resource) = cluster.resource(&api_version, &kind.name).await? {
            return cluster.get(&resource, &of.namespace, &of.name).await;
        }
    }
    Ok(None)
}
