//! What is known about kinds: plurals, scopes, subresources and schemas.

pub mod builtin;
mod crd;
mod index;
mod schema;
mod shape;
pub mod side_doors;
pub mod structural;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::LazyLock;

use field_guard_policy::glob::Glob;
use field_guard_policy::path::Path;
use field_guard_policy::settings::Rule;
use kube_core::Version;
use serde_json::Value;

pub use crd::Custom;
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input;
use index::Index;
pub use schema::Schema;
pub use shape::*;

#[derive(Debug, thiserror::Error)]
#[error("no CustomResourceDefinition found")]
struct NoCrd;

/// One version of one kind.
pub struct Kind {
    pub group: String,
    pub version: String,
    pub name: String,
    pub plural: String,
    pub is_namespaced: bool,
    /// What its `scale` subresource changes, if it has one.
    pub replicas_path: Option<Path>,
    /// Whether clients can write it. The API server converts to a version that is not served, too.
    pub is_served: bool,
    /// Whether it is a CRD's storage version.
    is_stored: bool,
    definition: Definition,
}

enum Definition {
    BuiltIn(LazyLock<Value>),
    Custom(Custom),
}

impl Kind {
    pub fn is_built_in(&self) -> bool {
        matches!(self.definition, Definition::BuiltIn(_))
    }

    /// Most clusters do not serve the alpha and beta versions of built-in kinds.
    pub fn is_surely_served(&self) -> bool {
        let is_stable = matches!(Version::parse(&self.version), Version::Stable(_));
        self.is_served && (is_stable || !self.is_built_in())
    }

    /// Any but `status` and `scale` is in all versions of its kind, and so is `""`, the resource itself.
    pub fn has_subresource(&self, subresource: &str) -> bool {
        match (subresource, &self.definition) {
            ("status", Definition::BuiltIn(schema)) => schema["properties"].get("status").is_some(),
            ("status", Definition::Custom(custom)) => custom.has_status,
            ("scale", _) => self.replicas_path.is_some(),
            _ => true,
        }
    }

    pub fn schema(&self) -> Schema<'_> {
        match &self.definition {
            Definition::BuiltIn(schema) => Schema::of_object(schema),
            Definition::Custom(custom) => Schema::of_object(custom.schema()),
        }
    }

    /// What the CRD of a custom kind says of this version.
    pub fn custom(&self) -> Option<&Custom> {
        match &self.definition {
            Definition::BuiltIn(_) => None,
            Definition::Custom(custom) => Some(custom),
        }
    }

    /// A custom kind's `openAPIV3Schema`, as its CRD has it.
    pub fn custom_schema(&self) -> Option<&Value> {
        self.custom().map(Custom::schema)
    }

    /// What is left of an object in this version, if no webhook carries the other fields over.
    pub fn pruning_schema(&self) -> Option<Schema<'_>> {
        let custom = self.custom()?;
        let is_only_pruned = !custom.is_converted_by_webhook && !custom.keeps_unknown_fields;
        is_only_pruned.then(|| self.schema().pruning())
    }
}

#[derive(Default)]
pub struct Catalog {
    /// What [`Catalog::all`] lists, with the built-in kinds first.
    kinds: Vec<Rc<Kind>>,
    /// All kinds, even in a [narrowed](Catalog::narrowed_to) catalog.
    index: Rc<Index>,
}

