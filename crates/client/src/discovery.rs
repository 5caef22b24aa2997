//! API discovery: the kinds that a cluster serves.

use std::rc::Rc;

use field_guard_apiserver::KubeVersion;
use field_guard_apiserver::discovery::{KindName, Resource};
use field_guard_manifests::error::{Error, Result};
use field_guard_manifests::notes::Notes;
use field_guard_policy::quote::{nearest, quoted};
use serde_json::Value;

use crate::cluster::ClusterClient;
use crate::request::{ApiCall, ApiPath};
use crate::response::{ApiResponse, FORBIDDEN, NOT_FOUND};

/// A KIND argument that matches no resource.
#[derive(Debug, thiserror::Error)]
#[error("the cluster has no kind {}{}", quoted(.name), .hints.concat())]
struct UnknownKind {
    name: String,
    hints: Vec<String>,
}

/// Reads one entry of an `APIResourceList`. Returns `None` for a subresource.
pub(crate) fn parse_resource(entry: &Value, api_version: &str) -> Option<Resource> {
    let string = |value: &Value| value.as_str().map(str::to_owned);
    Some(Resource {
        api_version: api_version.to_owned(),
        kind: string(&entry["kind"])?,
        plural: string(&entry["name"]).filter(|name| !name.contains('/'))?,
        singular: string(&entry["singularName"]).unwrap_or_default(),
        short_names: items(&entry["shortNames"]).filter_map(string).collect(),
        is_namespaced: entry["namespaced"] == true,
    })
}

pub(crate) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

impl ClusterClient {
    /// The API server's version, or the one that it emulates. `None` if it does not say.
    pub fn version(&self) -> Result<Option<KubeVersion>> {
        let read = |response: ApiResponse| match response.code {
            FORBIDDEN | NOT_FOUND => Ok(Value::Null),
            _ => response.into_object(),
        };
        let (purpose, path) = ("read the version".to_owned(), ApiPath::at("version"));
        let info = self.wait_for(self.call(purpose, ApiCall::Read, &path, read))?;
        // Some providers end the number in a plus sign.
        let minor = |key: &str| info[key].as_str()?.trim_end_matches('+').parse().ok();
        Ok(minor("emulationMinor")
            .or_else(|| minor("minor"))
            .map(KubeVersion::v1))
    }

    /// Finds a kind in one API version. No other version is asked for, so a broken aggregated API
    /// cannot get in the way.
    pub async fn resource(&self, api_version: &str, kind: &str) -> Result<Option<Resource>> {
        let all = self.resources(api_version).await?;
        Ok(all.iter().find(|resource| resource.kind == kind).cloned())
    }

    /// The resources of one API version, which are cached. There are none if it is not served.
    pub async fn resources(&self, api_version: &str) -> Result<Rc<[Resource]>> {
        if let Some(known) = self.discovered.borrow().get(api_version) {
            return Ok(known.clone());
        }
        let path = ApiPath::for_api_version(api_version);
        let purpose = format!("list the kinds of {api_version}");
        let read = |response: ApiResponse| match response.code {
            NOT_FOUND => Ok(Value::Null),
            _ => response.into_object(),
        };
        let list = self.call(purpose, ApiCall::Read, &path, read).await?;
        let found: Rc<[Resource]> = items(&list["resources"])
            .filter_map(|entry| parse_resource(entry, api_version))
            .collect();
        self.discovered
            .borrow_mut()
            .insert(api_version.to_owned(), found.clone());
        Ok(found)
    }

    /// Resolves a KIND argument as kubectl would, with a note if several groups have that name.
    pub fn resource_called(&self, name: &KindName, notes: &mut Notes) -> Result<Resource> {
        let mut api_versions = self.api_versions()?;
        api_versions.retain(|api_version| name.may_be_in(api_version));
        // One broken aggregated API must not hide the kinds of the other groups.
        let discover = async |api_version: &String| Ok(self.resources(api_version).await);
        let (mut all, mut failures) = (Vec::new(), Vec::new());
        for answer in self.for_each("Finding the kind", &api_versions, discover)? {
            match answer {
                Ok(resources) => all.extend_from_slice(&resources),
                Err(failure) => failures.push(failure),
            }
        }
        let matches = name.best_among(&all);
        let Some(first) = matches.first() else {
            return Err(self.unknown_kind(name, &all, &failures));
        };
        let mut others = matches.iter();
        if let Some(other) = others.find(|other| other.group() != first.group()) {
            notes.note(format!(
                "{name} is assumed to be the {} of {}; for the other one, write {}.{}",
                first.kind,
                first.api_version,
                other.plural,
                other.group()
            ));
        }
        Ok((*first).clone())
    }

    /// Every API version that is served, in the server's order of priority.
    pub(crate) fn api_versions(&self) -> Result<Vec<String>> {
        let (purpose, path) = ("list the API groups".to_owned(), ApiPath::at("apis"));
        let list =
            self.wait_for(self.call(purpose, ApiCall::Read, &path, ApiResponse::into_object))?;
        let versions = items(&list["groups"]).flat_map(|group| items(&group["versions"]));
        let named = versions.filter_map(|version| version["groupVersion"].as_str());
        Ok(["v1"].into_iter().chain(named).map(Into::into).collect())
    }

    /// The error for a name that matches none of `all`, with a suggestion if there is one.
    fn unknown_kind(&self, name: &KindName, all: &[Resource], failures: &[Error]) -> Error {
        let spellings = all
            .iter()
            .flat_map(|resource| [&*resource.kind, &*resource.plural]);
        let similar = nearest(name.without_group(), spellings);
        let mut hints = Vec::new();
        hints.extend(similar.map(|spelling| format!("; did you mean {spelling}?")));
        let failure_hint =
            |error: &Error| format!(" (it may be in a group that did not respond: {error})");
        hints.extend(failures.first().map(failure_hint));
        let name = name.to_string();
        self.origin.error(UnknownKind { name, hints })
    }
}
