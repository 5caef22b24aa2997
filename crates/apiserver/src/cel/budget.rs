//! Counts the work that one request's rules or conditions take.
//!
//! The CEL crate calls plain functions and hands them no state, so the count lives in the thread.

use std::cell::Cell;

use cel::ExecutionError;

/// The API server allows a tenth of this to one rule, in steps of about the same size.
pub const MOST_STEPS: usize = 10_000_000;
const BYTES_A_STEP: usize = 16;

thread_local! {
    /// `None` once more was asked for than was left.
    static STEPS_LEFT: Cell<Option<usize>> = const { Cell::new(None) };
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("evaluating it goes over the limit of {MOST_STEPS} steps for one request")]
pub struct Exhausted;

impl From<Exhausted> for ExecutionError {
    fn from(cause: Exhausted) -> Self {
        ExecutionError::InternalError(cause.to_string())
    }
}

pub fn refill() {
    STEPS_LEFT.set(Some(MOST_STEPS));
}

/// Once it has failed it always does, so a rule gains nothing by passing over the error.
pub fn spend(steps: usize) -> Result<(), Exhausted> {
    let left = STEPS_LEFT.get().and_then(|it| it.checked_sub(steps));
    STEPS_LEFT.set(left);
    left.map(drop).ok_or(Exhausted)
}

/// For reading or copying text.
pub fn spend_on_bytes(bytes: usize) -> Result<(), Exhausted> {
    spend(bytes / BYTES_A_STEP)
}
