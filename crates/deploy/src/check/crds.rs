//! The CRDs among a deployment's own objects.

use std::collections::BTreeMap;

use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::server::{refusal, warning};
use field_guard_policy::report::ViolationMessage;

use crate::objects::{Identity, Object};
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

/// The kinds that the cluster does not have before the deployment, although the deployment has
/// their CRDs.
#[derive(Default)]
pub(super) struct NewKinds(BTreeMap<(String, String), NewCrd>);

/// The CRD of such a kind.
struct NewCrd {
    object: Object,
    /// Whether the tool creates it.
    is_written: bool,
}

impl NewKinds {
    /// Records a CRD that the cluster does not have.
    pub fn add(&mut self, crd: &Object, is_written: bool) {
        if let Some(kind) = defined_kind(crd) {
            let object = crd.clone();
            self.0.insert(kind, NewCrd { object, is_written });
        }
    }

    /// Why the tool cannot write an object whose CRD is not installed yet.
    ///
    /// Unless a cluster `is_confirming` that, someone else may have installed the CRD. If the tool
    /// would succeed then, this is only a warning.
    pub fn failure(
        &self,
        object: &Identity,
        deployer: &Deployer<'_>,
        is_confirming: bool,
    ) -> Option<ViolationMessage> {
        if self.0.is_empty() {
            return None;
        }
        let crd = self.0.get(&(object.group.clone(), object.kind.clone()))?;
        let cause = match (crd.is_written, deployer.planner.waits_for_crd(&crd.object)) {
            (true, true) => return None,
            (true, false) => "the tool looks up every kind before it writes anything",
            (false, _) => "the tool does not install that CRD in this deployment",
        };
        let is_certain = is_confirming || deployer.planner.fails_on_foreign_crd(&crd.object);
        let violation = if is_certain { refusal } else { warning };
        Some(violation(
            "missing-crd",
            "kind",
            format!(
                "kind: the CRD {} is not installed yet, and {cause}",
                crd.object.identity.name
            ),
            "Apply the CRD first, in a step of its own. If it is installed already, pass it with --crd.",
        ))
    }
}
