//! Whether the API server serves an object's kind, in the object's API version.

use std::collections::BTreeSet;

use field_guard_policy::names::split_api_version;
use field_guard_policy::quote::{nearest, quoted};
use kube_core::{GroupVersion, Version};
use serde_json::Value;

use super::api_lifecycle::{self, APIS, Api};
use super::verdict::{ServerVerdict, refusal};
use crate::field_path::truncate;
use crate::kinds::{Catalog, Kind};
use crate::version::KubeVersion;

/// Room for the longest group, with a version.
const MAX_NAME_BYTES: usize = 320;

/// What is known about the APIs of one cluster, besides its release.
#[derive(Default)]
pub struct KnownApis {
    /// Each is an `apiVersion` and a `kind`.
    apis: BTreeSet<(String, String)>,
    /// Whether the cluster itself has listed them.
    are_discovered: bool,
}

impl KnownApis {
    /// The API versions and kinds of objects that have been deployed. They show that an API is enabled,
    /// but the cluster may since have been upgraded to a release without it.
    pub fn in_use<'a>(apis: impl Iterator<Item = (&'a str, &'a str)>) -> KnownApis {
        let distinct: BTreeSet<_> = apis.collect();
        let owned = |(api_version, kind): (&str, &str)| (api_version.to_owned(), kind.to_owned());
        KnownApis {
            apis: distinct.into_iter().map(owned).collect(),
            are_discovered: false,
        }
    }

    /// The API versions and kinds that a live cluster says it serves.
    pub fn discovered<'a>(apis: impl Iterator<Item = (&'a str, &'a str)>) -> KnownApis {
        KnownApis {
            are_discovered: true,
            ..KnownApis::in_use(apis)
        }
    }

    fn contains(&self, api_version: &str, kind: &str) -> bool {
        self.apis
            .contains(&(api_version.to_owned(), kind.to_owned()))
    }

    /// Whether an API that is off by default is on. A cluster enables its kinds together.
    fn enables(&self, api: &Api) -> bool {
        let mut kinds = api.kinds.iter();
        kinds.any(|kind| self.contains(api.api_version, kind))
    }
}

/// Why an API is not served, and what to do.
struct Unserved {
    reason: String,
    remedy: String,
}

/// Refuses a manifest whose kind is not served in its API version. The refusal's path is `apiVersion`.
pub(super) fn validate(
    manifest: &Value,
    catalog: &Catalog,
    known: &KnownApis,
    release: KubeVersion,
) -> ServerVerdict {
    let api_version = manifest["apiVersion"].as_str().unwrap_or_default();
    let name = manifest["kind"].as_str().unwrap_or_default();
    let (group, version) = split_api_version(api_version);
    let versions = catalog.versions(group, name);
    let unserved = if versions.iter().any(|kind| !kind.is_built_in()) {
        unserved_by_crd(&versions, version)
    } else {
        let built_in = BuiltInApis { catalog, release };
        let unserved = match api_lifecycle::find(api_version, name) {
            Some(api) => built_in.unserved(api, name, known),
            None if versions.iter().any(|kind| kind.version == version) => None,
            None => built_in.unknown(api_version, name),
        };
        unserved.filter(|_| !(known.are_discovered && known.contains(api_version, name)))
    };
    let refused = unserved.map(|Unserved { reason, remedy }| {
        refusal(
            "api-version",
            "apiVersion",
            format!("apiVersion: {reason}"),
            remedy,
        )
    });
    ServerVerdict {
        refusals: refused.into_iter().collect(),
        ..ServerVerdict::default()
    }
}

/// Why a CRD, which has these versions, does not serve `version`.
fn unserved_by_crd(versions: &[&Kind], version: &str) -> Option<Unserved> {
    let defined = versions.iter().find(|kind| kind.version == version);
    if defined.is_some_and(|kind| kind.is_served) {
        return None;
    }
    let (name, version) = (shown(&versions.first()?.name), shown(version));
    let reason = match defined {
        Some(_) => format!("the CRD of {name} does not serve its version {version}"),
        None => format!("the CRD of {name} has no version {version}"),
    };
    let served = versions.iter().filter(|kind| kind.is_served);
    let remedy = match served.max_by_key(|kind| Version::parse(&kind.version).priority()) {
        Some(kind) => format!(
            "Write the object in {}, or install a CRD that serves this version.",
            shown(&api_version_of(kind))
        ),
        None => "The CRD serves no version at all. Set served: true on one.".to_owned(),
    };
    Some(Unserved { reason, remedy })
}

/// Kubernetes' own APIs in one release.
struct BuiltInApis<'c> {
    catalog: &'c Catalog,
    release: KubeVersion,
}

