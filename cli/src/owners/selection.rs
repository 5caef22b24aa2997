//! Which objects the command line asks about.

use field_guard_apiserver::discovery::{KindName, Resource};
use field_guard_deploy::objects::Identity;
use field_guard_manifests::error::{Origin, Result};

use super::args::OwnersArgs;

/// Why no objects can be selected.
#[derive(Debug, thiserror::Error)]
pub enum SelectionError {
    /// The arguments have none of the forms that kubectl takes.
    #[error("write KIND, KIND NAME or KIND/NAME")]
    Malformed,
    /// A name is combined with `-A`.
    #[error("an object cannot be found by name across all namespaces; give -n instead of -A")]
    NameInAllNamespaces,
    /// Nothing matches this description.
    #[error("there is no {0}")]
    NotFound(String),
}

/// The kind, name and namespace that were given.
pub struct ObjectSelection<'a> {
    /// The kind, which may be left out for files.
    pub kind: Option<KindName<'a>>,
    /// The name of one object.
    pub name: Option<&'a str>,
    /// The value of `-n`.
    pub namespace: Option<&'a str>,
}

impl<'a> ObjectSelection<'a> {
    /// Reads `KIND`, `KIND NAME` or `KIND/NAME`, and the namespace.
    pub fn from_args(args: &'a OwnersArgs) -> Result<Self> {
        let (mut kind, mut name) = (args.kind.as_deref(), args.name.as_deref());
        if let Some(both) = kind
            && let Some((before, after)) = both.split_once('/')
        {
            if name.is_some() || before.is_empty() || after.is_empty() {
                return Err(Origin::of(both).error(SelectionError::Malformed));
            }
            (kind, name) = (Some(before), Some(after));
        }
        Ok(ObjectSelection {
            kind: kind.map(KindName),
            name,
            namespace: args.namespace.as_deref().filter(|name| !name.is_empty()),
        })
    }

    /// Whether it selects an object in a file.
    pub fn matches(&self, resource: &Resource, identity: &Identity) -> bool {
        let is_in = |namespace| identity.namespace.is_empty() || identity.namespace == namespace;
        self.kind.as_ref().is_none_or(|kind| kind.matches(resource))
            && self.name.is_none_or(|name| name == identity.name)
            && self.namespace.is_none_or(is_in)
    }

    /// The selection in words, such as `deploy web in the namespace shop`.
    pub fn describe(&self) -> String {
        let mut words = vec![self.kind.as_ref().map_or("object", |kind| kind.0)];
        words.extend(self.name);
        if let Some(namespace) = self.namespace {
            words.extend(["in the namespace", namespace]);
        }
        words.join(" ")
    }
}
