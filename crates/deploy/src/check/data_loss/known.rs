//! The objects in a check's files that bear on data loss.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_apiserver::storage::is_live;
use serde_json::Value;

use super::DataKind;
use crate::check::inputs::Inputs;
use crate::objects::{Identity, Object};

/// Objects from `--old`, `--new` and `--objects`. They stay packed until they are read.
pub(in crate::check) struct KnownObjects {
    old: SortedObjects,
    new: SortedObjects,
    others: SortedObjects,
    /// The positions in `new` of each namespace's objects.
    new_by_namespace: BTreeMap<String, Vec<usize>>,
}

/// Objects in the order of their identities.
struct SortedObjects(Vec<Object>);

impl SortedObjects {
    fn get(&self, identity: &Identity) -> Option<&Object> {
        let index = self
            .0
            .binary_search_by(|object| object.identity.cmp(identity));
        self.0.get(index.ok()?)
    }

    fn of_kind(&self, group: &str, kind: &str) -> &[Object] {
        fn key(object: &Object) -> (&str, &str) {
            (&object.identity.group, &object.identity.kind)
        }
        let start = self.0.partition_point(|object| key(object) < (group, kind));
        let end = self
            .0
            .partition_point(|object| key(object) <= (group, kind));
        &self.0[start..end]
    }
}

impl KnownObjects {
    /// Keeps what a check without a cluster reads: the objects that hold data, and those in the groups
    /// of the CRDs that may change.
    pub fn offline(inputs: &Inputs) -> Self {
        let crds = inputs.old.iter().filter(|old| old.identity.is_crd());
        let groups: BTreeSet<_> = crds
            .filter_map(|crd| Some(crd.identity.name.split_once('.')?.1))
            .collect();
        Self::new(inputs, |Identity { group, kind, .. }| {
            DataKind::of(group, kind).is_some() || groups.contains(group.as_str())
        })
    }

    /// Keeps all objects, since any of them may be in a Namespace that is deleted.
    pub fn live(inputs: &Inputs) -> Self {
        Self::new(inputs, |_| true)
    }

    fn new(inputs: &Inputs, is_needed: impl Fn(&Identity) -> bool) -> Self {
        let [old, new, others] = [&inputs.old, &inputs.new, &inputs.others].map(|objects| {
            let needed = objects.iter().filter(|object| is_needed(&object.identity));
            let mut needed: Vec<_> = needed.cloned().collect();
            needed.sort_by(|a, b| a.identity.cmp(&b.identity));
            SortedObjects(needed)
        });
        let mut new_by_namespace: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, object) in new.0.iter().enumerate() {
            let namespace = object.identity.namespace.clone();
            new_by_namespace.entry(namespace).or_default().push(index);
        }
        KnownObjects {
            old,
            new,
            others,
            new_by_namespace,
        }
    }

    /// The object as it was exported from a cluster if the files have that, or else its old manifest.
    pub(super) fn stored(&self, identity: &Identity) -> Option<Value> {
        let read = |objects: &SortedObjects| Some(objects.get(identity)?.unpacked().to_json());
        match read(&self.old) {
            Some(old) if is_live(&old) => Some(old),
            old => read(&self.others).filter(is_live).or(old),
        }
    }

    /// The object in `--new`.
    pub(super) fn incoming(&self, identity: &Identity) -> Option<&Object> {
        self.new.get(identity)
    }

    /// The object in `--old`, unless `--new` has it too.
    pub(super) fn removed(&self, identity: &Identity) -> Option<&Object> {
        let old = self.old.get(identity);
        old.filter(|_| self.incoming(identity).is_none())
    }

    /// The objects of a kind in all the files. One object may be there in several states.
    pub(super) fn of_kind(&self, group: &str, kind: &str) -> impl Iterator<Item = &Object> {
        let all = [&self.old, &self.new, &self.others];
        all.map(|objects| objects.of_kind(group, kind))
            .into_iter()
            .flatten()
    }

    /// The objects of a kind in `--new`.
    pub(super) fn incoming_of_kind(&self, group: &str, kind: &str) -> &[Object] {
        self.new.of_kind(group, kind)
    }

    /// The objects in `--new` that are in a namespace.
    pub(super) fn incoming_in(&self, namespace: &str) -> impl Iterator<Item = &Object> {
        let indexes = self.new_by_namespace.get(namespace).into_iter().flatten();
        indexes.map(|&index| &self.new.0[index])
    }
}
