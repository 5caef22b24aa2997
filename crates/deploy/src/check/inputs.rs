//! Loads the objects of a check.

use std::path::PathBuf;

use field_guard_apiserver::kinds::Catalog;
use field_guard_apiserver::server::InputHints;
use field_guard_manifests::error::{Errors, Result};
use field_guard_manifests::input;
use field_guard_manifests::notes::Notes;

use super::kind_names;
use super::options::DeploymentCheck;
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
    /// The built-in kinds, and those of the given CRDs.
    pub catalog: Catalog,
    /// The objects before the change.
    pub old: Vec<Object>,
    /// The objects after the change.
    pub new: Vec<Object>,
    /// The objects that are only there to be looked up.
    pub others: Vec<Object>,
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
        let catalog = Catalog::load(&files.crds)?;
        let mut loader = Loader {
            catalog: &catalog,
            namespace: files.namespace.as_deref().or(default_namespace),
            notes,
        };
        let mut errors = Errors::default();
        let mut load = |paths: &[PathBuf]| {
            let loaded = loader.load(paths, &files.excludes);
            errors.ok_or_collect(loaded).unwrap_or_default()
        };
        let mut old = load(files.old.as_slice());
        let mut new = load(files.new.as_slice());
        let mut others = load(&files.objects);
        let all = old.iter().chain(&new).chain(&others);
        errors.ok_or_collect(kind_names::check(all, &check.policies, &catalog, notes));
        errors.into_result()?;

        if new.is_empty() && !files.allow_empty {
            if let Some(path) = files.new.as_ref().or(files.old.as_ref())
                && old.is_empty()
            {
                return Err(input::origin(path).error(EmptyInput::Both));
            }
            if let Some(path) = &files.new {
                return Err(input::origin(path).error(EmptyInput::New));
            }
        }
        objects::infer_namespaces(old.iter_mut().chain(&mut new).chain(&mut others));
        Ok(Inputs {
            catalog,
            old,
            new,
            others,
        })
    }

    /// The objects that lookups find offline. A Namespace that the change deletes is among them,
    /// since it exists until everything in it is gone.
    pub fn inventory(&self) -> Inventory {
        let is_namespace = |object: &Object| object.identity.is_namespace();
        let old_namespaces = self.old.iter().filter(|object| is_namespace(object));
        let objects = old_namespaces.chain(&self.others).chain(&self.new);
        let mut inventory = Inventory::new(objects, InputHints::FLAGS);
        inventory.has_only_deployed_namespaces = !self.others.iter().any(is_namespace);
        inventory
    }
}
