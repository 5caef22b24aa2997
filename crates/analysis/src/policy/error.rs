//! The errors of reading a policy, and of evaluating a request against one.

use field_guard_apiserver::cel::budget::Exhausted;
use field_guard_policy::settings::SettingsError;

/// Why a document cannot be used as a policy.
#[derive(Debug, thiserror::Error)]
pub enum BadPolicy {
    /// The settings are invalid.
    #[error("invalid settings: {0}")]
    Settings(SettingsError),
    /// The input has no field-guard policy.
    #[error("no field-guard settings, ClusterAdmissionPolicy or AdmissionPolicy found")]
    NotFound,
    /// A required key is missing.
    #[error("not a valid policy: {0} is missing")]
    Missing(String),
    /// The label selector under this key is invalid, for this reason.
    #[error(
        "not a valid {0}: {1}; the operators are In and NotIn, with values, and Exists and DoesNotExist"
    )]
    Selector(String, String),
}

/// Why a request cannot be evaluated.
#[derive(Debug, thiserror::Error)]
pub enum BadRequest {
    /// The policy cannot read the request, for this reason.
    #[error("cannot judge this request: {0}")]
    Unreadable(String),
    /// The `matchCondition` with this name exceeded the budget.
    #[error("the matchCondition {0} is too costly to check: {1}")]
    CostlyCondition(String, Exhausted),
}

impl BadRequest {
    /// Creates the error for a request that cannot be read.
    pub fn because(cause: impl std::fmt::Display) -> Self {
        BadRequest::Unreadable(cause.to_string())
    }
}
