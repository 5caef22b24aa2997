//! Webhook rules that Kubewarden's audit scanner can use.
//!
//! It reads the rules that list CREATE and have no `*`. If one of those has a version and a resource
//! that the cluster does not serve together, or a subresource, it gives up on the whole policy.
//!
//! It makes one pass for each version of a resource that any policy lists, and each pass overwrites
//! an object's one report. So an installation has each resource scanned in one version only.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_policy::settings::Operation;
use kube_core::Version;

use super::routes::{Address, Route, Routes};
use field_guard_analysis::needs::ANY_VERSION;
use field_guard_apiserver::kinds::Catalog;

/// Why a policy is not audited.
#[derive(Debug, thiserror::Error)]
pub enum NotAudited {
    #[error(
        "it is not known in which versions {0} exist; name the kinds, and give --crd or one of apiVersions"
    )]
    UnknownVersions(String),
    #[error(
        "another policy has {resource} audited as {version}, and a scan in a second version would overwrite its reports"
    )]
    OtherVersion { resource: String, version: String },
}

/// The version in which each resource is scanned.
pub struct Audit<'c> {
    versions: BTreeMap<Address, String>,
    catalog: &'c Catalog,
}

impl<'c> Audit<'c> {
    /// `policies` are the routes of all policies that should be audited. Of the versions that would
    /// do, the one that Kubernetes prefers wins, since other people's policies most likely list it.
    pub fn new<'r>(policies: impl Iterator<Item = &'r Routes>, catalog: &'c Catalog) -> Self {
        let mut candidates: BTreeMap<Address, BTreeSet<String>> = BTreeMap::new();
        for of_policy in policies.filter_map(|routes| scannable(routes, catalog).ok()) {
            for (address, versions) in of_policy {
                let all = candidates.entry(address.clone()).or_default();
                all.extend(versions);
            }
        }
        let preferred = candidates.into_iter().filter_map(|(address, versions)| {
            let priority = |version: &String| Version::parse(version).priority();
            Some((address, versions.into_iter().max_by_key(priority)?))
        });
        Audit {
            versions: preferred.collect(),
            catalog,
        }
    }

    /// The same requests as a policy's routes, written so that the scanner finds each resource once.
    pub fn routes(&self, routes: &Routes) -> Result<Vec<(Address, Route)>, NotAudited> {
        for (address, versions) in scannable(routes, self.catalog)? {
            let version = &self.versions[address];
            if !versions.contains(version) {
                let (resource, version) = (address.resource.clone(), version.clone());
                return Err(NotAudited::OtherVersion { resource, version });
            }
        }
        let mut written = Vec::new();
        for (address, route) in &routes.0 {
            let split = self.split(address, route).into_iter();
            written.extend(split.map(|route| (address.clone(), route)));
        }
        Ok(written)
    }

    fn split(&self, address: &Address, route: &Route) -> Vec<Route> {
        let in_version = |version: &str| {
            let mut route = route.clone();
            route.versions.listed = [version.to_owned()].into();
            route
        };
        if !route.operations.contains(&Operation::Create) {
            return vec![route.clone()];
        }
        let Some(version) = self.versions.get(address) else {
            // Only built-in kinds with one version are created through a subresource.
            return vec![in_version(ANY_VERSION)];
        };
        let scanned = Route {
            operations: [Operation::Create].into(),
            ..in_version(version)
        };
        // The scanner skips a rule with `*`, which keeps the policy in force if the versions change.
        // A list of versions gives up CREATE, and the API server converts such a write instead.
        let mut others = route.clone();
        if !route.versions.is_any() {
            others.operations.remove(&Operation::Create);
        }
        if route.versions.listed == scanned.versions.listed {
            vec![route.clone()]
        } else if others.operations.is_empty() {
            vec![scanned]
        } else {
            vec![others, scanned]
        }
    }
}

/// The resources that a policy judges on CREATE, each with the versions in which it could be scanned.
fn scannable<'r>(
    routes: &'r Routes,
    catalog: &Catalog,
) -> Result<Vec<(&'r Address, BTreeSet<String>)>, NotAudited> {
    let created = routes.0.iter().filter(|(address, route)| {
        address.subresource.is_empty() && route.operations.contains(&Operation::Create)
    });
    let with_versions = created.map(|(address, route)| {
        let versions = existing_versions(address, route, catalog);
        let unknown = || NotAudited::UnknownVersions(address.resource.clone());
        Ok((address, versions.ok_or_else(unknown)?))
    });
    with_versions.collect()
}

fn existing_versions(
    address: &Address,
    route: &Route,
    catalog: &Catalog,
) -> Option<BTreeSet<String>> {
    let versions = &route.versions;
    let known =
        || (catalog.all()).filter(|it| it.group == address.group && it.plural == address.resource);
    if known().next().is_none() {
        // With no schema, one version that the user has named is taken at their word.
        let is_named = address.is_literal() && !versions.is_any() && versions.listed.len() == 1;
        return is_named.then(|| versions.listed.clone());
    }
    let served = known().filter(|it| versions.known.contains(&it.version) && it.is_surely_served());
    let served: BTreeSet<String> = served.map(|it| it.version.clone()).collect();
    (!served.is_empty()).then_some(served)
}
