//! What Helm, Kustomize, SOPS and Flux leave among manifests.

use field_guard_policy::names::split_api_version;

use super::sops;
use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::Document;
use field_guard_manifests::kustomization;
use field_guard_manifests::notes::Notes;

/// Helm prints these on standard output when it fetches or verifies a chart.
const HELM_PREAMBLE: [&str; 5] = [
    "Pulled",
    "Digest",
    "Signed by",
    "Using Key With Fingerprint",
    "Chart Hash Verified",
];

const FLUX_GROUP: &str = "kustomize.toolkit.fluxcd.io";
/// The keys in the `spec` of Flux's Kustomization that change what it applies.
const FLUX_CHANGES: [&str; 10] = [
    "commonMetadata",
    "components",
    "images",
    "namePrefix",
    "nameSuffix",
    "patches",
    "patchesJson6902",
    "patchesStrategicMerge",
    "postBuild",
    "targetNamespace",
];

/// Completes "passed over, since …". `None` for what is meant to be an object.
pub fn reason_to_pass_over(document: &Document, catalog: &Catalog) -> Result<Option<&'static str>> {
    let is_kustomization = kustomization::is_one(document);
    Ok(if is_helms_preamble(document) {
        Some("it is what Helm prints before a chart")
    } else if sops::hides_its_identity(document) {
        Some("its kind or name is encrypted with SOPS, and it cannot be judged")
    } else if document.is_from_folder {
        let is_foreign = is_kustomization || !seems_an_object(document, catalog);
        is_foreign.then_some("it is not a Kubernetes object")
    } else if is_kustomization {
        return Err(kustomization::given_as_objects(&document.origin));
    } else {
        None
    })
}

fn is_helms_preamble(document: &Document) -> bool {
    let members = document.tree.members().unwrap_or_default();
    !members.is_empty() && members.iter().all(|it| HELM_PREAMBLE.contains(&&*it.key))
}

/// Other tools' files may have `metadata`, or an `apiVersion` and a `kind`, but seldom all three.
fn seems_an_object(document: &Document, catalog: &Catalog) -> bool {
    let has = |key| document.get(key).is_some();
    match (document.text("apiVersion"), document.text("kind")) {
        _ if has("metadata") => has("apiVersion") || has("kind"),
        (Some(api_version), Some(kind)) => {
            (catalog.find(split_api_version(api_version).0, kind)).is_some()
        }
        _ => false,
    }
}

/// The objects under one path that keep something from being judged. A repository may have hundreds.
#[derive(Default)]
pub struct Unjudged {
    encrypted: Vec<Origin>,
    changed_by_flux: Vec<Origin>,
    releases: Vec<Origin>,
}

impl Unjudged {
    pub fn add(&mut self, object: &Document) {
        if sops::is_encrypted(object) {
            self.encrypted.push(object.origin.clone());
        }
        let group = split_api_version(object.text("apiVersion").unwrap_or_default()).0;
        let is_set = |key: &&str| {
            (object.at(&["spec", key])).is_some_and(|it| !kustomization::is_empty(&it.tree))
        };
        match (group, object.text("kind")) {
            (FLUX_GROUP, Some("Kustomization")) if FLUX_CHANGES.iter().any(is_set) => {
                self.changed_by_flux.push(object.origin.clone())
            }
            ("helm.toolkit.fluxcd.io", Some("HelmRelease"))
            | ("argoproj.io", Some("Application" | "ApplicationSet")) => {
                self.releases.push(object.origin.clone())
            }
            _ => {}
        }
    }

    pub fn note(self, notes: &mut Notes) {
        let groups = [
            (
                self.encrypted,
                "values that are encrypted with SOPS cannot be compared or tested",
            ),
            (
                self.changed_by_flux,
                "this Kustomization has Flux change the objects that it applies, which are judged as written; `flux build kustomization` renders them",
            ),
            (
                self.releases,
                "this object is judged, but not those that Flux or Argo CD renders from it",
            ),
        ];
        for (origins, text) in groups {
            match &origins[..] {
                [] => {}
                [only] => notes.note(format!("{only}: {text}")),
                [first, more @ ..] => {
                    notes.note(format!("{first} (and {} more): {text}", more.len()))
                }
            }
        }
    }
}
