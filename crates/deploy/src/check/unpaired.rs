//! Recognises a forgotten `-n`, which makes every object look deleted and created elsewhere.

use std::collections::BTreeMap;

use field_guard_apiserver::server::warning;
use field_guard_policy::report::ViolationMessage;

use super::change::ObjectChange;
use crate::objects::Identity;

/// An incoming object that would pair with an old one, if their namespaces were equal.
pub(super) struct ForgottenNamespace {
    new: Identity,
    old_namespace: String,
}

impl ForgottenNamespace {
    /// Finds such an object, if no namespaced object pairs at all. Cluster-scoped ones pair whatever
    /// `-n` is, so they show nothing.
    pub fn find(changes: &[ObjectChange]) -> Option<Self> {
        fn key(identity: &Identity) -> [&str; 3] {
            [&identity.group, &identity.kind, &identity.name]
        }
        let mut deleted = BTreeMap::new();
        for change in changes {
            match change {
                ObjectChange::Update { new, .. } if !new.identity.namespace.is_empty() => {
                    return None;
                }
                ObjectChange::Delete(old) => {
                    deleted.insert(key(&old.identity), &old.identity.namespace);
                }
                _ => {}
            }
        }
        changes.iter().find_map(|change| {
            let ObjectChange::Create(new) = change else {
                return None;
            };
            Some(ForgottenNamespace {
                old_namespace: (*deleted.get(&key(&new.identity))?).clone(),
                new: new.identity.clone(),
            })
        })
    }

    /// The warning for the user.
    pub fn warning(&self) -> ViolationMessage {
        let ForgottenNamespace { new, old_namespace } = self;
        warning(
            "namespace",
            "metadata.namespace",
            format!(
                "metadata.namespace: no update was checked, because --old and --new are in different namespaces; for example, the old {new} is in {}",
                if old_namespace.is_empty() {
                    "no namespace"
                } else {
                    old_namespace
                }
            ),
            "If they are the same objects, give their namespace with -n, here and when you render them.",
        )
    }
}
