//! Reads from the cluster the objects that a deployment writes or removes.

use field_guard_apiserver::discovery::Resource;
use field_guard_apiserver::kinds::Catalog;
use field_guard_client::ClusterClient;
use field_guard_manifests::error::Result;
use kube_core::GroupVersion;
use serde_json::Value;

use super::discovery::resource_of;
use crate::objects::{Identity, Object};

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
