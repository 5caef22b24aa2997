//! The set of kinds that a run knows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::PathBuf;
use std::rc::Rc;

use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input;
use field_guard_policy::glob::Glob;
use field_guard_policy::settings::Rule;
use kube_core::Version;
use serde_json::Value;

use super::crd::PackedCrd;
use super::index::KindIndex;
use super::kind::Kind;
use super::plural::Plural;
use super::{builtin, crd};

/// The error for a `--crd` path that holds none.
#[derive(Debug, thiserror::Error)]
#[error("no CustomResourceDefinition found")]
struct NoCrd;

/// The known kinds: the built-in ones, and those of the CRDs that were given.
#[derive(Default)]
pub struct Catalog {
    /// What [`Catalog::all`] lists, with the built-in kinds first.
    kinds: Vec<Rc<Kind>>,
    /// All kinds, even in a [narrowed](Catalog::narrowed_to) catalog.
    index: Rc<KindIndex>,
}

impl Catalog {
    /// The built-in kinds.
    pub fn built_in() -> Catalog {
        let mut catalog = Catalog::default();
        catalog.add(builtin::all());
        catalog
    }

    /// The built-in kinds, and those of the CRDs in these files and folders.
    pub fn load(crd_paths: &[PathBuf]) -> Result<Catalog> {
        Catalog::load_and_visit(crd_paths, drop)
    }

    /// Like [`Catalog::load`], but also hands over each CRD. A pipe could not be read a second time.
    pub fn load_and_visit(
        crd_paths: &[PathBuf],
        mut visit: impl FnMut(PackedCrd),
    ) -> Result<Catalog> {
        let mut catalog = Catalog::built_in();
        for path in crd_paths {
            let mut has_crd = false;
            input::read_packed(path, crd::SCHEMA_KEY, |document| {
                if document.text("kind") == Some("CustomResourceDefinition") {
                    has_crd = true;
                    catalog.add(crd::from_document(&document)?);
                    visit(PackedCrd(document));
                }
                Ok(())
            })?;
            if !has_crd {
                return Err(input::origin(path).error(NoCrd));
            }
        }
        Ok(catalog)
    }

    /// Adds a CRD's kind, unless an earlier source has defined it.
    pub fn add_unless_known(&mut self, crd: &Value, origin: &Origin) -> Result<()> {
        let mut kinds = crd::from_json(crd, origin)?;
        kinds.retain(|kind| self.find(&kind.group, &kind.name).is_none());
        self.add(kinds);
        Ok(())
    }

    /// Replaces the known versions of some CRDs' kinds, as installing those CRDs would. A CRD that
    /// cannot be read is skipped, since the API server would not install it.
    pub fn install(&mut self, crds: impl IntoIterator<Item = (Value, Origin)>) {
        let read = |(crd, origin)| crd::from_json(&crd, &origin).ok();
        let mut added: Vec<Kind> = crds.into_iter().filter_map(read).flatten().collect();
        added.retain(|kind| {
            !self
                .find(&kind.group, &kind.name)
                .is_some_and(Kind::is_built_in)
        });
        if added.is_empty() {
            return;
        }
        let names: BTreeSet<_> = added.iter().map(|kind| (&kind.group, &kind.name)).collect();
        let mut kept = mem::take(self).kinds;
        kept.retain(|kind| !names.contains(&(&kind.group, &kind.name)));
        self.add(kept);
        self.add(added);
    }

    fn add(&mut self, kinds: Vec<impl Into<Rc<Kind>>>) {
        for kind in kinds.into_iter().map(Into::into) {
            Rc::make_mut(&mut self.index).add(Rc::clone(&kind));
            self.kinds.push(kind);
        }
    }

    /// A catalog that lists only the built-in kinds and the custom kinds that a rule names.
    ///
    /// Iterating over it does not slow down with the number of CRDs. Lookups by name still find
    /// every kind.
    pub fn narrowed_to(&self, rule: &Rule) -> Catalog {
        let names = rule.scaled_resources().into_iter().chain([&rule.kinds]);
        let names: Vec<Glob> = names.flat_map(|globs| globs.iter()).cloned().collect();
        let named = self.index.matching(&rule.api_groups, &names).into_iter();
        let built_in = self.kinds.iter().take_while(|kind| kind.is_built_in());
        let custom = named.filter(|kind| !kind.is_built_in());
        Catalog {
            kinds: built_in.chain(custom).cloned().collect(),
            index: Rc::clone(&self.index),
        }
    }

