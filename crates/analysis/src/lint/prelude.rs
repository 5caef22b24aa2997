//! The items that most lints use. Each file in `rules/` imports them all.

pub use field_guard_apiserver::Schema;
pub use field_guard_apiserver::kinds::Kind;
pub use field_guard_policy::glob::Glob;
pub use field_guard_policy::path::{Path, Step};
pub use field_guard_policy::quote::quoted;
pub use field_guard_policy::settings::{Condition, Location, Predicate, Rule};

pub(super) use super::context::{ConditionContext, PolicyContext, RuleContext};
pub(super) use super::diagnostic::{Lint, key};
pub use crate::policy::Installation;
