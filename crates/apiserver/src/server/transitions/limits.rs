//! The limits on a CRD's rules, and the errors for exceeding them.

use super::messages::rule_at;
use crate::FieldPath;
use crate::cel::budget::Exhausted;
use crate::cel::parse::CelParseError;

/// The limit on the total length of one version's distinct rules.
pub const MAX_RULE_BYTES: usize = 200_000;
/// The limit on a list's key fields. They are read for every item, outside the budget.
pub const MAX_LIST_KEYS: usize = 64;

/// The error for a CRD whose rules would take too much work to evaluate.
#[derive(Debug, thiserror::Error)]
#[error("the CRD of {kind} is too costly to check: {limit}")]
pub struct CostlyCrd {
    pub kind: String,
    pub limit: LimitExceeded,
}

/// Which part of a CRD exceeds which limit.
#[derive(Debug, thiserror::Error)]
pub enum LimitExceeded {
    #[error("{0}: {1}")]
    Rule(String, RuleLimitExceeded),
    #[error("the list at {0} has more than {MAX_LIST_KEYS} keys")]
    ListKeys(String),
}

/// Which limit a rule exceeds.
#[derive(Debug, thiserror::Error)]
pub enum RuleLimitExceeded {
    #[error(transparent)]
    Parsing(#[from] CelParseError),
    #[error("with it, the transition rules exceed the limit of {MAX_RULE_BYTES} bytes in total")]
    Total,
    #[error(transparent)]
    Evaluation(#[from] Exhausted),
}

impl RuleLimitExceeded {
    /// Names the rule, which has this text and is declared at this path.
    pub fn in_rule(self, text: &str, path: &FieldPath) -> LimitExceeded {
        LimitExceeded::Rule(rule_at(text, path), self)
    }
}
