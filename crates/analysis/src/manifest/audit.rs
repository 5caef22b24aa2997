//! Writes webhook rules that Kubewarden's audit scanner can use.
//!
//! The scanner reads the rules that list CREATE and have no `*`. If one of those has a subresource, or
//! a version and a resource that the cluster does not serve together, it skips the whole policy.
//!
//! It makes one pass for each version of a resource that any policy lists, and each pass overwrites an
//! object's only report. So an installation must have each resource scanned in a single version.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_apiserver::kinds::Catalog;
use field_guard_policy::settings::Operation;
use kube_core::Version;

use super::resources::{MatchedResources, ResourceMatch, ResourceName};
use crate::webhook_rules::{ANY_VERSION, ApiVersions};

/// Why a policy cannot be audited.
#[derive(Debug, thiserror::Error)]
pub enum NotAudited {
    /// The versions of this resource are not known.
    #[error(
        "it is not known in which versions {0} exist; name the kinds, and give --crd or one of apiVersions"
    )]
    UnknownVersions(String),
    /// The resource is scanned in a version that this policy cannot use.
    #[error(
        "another policy has {resource} audited as {version}, and a scan in a second version would overwrite its reports"
    )]
    OtherVersion {
        /// The resource's plural name.
        resource: String,
        /// The version in which it is scanned.
        version: String,
    },
}

/// The version in which each resource is scanned.
pub struct AuditVersions<'c> {
    versions: BTreeMap<ResourceName, String>,
    catalog: &'c Catalog,
}

impl<'c> AuditVersions<'c> {
    /// Chooses the versions for all the policies that should be audited. Among the possible versions,
    /// the one that Kubernetes prefers wins, since other people's policies most likely list it.
    pub fn choose<'r>(
        policies: impl Iterator<Item = &'r MatchedResources>,
        catalog: &'c Catalog,
    ) -> Self {
        let mut candidates: BTreeMap<&ResourceName, BTreeSet<String>> = BTreeMap::new();
        let scannable = policies.filter_map(|resources| scannable(resources, catalog).ok());
        for (name, versions) in scannable.flatten() {
            candidates.entry(name).or_default().extend(versions);
        }
        let preferred = candidates.into_iter().filter_map(|(name, versions)| {
            let priority = |version: &String| Version::parse(version).priority();
            Some((name.clone(), versions.into_iter().max_by_key(priority)?))
        });
        AuditVersions {
            versions: preferred.collect(),
            catalog,
        }
    }

    /// Returns matches for the same requests as `resources`, split so that the scanner finds each
    /// resource once.
    pub fn split_for_scanner(
        &self,
        resources: &MatchedResources,
    ) -> Result<Vec<(ResourceName, ResourceMatch)>, NotAudited> {
        for (name, versions) in scannable(resources, self.catalog)? {
            let version = &self.versions[name];
            if !versions.contains(version) {
                let (resource, version) = (name.resource.clone(), version.clone());
                return Err(NotAudited::OtherVersion { resource, version });
            }
        }
        let mut split = Vec::new();
        for (name, matched) in resources.iter() {
            let parts = self.split(name, matched).into_iter();
            split.extend(parts.map(|part| (name.clone(), part)));
        }
        Ok(split)
    }

    /// Splits the requests for one resource, so that only one part is for the scanner.
    fn split(&self, name: &ResourceName, matched: &ResourceMatch) -> Vec<ResourceMatch> {
        let in_version = |version: &str| {
            let mut matched = matched.clone();
            matched.versions.listed = [version.to_owned()].into();
            matched
        };
        if !matched.has_create() {
            return vec![matched.clone()];
        }
        let Some(version) = self.versions.get(name) else {
            // Only built-in kinds with one version are created through a subresource.
            return vec![in_version(ANY_VERSION)];
        };
        let scanned = ResourceMatch {
            operations: [Operation::Create].into(),
            ..in_version(version)
        };
        // A rule with `*` keeps CREATE: the scanner skips it, and it keeps the policy in force if the
        // versions change. A list of versions loses CREATE, and the API server converts such a write.
        let mut rest = matched.clone();
        if !matched.versions.is_any() {
            rest.operations.remove(&Operation::Create);
        }
        if matched.versions.listed == scanned.versions.listed {
            vec![matched.clone()]
        } else if rest.operations.is_empty() {
            vec![scanned]
        } else {
            vec![rest, scanned]
        }
    }
}

/// Returns the resources that a policy checks on CREATE, each with the versions it could be scanned in.
fn scannable<'r>(
    resources: &'r MatchedResources,
    catalog: &Catalog,
) -> Result<Vec<(&'r ResourceName, BTreeSet<String>)>, NotAudited> {
    let mut scannable = Vec::new();
    for (name, matched) in resources {
        if name.subresource.is_empty() && matched.has_create() {
            let unknown = || NotAudited::UnknownVersions(name.resource.clone());
            let versions = served_versions(name, &matched.versions, catalog).ok_or_else(unknown)?;
            scannable.push((name, versions));
        }
    }
    Ok(scannable)
}

/// Returns those of `versions` that every cluster serves, or `None` if none is known to be.
fn served_versions(
    name: &ResourceName,
    versions: &ApiVersions,
    catalog: &Catalog,
) -> Option<BTreeSet<String>> {
    let mut kinds = catalog
        .all()
        .filter(|kind| kind.group == name.group && kind.plural == name.resource)
        .peekable();
    if kinds.peek().is_none() {
        // Without a schema, a single version that the user has named is trusted to exist.
        let has_wildcard = name.group == "*" || name.resource == "*" || versions.is_any();
        return (!has_wildcard && versions.listed.len() == 1).then(|| versions.listed.clone());
    }
    let served: BTreeSet<String> = kinds
        .filter(|kind| versions.known.contains(&kind.version) && kind.is_always_served())
        .map(|kind| kind.version.clone())
        .collect();
    (!served.is_empty()).then_some(served)
}
