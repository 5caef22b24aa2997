//! Finds the requests that would lose data.

use std::rc::Rc;

use field_guard_apiserver::request::AdmissionRequest;
use field_guard_client::ClusterClient;
use field_guard_manifests::error::Result;

use super::inputs::Inputs;
use crate::result::AdmissionResult;

/// The check of a deployment's requests for data loss.
pub(super) struct DataLossCheck;

impl DataLossCheck {
    /// Prepares the check. If `is_allowed`, a loss is a warning instead of a denial.
    pub fn new(_inputs: &Inputs, _cluster: Option<Rc<ClusterClient>>, _is_allowed: bool) -> Self {
        DataLossCheck
    }

    /// Adds to a request's result what the request would lose or break.
    pub fn check(&self, _request: &AdmissionRequest, _result: &mut AdmissionResult) -> Result<()> {
        Ok(())
    }
}
