//! Reads objects, lists and CRDs.

use serde_json::Value;

use super::reply::{NOT_FOUND, Reply};
use super::request::{Address, Call, Detail};
use super::{Cluster, Resource, progress};
use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::error::{Origin, Result};

/// As kubectl asks for.
const OBJECTS_IN_A_PAGE: usize = 500;
/// One CRD can have a megabyte.
const CRDS_IN_A_PAGE: usize = 25;

fn crds() -> Resource {
    Resource {
        api_version: "apiextensions.k8s.io/v1".into(),
        kind: "CustomResourceDefinition".into(),
        plural: "customresourcedefinitions".into(),
        ..Resource::default()
    }
}

impl Cluster {
    /// `None` if there is no such object.
    pub async fn get(&self, of: &Resource, namespace: &str, name: &str) -> Result<Option<Value>> {
        self.read(of, namespace, name, Detail::Whole).await
    }

    pub fn metadata(&self, of: &Resource, namespace: &str, name: &str) -> Result<Option<Value>> {
        self.wait_for(self.read(of, namespace, name, Detail::MetadataOfOne))
    }

    /// `take` gets each object, with only its `metadata`. With no namespace, those of all.
    pub fn list_metadata(
        &self,
        of: &Resource,
        namespace: &str,
        take: impl FnMut(&Value) -> Result<()>,
    ) -> Result<()> {
        let address = of.collection(namespace);
        let address = address.with("limit", &OBJECTS_IN_A_PAGE.to_string());
        self.list(of, &address, Detail::MetadataOfList, take)
    }

    /// `None` for a kind that no CRD defines, such as one of an aggregated API.
    pub async fn crd_of(&self, resource: &Resource) -> Result<Option<Value>> {
        let name = format!("{}.{}", resource.plural, resource.group());
        self.get(&crds(), "", &name).await
    }

    /// Adds the kinds that the catalog does not have yet.
    pub fn add_all_crds(&self, catalog: &mut Catalog) -> Result<()> {
        let address = crds().collection("");
        let address = address.with("limit", &CRDS_IN_A_PAGE.to_string());
        self.list(&crds(), &address, Detail::Whole, |crd| {
            catalog.add_unless_known(crd, &Cluster::origin_of_crd(crd))
        })
    }

    pub fn origin_of_crd(crd: &Value) -> Origin {
        let name = crd["metadata"]["name"].as_str().unwrap_or_default();
        Origin::of(&format!("the cluster's CRD {name}"))
    }

    async fn read(
        &self,
        resource: &Resource,
        namespace: &str,
        name: &str,
        detail: Detail,
    ) -> Result<Option<Value>> {
        let address = resource.collection(namespace).join(name);
        let reply = self.connection.send(Call::Read(detail), &address).await;
        let object = reply.and_then(|reply| match (reply.code, reply.message()) {
            (NOT_FOUND, Some(_)) => Ok(None),
            _ => reply.into_object().map(Some),
        });
        let task = || format!("read {}", resource.describe(namespace, name));
        object.map_err(|trouble| self.failure(task(), trouble))
    }

    /// Only one page is held at a time.
    fn list(
        &self,
        resource: &Resource,
        first_page: &Address,
        detail: Detail,
        mut take: impl FnMut(&Value) -> Result<()>,
    ) -> Result<()> {
        let progress = progress::start("Reading from the cluster", None);
        let mut address = first_page.clone();
        loop {
            let reply = self.wait_for(self.connection.send(Call::Read(detail), &address));
            let page = reply.and_then(Reply::into_object);
            let page = page.map_err(|it| self.failure(format!("list {}", resource.plural), it))?;
            for item in page["items"].as_array().into_iter().flatten() {
                take(item)?;
                progress.inc(1);
            }
            match page["metadata"]["continue"].as_str() {
                None | Some("") => return Ok(()),
                Some(token) => address = first_page.clone().with("continue", token),
            }
        }
    }
}
