//! Recognises a dry run that fails only because the rest of the deployment has not happened yet.

use std::collections::BTreeSet;

use field_guard_apiserver::kinds::Catalog;
use field_guard_client::Refusal;

use super::allocator::Allocator;
use super::dry_run::DryRun;
use crate::objects::{Identity, Object};
use crate::tools::Plan;

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

/// What the deployment would create or change, and other objects may depend on.
pub(super) struct PendingDependencies<'a> {
    catalog: &'a Catalog,
    allocator: &'a Allocator,
    /// The objects that were given, and that the cluster may not have yet.
    to_be_created: Vec<&'a Identity>,
    /// The groups and kinds whose CRDs change.
    changed_crds: BTreeSet<(&'a str, &'a str)>,
}

impl<'a> PendingDependencies<'a> {
    /// Collects them from the deployment's dry runs, and from the `others` that were given for lookups.
    pub fn new(
        dry_runs: &'a [DryRun<'_>],
        others: &'a [Object],
        catalog: &'a Catalog,
        allocator: &'a Allocator,
    ) -> Self {
        let to_be_created = dry_runs
            .iter()
            .filter(|dry_run| dry_run.stored().is_none() && matches!(dry_run.plan, Plan::Write(_)))
            .map(DryRun::object)
            .chain(others)
            .map(|object| &object.identity);
        PendingDependencies {
            catalog,
            allocator,
            to_be_created: to_be_created.collect(),
            changed_crds: dry_runs.iter().filter_map(DryRun::changed_crd).collect(),
        }
    }

    /// Why the cluster's refusal of `object` may not apply once the rest is deployed. This completes
    /// the sentence "checked offline, since …".
    pub fn explain(&self, refusal: &Refusal, object: &Object) -> Option<String> {
        if let Some(missing) = self.missing_object(refusal, object) {
            return Some(format!("the cluster does not have the {missing} yet"));
        }
        if self.allocator.takes_freed_value(&object.identity)
            && refusal.mentions("already allocated")
        {
            return Some("another Service has yet to give up its node port".to_owned());
        }
        (self.changes_crd_of(object) && !refusal.is_from_admission).then(|| {
            format!(
                "its CRD changes too; with the current CRD, the cluster says: {}",
                refusal.message
            )
        })
    }

    /// Whether the deployment changes the CRD of an object's kind.
    pub fn changes_crd_of(&self, object: &Object) -> bool {
        let Identity { group, kind, .. } = &object.identity;
        self.changed_crds.contains(&(group, kind))
    }

    /// The object that is yet to be created, and for lack of which `object` is refused.
    fn missing_object(&self, refusal: &Refusal, object: &Object) -> Option<&Identity> {
        let mut pending = self.to_be_created.iter().copied();
        if let Some(role) = missing_role(refusal, object) {
            return pending.find(|other| **other == role);
        }
        let refused = &object.identity;
        pending.find(|other| {
            let plural = || self.catalog.plural(&other.group, &other.kind).text;
            *other != refused
                && (other.namespace.is_empty() || other.namespace == refused.namespace)
                && refusal.mentions(&other.name)
                && refusal.is_due_to_missing(&other.group, &other.kind, &plural(), &other.name)
        })
    }
}

/// The role of a binding, if the refusal is because it does not exist. The API server reports that
/// as a missing *binding* with the role's name.
pub(super) fn missing_role(refusal: &Refusal, binding: &Object) -> Option<Identity> {
    let identity = &binding.identity;
    if identity.group != RBAC_GROUP {
        return None;
    }
    let role_ref = &binding.to_json()["roleRef"];
    let (kind, name) = (role_ref["kind"].as_str()?, role_ref["name"].as_str()?);
    let plural = format!("{}s", identity.kind.to_lowercase());
    let is_missing = refusal.is_due_to_missing(RBAC_GROUP, &identity.kind, &plural, name);
    is_missing.then(|| Identity {
        group: RBAC_GROUP.to_owned(),
        kind: kind.to_owned(),
        namespace: match kind {
            "Role" => identity.namespace.clone(),
            _ => String::new(),
        },
        name: name.to_owned(),
    })
}
