//! Shorthands for asking which objects a rule selects.

use crate::glob::{Globs, matches_or_unset};
use crate::names::is_its_own_namespace;
use crate::settings::{RequestedType, Rule, TypeName};

impl Rule {
    /// The resources whose `scale` requests it checks.
    pub fn scaled_resources(&self) -> Option<&Globs> {
        self.scale.as_ref().map(|scale| &scale.resources)
    }

    /// Whether the rule selects objects of this kind.
    pub fn selects_kind(&self, group: &str, version: &str, kind: &str) -> bool {
        self.selects(RequestedType::Object(TypeName {
            group,
            version,
            name: kind,
        }))
    }

    /// Whether its `apiVersions` match a version.
    pub fn selects_version(&self, version: &str) -> bool {
        matches_or_unset(&self.api_versions, version)
    }

    /// Whether its `namespaces` match a namespace.
    pub fn selects_namespace(&self, namespace: &str) -> bool {
        matches_or_unset(&self.namespaces, namespace)
    }

    /// Whether its `names` match a name.
    pub fn selects_name(&self, name: &str) -> bool {
        matches_or_unset(&self.names, name)
    }

    /// Whether the rule has an `ownership` check.
    pub fn checks_ownership(&self) -> bool {
        !self.ownership.is_empty()
    }

    /// Whether its `namespaces` can match any object of a cluster-scoped kind.
    pub fn selects_cluster_scoped(&self, group: &str, kind: &str) -> bool {
        is_its_own_namespace(group, kind) || self.selects_namespace("")
    }
}
