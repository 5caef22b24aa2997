//! Finds the kinds that the command line names.

use std::collections::BTreeSet;

use field_guard_policy::quote::{nearest, quoted};

use super::DeriveArgs;
use field_guard_apiserver::kinds::{Catalog, Kind};
use field_guard_manifests::error::{Origin, Result};

#[derive(Debug, thiserror::Error)]
enum BadKind {
    #[error("there is no such kind; {0}")]
    Unknown(String),
    #[error("several kinds have this name; write {}", .0.join(" or "))]
    Ambiguous(Vec<String>),
}

/// Stands for the core group, whose own name is empty.
const CORE: &str = "core";

/// The kinds whose rules are to be printed.
pub enum Selection {
    AllBuiltIn,
    AllCustom,
    /// By their full names.
    Named(BTreeSet<String>),
}

impl Selection {
    pub fn of(args: &DeriveArgs, catalog: &Catalog) -> Result<Selection> {
        if args.kinds.is_empty() {
            return Ok(match args.crds.are_given() {
                true => Selection::AllCustom,
                false => Selection::AllBuiltIn,
            });
        }
        let versions = catalog.versions_by_kind(|_| true);
        let kinds = Vec::from_iter(versions.iter().map(|it| it[0]));
        let named = args.kinds.iter().map(|it| find(it, &kinds).map(full_name));
        named.collect::<Result<_>>().map(Selection::Named)
    }

    pub fn has(&self, kind: &Kind) -> bool {
        match self {
            Selection::AllBuiltIn => kind.is_built_in(),
            Selection::AllCustom => !kind.is_built_in(),
            Selection::Named(names) => names.contains(&full_name(kind)),
        }
    }
}

pub fn full_name(kind: &Kind) -> String {
    format!("{}.{}", kind.name, group_of(kind))
}

fn group_of(kind: &Kind) -> &str {
    match kind.group.as_str() {
        "" => CORE,
        group => group,
    }
}

fn spellings(kind: &Kind) -> [String; 4] {
    let plural = format!("{}.{}", kind.plural, group_of(kind));
    [
        kind.name.clone(),
        kind.plural.clone(),
        full_name(kind),
        plural,
    ]
}

fn find<'c>(name: &str, kinds: &[&'c Kind]) -> Result<&'c Kind> {
    let is_named = |kind: &&Kind| {
        spellings(kind)
            .iter()
            .any(|it| it.eq_ignore_ascii_case(name))
    };
    let cause = match Vec::from_iter(kinds.iter().copied().filter(is_named))[..] {
        [kind] => return Ok(kind),
        [] => BadKind::Unknown(match suggestion(name, kinds) {
            Some(meant) => {
                format!("did you mean {meant}? A custom kind needs its CRD, with --crd or --live")
            }
            None => {
                "short names are not known, and a custom kind needs its CRD, with --crd or --live"
                    .to_owned()
            }
        }),
        ref several => BadKind::Ambiguous(several.iter().map(|it| full_name(it)).collect()),
    };
    Err(Origin::of(&quoted(name)).error(cause))
}

/// The same kind in another group, or else a near miss.
fn suggestion(name: &str, kinds: &[&Kind]) -> Option<String> {
    let (bare, _) = name.split_once('.').unwrap_or((name, ""));
    let has_bare_name = |kind: &&&Kind| {
        spellings(kind)
            .iter()
            .any(|it| it.eq_ignore_ascii_case(bare))
    };
    kinds
        .iter()
        .find(has_bare_name)
        .map(|it| full_name(it))
        .or_else(|| {
            let all = Vec::from_iter(kinds.iter().flat_map(|it| spellings(it)));
            nearest(name, all.iter().map(String::as_str)).map(str::to_owned)
        })
}
