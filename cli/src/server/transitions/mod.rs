//! Evaluates the rules of a CRD that read `oldSelf`.

pub mod names;
pub mod parse;

use serde_json::Value;

use super::Answer;
use crate::error::Result;
use crate::kinds::Kind;

#[derive(Default)]
pub struct Transitions {}

impl Transitions {
    /// `request` is an AdmissionReview's, for a custom kind.
    pub fn judge(&self, _kind: &Kind, _request: &Value) -> Result<Answer> {
        Ok(Answer::default())
    }
}
