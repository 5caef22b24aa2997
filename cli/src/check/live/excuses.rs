//! Why a refusal may be gone once the rest of the change is made.

use std::collections::BTreeSet;

use super::trial::Trial;
use field_guard_apiserver::kinds::Catalog;
use field_guard_client::cluster::Refusal;
use field_guard_deploy::objects::{Identity, Object};

const RBAC: &str = "rbac.authorization.k8s.io";

pub struct Excuses<'a> {
    catalog: &'a Catalog,
    /// The objects that were given, and that the cluster may not have yet.
    to_be_created: Vec<&'a Identity>,
    /// By group and kind.
    changed_crds: BTreeSet<(&'a str, &'a str)>,
}

impl<'a> Excuses<'a> {
    pub fn new(trials: &'a [Trial], others: &'a [Object], catalog: &'a Catalog) -> Self {
        let absent = trials.iter().filter(|it| it.stored.is_none());
        let to_be_created = absent.map(|it| &it.object).chain(others);
        Excuses {
            catalog,
            to_be_created: to_be_created.map(|it| &it.identity).collect(),
            changed_crds: trials.iter().filter_map(Trial::changed_crd).collect(),
        }
    }

    /// Completes "judged offline, since …".
    pub fn find(&self, refusal: &Refusal, trial: &Trial) -> Option<String> {
        if let Some(lacking) = self.awaited_object(refusal, trial) {
            return Some(format!("the cluster does not have the {lacking} yet"));
        }
        (self.has_changed_crd(trial) && !refusal.is_from_admission).then(|| {
            let message = &refusal.message;
            format!(
                "its CRD changes too; under the one that it has now, the cluster says: {message}"
            )
        })
    }

    pub fn has_changed_crd(&self, trial: &Trial) -> bool {
        let Identity { group, kind, .. } = &trial.object.identity;
        self.changed_crds.contains(&(group, kind))
    }

    fn awaited_object(&self, refusal: &Refusal, trial: &Trial) -> Option<&Identity> {
        let mut awaited = self.to_be_created.iter().copied();
        if let Some(role) = lacking_role(refusal, &trial.object) {
            return awaited.find(|it| **it == role);
        }
        let own = &trial.object.identity;
        awaited.find(|it| {
            let plural = || self.catalog.plural(&it.group, &it.kind).text;
            *it != own
                && ["", &own.namespace].contains(&it.namespace.as_str())
                && refusal.mentions(&it.name)
                && refusal.is_for_lack_of(&it.group, &it.kind, &plural(), &it.name)
        })
    }
}

/// Where a binding's role is missing, the server says that a *binding* with the role's name is.
pub fn lacking_role(refusal: &Refusal, binding: &Object) -> Option<Identity> {
    let own = Some(&binding.identity).filter(|it| it.group == RBAC)?;
    let reference = &binding.to_json()["roleRef"];
    let (kind, name) = (reference["kind"].as_str()?, reference["name"].as_str()?);
    let plural = format!("{}s", own.kind.to_lowercase());
    let role = Identity {
        group: RBAC.to_owned(),
        kind: kind.to_owned(),
        namespace: match kind {
            "Role" => own.namespace.clone(),
            _ => String::new(),
        },
        name: name.to_owned(),
    };
    (refusal.is_for_lack_of(RBAC, &own.kind, &plural, name)).then_some(role)
}
