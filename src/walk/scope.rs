//! Which parts of an object a walk can see.

use crate::names::LAST_APPLIED;
use crate::path::{Path, Step};

/// The keys of `metadata` that the API server writes.
const SERVER_WRITTEN: [&str; 7] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "uid",
];

/// The parts of an object that a walk can see.
///
/// | scope | top-level fields | metadata that the server writes | finalizers and kubectl's annotation |
/// |---|---|---|---|
/// | `Everything` | all | visible | visible |
/// | `WithoutServerMetadata` | all | hidden | visible |
/// | `Checks` | all | hidden | only if a path names them |
/// | `StatusChecks` | `status` and `metadata` | hidden | only if a path names them |
/// | `Changed` | all | visible | only if a path names them |
/// | `StatusChanged` | `status` and `metadata` | visible | only if a path names them |
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// The whole object.
    Everything,
    /// What a client can write.
    WithoutServerMetadata,
    /// What the checks see.
    Checks,
    /// What the checks see in a write to the `status` subresource.
    StatusChecks,
    /// What the `changed` condition sees.
    Changed,
    /// What the `changed` condition sees in a write to the `status` subresource.
    StatusChanged,
}

/// Whether a walk can see a map key.
#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    /// Any path can select it.
    Open,
    /// Only a path that names the key literally selects it. A wildcard or a path above it does not.
    IfNamed,
    /// No path selects it.
    Hidden,
}

/// The maps of an object in which some keys may not be visible.
#[derive(Clone, Copy, PartialEq)]
pub enum Area {
    /// The object itself.
    Top,
    /// `metadata`.
    Metadata,
    /// `metadata.annotations`.
    Annotations,
    /// Any other map.
    Elsewhere,
}

impl Area {
    /// The area of the value under a key of this map.
    pub fn under(self, key: &str) -> Area {
        match (self, key) {
            (Area::Top, "metadata") => Area::Metadata,
            (Area::Metadata, "annotations") => Area::Annotations,
            _ => Area::Elsewhere,
        }
    }

    /// The keys of this map that may not be visible, or that lead to such keys.
    pub fn special_keys(self) -> Vec<&'static str> {
        match self {
            Area::Top => vec!["metadata"],
            Area::Metadata => [&SERVER_WRITTEN[..], &["annotations", "finalizers"]].concat(),
            Area::Annotations => vec![LAST_APPLIED],
            Area::Elsewhere => Vec::new(),
        }
    }
}

impl Scope {
    /// Whether the top-level field that a path starts with may be visible in this scope.
    pub(crate) fn may_see(self, path: &Path) -> bool {
        let first = path.steps().first().and_then(Step::literal_key);
        first.is_none_or(|key| self.visibility(Area::Top, key) != Visibility::Hidden)
    }

    /// Whether a key of a map is visible in this scope.
    pub fn visibility(self, map: Area, key: &str) -> Visibility {
        match (self, map, key) {
            (Scope::Everything, ..) | (_, Area::Elsewhere, _) => Visibility::Open,
            (Scope::StatusChecks | Scope::StatusChanged, Area::Top, "status" | "metadata") => {
                Visibility::Open
            }
            (Scope::StatusChecks | Scope::StatusChanged, Area::Top, _) => Visibility::Hidden,
            (Scope::Changed | Scope::StatusChanged, Area::Metadata, _) if key != "finalizers" => {
                Visibility::Open
            }
            (_, Area::Metadata, _) if SERVER_WRITTEN.contains(&key) => Visibility::Hidden,
            (Scope::WithoutServerMetadata, ..) => Visibility::Open,
            (_, Area::Metadata, "finalizers") | (_, Area::Annotations, LAST_APPLIED) => {
                Visibility::IfNamed
            }
            _ => Visibility::Open,
        }
    }
}
