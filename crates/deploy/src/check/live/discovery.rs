//! Discovers the objects' kinds, from the cluster and from the CRDs among the objects.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_apiserver::discovery::Resource;
use field_guard_apiserver::kinds::Catalog;
use field_guard_client::ClusterClient;
use field_guard_manifests::error::Result;

use crate::check::inputs::Inputs;
use crate::objects::{Identity, Object};

/// A kind that neither the cluster nor the deployment defines.
#[derive(Debug, thiserror::Error)]
#[error("the cluster serves no {kind} in {api_version}, and no CRD that was given defines one")]
struct NotServed {
    api_version: String,
    kind: String,
}

/// The resource that serves an object's kind in its version, if the cluster has one.
pub(super) async fn resource_of(
    object: &Object,
    cluster: &ClusterClient,
) -> Result<Option<Resource>> {
    let api_version = object.api_version();
    cluster.resource(&api_version, &object.identity.kind).await
}

/// Adds the CRDs of the new objects' kinds to the catalog, and clears the namespace of every
/// object whose kind turns out to be cluster-scoped.
pub(super) fn discover_kinds(cluster: &ClusterClient, inputs: &mut Inputs) -> Result<()> {
    let (catalog, new) = (&mut inputs.catalog, &mut inputs.new);
    for crd in new.iter().filter(|object| object.identity.is_crd()) {
        // If the CRD is malformed, its dry run gives a better message than this error would.
        let _ = catalog.add_unless_known(&crd.to_json(), &crd.document.origin);
    }
    // This fills the client's cache concurrently, so the loops below do not wait.
    let api_versions: BTreeSet<_> = new.iter().map(Object::api_version).collect();
    cluster.for_each("Finding the kinds", &api_versions, async |api_version| {
        cluster.resources(api_version).await
    })?;

    let mut missing_crds = BTreeMap::new();
    for object in new {
        let resource = cluster.wait_for(resource_of(object, cluster))?;
        let kind = object.kind_in(catalog);
        let has_crd = kind.is_some_and(|kind| !kind.is_built_in() && kind.is_served);
        if resource.is_none() && !has_crd {
            return Err(object.document.origin.error(NotServed {
                api_version: object.api_version(),
                kind: object.identity.kind.clone(),
            }));
        }
        set_scope(object, resource.as_ref(), catalog);
        let Identity { group, kind, .. } = &object.identity;
        if let Some(resource) = resource
            && catalog.find(group, kind).is_none()
            && !catalog.is_built_in_group(group)
        {
            missing_crds.insert((group.clone(), kind.clone()), resource);
        }
    }
    for object in &mut inputs.others {
        let resource = cluster.wait_for(resource_of(object, cluster))?;
        set_scope(object, resource.as_ref(), catalog);
    }

    let crds = cluster.for_each("Reading CRDs", missing_crds.values(), async |resource| {
        cluster.crd_of(resource).await
    })?;
    for crd in crds.iter().flatten() {
        catalog.add_unless_known(crd, &ClusterClient::origin_of_crd(crd))?;
    }
    Ok(())
}

/// Clears an object's namespace if its kind is cluster-scoped.
fn set_scope(object: &mut Object, resource: Option<&Resource>, catalog: &Catalog) {
    let is_namespaced = match resource {
        Some(resource) => resource.is_namespaced,
        None => object
            .kind_in(catalog)
            .is_none_or(|kind| kind.is_namespaced),
    };
    if !is_namespaced {
        object.identity.namespace.clear();
    }
}
