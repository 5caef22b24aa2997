//! Everything that a cluster serves, as Helm's `.Capabilities` lists it.

use std::rc::Rc;

use field_guard_apiserver::discovery::Resource;
use field_guard_manifests::error::Result;

use crate::cluster::ClusterClient;
use crate::request::{ApiCall, ApiPath};
use crate::response::ApiResponse;

impl ClusterClient {
    /// Each API version, with its resources. An aggregated API that does not respond has none.
    pub fn served(&self) -> Result<Vec<(String, Rc<[Resource]>)>> {
        let (purpose, path) = ("list the API groups".to_owned(), ApiPath::at("apis"));
        let list =
            self.wait_for(self.call(purpose, ApiCall::Read, &path, ApiResponse::into_object))?;
        let groups = list["groups"].as_array().into_iter().flatten();
        let versions = groups.filter_map(|group| group["versions"].as_array());
        let named = versions
            .flatten()
            .filter_map(|version| version["groupVersion"].as_str());
        let api_versions: Vec<String> = ["v1"].into_iter().chain(named).map(Into::into).collect();
        self.for_each("Finding the kinds", api_versions, async |api_version| {
            let resources = self.resources(&api_version).await.unwrap_or_default();
            Ok((api_version, resources))
        })
    }
}
