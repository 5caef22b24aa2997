//! The CRDs among a deployment's own objects.

use std::collections::BTreeMap;

use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::server::{refusal, warning};
use field_guard_policy::report::ViolationMessage;

use crate::objects::Object;
use crate::tools::Deployer;

/// The group and kind that a CRD defines.
pub(super) fn defined_kind(crd: &Object) -> Option<(String, String)> {
    let spec = crd.document.unpacked().get("spec")?;
    let group = spec.text("group")?.to_owned();
    Some((group, spec.get("names")?.text("kind")?.to_owned()))
}

/// Adds the kinds of the CRDs among some objects, except those that the catalog already has.
pub(super) fn add_unknown<'o>(catalog: &mut Catalog, objects: impl Iterator<Item = &'o Object>) {
    for crd in objects.filter(|object| object.identity.is_crd()) {
        // A malformed CRD defines nothing, and is reported with its own request.
        let _ = catalog.add_unless_known(&crd.unpacked().to_json(), &crd.document.origin);
    }
}

/// Makes the CRDs that the tool writes define their kinds.
pub(super) fn install(catalog: &mut Catalog, written: &[&Object]) {
    let read = |crd: &&Object| (crd.unpacked().to_json(), crd.document.origin.clone());
    catalog.install(written.iter().map(read));
}

/// The kinds whose CRDs are among the incoming objects.
#[derive(Default)]
pub(super) struct IncomingCrds(BTreeMap<(String, String), IncomingCrd>);

/// The CRD of such a kind.
struct IncomingCrd {
    object: Object,
    /// Whether the tool writes it.
    is_written: bool,
    /// The versions that are served before the deployment. A new CRD has none.
    old_versions: Vec<String>,
}

impl IncomingCrds {
    /// Records a CRD. If it `is_installed`, the catalog must still have the installed one.
    pub fn add(&mut self, crd: &Object, is_written: bool, is_installed: bool, catalog: &Catalog) {
        let Some(kind) = defined_kind(crd) else {
            return;
        };
        let versions = catalog.versions(&kind.0, &kind.1).into_iter();
        let served = versions.filter(|version| is_installed && version.is_served);
        let crd = IncomingCrd {
            object: crd.clone(),
            is_written,
            old_versions: served.map(|kind| kind.version.clone()).collect(),
        };
        self.0.insert(kind, crd);
    }

    /// Why the tool cannot write an object whose CRD, or whose version of it, is not installed yet.
    ///
    /// In an offline check, someone else may have installed a new CRD. If the tool
    /// would succeed then, this is only a warning.
    pub fn failure(
        &self,
        object: &Object,
        deployer: &Deployer<'_>,
        is_live_check: bool,
    ) -> Option<ViolationMessage> {
        if self.0.is_empty() {
            return None;
        }
        let (identity, version) = (&object.identity, object.version());
        let crd = self
            .0
            .get(&(identity.group.clone(), identity.kind.clone()))?;
        let is_new = crd.old_versions.is_empty();
        let cause = match (crd.is_written, deployer.planner.waits_for_crd(&crd.object)) {
            _ if crd.old_versions.iter().any(|old| old == version) => return None,
            (true, true) => return None,
            (true, false) => "the tool looks up every kind before it writes anything",
            (false, _) if is_new => "the tool does not install that CRD in this deployment",
            // The installed CRD still counts, and its lack of the version is reported by itself.
            (false, _) => return None,
        };
        let name = &crd.object.identity.name;
        let (path, text) = if is_new {
            (
                "kind",
                format!("kind: the CRD {name} is not installed yet, and {cause}"),
            )
        } else {
            (
                "apiVersion",
                format!("apiVersion: the CRD {name} does not serve {version} yet, and {cause}"),
            )
        };
        let is_certain =
            is_live_check || !is_new || deployer.planner.fails_on_foreign_crd(&crd.object);
        let violation = if is_certain { refusal } else { warning };
        let remedy = "Apply the CRD first, in a step of its own. If an earlier step does that, pass the CRD with --crd.";
        Some(violation("missing-crd", path, text, remedy))
    }
}
