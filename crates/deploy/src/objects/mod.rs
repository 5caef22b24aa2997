//! The Kubernetes objects in users' files.

mod filter;
mod inventory;
mod loader;
mod object;
pub(crate) mod sops;

pub(crate) use inventory::ClusterReader;
pub use inventory::Inventory;
pub use loader::{Loader, infer_namespaces};
pub use object::{Identity, Object, qualified_kind};
