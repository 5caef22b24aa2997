//! Reads from the cluster the objects that a deployment writes or removes.

use field_guard_apiserver::discovery::Resource;
use field_guard_apiserver::kinds::Catalog;
use field_guard_client::ClusterClient;
use field_guard_manifests::error::Result;
use kube_core::GroupVersion;
use serde_json::Value;

use super::discovery::resource_of;
use crate::check::sender::WriteTarget;
use crate::objects::{Identity, Object};
use crate::tools::ObjectState;

/// An object from the files, and what the cluster has under its name.
#[derive(Clone)]
pub(super) struct LiveObject {
    /// The manifest.
    pub object: Object,
    /// The object's resource, or `None` if the cluster does not serve its version.
    pub resource: Option<Resource>,
    /// The object that the cluster has now.
    pub stored: Option<Value>,
}

impl LiveObject {
    /// Reads the stored object.
    pub async fn read(object: Object, cluster: &ClusterClient, catalog: &Catalog) -> Result<Self> {
        let resource = resource_of(&object, cluster).await?;
        let identity = &object.identity;
        let stored = match &resource {
            _ if !identity.is_addressable() => None,
            Some(resource) => {
                cluster
                    .get(resource, &identity.namespace, &identity.name)
                    .await?
            }
            None => get_in_any_version(identity, cluster, catalog).await?,
        };
        Ok(LiveObject {
            object,
            resource,
            stored,
        })
    }

    /// The object as the target of a request, with the plural that the cluster has confirmed.
    pub fn target(&self) -> WriteTarget<'_> {
        WriteTarget {
            plural: self.resource.as_ref().map(|resource| &*resource.plural),
            ..WriteTarget::of(&self.object)
        }
    }
}

/// The `metadata` of an exported object that a write would refuse, or treat as a precondition.
const EXPORTED_METADATA: [&str; 4] = [
    "managedFields",
    "resourceVersion",
    "uid",
    "creationTimestamp",
];

/// An incoming object, with all that the inputs and the cluster say about its past.
#[derive(Clone)]
pub(super) struct Incoming {
    /// The manifest, and the stored object.
    pub live: LiveObject,
    /// The manifest's content.
    pub manifest: Value,
    /// The object in `--old`.
    pub previous: Option<Object>,
}

impl Incoming {
    /// Combines the two. Unless `is_sent_as_written`, an exported object is made a plain manifest.
    pub fn new(live: LiveObject, previous: Option<Object>, is_sent_as_written: bool) -> Self {
        let mut manifest = live.object.unpacked().to_json();
        if !is_sent_as_written && let Some(metadata) = manifest["metadata"].as_object_mut() {
            metadata.retain(|key, _| !EXPORTED_METADATA.contains(&key.as_str()));
        }
        Incoming {
            live,
            manifest,
            previous,
        }
    }

    /// The object as a tool sees it.
    pub fn state(&self) -> ObjectState<'_> {
        ObjectState {
            object: &self.live.object,
            manifest: &self.manifest,
            stored: self.live.stored.as_ref(),
            previous: self.previous.as_ref(),
            manager: "",
        }
    }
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
