//! Reads objects, lists and CRDs.

use field_guard_apiserver::discovery::Resource;
use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::error::{Origin, Result};
use serde_json::Value;

use crate::cluster::{ClusterClient, describe};
use crate::progress;
use crate::request::{ApiCall, ApiPath};
use crate::response::{ApiResponse, NOT_FOUND};

/// How many objects to list at a time, which is kubectl's default too.
const OBJECT_PAGE_SIZE: usize = 500;
/// How many CRDs to list at a time. One CRD can take a megabyte.
const CRD_PAGE_SIZE: usize = 25;

/// The resource of CustomResourceDefinitions.
fn crds() -> Resource {
    Resource {
        api_version: "apiextensions.k8s.io/v1".into(),
        kind: "CustomResourceDefinition".into(),
        plural: "customresourcedefinitions".into(),
        ..Resource::default()
    }
}

impl ClusterClient {
    /// Reads an object. Returns `None` if it does not exist.
    pub async fn get(
        &self,
        resource: &Resource,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Value>> {
        self.read(resource, namespace, name, ApiCall::Read).await
    }

    /// Reads only an object's `metadata`. Returns `None` if it does not exist.
    pub fn metadata(
        &self,
        resource: &Resource,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Value>> {
        self.wait_for(self.read(resource, namespace, name, ApiCall::ReadMetadata))
    }

    /// Calls `visit` with each object, of which only the `metadata` is read. An empty `namespace`
    /// means all namespaces.
    pub fn list_metadata(
        &self,
        resource: &Resource,
        namespace: &str,
        visit: impl FnMut(&Value) -> Result<()>,
    ) -> Result<()> {
        let path = ApiPath::collection(resource, namespace);
        let path = path.with("limit", &OBJECT_PAGE_SIZE.to_string());
        self.list(resource, &path, ApiCall::ListMetadata, visit)
    }

    /// Reads a resource's CRD. Returns `None` if no CRD defines it, as for an aggregated API.
    pub async fn crd_of(&self, resource: &Resource) -> Result<Option<Value>> {
        let name = format!("{}.{}", resource.plural, resource.group());
        self.get(&crds(), "", &name).await
    }

    /// Adds the cluster's custom kinds to a catalog, except those that it already has.
    pub fn add_all_crds(&self, catalog: &mut Catalog) -> Result<()> {
        let path = ApiPath::collection(&crds(), "");
        let path = path.with("limit", &CRD_PAGE_SIZE.to_string());
        self.list(&crds(), &path, ApiCall::Read, |crd| {
            catalog.add_unless_known(crd, &ClusterClient::origin_of_crd(crd))
        })
    }

    /// Names one of the cluster's CRDs, for error messages.
    pub fn origin_of_crd(crd: &Value) -> Origin {
        let name = crd["metadata"]["name"].as_str().unwrap_or_default();
        Origin::of(&format!("the cluster's CRD {name}"))
    }

    /// Reads an object or its metadata. Returns `None` if it does not exist.
    async fn read(
        &self,
        resource: &Resource,
        namespace: &str,
        name: &str,
        call: ApiCall<'_>,
    ) -> Result<Option<Value>> {
        let path = ApiPath::collection(resource, namespace).join(name);
        let purpose = format!("read {}", describe(resource, namespace, name));
        let read = |response: ApiResponse| match (response.code, response.message()) {
            (NOT_FOUND, Some(_)) => Ok(None),
            _ => response.into_object().map(Some),
        };
        self.call(purpose, call, &path, read).await
    }

    /// Lists objects page by page, so that only one page is in memory.
    fn list(
        &self,
        resource: &Resource,
        first_page: &ApiPath,
        call: ApiCall<'_>,
        mut visit: impl FnMut(&Value) -> Result<()>,
    ) -> Result<()> {
        let progress = progress::start("Reading from the cluster", None);
        let mut path = first_page.clone();
        loop {
            let purpose = format!("list {}", resource.plural);
            let page = self.wait_for(self.call(purpose, call, &path, ApiResponse::into_object))?;
            for item in page["items"].as_array().into_iter().flatten() {
                visit(item)?;
                progress.inc(1);
            }
            match page["metadata"]["continue"].as_str() {
                None | Some("") => return Ok(()),
                Some(token) => path = first_page.clone().with("continue", token),
            }
        }
    }
}
