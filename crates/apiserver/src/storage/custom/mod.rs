//! Pruning and defaulting of custom resources.

mod defaults;
mod metadata;
mod prune;

pub(crate) use defaults::apply_defaults;
pub(crate) use prune::{PrunedFields, prune, prune_with};
