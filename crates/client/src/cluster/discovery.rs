//! The kinds that a cluster serves.

use std::rc::Rc;

use field_guard_policy::names::split_api_version;
use field_guard_policy::quote::{nearest, quoted};
use serde_json::Value;

use super::reply::{NOT_FOUND, Reply};
use super::request::{Address, Call, Detail};
use super::{Cluster, KindName};
use field_guard_manifests::error::{Error, Result};
use field_guard_manifests::notes::Notes;

#[derive(Debug, thiserror::Error)]
#[error("the cluster has no kind {}{}", quoted(.name), .hints.concat())]
struct UnknownKind {
    name: String,
    hints: Vec<String>,
}

/// One version of one kind.
#[derive(Clone, Default)]
pub struct Resource {
    pub api_version: String,
    pub kind: String,
    pub plural: String,
    pub singular: String,
    pub short_names: Vec<String>,
    pub is_namespaced: bool,
}

impl Resource {
    pub fn group(&self) -> &str {
        split_api_version(&self.api_version).0
    }

    /// With no namespace, the objects of all.
    pub(super) fn collection(&self, namespace: &str) -> Address {
        let api = Address::of_api(&self.api_version);
        match self.is_namespaced && !namespace.is_empty() {
            true => api.join("namespaces").join(namespace).join(&self.plural),
            false => api.join(&self.plural),
        }
    }

    /// Such as `Deployment shop/web`.
    pub(super) fn describe(&self, namespace: &str, name: &str) -> String {
        match self.is_namespaced {
            true => format!("{} {namespace}/{name}", self.kind),
            false => format!("{} {name}", self.kind),
        }
    }

    /// `None` for a subresource.
    fn listed_as(entry: &Value, api_version: &str) -> Option<Resource> {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        Some(Resource {
            api_version: api_version.to_owned(),
            kind: text(&entry["kind"])?,
            plural: text(&entry["name"]).filter(|it| !it.contains('/'))?,
            singular: text(&entry["singularName"]).unwrap_or_default(),
            short_names: items(&entry["shortNames"]).filter_map(text).collect(),
            is_namespaced: entry["namespaced"] == true,
        })
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

impl Cluster {
    /// Asks about this API version alone, so that no other can be in the way.
    pub async fn resource(&self, api_version: &str, kind: &str) -> Result<Option<Resource>> {
        let all = self.resources(api_version).await?;
        Ok(all.iter().find(|it| it.kind == kind).cloned())
    }

    pub async fn resources(&self, api_version: &str) -> Result<Rc<[Resource]>> {
        if let Some(known) = self.served.borrow().get(api_version) {
            return Ok(known.clone());
        }
        let address = Address::of_api(api_version);
        let reply = self.connection.send(Call::Read(Detail::Whole), &address);
        let list = reply.await.and_then(|reply| match reply.code {
            NOT_FOUND => Ok(Value::Null),
            _ => reply.into_object(),
        });
        let list =
            list.map_err(|it| self.failure(format!("list the kinds of {api_version}"), it))?;
        let found: Rc<[Resource]> = items(&list["resources"])
            .filter_map(|it| Resource::listed_as(it, api_version))
            .collect();
        (self.served.borrow_mut()).insert(api_version.to_owned(), found.clone());
        Ok(found)
    }

    /// The kind that kubectl would take a name for.
    pub fn resource_called(&self, name: &KindName, notes: &mut Notes) -> Result<Resource> {
        let mut api_versions = self.wait_for(self.api_versions())?;
        api_versions.retain(|it| name.may_be_in(it));
        let tolerantly = async |it: &String| Ok(self.resources(it).await);
        let (mut all, mut failures) = (Vec::new(), Vec::new());
        for answer in self.for_each("Finding the kind", &api_versions, tolerantly)? {
            match answer {
                Ok(resources) => all.extend_from_slice(&resources),
                Err(failure) => failures.push(failure),
            }
        }
        let meant = name.best_among(&all);
        let Some(first) = meant.first() else {
            return Err(self.unknown_kind(name, &all, &failures));
        };
        if let Some(other) = meant.iter().find(|it| it.group() != first.group()) {
            notes.note(format!(
                "{name} is taken to be the {} of {}; for the other one, write {}.{}",
                first.kind,
                first.api_version,
                other.plural,
                other.group()
            ));
        }
        Ok((*first).clone())
    }

    /// In the server's order of priority.
    async fn api_versions(&self) -> Result<Vec<String>> {
        let address = Address::at("apis");
        let reply = self.connection.send(Call::Read(Detail::Whole), &address);
        let list = reply.await.and_then(Reply::into_object);
        let list = list.map_err(|it| self.failure("list the API groups".into(), it))?;
        let versions = items(&list["groups"]).flat_map(|group| items(&group["versions"]));
        let named = versions.filter_map(|it| it["groupVersion"].as_str());
        Ok(["v1"].into_iter().chain(named).map(Into::into).collect())
    }

    fn unknown_kind(&self, name: &KindName, all: &[Resource], failures: &[Error]) -> Error {
        let spellings = all.iter().flat_map(|it| [&*it.kind, &*it.plural]);
        let near_miss = nearest(name.without_group(), spellings);
        let mut hints = Vec::from_iter(near_miss.map(|it| format!("; did you mean {it}?")));
        let unseen = |it: &Error| format!(" (it may be in a group that gave no answer: {it})");
        hints.extend(failures.first().map(unseen));
        let name = name.to_string();
        self.origin.error(UnknownKind { name, hints })
    }
}