impl Catalog {
    /// The built-in kinds, and those of the CRDs under these paths.
    pub fn load(crd_paths: &[PathBuf]) -> Result<Catalog> {
        let mut catalog = Catalog::default();
        catalog.add(builtin::all());
        for path in crd_paths {
            let mut has_crd = false;
            input::read_packed(path, crd::SCHEMA_KEY, |document| {
                if document.text("kind") == Some("CustomResourceDefinition") {
                    has_crd = true;
                    catalog.add(crd::kinds(&document)?);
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
        let mut kinds = crd::kinds_in(crd, origin)?;
        kinds.retain(|it| self.find(&it.group, &it.name).is_none());
        self.add(kinds);
        Ok(())
    }

    fn add(&mut self, kinds: Vec<impl Into<Rc<Kind>>>) {
        for kind in kinds {
            let kind = kind.into();
            Rc::make_mut(&mut self.index).add(Rc::clone(&kind));
            self.kinds.push(kind);
        }
    }

    /// A catalog that lists only the built-in kinds and the custom kinds that a rule names, so that
    /// going through it does not take longer for each CRD. Look-ups by name still find every kind.
    pub fn narrowed_to(&self, rule: &Rule) -> Catalog {
        let names = rule.scaled_resources().into_iter().chain([rule.kinds()]);
        let names: Vec<Glob> = names.flat_map(|globs| globs.iter()).cloned().collect();
        let named = self.index.matching(rule.groups(), &names).into_iter();
        let built_in = self.kinds.iter().take_while(|kind| kind.is_built_in());
        let custom = named.filter(|kind| !kind.is_built_in());
        Catalog {
            kinds: built_in.chain(custom).cloned().collect(),
            index: Rc::clone(&self.index),
        }
    }

    /// A catalog for each custom kind, in the order of their groups and names.
    pub fn into_custom_kinds(self) -> impl Iterator<Item = Catalog> {
        let mut catalogs: BTreeMap<_, Catalog> = BTreeMap::new();
        for kind in self.kinds.into_iter().filter(|it| !it.is_built_in()) {
            let name = (kind.group.clone(), kind.name.clone());
            catalogs.entry(name).or_default().add(vec![kind]);
        }
        catalogs.into_values()
    }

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
        let mut versions = self.matching(&[Glob::exactly(group)], &[Glob::exactly(name)]);
        versions.retain(|kind| kind.name == name);
        versions
    }

    /// Any one version of a kind.
    pub fn find(&self, group: &str, name: &str) -> Option<&Kind> {
        self.versions(group, name).first().copied()
    }

    pub fn version(&self, group: &str, version: &str, name: &str) -> Option<&Kind> {
        (self.versions(group, name).into_iter()).find(|kind| kind.version == version)
    }

    /// The versions of each kind that passes a test. The first of each is the one that is likeliest
    /// to hold all that is stored: the storage version, and then in Kubernetes' order of maturity.
    pub fn versions_by_kind(&self, is_wanted: impl Fn(&Kind) -> bool) -> Vec<Vec<&Kind>> {
        let mut kinds: BTreeMap<_, Vec<&Kind>> = BTreeMap::new();
        for kind in self.all().filter(|it| is_wanted(it)) {
            let versions = kinds.entry((&kind.group, &kind.name)).or_default();
            if versions.iter().all(|it| it.version != kind.version) {
                versions.push(kind);
            }
        }
        for versions in kinds.values_mut() {
            versions
                .sort_by_key(|it| Reverse((it.is_stored, Version::parse(&it.version).priority())));
        }
        kinds.into_values().collect()
    }

    /// The versions of one kind that have a subresource, in the order in which the API server tries
    /// to convert to them: a CRD's own order. `None` if no kind passes the test.
    pub fn conversion_order(
        &self,
        is_it: impl Fn(&Kind) -> bool,
        subresource: &str,
    ) -> Option<Vec<&str>> {
        let mut versions: Vec<&Kind> = self.all().filter(|it| is_it(it)).collect();
        if versions.first()?.is_built_in() {
            versions.sort_by_key(|it| Reverse(Version::parse(&it.version).priority()));
        }
        versions.retain(|it| it.has_subresource(subresource));
        Some(versions.iter().map(|it| it.version.as_str()).collect())
    }

    pub fn selected_by(&self, rule: &Rule) -> Vec<&Kind> {
        let is_selected = |it: &&Kind| rule.selects_kind(&it.group, &it.version, &it.name);
        self.all().filter(is_selected).collect()
    }

    pub fn has_group(&self, group: &str) -> bool {
        self.index.has_group(group)
    }

    pub fn is_built_in_group(&self, group: &str) -> bool {
        // The built-in kinds come first.
        let mut built_in = self.all().take_while(|it| it.is_built_in());
        built_in.any(|it| it.group == group)
    }

    pub fn plural(&self, group: &str, name: &str) -> Plural {
        match self.find(group, name) {
            Some(kind) => Plural::known(&kind.plural),
            None => Plural::guess(name),
        }
    }
}

/// A kind's resource name.
#[derive(Clone)]
pub struct Plural {
    pub text: String,
    /// The kind in lower case, where the plural is only a guess.
    guessed_from: Option<String>,
}

impl Plural {
    pub fn known(text: &str) -> Plural {
        Plural {
            text: text.to_owned(),
            guessed_from: None,
        }
    }

    pub fn guess(kind: &str) -> Plural {
        let singular = kind.to_lowercase();
        let text = match singular.strip_suffix('y') {
            Some(stem) if !stem.ends_with(['a', 'e', 'i', 'o', 'u']) => format!("{stem}ies"),
            _ if ["s", "x", "z", "ch", "sh"]
                .iter()
                .any(|it| singular.ends_with(it)) =>
            {
                format!("{singular}es")
            }
            _ => format!("{singular}s"),
        };
        Plural {
            text,
            guessed_from: Some(singular),
        }
    }

    pub fn is_guess(&self) -> bool {
        self.guessed_from.is_some()
    }

    /// A guess also fits the irregular forms that the real plural might have.
    pub fn may_be(&self, resource: &str) -> bool {
        resource == self.text || self.irregular_forms().any(|form| form == resource)
    }

    /// Every name that the resource may have, with the likeliest first.
    pub fn forms(&self) -> Vec<String> {
        let regular = std::iter::once(self.text.clone());
        regular.chain(self.irregular_forms()).collect()
    }

    fn irregular_forms(&self) -> impl Iterator<Item = String> {
        const IRREGULAR: [(&str, &str); 6] = [
            ("s", "s"),
            ("ex", "ices"),
            ("ix", "ices"),
            ("is", "es"),
            ("us", "i"),
            ("um", "a"),
        ];
        IRREGULAR.into_iter().filter_map(|(one, many)| {
            let stem = self.guessed_from.as_ref()?.strip_suffix(one)?;
            Some(format!("{stem}{many}"))
        })
    }
}
