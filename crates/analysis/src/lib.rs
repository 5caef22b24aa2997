//! Reasons about field-guard settings: lints, webhook rules and matchConditions.

mod api_versions;
mod crd_translation;
pub mod derive;
pub mod lint;
pub mod manifest;
pub mod match_conditions;
pub mod policy;
pub mod questions;
pub mod rule_facts;
mod schema_paths;
pub mod webhook_rules;
mod yaml_escape;

pub use lint::NAMESPACE_NAME_LABEL;
