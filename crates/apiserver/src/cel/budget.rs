//! Limits the work that one request's CEL rules, conditions or schema validation take.
//!
//! The `cel` crate calls plain functions and passes them no state, so the count is thread-local.

use std::cell::Cell;

use cel::ExecutionError;

/// The budget of one request. The API server allows a tenth of this to one rule, in steps of about
/// the same size.
pub(super) const MAX_STEPS: usize = 10_000_000;
const BYTES_PER_STEP: usize = 16;

thread_local! {
    /// The remaining budget, or `None` once it has been exceeded.
    static STEPS_LEFT: Cell<Option<usize>> = const { Cell::new(None) };
}

/// The error for an evaluation that exceeds the budget.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("evaluating it exceeds the limit of {MAX_STEPS} steps for one request")]
pub struct Exhausted;

impl From<Exhausted> for ExecutionError {
    fn from(cause: Exhausted) -> Self {
        ExecutionError::InternalError(cause.to_string())
    }
}

/// Starts a new budget.
pub(super) fn reset() {
    STEPS_LEFT.set(Some(MAX_STEPS));
}

/// Takes steps from the budget. After one failure every call fails, so a rule gains nothing by
/// ignoring the error.
pub(crate) fn spend(steps: usize) -> Result<(), Exhausted> {
    let left = STEPS_LEFT.get().and_then(|left| left.checked_sub(steps));
    STEPS_LEFT.set(left);
    left.map(drop).ok_or(Exhausted)
}

/// Takes the steps for reading or copying this many bytes.
pub(crate) fn spend_on_bytes(bytes: usize) -> Result<(), Exhausted> {
    spend(bytes / BYTES_PER_STEP)
}
