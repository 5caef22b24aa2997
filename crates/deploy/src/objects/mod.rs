//! The Kubernetes objects in users' files.

mod chart;
mod filter;
mod inventory;
mod loader;
mod object;
pub(crate) mod sops;

pub(crate) use chart::ChartFolder;
pub use inventory::Inventory;
pub(crate) use inventory::{ClusterReader, ListedObjects};
pub(crate) use loader::apply_scope;
pub use loader::{Loader, infer_namespaces};
pub use object::{Identity, Object, qualified_kind};
