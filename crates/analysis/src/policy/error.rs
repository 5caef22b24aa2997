//! Why a document is no policy that can be used, or a request none that it can judge.

use field_guard_policy::settings::SettingsError;

use field_guard_apiserver::cel::budget::Exhausted;

#[derive(Debug, thiserror::Error)]
pub enum BadPolicy {
    #[error("invalid settings: {0}")]
    Settings(SettingsError),
    #[error("no field-guard settings, ClusterAdmissionPolicy or AdmissionPolicy found")]
    NotFound,
    #[error("not a valid policy: {0} is missing")]
    Missing(String),
    #[error(
        "not a valid {0}: {1}; the operators are In and NotIn, with values, and Exists and DoesNotExist"
    )]
    Selector(String, String),
}

#[derive(Debug, thiserror::Error)]
pub enum BadRequest {
    #[error("cannot judge this request: {0}")]
    Unreadable(String),
    #[error("the matchCondition {0} is too costly to check: {1}")]
    CostlyCondition(String, Exhausted),
}

impl BadRequest {
    pub fn because(cause: impl std::fmt::Display) -> Self {
        BadRequest::Unreadable(cause.to_string())
    }
}
