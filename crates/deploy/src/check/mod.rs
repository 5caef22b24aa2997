//! Predicts the outcome of a whole deployment, from files alone or with a cluster's help.
//!
//! The `run` methods of [`DeploymentCheck`] are in `offline` and `live`.

mod allocations;
mod change;
mod conflict;
mod crds;
mod data_loss;
mod dependencies;
mod either_side;
mod inputs;
mod kind_names;
mod live;
mod offline;
mod options;
mod order;
mod ownership;
mod recorded;
mod removal;
mod replacement;
mod sender;
#[cfg(test)]
mod tests;
mod unpaired;

pub use change::ChangeLocation;
pub use options::{CheckOptions, DeploymentCheck, InputFiles, Manifests};
