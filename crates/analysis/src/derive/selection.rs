//! Selects the kinds to derive settings for.

use std::collections::BTreeSet;

use field_guard_apiserver::discovery::{CORE_GROUP, KindName, Resource};
use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_manifests::error::{Origin, Result};
use field_guard_policy::quote::{nearest, quoted};

/// Why a name does not select exactly one kind.
#[derive(Debug, thiserror::Error)]
enum KindNameError {
    #[error("there is no such kind; a custom kind needs its CRD, with --crd or --live")]
    Unknown,
    #[error(
        "there is no such kind; did you mean {0}? A custom kind needs its CRD, with --crd or --live"
    )]
    Misspelled(String),
    #[error("several kinds have this name; write {}", .0.join(" or "))]
    Ambiguous(Vec<String>),
}

/// The kinds to derive settings for.
pub enum KindSelection {
    /// Every built-in kind.
    AllBuiltIn,
    /// Every custom kind in the catalog.
    AllCustom,
    /// These kinds, each written as `Kind.group`.
    Named(BTreeSet<String>),
}

impl KindSelection {
    /// Selects kinds by the names that kubectl accepts. Each name must match exactly one kind.
    pub fn named(names: &[String], catalog: &Catalog) -> Result<KindSelection> {
        let kinds = catalog.versions_by_kind(|_| true).concat();
        let resources: Vec<Resource> = kinds.into_iter().map(Kind::resource).collect();
        let found = names.iter().map(|name| find(name, &resources));
        found.collect::<Result<_>>().map(KindSelection::Named)
    }

    /// Returns whether the user named the kinds.
    pub(super) fn is_named(&self) -> bool {
        matches!(self, KindSelection::Named(_))
    }

    /// Returns whether a kind is selected.
    pub(super) fn contains(&self, kind: &Kind) -> bool {
        match self {
            KindSelection::AllBuiltIn => kind.is_built_in(),
            KindSelection::AllCustom => !kind.is_built_in(),
            KindSelection::Named(names) => names.contains(&full_name(kind)),
        }
    }
}

/// Returns a kind's name with its group, such as `Deployment.apps` or `Pod.core`.
pub fn full_name(kind: &Kind) -> String {
    qualified(&kind.name, &kind.group)
}

fn qualified(name: &str, group: &str) -> String {
    match group {
        "" => format!("{name}.{CORE_GROUP}"),
        group => format!("{name}.{group}"),
    }
}

/// Returns the full names of the kinds that a name matches best.
fn matching_kinds(name: &str, resources: &[Resource]) -> Vec<String> {
    let mut kinds: Vec<String> = KindName(name)
        .best_among(resources)
        .into_iter()
        .map(|resource| qualified(&resource.kind, resource.group()))
        .collect();
    // The versions of one kind are adjacent.
    kinds.dedup();
    kinds
}

/// Returns the full name of the one kind that a name matches.
fn find(name: &str, resources: &[Resource]) -> Result<String> {
    let mut kinds = matching_kinds(name, resources);
    let cause = match kinds.len() {
        0 => suggestion(name, resources).map_or(KindNameError::Unknown, KindNameError::Misspelled),
        1 => return Ok(kinds.remove(0)),
        _ => KindNameError::Ambiguous(kinds),
    };
    Err(Origin::of(&quoted(name)).error(cause))
}

/// Returns the same kind in another group or version, or else a name that is spelled similarly.
fn suggestion(name: &str, resources: &[Resource]) -> Option<String> {
    let in_any_group = matching_kinds(KindName(name).without_group(), resources);
    in_any_group.into_iter().next().or_else(|| {
        let mut spellings = Vec::new();
        for resource in resources {
            let names = [&resource.kind, &resource.plural];
            spellings.extend(names.map(String::clone));
            spellings.extend(names.map(|name| qualified(name, resource.group())));
        }
        nearest(name, spellings.iter().map(String::as_str)).map(str::to_owned)
    })
}
