//! Predicts the outcome of a whole deployment, from files alone or with a cluster's help.

mod change;
mod inputs;
mod kind_names;
mod live;
mod offline;
mod options;
mod ownership;
mod recorded;
mod replacement;
mod sender;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use change::ChangeLocation;
use field_guard_analysis::policy::Policy;
use field_guard_apiserver::kinds::Catalog;
use field_guard_client::Cluster;
use field_guard_manifests::error::Result;
use field_guard_manifests::notes::Notes;
pub use inputs::InputFiles;
use inputs::Inputs;
pub use options::CheckOptions;

use crate::result::AdmissionResult;

/// A deployment to check, and the policies to check it against.
///
/// Each `run` method passes the results to a callback one by one, with the location of the change
/// that caused each, so that a large deployment is never unpacked all at once. One change can cause
/// two requests, if a tool deletes and recreates the object. Notes that are not about one request go
/// to `notes`.
#[derive(Default)]
pub struct DeploymentCheck {
    /// The policies. With none, only the API server's own rules are checked.
    pub policies: Vec<Policy>,
    /// Where the objects and CRDs are.
    pub files: InputFiles,
    /// How the requests are sent and evaluated.
    pub options: CheckOptions,
}

impl DeploymentCheck {
    /// Checks the change from `files.old` to `files.new`, without a cluster.
    pub fn run_offline(
        &self,
        notes: &mut Notes,
        on_result: impl FnMut(AdmissionResult, &ChangeLocation),
    ) -> Result<()> {
        let catalog = Catalog::load(&self.files.crds)?;
        let inputs = Inputs::load(&self.files, None, &self.policies, &catalog, notes)?;
        let inventory = inputs.inventory();
        let changes = change::between(inputs.old, inputs.new, notes)?;
        let (policies, options) = (&self.policies, &self.options);
        let report = &mut self.resolving(on_result);
        offline::run(
            changes, policies, options, &catalog, &inventory, notes, report,
        )
    }

    /// Checks the recorded AdmissionReviews in a file, without a cluster.
    pub fn run_recorded(
        &self,
        reviews: &Path,
        notes: &mut Notes,
        on_result: impl FnMut(AdmissionResult, &ChangeLocation),
    ) -> Result<()> {
        let catalog = Catalog::load(&self.files.crds)?;
        let inventory =
            Inputs::load(&self.files, None, &self.policies, &catalog, notes)?.inventory();
        let changes = recorded::read(reviews)?;
        let (policies, options) = (&self.policies, &self.options);
        let report = &mut self.resolving(on_result);
        offline::run(
            changes, policies, options, &catalog, &inventory, notes, report,
        )
    }

    /// Checks `files.new` against the objects in a cluster, by dry runs. Nothing is written.
    pub fn run_live(
        &self,
        cluster: Cluster,
        notes: &mut Notes,
        on_result: impl FnMut(AdmissionResult, &ChangeLocation),
    ) -> Result<()> {
        let catalog = Catalog::load(&self.files.crds)?;
        let namespace = Some(cluster.namespace.as_str());
        let inputs = Inputs::load(&self.files, namespace, &self.policies, &catalog, notes)?;
        let (policies, options) = (&self.policies, &self.options);
        let report = &mut self.resolving(on_result);
        live::run(inputs, policies, options, catalog, cluster, notes, report)
    }

    /// Wraps a callback, so that an inconclusive result reaches it as a denial or with notes.
    fn resolving(
        &self,
        mut on_result: impl FnMut(AdmissionResult, &ChangeLocation),
    ) -> impl FnMut(AdmissionResult, &ChangeLocation) {
        move |mut result, location| {
            result.resolve_inconclusive(self.options.allow_inconclusive);
            on_result(result, location);
        }
    }
}
