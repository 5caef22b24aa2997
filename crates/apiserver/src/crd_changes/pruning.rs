//! Finds the fields of an object that the old CRD keeps and the new one prunes.
//!
//! The API server prunes an object when it reads it from etcd, by the schema of the version that it
//! is stored in, and again after each conversion. The next write makes the loss permanent.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_manifests::error::Origin;
use field_guard_policy::names::split_api_version;
use serde_json::Value;

use super::change::{Step, path_name};
use super::crd::Crd;
use crate::Schema;
use crate::json::ValueExt;
use crate::kinds::{Kind, kinds_of_crd};
use crate::storage::{is_live, prune};

/// An object as the old CRD has it stored.
pub(super) struct StoredObject {
    /// Its fields, without the defaults that a manifest would get.
    pub content: Value,
    /// The version of its `apiVersion`.
    version: String,
    /// The versions that clients are known to write it in.
    pub written_in: BTreeSet<String>,
    /// Whether `content` is what every version shows, since no webhook converts it.
    is_same_in_all_versions: bool,
    /// The old storage version.
    storage: String,
}

impl StoredObject {
    /// Whether the object is read or written in a version, and has the same fields there.
    pub fn is_used_in(&self, version: &str) -> bool {
        let is_used = version == self.storage || self.written_in.contains(version);
        version == self.version || (is_used && self.is_same_in_all_versions)
    }
}

/// How the old and the new CRD prune objects.
pub(super) struct Pruning<'a> {
    old: Crd<'a>,
    new: Crd<'a>,
    old_kinds: BTreeMap<String, Kind>,
    new_kinds: BTreeMap<String, Kind>,
}

impl<'a> Pruning<'a> {
    /// Returns `None` if either CRD is malformed.
    pub fn new(old: Crd<'a>, new: Crd<'a>) -> Option<Self> {
        Some(Pruning {
            old_kinds: kinds_by_version(&old)?,
            new_kinds: kinds_by_version(&new)?,
            old,
            new,
        })
    }

    /// What the old CRD keeps of a manifest or a live object.
    pub fn stored(&self, mut content: Value) -> StoredObject {
        let version_of = |object: &Value| {
            let (_, version) = split_api_version(object["apiVersion"].as_str()?);
            Some(version.to_owned())
        };
        let version = version_of(&content).unwrap_or_default();
        let managers = content.unset("metadata.managedFields").unwrap_or_default();
        let mut written_in: BTreeSet<_> =
            managers.as_items().iter().filter_map(version_of).collect();
        // A live object's own version is only the one that it was read in.
        if !is_live(&content) {
            written_in.insert(version.clone());
            if self
                .old
                .in_version(&version, "subresources.status")
                .is_object()
            {
                content.unset("status");
            }
        }
        let is_same_in_all_versions = !self.old.has_webhook();
        prune_as(&mut content, self.old_kinds.get(&version));
        if is_same_in_all_versions && version != self.old.storage {
            prune_as(&mut content, self.old_kinds.get(self.old.storage));
        }
        StoredObject {
            content,
            version,
            written_in,
            is_same_in_all_versions,
            storage: self.old.storage.to_owned(),
        }
    }

    /// Whether stored objects can lose what an old version kept and a new one prunes.
    pub fn can_lose_between(&self, (from, to): (&str, &str)) -> bool {
        let storage = self.old.storage;
        (from, to) == (storage, storage)
            || (!self.new.has_webhook()
                && (to == self.new.storage || (from == to && !self.old.has_webhook())))
    }

    /// The paths of the fields that an object loses, each with a new version that prunes it.
    pub fn dropped_fields(&self, object: &StoredObject) -> Vec<(String, String)> {
        let mut dropped = Vec::new();
        let storage = self.old.storage;
        // Only the webhook knows what such an object looks like in etcd.
        if !object.is_used_in(storage) {
            return dropped;
        }
        let mut pairs = BTreeSet::from([(storage, storage)]);
        if !self.new.has_webhook() {
            pairs.insert((storage, self.new.storage));
            let used = object.written_in.iter().chain([&object.version]);
            let used = used.filter(|version| object.is_used_in(version));
            let served =
                used.filter(|version| self.old.serves(version) && self.new.serves(version));
            pairs.extend(served.map(|version| (version.as_str(), version.as_str())));
        }
        for (from, to) in pairs {
            let old_kind = self.old_kinds.get(from);
            let mut before = object.content.clone();
            if from != storage {
                prune_as(&mut before, old_kind);
            }
            let mut after = before.clone();
            prune_as(&mut after, self.new_kinds.get(to));
            let schema = old_kind.map(Kind::schema);
            let mut paths = BTreeSet::new();
            find_missing(&before, &after, schema, &mut Vec::new(), &mut paths);
            dropped.extend(paths.into_iter().map(|path| (path, to.to_owned())));
        }
        dropped
    }
}

fn kinds_by_version(crd: &Crd) -> Option<BTreeMap<String, Kind>> {
    let kinds = kinds_of_crd(crd.json, &Origin::of("the CRD")).ok()?;
    let named = |kind: Kind| (kind.version.clone(), kind);
    Some(kinds.into_iter().map(named).collect())
}

/// Prunes an object by a version's schema, if the CRD has that version.
fn prune_as(object: &mut Value, kind: Option<&Kind>) {
    if let Some(custom) = kind.and_then(Kind::custom) {
        prune(object, custom);
    }
}

/// Adds the paths of the values that are in `before` and not in `after`. A null is no loss.
fn find_missing<'v>(
    before: &'v Value,
    after: &Value,
    schema: Option<Schema>,
    steps: &mut Vec<Step<'v>>,
    missing: &mut BTreeSet<String>,
) {
    for (key, value) in before.members().filter(|(_, value)| !value.is_null()) {
        let Some(kept) = after.get(key) else {
            steps.push(Step::Field(key));
            missing.insert(path_name(steps));
            steps.pop();
            continue;
        };
        let is_map = schema.is_some_and(|schema| schema.additional_properties().is_some());
        steps.push(if is_map { Step::Any } else { Step::Field(key) });
        let child = schema.and_then(|schema| schema.child(key));
        find_missing(value, kept, child, steps, missing);
        steps.pop();
    }
    for (item, kept) in before.as_items().iter().zip(after.as_items()) {
        steps.push(Step::Any);
        find_missing(item, kept, schema.and_then(Schema::items), steps, missing);
        steps.pop();
    }
}
