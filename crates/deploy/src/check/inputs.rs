//! Loads the objects of a check.

use std::collections::{BTreeMap, BTreeSet};
use std::{mem, slice};

use field_guard_apiserver::kinds::{Catalog, PackedCrd};
use field_guard_apiserver::server::InputHints;
use field_guard_manifests::error::{Errors, Result};
use field_guard_manifests::notes::Notes;

use super::options::{DeploymentCheck, Manifests};
use super::{crds, kind_names};
use crate::objects::{self, Inventory, Loader, Object};

/// An input with no objects. That is an error because a shell hides a failure inside `<(…)`, and
/// leaves an empty file.
#[derive(Debug, thiserror::Error)]
enum EmptyInput {
    #[error(
        "neither --old nor --new has an object, perhaps because rendering failed or every file was skipped; if that is intended, use --allow-empty"
    )]
    Both,
    #[error(
        "--new has no object, perhaps because rendering failed or every file was skipped; to delete everything in --old, use --allow-empty"
    )]
    New,
}

/// The kinds and objects in the files of a check.
pub(super) struct Inputs {
    /// The built-in kinds, and those of all CRDs in the files. If several define a kind, the one that
    /// is installed before the change counts.
    pub catalog: Catalog,
    /// The groups and kinds that `--crd` and `--objects` define.
    pub given_kinds: BTreeSet<(String, String)>,
    /// The objects before the change.
    pub old: Vec<Object>,
    /// The objects after the change.
    pub new: Vec<Object>,
    /// The objects that are only there to be looked up.
    pub others: Vec<Object>,
    /// Whether `--objects` was given, even if it has no object.
    has_objects_flag: bool,
    /// The CRDs in `--crd`, by name.
    installed_crds: BTreeMap<String, PackedCrd>,
}

impl Inputs {
    /// Loads all CRDs and objects. An error lists every bad file. `default_namespace` applies unless
    /// the check has a namespace.
    pub fn load(
        check: &DeploymentCheck,
        default_namespace: Option<&str>,
        notes: &mut Notes,
    ) -> Result<Inputs> {
        let files = &check.files;
        let mut installed_crds = BTreeMap::new();
        let mut catalog = Catalog::load_and_visit(&files.crds, |crd| {
            if let Some(name) = crd.name() {
                installed_crds.entry(name).or_insert(crd);
            }
        })?;
        let namespace = files.namespace.as_deref().or(default_namespace);
        let mut loader = Loader {
            catalog: &catalog,
            namespace,
            notes,
        };
        let mut errors = Errors::default();
        let [mut old, mut new] = [&files.old, &files.new].map(|manifests| {
            let loaded = match manifests {
                Some(Manifests::Path(path)) => loader.load(slice::from_ref(path), &files.excludes),
                Some(named @ Manifests::Text { text, .. }) => {
                    loader.load_text(text, &named.origin())
                }
                None => Ok(Vec::new()),
            };
            errors.ok_or_collect(loaded).unwrap_or_default()
        });
        let others = loader.load(&files.objects, &files.excludes);
        let mut others = errors.ok_or_collect(others).unwrap_or_default();

        crds::add_unknown(&mut catalog, others.iter());
        let given = catalog.all().filter(|kind| !kind.is_built_in());
        let given_kinds = given
            .map(|kind| (kind.group.clone(), kind.name.clone()))
            .collect();
        crds::add_unknown(&mut catalog, old.iter().chain(&new));
        let all = old.iter().chain(&new).chain(&others);
        errors.ok_or_collect(kind_names::check(all, &check.policies, &catalog, notes));
        errors.into_result()?;

        if new.is_empty() && !files.allow_empty {
            if let Some(manifests) = files.new.as_ref().or(files.old.as_ref())
                && old.is_empty()
            {
                return Err(manifests.origin().error(EmptyInput::Both));
            }
            if let Some(manifests) = &files.new {
                return Err(manifests.origin().error(EmptyInput::New));
            }
        }
        for object in old.iter_mut().chain(&mut new).chain(&mut others) {
            objects::apply_scope(&mut object.identity, &catalog, namespace);
        }
        objects::infer_namespaces(old.iter_mut().chain(&mut new).chain(&mut others));
        Ok(Inputs {
            catalog,
            given_kinds,
            old,
            new,
            others,
            has_objects_flag: !files.objects.is_empty(),
            installed_crds,
        })
    }

    /// Takes each CRD in `--objects` as an old object, if `--new` has it and `--old` does not.
    pub fn pair_crds_from_objects_flag(&mut self) {
        fn crds(objects: &[Object]) -> impl Iterator<Item = &Object> {
            objects.iter().filter(|object| object.identity.is_crd())
        }
        let mut unpaired: BTreeSet<_> = crds(&self.new).map(|crd| &crd.identity).collect();
        for old in crds(&self.old) {
            unpaired.remove(&old.identity);
        }
        let given = crds(&self.others).filter(|crd| unpaired.remove(&crd.identity));
        self.old.extend(given.cloned());
    }

    /// Takes each CRD in `--crd` as an old object, if `--new` changes it and `--old` does not have
    /// it. One that is unchanged says nothing about the past, since it is often the very same file.
    pub fn pair_crds_from_crd_flag(&mut self) -> Result<()> {
        let mut installed = mem::take(&mut self.installed_crds);
        for old in self.old.iter().filter(|old| old.identity.is_crd()) {
            installed.remove(&old.identity.name);
        }
        let mut loader = Loader {
            catalog: &self.catalog,
            namespace: None,
            notes: &mut Notes::default(),
        };
        for new in self.new.iter().filter(|new| new.identity.is_crd()) {
            let Some(crd) = installed.remove(&new.identity.name) else {
                continue;
            };
            let old = crd.to_json();
            if old["spec"] != new.unpacked().to_json()["spec"] {
                self.old
                    .extend(loader.load_text(&old.to_string(), crd.origin())?);
            }
        }
        Ok(())
    }

    /// The objects that lookups find offline. A Namespace that the change deletes is among them,
    /// since it exists until everything in it is gone.
    pub fn inventory(&self) -> Inventory {
        let is_namespace = |object: &Object| object.identity.is_namespace();
        let old_namespaces = self.old.iter().filter(|object| is_namespace(object));
        let objects = old_namespaces.chain(&self.others).chain(&self.new);
        let mut inventory = Inventory::new(objects, InputHints::FLAGS);
        inventory.has_only_deployed_namespaces = !self.others.iter().any(is_namespace);
        inventory.assumes_lists_are_complete = self.has_objects_flag;
        let kept: BTreeSet<_> = self.new.iter().map(|object| &object.identity).collect();
        inventory.add_deleted(self.old.iter().filter(|old| !kept.contains(&old.identity)));
        inventory
    }
}
