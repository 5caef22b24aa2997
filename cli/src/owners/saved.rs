//! Chooses among saved objects, with no cluster to say what their kinds are called.

use std::path::PathBuf;

use super::tally::Tally;
use super::{BadChoice, Choice};
use crate::output::Output;
use field_guard_apiserver::kinds::Catalog;
use field_guard_client::cluster::Resource;
use field_guard_deploy::objects::{Identity, Loader};
use field_guard_manifests::error::Result;
use field_guard_manifests::input;

const SHORT_NAMES: [(&str, &str); 23] = [
    ("CertificateSigningRequest", "csr"),
    ("ConfigMap", "cm"),
    ("CronJob", "cj"),
    ("CustomResourceDefinition", "crd"),
    ("CustomResourceDefinition", "crds"),
    ("DaemonSet", "ds"),
    ("Deployment", "deploy"),
    ("Endpoints", "ep"),
    ("HorizontalPodAutoscaler", "hpa"),
    ("Ingress", "ing"),
    ("Namespace", "ns"),
    ("NetworkPolicy", "netpol"),
    ("Node", "no"),
    ("PersistentVolume", "pv"),
    ("PersistentVolumeClaim", "pvc"),
    ("Pod", "po"),
    ("PodDisruptionBudget", "pdb"),
    ("ReplicaSet", "rs"),
    ("ResourceQuota", "quota"),
    ("Service", "svc"),
    ("ServiceAccount", "sa"),
    ("StatefulSet", "sts"),
    ("StorageClass", "sc"),
];

pub fn add(
    paths: &[PathBuf],
    choice: &Choice,
    tally: &mut Tally,
    output: &mut Output,
) -> Result<()> {
    let catalog = &Catalog::load(&[])?;
    let mut loader = Loader {
        catalog,
        namespace: choice.namespace,
        notes: &mut output.notes,
    };
    for object in loader.load(paths)? {
        let object = object.unpacked();
        let resource = resource_of(&object.identity, object.version(), catalog);
        if is_chosen(choice, &resource, &object.identity) {
            let origin = &object.document.origin;
            tally.add(&resource, &object.to_json()["metadata"], origin)?;
        }
    }
    if tally.is_empty() {
        let kind = (choice.kind.as_ref()).map_or("object".into(), ToString::to_string);
        let name = choice.name.map(|it| format!(" {it}"));
        let place = choice.namespace.map(|it| format!(" in the namespace {it}"));
        let wanted = [Some(kind), name, place].into_iter().flatten().collect();
        return Err(input::origin(&paths[0]).error(BadChoice::NotFound(wanted)));
    }
    Ok(())
}

fn is_chosen(choice: &Choice, resource: &Resource, identity: &Identity) -> bool {
    let is_its_namespace = |it: &str| identity.namespace.is_empty() || identity.namespace == it;
    choice.kind.as_ref().is_none_or(|it| it.fits(resource))
        && choice.name.is_none_or(|it| it == identity.name)
        && choice.namespace.is_none_or(is_its_namespace)
}

fn resource_of(identity: &Identity, version: &str, catalog: &Catalog) -> Resource {
    let Identity { group, kind, .. } = identity;
    let short_names = SHORT_NAMES.iter().filter(|(of, _)| of == kind);
    Resource {
        api_version: match group.as_str() {
            "" => version.to_owned(),
            group => format!("{group}/{version}"),
        },
        kind: kind.clone(),
        plural: catalog.plural(group, kind).text,
        short_names: short_names.map(|(_, it)| (*it).to_owned()).collect(),
        ..Resource::default()
    }
}
