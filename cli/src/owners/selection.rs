//! Which objects the command line asks about.

use field_guard_apiserver::discovery::KindName;
use field_guard_manifests::error::{Origin, Result};

use super::args::OwnersArgs;

/// Why no objects can be selected.
#[derive(Debug, thiserror::Error)]
pub enum SelectionError {
    /// The arguments have none of the forms that kubectl takes.
    #[error("write KIND, KIND NAME or KIND/NAME")]
    Malformed,
    /// A name is combined with `-A`.
    #[error("a name cannot be looked for in all namespaces; give -n instead of -A")]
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
}
