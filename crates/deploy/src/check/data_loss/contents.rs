//! The objects that are deleted along with a Namespace or a CRD.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_apiserver::discovery::Resource;
use field_guard_apiserver::truncate;
use field_guard_apiserver::wording::{counted, first_few};
use field_guard_policy::names::split_api_version;
use field_guard_policy::quote::printable;
use serde_json::Value;

use super::volumes::CLAIM;
use super::{DataLossCheck, Outcome, is_terminating, items, text};
use crate::objects::{Identity, Object};

/// The longest chain of owners that is followed. A Deployment's Pod has a chain of two.
const MAX_OWNER_DEPTH: usize = 8;
/// Room for a kind, a namespace and a name.
const MAX_NAME_BYTES: usize = 400;

/// The error for a CRD whose objects cannot be asked for.
#[derive(Debug, thiserror::Error)]
#[error("the CRD serves no version in which to list its objects")]
pub(super) struct NoServedVersion;

impl DataLossCheck<'_> {
    /// The outcome of deleting a Namespace.
    pub(super) fn namespace_deletion(&self, namespace: &Identity) -> Outcome {
        let loses = "deleting the Namespace deletes";
        let Some(cluster) = self.cluster else {
            return Outcome::Lost(format!(
                "{loses} every object in it; --live would show whether there are any"
            ));
        };
        let discovered = self
            .resources
            .get_or_init(|| cluster.namespaced_resources());
        let resources = discovered.resources.iter();
        let resources = resources.filter(|resource| !is_event(resource));
        let mut contents = Contents::new(self);
        let failure =
            cluster.list_metadata_of_each(resources, &namespace.name, |resource, object| {
                contents.add_stored(resource, object);
            });
        if self.known.incoming(namespace).is_none() {
            contents.add_incoming(self.known.incoming_in(&namespace.name));
        }
        let failure = failure.as_ref().or(discovered.failure.as_ref());
        contents.outcome(loses, failure.map(ToString::to_string))
    }

    /// The outcome of deleting a CRD.
    pub(super) fn crd_deletion(&self, identity: &Identity, crd: &Value) -> Outcome {
        let (group, kind) = defined_kind(crd);
        let loses = "deleting the CRD deletes";
        let Some(cluster) = self.cluster else {
            let known = self.known.of_kind(group, kind);
            let known: BTreeSet<_> = known.map(|object| &object.identity).collect();
            let all = format!("{loses} every {} in the cluster", shown(kind));
            return Outcome::Lost(if known.is_empty() {
                format!("{all}; --live would show whether there are any")
            } else {
                let names = known.into_iter().map(|object| shown(&object.to_string()));
                format!("{all}, such as {}", first_few(names))
            });
        };
        let mut contents = Contents::new(self);
        let failure = match resource_of(crd) {
            Ok(resource) => {
                let listed = cluster.list_metadata(&resource, "", |object| {
                    contents.add_stored(&resource, object);
                    Ok(())
                });
                listed.err().map(|error| error.to_string())
            }
            Err(error) => Some(error.to_string()),
        };
        if self.known.incoming(identity).is_none() {
            contents.add_incoming(self.known.incoming_of_kind(group, kind).iter());
        }
        contents.outcome(loses, failure)
    }
}

/// The group and kind that a CRD defines.
pub(super) fn defined_kind(crd: &Value) -> (&str, &str) {
    let spec = &crd["spec"];
    (text(&spec["group"]), text(&spec["names"]["kind"]))
}

/// The resource in which to list a CRD's objects. The storage version is the best, since it shows
/// every field and is the least likely to need a webhook.
pub(super) fn resource_of(crd: &Value) -> Result<Resource, NoServedVersion> {
    let (spec, (group, kind)) = (&crd["spec"], defined_kind(crd));
    let versions = items(&spec["versions"]).iter();
    let served = versions.filter(|version| version["served"] == true);
    let version = served.max_by_key(|version| version["storage"] == true);
    let version = text(&version.ok_or(NoServedVersion)?["name"]);
    Ok(Resource {
        is_namespaced: spec["scope"] != "Cluster",
        ..Resource::offline(group, version, kind, text(&spec["names"]["plural"]))
    })
}

/// A name from an object, made short and safe for a message.
pub(super) fn shown(name: &str) -> String {
    printable(&truncate(name, MAX_NAME_BYTES))
}

/// The objects in a Namespace or of a CRD, sorted by whether they would go anyway.
struct Contents<'c> {
    check: &'c DataLossCheck<'c>,
    /// The objects that the tool does not delete by name, each with its owners.
    remaining: BTreeMap<Identity, Vec<Identity>>,
    /// The objects that go anyway.
    deleted: BTreeSet<Identity>,
}

