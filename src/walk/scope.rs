//! Which parts of an object a walk can see.

/// What the API server writes in an object's `metadata`.
const SERVER_WRITTEN: [&str; 7] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "uid",
];

/// kubectl rewrites it on every client-side apply, and prunes by it.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Everything,
    /// All but what the server writes.
    Content,
    /// As `Content`, but what controllers and kubectl keep for themselves has to be named.
    Judged,
    /// As `Judged`, but only `status` and `metadata`.
    Status,
    /// For `changed`: as `Judged`, and what the server writes too.
    Changes,
    /// As `Changes`, but only `status` and `metadata`.
    ChangesOfStatus,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    Open,
    /// Only a path that spells out the key judges it. A wildcard or a path above does not.
    IfNamed,
    Hidden,
}

/// The maps whose members are not all open.
#[derive(Clone, Copy, PartialEq)]
pub enum Area {
    Top,
    Metadata,
    Annotations,
    Elsewhere,
}

impl Area {
    /// The area of a member of a map in this one.
    pub fn under(self, key: &str) -> Area {
        match (self, key) {
            (Area::Top, "metadata") => Area::Metadata,
            (Area::Metadata, "annotations") => Area::Annotations,
            _ => Area::Elsewhere,
        }
    }

    /// The keys of a map in this area that may not be open, or that lead to such keys.
    pub fn keys_apart(self) -> Vec<&'static str> {
        match self {
            Area::Top => vec!["metadata"],
            Area::Metadata => [&SERVER_WRITTEN[..], &["annotations", "finalizers"]].concat(),
            Area::Annotations => vec![LAST_APPLIED],
            Area::Elsewhere => Vec::new(),
        }
    }
}

impl Scope {
    pub fn visibility(self, map: Area, key: &str) -> Visibility {
        match (self, map, key) {
            (Scope::Everything, ..) | (_, Area::Elsewhere, _) => Visibility::Open,
            (Scope::Status | Scope::ChangesOfStatus, Area::Top, "status" | "metadata") => {
                Visibility::Open
            }
            (Scope::Status | Scope::ChangesOfStatus, Area::Top, _) => Visibility::Hidden,
            (Scope::Changes | Scope::ChangesOfStatus, Area::Metadata, _) if key != "finalizers" => {
                Visibility::Open
            }
            (_, Area::Metadata, _) if SERVER_WRITTEN.contains(&key) => Visibility::Hidden,
            (Scope::Content, ..) => Visibility::Open,
            (_, Area::Metadata, "finalizers") | (_, Area::Annotations, LAST_APPLIED) => {
                Visibility::IfNamed
            }
            _ => Visibility::Open,
        }
    }
}
