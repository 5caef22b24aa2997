//! Reads objects, lists and CRDs.

use std::cell::RefCell;

use field_guard_apiserver::discovery::Resource;
use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::error::{Error, Origin, Result};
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
        let path = first_page(resource, namespace);
        self.list(resource, &path, ApiCall::ListMetadata, visit)
    }

    /// Like [`Self::list_metadata`], for several resources at a time. A list that fails does not stop
    /// the others, and the first error is returned.
    pub fn list_metadata_of_each<'r>(
        &self,
        resources: impl IntoIterator<Item = &'r Resource>,
        namespace: &str,
        visit: impl FnMut(&Resource, &Value),
    ) -> Option<Error> {
        let visit = RefCell::new(visit);
        let list = async |resource: &Resource| {
            let path = first_page(resource, namespace);
            let visit = |item: &Value| {
                visit.borrow_mut()(resource, item);
                Ok(())
            };
            Ok(self
                .list_pages(resource, &path, ApiCall::ListMetadata, visit)
                .await)
        };
        let results = self.for_each("Listing the objects", resources, list);
        results
            .and_then(|all| all.into_iter().collect::<Result<()>>())
            .err()
    }

    /// Calls `visit` with each whole object. An empty `namespace` means all namespaces.
    pub fn list_objects(
        &self,
        resource: &Resource,
        namespace: &str,
        visit: impl FnMut(&Value) -> Result<()>,
    ) -> Result<()> {
        let path = first_page(resource, namespace);
        self.list(resource, &path, ApiCall::Read, visit)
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

    /// Lists objects under a progress indicator.
    fn list(
        &self,
        resource: &Resource,
        first_page: &ApiPath,
        call: ApiCall<'_>,
        mut visit: impl FnMut(&Value) -> Result<()>,
    ) -> Result<()> {
        let progress = progress::start("Reading from the cluster", None);
        let visit = |item: &Value| visit(item).inspect(|()| progress.inc(1));
        self.wait_for(self.list_pages(resource, first_page, call, visit))
    }

    /// Lists objects page by page, so that only one page is in memory.
    async fn list_pages(
        &self,
        resource: &Resource,
        first_page: &ApiPath,
        call: ApiCall<'_>,
        mut visit: impl FnMut(&Value) -> Result<()>,
    ) -> Result<()> {
        let mut path = first_page.clone();
        loop {
            let purpose = format!("list {}", resource.plural);
            let page = self
                .call(purpose, call, &path, ApiResponse::into_object)
                .await?;
            for item in page["items"].as_array().into_iter().flatten() {
                visit(item)?;
            }
            match page["metadata"]["continue"].as_str() {
                None | Some("") => return Ok(()),
                Some(token) => path = first_page.clone().with("continue", token),
            }
        }
    }
}

/// The path of the first page of a resource's objects.
fn first_page(resource: &Resource, namespace: &str) -> ApiPath {
    ApiPath::collection(resource, namespace).with("limit", &OBJECT_PAGE_SIZE.to_string())
}
