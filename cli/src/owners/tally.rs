//! Sums up the owned paths of many objects, by kind, manager and path. The sums are the JSON output.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_analysis::owned_paths::{OwnedPath, Owner};
use field_guard_apiserver::ManagedFields;
use field_guard_apiserver::discovery::Resource;
use field_guard_manifests::error::{Origin, Result};
use field_guard_policy::path::Path;
use serde::Serialize;
use serde_json::Value;

/// The owners of all objects of one kind.
#[derive(Serialize)]
pub struct KindSummary {
    /// The API group.
    pub group: String,
    /// The name of the kind.
    pub kind: String,
    /// How many objects were read.
    pub objects: usize,
    /// The object's name, such as `shop/web`, if there is only one.
    pub object: Option<String>,
    /// The managers, sorted by name.
    pub managers: Vec<ManagerSummary>,
}

/// What one manager owns through one operation on one subresource.
#[derive(Serialize)]
pub struct ManagerSummary {
    /// The name of the field manager.
    pub manager: String,
    /// `Apply` or `Update`.
    pub operation: String,
    /// The subresource that it wrote, if any.
    pub subresource: Option<String>,
    /// In how many objects it owns something.
    pub objects: usize,
    /// The paths that it owns, sorted.
    pub fields: Vec<FieldSummary>,
    /// Whether the name is one that the API server uses for writers that it does not know.
    #[serde(skip)]
    pub is_placeholder: bool,
}

/// One path that a manager owns.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FieldSummary {
    /// The path, in the syntax of the settings.
    pub path: String,
    /// The other managers that own all of it too.
    pub shared_with: BTreeSet<String>,
    /// Whether the path also selects other managers' fields.
    pub partly: bool,
    /// In how many objects the manager owns it.
    pub objects: usize,
}

/// The owners of the objects that have been read so far.
#[derive(Default)]
pub struct Tally {
    /// By group and kind.
    kinds: BTreeMap<(String, String), KindTally>,
    /// How many objects have no `managedFields`.
    pub without_owners: usize,
}

/// The owners of the objects of one kind.
#[derive(Default)]
struct KindTally {
    objects: usize,
    last_name: String,
    owners: BTreeMap<Owner, OwnerTally>,
}

/// What one owner has in the objects of one kind.
#[derive(Default)]
struct OwnerTally {
    objects: ObjectCount,
    patterns: BTreeMap<PathPattern, PathTally>,
}

/// Owned paths that differ only in their list keys.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PathPattern {
    /// The path with `*` for its list keys, unless that would select others' fields.
    path: Path,
    shared_with: BTreeSet<String>,
    is_partial: bool,
}

/// The paths that were seen for one pattern.
#[derive(Default)]
struct PathTally {
    objects: ObjectCount,
    paths: BTreeSet<Path>,
}

/// Counts each object once, given that the objects come one after the other.
#[derive(Default)]
struct ObjectCount {
    total: usize,
    last: Option<usize>,
}

impl ObjectCount {
    fn add(&mut self, object: usize) {
        self.total += usize::from(self.last.replace(object) != Some(object));
    }
}

impl Tally {
    /// Whether no object has been added.
    pub fn is_empty(&self) -> bool {
        self.kinds.is_empty()
    }

    /// Adds the object with this metadata. Fails if its `managedFields` are malformed.
    pub fn add(&mut self, resource: &Resource, metadata: &Value, origin: &Origin) -> Result<()> {
        let managed_fields = ManagedFields::parse(&metadata["managedFields"])
            .map_err(|cause| origin.error(cause))?;
        self.without_owners += usize::from(managed_fields.entries().is_empty());

        let key = (resource.group().to_owned(), resource.kind.clone());
        let kind = self.kinds.entry(key).or_default();
        kind.objects += 1;
        let names = ["namespace", "name"].into_iter();
        let names: Vec<_> = names.filter_map(|key| metadata[key].as_str()).collect();
        kind.last_name = names.join("/");

        let is_secret = resource.group().is_empty() && resource.kind == "Secret";
        for owned in OwnedPath::all_in(&managed_fields, is_secret) {
            let owner = kind.owners.entry(owned.owner).or_default();
            owner.objects.add(kind.objects);
            let pattern = PathPattern {
                path: owned.with_any_keys.unwrap_or_else(|| owned.path.clone()),
                shared_with: owned.shared_with,
                is_partial: owned.is_partial,
            };
            let seen = owner.patterns.entry(pattern).or_default();
            seen.objects.add(kind.objects);
            seen.paths.insert(owned.path);
        }
        Ok(())
    }

    /// The sums, sorted by group and kind.
    pub fn into_summaries(self) -> Vec<KindSummary> {
        let summary = |((group, kind), tally): ((String, String), KindTally)| KindSummary {
            group,
            kind,
            objects: tally.objects,
            object: (tally.objects == 1).then_some(tally.last_name),
            managers: tally
                .owners
                .into_iter()
                .map(|(owner, tally)| tally.into_summary(owner))
                .collect(),
        };
        self.kinds.into_iter().map(summary).collect()
    }
}

impl OwnerTally {
    /// The sums, with the paths of each pattern either listed or replaced by the pattern.
    fn into_summary(self, owner: Owner) -> ManagerSummary {
        let mut counts: BTreeMap<_, usize> = BTreeMap::new();
        for (pattern, PathTally { objects, mut paths }) in self.patterns {
            // A star helps only where it replaces several keys, in several objects.
            if paths.len() > 1 && objects.total > 1 {
                paths = BTreeSet::from([pattern.path]);
            }
            for path in paths {
                let key = (
                    path.to_string(),
                    pattern.shared_with.clone(),
                    pattern.is_partial,
                );
                *counts.entry(key).or_default() += objects.total;
            }
        }
        let field = |((path, shared_with, partly), objects)| FieldSummary {
            path,
            shared_with,
            partly,
            objects,
        };
        ManagerSummary {
            is_placeholder: owner.is_placeholder(),
            manager: owner.manager,
            operation: owner.operation,
            subresource: Some(owner.subresource).filter(|name| !name.is_empty()),
            objects: self.objects.total,
            fields: counts.into_iter().map(field).collect(),
        }
    }
}
