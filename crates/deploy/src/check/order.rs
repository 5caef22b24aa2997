//! Objects that come before the Namespace or the CRD that they need, which matters to kubectl.

use std::collections::BTreeSet;

use field_guard_apiserver::server::{refusal, warning};

use super::crds::defined_kind;
use crate::objects::{Identity, Object};
use crate::result::AdmissionResult;
use crate::tools::Deployer;

const REMEDY: &str = "Put the Namespace before its objects. kubectl reads a folder's files in the order of their names.";

/// The incoming objects that come too early for a tool that keeps their order.
#[derive(Default)]
pub(super) struct EarlyObjects {
    /// Those that come before a Namespace that the deployment creates.
    before_namespace: BTreeSet<Identity>,
    /// The groups and kinds of which an object comes before its CRD.
    before_crd: BTreeSet<(String, String)>,
}

impl EarlyObjects {
    /// Finds them among the incoming objects, each of which is given with whether it is created.
    pub fn find<'o>(objects: impl DoubleEndedIterator<Item = (&'o Object, bool)>) -> Self {
        let mut early = EarlyObjects::default();
        let (mut later_namespaces, mut later_kinds) = (BTreeSet::new(), BTreeSet::new());
        for (object, is_created) in objects.rev() {
            let identity = &object.identity;
            if identity.is_namespace() && is_created {
                later_namespaces.insert(&identity.name);
            } else if identity.is_crd() {
                later_kinds.extend(defined_kind(object));
            } else if !later_kinds.is_empty() {
                let kind = (identity.group.clone(), identity.kind.clone());
                early.before_crd.extend(later_kinds.take(&kind));
            }
            if is_created && later_namespaces.contains(&identity.namespace) {
                early.before_namespace.insert(identity.clone());
            }
        }
        early
    }

    /// Whether the tool writes an object of a CRD's kind before it writes the CRD.
    pub fn precede(&self, crd: &Object, deployer: &Deployer<'_>) -> bool {
        deployer.planner.writes_in_order()
            && defined_kind(crd).is_some_and(|kind| self.before_crd.contains(&kind))
    }

    /// Reports an object that comes before its Namespace or its CRD. A missing Namespace is a denial
    /// in a live check. Offline it is a warning, since someone else may have created it.
    pub fn report(
        &self,
        object: &Identity,
        deployer: &Deployer<'_>,
        is_live_check: bool,
        result: &mut AdmissionResult,
    ) {
        if !deployer.planner.writes_in_order() {
            return;
        }
        if !result.allowed
            && self
                .before_crd
                .contains(&(object.group.clone(), object.kind.clone()))
        {
            result.add_note(
                "its CRD comes later in the files, so kubectl writes it under the old CRD",
            );
        }
        if self.before_namespace.contains(object) {
            let violation = if is_live_check { refusal } else { warning };
            let text = format!(
                "metadata.namespace: kubectl writes this object before it creates the Namespace {}",
                object.namespace
            );
            result.add_violation(violation("order", "metadata.namespace", text, REMEDY));
        }
    }
}
