//! Discovers the resources whose objects are deleted along with their Namespace.

use std::collections::BTreeSet;

use field_guard_apiserver::discovery::Resource;
use field_guard_manifests::error::{Error, Result};
use serde_json::Value;

use crate::cluster::ClusterClient;
use crate::discovery::{items, parse_resource};
use crate::request::{ApiCall, ApiPath};
use crate::response::ApiResponse;

/// The resources that the namespace controller empties.
#[derive(Default)]
pub struct NamespacedResources {
    /// Each resource that was found, in its preferred version.
    pub resources: Vec<Resource>,
    /// The first error, if part of discovery failed.
    pub failure: Option<Error>,
}

impl ClusterClient {
    /// Discovers the namespaced resources that can be listed and deleted. That leaves out those that
    /// store nothing, such as metrics and access reviews.
    pub fn namespaced_resources(&self) -> NamespacedResources {
        let discover = async |api_version: String| Ok(self.deletable_resources(&api_version).await);
        let answers = (self.api_versions())
            .and_then(|api_versions| self.for_each("Finding the kinds", api_versions, discover))
            .unwrap_or_else(|error| vec![Err(error)]);
        let (mut found, mut seen) = (NamespacedResources::default(), BTreeSet::new());
        for answer in answers {
            match answer {
                Ok(mut resources) => {
                    resources
                        .retain(|new| seen.insert((new.group().to_owned(), new.plural.clone())));
                    found.resources.append(&mut resources);
                }
                Err(error) => found.failure = found.failure.or(Some(error)),
            }
        }
        found
    }

    async fn deletable_resources(&self, api_version: &str) -> Result<Vec<Resource>> {
        let path = ApiPath::for_api_version(api_version);
        let purpose = format!("list the kinds of {api_version}");
        let list = self
            .call(purpose, ApiCall::Read, &path, ApiResponse::into_object)
            .await?;
        let allows = |entry: &Value, verb: &str| items(&entry["verbs"]).any(|other| other == verb);
        Ok(items(&list["resources"])
            .filter(|entry| allows(entry, "list") && allows(entry, "delete"))
            .filter_map(|entry| parse_resource(entry, api_version))
            .filter(|resource| resource.is_namespaced)
            .collect())
    }
}