impl<'c> Contents<'c> {
    fn new(check: &'c DataLossCheck<'c>) -> Self {
        Contents {
            check,
            remaining: BTreeMap::new(),
            deleted: BTreeSet::new(),
        }
    }

    /// Adds an object that the cluster has. Only its metadata is read.
    fn add_stored(&mut self, resource: &Resource, object: &Value) {
        let identity = Identity::of_listed(resource, object);
        if is_terminating(object) || self.check.is_pruned(&identity, Some(object)) {
            self.deleted.insert(identity);
        } else if !is_in_every_namespace(&identity) {
            let owners = owners(&identity, object);
            self.remaining.insert(identity, owners);
        }
    }

    /// Adds the objects that the tool writes before it deletes their Namespace or CRD.
    fn add_incoming<'o>(&mut self, objects: impl Iterator<Item = &'o Object>) {
        let unowned = |object: &Object| (object.identity.clone(), Vec::new());
        self.remaining.extend(objects.map(unowned));
    }

    /// Leaves out the objects that the garbage collector would delete after their owners.
    fn collect_garbage(&mut self) {
        for _ in 0..MAX_OWNER_DEPTH {
            let is_deleted = |owner: &Identity| {
                let cluster_scoped = || Identity {
                    namespace: String::new(),
                    ..owner.clone()
                };
                self.deleted.contains(owner)
                    || (!self.remaining.contains_key(owner)
                        && (self.check.is_pruned(owner, None)
                            || self.check.is_pruned(&cluster_scoped(), None)))
            };
            let garbage: Vec<_> = (self.remaining.iter())
                .filter(|(_, owners)| !owners.is_empty() && owners.iter().all(is_deleted))
                .map(|(identity, _)| identity.clone())
                .collect();
            if garbage.is_empty() {
                return;
            }
            for identity in garbage {
                self.remaining.remove(&identity);
                self.deleted.insert(identity);
            }
        }
    }

    /// The outcome, whose text starts with `loses`. A `failure` says why some objects may be missing.
    fn outcome(mut self, loses: &str, failure: Option<String>) -> Outcome {
        self.collect_garbage();
        if self.remaining.is_empty() {
            return failure.map_or(Outcome::Harmless, |failure| {
                Outcome::Lost(format!(
                    "{loses} all its objects, and the cluster does not show whether there are any: {failure}"
                ))
            });
        }
        let mut lost: Vec<_> = self.remaining.iter().collect();
        // Claims matter the most, and objects that a controller made the least.
        lost.sort_by_key(|(object, owners)| (!is_claim(object), !owners.is_empty()));
        let at_least = if failure.is_some() { "at least " } else { "" };
        let count = counted(lost.len(), "object");
        let names = lost.iter().map(|(object, _)| shown(&object.to_string()));
        Outcome::Lost(format!("{loses} {at_least}{count}: {}", first_few(names)))
    }
}

/// The objects after whose deletion an object is no longer wanted.
fn owners(identity: &Identity, object: &Value) -> Vec<Identity> {
    let neighbour = |group: &str, kind: &str, name: &str| Identity {
        group: group.to_owned(),
        kind: kind.to_owned(),
        namespace: identity.namespace.clone(),
        name: name.to_owned(),
    };
    // Endpoints go with their Service, although they have no reference to it.
    if identity.group.is_empty() && identity.kind == "Endpoints" {
        return vec![neighbour("", "Service", &identity.name)];
    }
    let references = items(&object["metadata"]["ownerReferences"]).iter();
    references
        // A claim's data counts whoever owns it, unless it is a Pod's ephemeral volume.
        .filter(|owner| !is_claim(identity) || owner["kind"] == "Pod")
        .map(|owner| {
            let (group, _) = split_api_version(text(&owner["apiVersion"]));
            neighbour(group, text(&owner["kind"]), text(&owner["name"]))
        })
        .collect()
}

fn is_claim(object: &Identity) -> bool {
    object.group.is_empty() && object.kind == CLAIM
}

fn is_event(resource: &Resource) -> bool {
    resource.kind == "Event" && ["", "events.k8s.io"].contains(&resource.group())
}

/// Whether Kubernetes creates this object by itself.
fn is_in_every_namespace(object: &Identity) -> bool {
    let defaults = [
        ("ServiceAccount", "default"),
        ("ConfigMap", "kube-root-ca.crt"),
    ];
    object.group.is_empty() && defaults.contains(&(&object.kind, &object.name))
}
