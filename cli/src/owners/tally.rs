//! Sums up the holdings of many objects, by kind, manager and path. Its results are the JSON output.

use std::collections::{BTreeMap, BTreeSet};

use field_guard_analysis::questions::{Holding, Owner};
use field_guard_policy::path::Path;
use serde::Serialize;
use serde_json::Value;

use field_guard_client::cluster::Resource;
use field_guard_manifests::error::{Origin, Result};

#[derive(Serialize)]
pub struct OwnersOfKind {
    pub group: String,
    pub kind: String,
    pub objects: usize,
    /// Such as `shop/web`, if there is only one.
    pub object: Option<String>,
    pub managers: Vec<Manager>,
}

#[derive(Serialize)]
pub struct Manager {
    pub manager: String,
    pub operation: String,
    pub subresource: Option<String>,
    pub objects: usize,
    pub fields: Vec<Field>,
    #[serde(skip)]
    pub is_nobody: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    pub path: String,
    pub shared_with: BTreeSet<String>,
    pub partly: bool,
    pub objects: usize,
}

#[derive(Default)]
pub struct Tally {
    /// By group and kind.
    kinds: BTreeMap<(String, String), KindTally>,
    /// How many objects have no `managedFields`.
    pub without_owners: usize,
}

#[derive(Default)]
struct KindTally {
    objects: usize,
    last_name: String,
    owners: BTreeMap<Owner, OwnerTally>,
}

#[derive(Default)]
struct OwnerTally {
    objects: Count,
    /// Each row with `*` for its list keys, where that is true.
    rows: BTreeMap<Row, Spellings>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    path: Path,
    shared_with: BTreeSet<String>,
    is_partial: bool,
}

/// The paths that one row stands for.
#[derive(Default)]
struct Spellings {
    objects: Count,
    paths: BTreeSet<Path>,
}

/// Counts each object once, given that they come one after the other.
#[derive(Default)]
struct Count {
    total: usize,
    last: Option<usize>,
}

impl Count {
    fn add(&mut self, object: usize) {
        self.total += usize::from(self.last.replace(object) != Some(object));
    }
}

impl Tally {
    pub fn is_empty(&self) -> bool {
        self.kinds.is_empty()
    }

    pub fn add(&mut self, resource: &Resource, metadata: &Value, origin: &Origin) -> Result<()> {
        let key = (resource.group().to_owned(), resource.kind.clone());
        let is_secret = key.0.is_empty() && key.1 == "Secret";
        let holdings = Holding::all_in(&metadata["managedFields"].to_string(), is_secret);
        let holdings = holdings.map_err(|cause| origin.error(cause))?;
        self.without_owners += usize::from(metadata["managedFields"][0].is_null());

        let kind = self.kinds.entry(key).or_default();
        kind.objects += 1;
        let names = ["namespace", "name"].map(|it| metadata[it].as_str());
        kind.last_name = Vec::from_iter(names.into_iter().flatten()).join("/");
        for holding in holdings {
            let owner = kind.owners.entry(holding.owner).or_default();
            owner.objects.add(kind.objects);
            let row = Row {
                path: (holding.with_any_keys).unwrap_or_else(|| holding.path.clone()),
                shared_with: holding.shared_with,
                is_partial: holding.is_partial,
            };
            let spellings = owner.rows.entry(row).or_default();
            spellings.objects.add(kind.objects);
            spellings.paths.insert(holding.path);
        }
        Ok(())
    }

    pub fn summed_up(self) -> Vec<OwnersOfKind> {
        let of_kind = |((group, kind), tally): ((String, String), KindTally)| OwnersOfKind {
            group,
            kind,
            objects: tally.objects,
            object: (tally.objects == 1).then_some(tally.last_name),
            managers: (tally.owners.into_iter())
                .map(|(owner, it)| it.summed_up(owner))
                .collect(),
        };
        self.kinds.into_iter().map(of_kind).collect()
    }
}

impl OwnerTally {
    fn summed_up(self, owner: Owner) -> Manager {
        let mut counts: BTreeMap<_, usize> = BTreeMap::new();
        for (row, Spellings { objects, paths }) in self.rows {
            // A star helps only where it stands for several keys, in several objects.
            let paths = match paths.len() > 1 && objects.total > 1 {
                true => BTreeSet::from([row.path]),
                false => paths,
            };
            for path in paths {
                let key = (path.to_string(), row.shared_with.clone(), row.is_partial);
                *counts.entry(key).or_default() += objects.total;
            }
        }
        let field = |((path, shared_with, partly), objects)| Field {
            path,
            shared_with,
            partly,
            objects,
        };
        Manager {
            is_nobody: owner.is_nobody(),
            manager: owner.manager,
            operation: owner.operation,
            subresource: Some(owner.subresource).filter(|it| !it.is_empty()),
            objects: self.objects.total,
            fields: counts.into_iter().map(field).collect(),
        }
    }
}
