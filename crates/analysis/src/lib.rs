//! Reasons about field-guard settings: lints, webhook rules and matchConditions.

pub mod api_versions;
pub mod filter;
pub mod lint;
pub mod match_conditions;
pub mod needs;
pub mod policy;
pub mod questions;
pub mod rule_facts;
mod schema_paths;
pub mod translation;
pub mod webhook_rules;

pub use lint::NAMESPACE_NAME_LABEL;
