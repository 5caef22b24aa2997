//! All that the cluster says about one incoming object.

use serde_json::Value;

use super::kinds::{api_version, is_crd, resource_of};
use crate::check::marks::Replacement;
use crate::cluster::{Cluster, DryRun, Fate, Resource};
use crate::error::Result;
use crate::kinds::Catalog;
use crate::objects::{Identity, Object, sops};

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
            trial.applied = Some(cluster.try_to_apply(&DryRun { stored, ..write }).await?);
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

    /// The managers that have applied the stored object server-side.
    pub fn appliers(&self) -> impl Iterator<Item = &str> {
        let lists =
            (self.stored.iter()).filter_map(|it| it["metadata"]["managedFields"].as_array());
        let is_an_apply = |it: &&Value| it["operation"] == "Apply" && it["subresource"].is_null();
        (lists.flatten().filter(is_an_apply)).filter_map(|it| it["manager"].as_str())
    }

    /// If this changes a stored CRD, the group and the kind that it defines.
    pub fn changed_crd(&self) -> Option<(&str, &str)> {
        let stored = (self.stored.as_ref()).filter(|_| is_crd(&self.object.identity))?;
        let spec = Some(&self.result()?["spec"]).filter(|it| **it != stored["spec"])?;
        spec["group"].as_str().zip(spec["names"]["kind"].as_str())
    }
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
