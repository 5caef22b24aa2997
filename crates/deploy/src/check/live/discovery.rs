//! Discovers the objects' kinds, from the cluster and from the CRDs among the objects.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_apiserver::discovery::Resource;
use field_guard_client::ClusterClient;
use field_guard_manifests::error::Result;

use crate::check::inputs::Inputs;
use crate::objects::{Identity, Object};

/// The resource that serves an object's kind in its version, if the cluster has one.
pub(super) async fn resource_of(
    object: &Object,
    cluster: &ClusterClient,
) -> Result<Option<Resource>> {
    let api_version = object.api_version();
    cluster.resource(&api_version, &object.identity.kind).await
}

/// Adds the cluster's CRDs for the objects' kinds to the catalog, unless `--crd` has them. Clears
/// the namespace of every object whose kind turns out to be cluster-scoped.
pub(super) fn discover_kinds(cluster: &ClusterClient, inputs: &mut Inputs) -> Result<()> {
    // This fills the client's cache concurrently, so the loops below do not wait.
    let deployed = inputs.new.iter().chain(&inputs.old);
    let api_versions: BTreeSet<_> = deployed.map(Object::api_version).collect();
    cluster.for_each("Finding the kinds", &api_versions, async |api_version| {
        cluster.resources(api_version).await
    })?;

    let mut missing_crds = BTreeMap::new();
    for object in inputs.new.iter_mut().chain(&mut inputs.old) {
        let Some(resource) = set_scope(object, cluster)? else {
            continue;
        };
        let Identity { group, kind, .. } = &object.identity;
        let name = (group.clone(), kind.clone());
        if !inputs.given_kinds.contains(&name) && !inputs.catalog.is_built_in_group(group) {
            missing_crds.insert(name, resource);
        }
    }
    for object in &mut inputs.others {
        set_scope(object, cluster)?;
    }

    let crds = cluster.for_each("Reading CRDs", missing_crds.values(), async |resource| {
        cluster.crd_of(resource).await
    })?;
    let with_origin = |crd| {
        let origin = ClusterClient::origin_of_crd(&crd);
        (crd, origin)
    };
    inputs
        .catalog
        .install(crds.into_iter().flatten().map(with_origin));
    Ok(())
}

/// Clears an object's namespace if the cluster has its kind as cluster-scoped. Returns its resource.
fn set_scope(object: &mut Object, cluster: &ClusterClient) -> Result<Option<Resource>> {
    let resource = cluster.wait_for(resource_of(object, cluster))?;
    if resource
        .as_ref()
        .is_some_and(|resource| !resource.is_namespaced)
    {
        object.identity.namespace.clear();
    }
    Ok(resource)
}
