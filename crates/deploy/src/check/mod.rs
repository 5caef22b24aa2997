//! Predicts the outcome of a whole deployment, from files alone or with a cluster's help.
//!
//! The `run` methods of [`DeploymentCheck`] are in `offline` and `live`.

mod change;
mod inputs;
mod kind_names;
mod live;
mod offline;
mod options;
mod ownership;
mod recorded;
mod replacement;
mod sender;
#[cfg(test)]
mod tests;

pub use change::ChangeLocation;
pub use options::{CheckOptions, DeploymentCheck, InputFiles};
