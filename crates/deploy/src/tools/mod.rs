//! What is specific to each deployment tool, in one file per tool.
//!
//! A tool's file has its [`Tool`], which is listed in [`TOOLS`], and its `Planner`.

mod annotations;
pub(crate) mod argocd;
mod choice;
pub(crate) mod flux;
pub(crate) mod helm;
mod kubectl;
mod plan;
mod tool;
mod unknown;

pub(crate) use choice::{Choice, Deployer, Tools};
pub use helm::HelmMethod;
pub(crate) use plan::{Kept, ObjectState, Plan, RemovedObject, Replacement, Trigger, WritePlan};
pub(crate) use tool::Deployment;
pub use tool::{HelmRelease, Tool, ToolOptions};

/// Every tool. If an object has the annotations of several, and no tool is named, the first counts.
pub const TOOLS: [&Tool; 6] = [
    &helm::SERVER_SIDE,
    &helm::CLIENT_SIDE,
    &kubectl::CLIENT_SIDE,
    &kubectl::SERVER_SIDE,
    &argocd::TOOL,
    &flux::TOOL,
];
