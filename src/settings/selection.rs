//! Which objects a rule selects.

use super::Rule;
use crate::glob::{Globs, matches_or_unset};
use crate::names::is_its_own_namespace;

/// A group and version, with a kind or a resource.
#[derive(Clone, Copy, Default)]
pub struct TypeName<'a> {
    /// The API group. Empty for the core group.
    pub group: &'a str,
    /// The version.
    pub version: &'a str,
    /// The kind or the plural resource name.
    pub name: &'a str,
}

/// The type of object that a request is for, which a rule's groups, versions and kinds are matched
/// against.
#[derive(Clone, Copy)]
pub enum RequestedType<'a> {
    /// An object of this kind.
    Object(TypeName<'a>),
    /// The `scale` subresource of this resource. A Scale does not name its parent's kind.
    Scale(TypeName<'a>),
}

impl RequestedType<'_> {
    /// Whether the object may be of one of these kinds. A Scale does not name its parent's kind.
    pub(super) fn may_match(self, groups: &Globs, kinds: &Globs) -> bool {
        match self {
            RequestedType::Object(kind) => kinds.matches(kind.name) && groups.matches(kind.group),
            RequestedType::Scale(resource) => groups.matches(resource.group),
        }
    }
}

impl Rule {
    /// Whether the rule's groups, versions and kinds (or scale resources) match.
    pub fn selects(&self, requested: RequestedType<'_>) -> bool {
        let (names, type_name) = match (requested, &self.scale) {
            (RequestedType::Object(kind), _) => (&self.kinds, kind),
            (RequestedType::Scale(resource), Some(scale)) => (&scale.resources, resource),
            (RequestedType::Scale(_), None) => return false,
        };
        names.matches(type_name.name)
            && self.api_groups.matches(type_name.group)
            && self.selects_version(type_name.version)
    }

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