impl BuiltInApis<'_> {
    /// Why the release does not serve a kind of an API that some release has.
    fn unserved(&self, api: &Api, name: &str, known: &KnownApis) -> Option<Unserved> {
        let (release, api_version) = (self.release, api.api_version);
        let (reason, otherwise) = if release > api.releases.last {
            let removal = api.releases.end();
            let reason = format!("Kubernetes {removal} removed {name} from {api_version}");
            let hint = (api.releases.last >= KubeVersion::OLDEST).then(|| {
                format!("If the cluster is older than {removal}, say so with --kube-version.")
            });
            (reason, hint)
        } else if release < api.releases.first {
            let first = api.releases.first;
            let reason = format!(
                "Kubernetes {release} has no {name} in {api_version}, which gets it in {first}"
            );
            (
                reason,
                Some(format!("To use {api_version}, upgrade the cluster first.")),
            )
        } else {
            let gate = api.gate.filter(|_| !known.enables(api))?;
            let reason =
                format!("Kubernetes {release} does not serve {name} in {api_version} by default");
            let hint = format!(
                "The API server serves {api_version} only with --runtime-config={api_version}=true and the feature gate {gate}. \
                 If yours does, use --live, or pass an existing {name} with --objects."
            );
            (reason, Some(hint))
        };
        let advice = self
            .rewrite_advice(api_version, name)
            .into_iter()
            .chain(otherwise);
        let mut remedy = advice.collect::<Vec<_>>().join(" ");
        if remedy.is_empty() {
            remedy =
                "Remove the object, or write it in a version that the cluster serves.".to_owned();
        }
        Some(Unserved { reason, remedy })
    }

    /// Why an API that no release has is not served. `None` if a CRD may define it.
    fn unknown(&self, api_version: &str, name: &str) -> Option<Unserved> {
        let group = split_api_version(api_version).0;
        let is_in_group = |api_version: &str| split_api_version(api_version).0 == group;
        let is_own_group = self.catalog.is_built_in_group(group)
            || APIS.iter().any(|api| is_in_group(api.api_version));
        // The group of a CRD must have a dot.
        let is_in_wrong_group = || !group.contains('.') && self.all().any(|(_, kind)| kind == name);
        if !is_own_group && !is_in_wrong_group() {
            return None;
        }
        let in_group = self
            .all()
            .filter(|(api_version, _)| is_in_group(api_version));
        let kinds_of_group = in_group.map(|(_, kind)| kind);
        let remedy = self.rewrite_advice(api_version, name).unwrap_or_else(|| {
            match nearest(name, kinds_of_group).filter(|kind| *kind != name) {
                Some(kind) => format!("Correct the kind, perhaps to {kind}."),
                None => {
                    "Correct the apiVersion or the kind. If a CRD defines it, pass that with --crd."
                        .to_owned()
                }
            }
        });
        let reason = format!(
            "Kubernetes has no {} in {}",
            shown(name),
            shown(api_version)
        );
        Some(Unserved { reason, remedy })
    }

    /// What to write instead of a kind in an API version that is not served.
    fn rewrite_advice(&self, api_version: &str, name: &str) -> Option<String> {
        let group = split_api_version(api_version).0;
        let is_served = |api_version: &str| {
            api_lifecycle::find(api_version, name)
                .is_none_or(|api| api.is_served_by_default(self.release))
        };
        let served = self
            .all()
            .filter(|(api_version, kind)| *kind == name && is_served(api_version));
        let best = served
            .map(|(api_version, _)| api_version)
            .max_by_key(|other| {
                let (other_group, version) = split_api_version(other);
                (other_group == group, Version::parse(version).priority())
            });
        match best {
            Some(best) => Some(format!("Write the object in {best}.")),
            None => api_lifecycle::successor(name).map(str::to_owned),
        }
    }

    /// Every API version and kind of any release.
    fn all(&self) -> impl Iterator<Item = (String, &str)> {
        let in_catalog = self.catalog.all().take_while(|kind| kind.is_built_in());
        let listed = APIS.iter().flat_map(|api| {
            let kinds = api.kinds.iter();
            kinds.map(|kind| (api.api_version.to_owned(), *kind))
        });
        in_catalog
            .map(|kind| (api_version_of(kind), kind.name.as_str()))
            .chain(listed)
    }
}

fn api_version_of(kind: &Kind) -> String {
    GroupVersion::gv(&kind.group, &kind.version).api_version()
}

/// A name from a manifest, in quotes unless it is an ordinary one.
fn shown(name: &str) -> String {
    let is_ordinary = |c: char| c.is_ascii_alphanumeric() || "./-".contains(c);
    let name = truncate(name, MAX_NAME_BYTES);
    if !name.is_empty() && name.chars().all(is_ordinary) {
        name
    } else {
        quoted(&name)
    }
}
