//! The items that most lints use. Each file in `rules/` imports them all.

pub(super) use super::context::{ConditionContext, PolicyContext, RuleContext};
pub(super) use super::diagnostic::{Lint, key};
pub(super) use super::paths;
pub(super) use super::wording::{join, quoted_list};
pub use crate::policy::Installation;
pub use field_guard_apiserver::Schema;
pub use field_guard_apiserver::kinds::Kind;
pub use field_guard_policy::glob::Glob;
pub use field_guard_policy::path::{Path, Step};
pub use field_guard_policy::quote::quoted;
pub use field_guard_policy::settings::{
    Condition, Location, Operand, Operation, Predicate, Rule, Settings, WhenClause,
};
