//! Learns the kinds of the objects from the cluster, and from the CRDs among them.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_apiserver::kinds::Catalog;
use field_guard_client::cluster::{Cluster, Resource};
use field_guard_deploy::objects::{Identity, Object};
use field_guard_manifests::error::Result;

#[derive(Debug, thiserror::Error)]
#[error("the cluster serves no {kind} in {api_version}, and no CRD that was given defines one")]
struct NotServed {
    api_version: String,
    kind: String,
}

pub fn is_crd(identity: &Identity) -> bool {
    identity.group == "apiextensions.k8s.io" && identity.kind == "CustomResourceDefinition"
}

pub fn api_version(group: &str, version: &str) -> String {
    match group {
        "" => version.to_owned(),
        group => format!("{group}/{version}"),
    }
}

pub async fn resource_of(object: &Object, cluster: &Cluster) -> Result<Option<Resource>> {
    let api_version = api_version(&object.identity.group, object.version());
    cluster.resource(&api_version, &object.identity.kind).await
}

/// Completes the catalog, and takes the namespace from each object whose kind has none.
pub fn learn(
    cluster: &Cluster,
    new: &mut [Object],
    others: &mut [Object],
    catalog: &mut Catalog,
) -> Result<()> {
    for crd in new.iter().filter(|it| is_crd(&it.identity)) {
        // The server's refusal of a malformed one says more than our error would.
        let _ = catalog.add_unless_known(&crd.to_json(), &crd.document.origin);
    }
    let api_versions = (new.iter()).map(|it| api_version(&it.identity.group, it.version()));
    let api_versions = BTreeSet::from_iter(api_versions);
    cluster.for_each("Finding the kinds", &api_versions, async |it| {
        cluster.resources(it).await
    })?;

    let mut without_crd = BTreeMap::new();
    for object in new {
        let served = cluster.wait_for(resource_of(object, cluster))?;
        let is_defined =
            (object.kind_in(catalog)).is_some_and(|it| !it.is_built_in() && it.is_served);
        if served.is_none() && !is_defined {
            return Err(object.document.origin.error(NotServed {
                api_version: api_version(&object.identity.group, object.version()),
                kind: object.identity.kind.clone(),
            }));
        }
        set_scope(object, served.as_ref(), catalog);
        let Identity { group, kind, .. } = &object.identity;
        if catalog.find(group, kind).is_none() && !catalog.is_built_in_group(group) {
            without_crd.extend(served.map(|it| ((group.clone(), kind.clone()), it)));
        }
    }
    for object in others {
        let served = cluster.wait_for(resource_of(object, cluster))?;
        set_scope(object, served.as_ref(), catalog);
    }

    let crds = cluster.for_each("Reading CRDs", without_crd.values(), async |it| {
        cluster.crd_of(it).await
    })?;
    (crds.iter().flatten())
        .try_for_each(|it| catalog.add_unless_known(it, &Cluster::origin_of_crd(it)))
}

fn set_scope(object: &mut Object, served: Option<&Resource>, catalog: &Catalog) {
    let defined = || object.kind_in(catalog).map(|it| it.is_namespaced);
    if served.map(|it| it.is_namespaced).or_else(defined) == Some(false) {
        object.identity.namespace.clear();
    }
}