    /// A catalog for each custom kind, sorted by group and name.
    pub fn into_custom_kinds(self) -> impl Iterator<Item = Catalog> {
        let mut catalogs: BTreeMap<_, Catalog> = BTreeMap::new();
        for kind in self.kinds.into_iter().filter(|kind| !kind.is_built_in()) {
            let name = (kind.group.clone(), kind.name.clone());
            catalogs.entry(name).or_default().add(vec![kind]);
        }
        catalogs.into_values()
    }

    /// Every version of every kind, with the built-in kinds first.
    pub fn all(&self) -> impl Iterator<Item = &Kind> {
        self.kinds.iter().map(Rc::as_ref)
    }

    /// Every version of the kinds in these groups whose name or plural matches.
    pub fn matching(&self, groups: &[Glob], names: &[Glob]) -> Vec<&Kind> {
        let matching = self.index.matching(groups, names).into_iter();
        matching.map(Rc::as_ref).collect()
    }

    /// Every version of one kind.
    pub fn versions(&self, group: &str, name: &str) -> Vec<&Kind> {
        let mut versions = self.matching(&[Glob::literal_of(group)], &[Glob::literal_of(name)]);
        versions.retain(|kind| kind.name == name);
        versions
    }

    /// Any one version of a kind.
    pub fn find(&self, group: &str, name: &str) -> Option<&Kind> {
        self.versions(group, name).first().copied()
    }

    /// A given version of a kind.
    pub fn version(&self, group: &str, version: &str, name: &str) -> Option<&Kind> {
        let mut versions = self.versions(group, name).into_iter();
        versions.find(|kind| kind.version == version)
    }

    /// The wanted versions, grouped by kind.
    ///
    /// Each group starts with the version that is likeliest to have every stored field: the storage
    /// version, and then the others by Kubernetes' version priority.
    pub fn versions_by_kind(&self, is_wanted: impl Fn(&Kind) -> bool) -> Vec<Vec<&Kind>> {
        let mut kinds: BTreeMap<_, Vec<&Kind>> = BTreeMap::new();
        for kind in self.all().filter(|kind| is_wanted(kind)) {
            let versions = kinds.entry((&kind.group, &kind.name)).or_default();
            if versions.iter().all(|known| known.version != kind.version) {
                versions.push(kind);
            }
        }
        for versions in kinds.values_mut() {
            versions.sort_by_key(|kind| Reverse((kind.is_storage_version, priority(kind))));
        }
        kinds.into_values().collect()
    }

    /// The versions of one kind that have a subresource, in the order in which the API server tries
    /// to convert to them. For a CRD that is its own order. `None` if no kind is wanted.
    pub fn conversion_order(
        &self,
        is_wanted: impl Fn(&Kind) -> bool,
        subresource: &str,
    ) -> Option<Vec<&str>> {
        let mut versions: Vec<&Kind> = self.all().filter(|kind| is_wanted(kind)).collect();
        if versions.first()?.is_built_in() {
            versions.sort_by_key(|kind| Reverse(priority(kind)));
        }
        versions.retain(|kind| kind.has_subresource(subresource));
        Some(versions.iter().map(|kind| kind.version.as_str()).collect())
    }

    /// The versions that a rule selects.
    pub fn selected_by(&self, rule: &Rule) -> Vec<&Kind> {
        let is_selected = |kind: &&Kind| rule.selects_kind(&kind.group, &kind.version, &kind.name);
        self.all().filter(is_selected).collect()
    }

    /// Whether any known kind is in this API group.
    pub fn has_group(&self, group: &str) -> bool {
        self.index.has_group(group)
    }

    /// Whether a built-in kind is in this API group.
    pub fn is_built_in_group(&self, group: &str) -> bool {
        let mut built_in = self.all().take_while(|kind| kind.is_built_in());
        built_in.any(|kind| kind.group == group)
    }

    /// The resource name of a kind, which is guessed if the kind is not known.
    pub fn plural(&self, group: &str, name: &str) -> Plural {
        match self.find(group, name) {
            Some(kind) => Plural::known(&kind.plural),
            None => Plural::guess(name),
        }
    }
}

/// The rank of a version in Kubernetes' order, in which stable beats beta, and beta beats alpha.
fn priority(kind: &Kind) -> impl Ord + use<> {
    Version::parse(&kind.version).priority()
}
