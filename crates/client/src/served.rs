//! Everything that a cluster serves, as Helm's `.Capabilities` lists it.

use std::rc::Rc;

use field_guard_apiserver::discovery::Resource;
use field_guard_manifests::error::Result;

use crate::cluster::ClusterClient;

impl ClusterClient {
    /// Each API version, with its resources. An aggregated API that does not respond has none.
    pub fn served(&self) -> Result<Vec<(String, Rc<[Resource]>)>> {
        let api_versions = self.api_versions()?;
        self.for_each("Finding the kinds", api_versions, async |api_version| {
            let resources = self.resources(&api_version).await.unwrap_or_default();
            Ok((api_version, resources))
        })
    }
}
