//! Detects misspelt kinds. No rule would match such an object, so it would be admitted.

use std::collections::BTreeMap;
use std::fmt;

use field_guard_analysis::policy::Policy;
use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::error::{Errors, Result};
use field_guard_manifests::notes::Notes;
use field_guard_policy::quote::quoted;

use crate::objects::Object;

#[derive(Debug, thiserror::Error)]
#[error(
    "the kind {} differs only in case from {}, which {} has; to Kubernetes they are not the same",
    quoted(.written), quoted(&.other.name), .other.found_in
)]
struct WrongCase {
    written: String,
    other: OtherSpelling,
}

/// The same kind in another case.
#[derive(Debug)]
struct OtherSpelling {
    name: String,
    found_in: String,
}

/// A kind in a group, which displays as kubectl writes it: `Deployment.apps`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct GroupKind<'a> {
    group: &'a str,
    kind: &'a str,
}

impl fmt::Display for GroupKind<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.group {
            "" => f.write_str(self.kind),
            group => write!(f, "{}.{group}", self.kind),
        }
    }
}

/// Fails on an unknown kind that differs only in case from another kind, and adds a note for a
/// built-in kind in the wrong group.
pub(super) fn check<'o>(
    objects: impl Iterator<Item = &'o Object>,
    policies: &[Policy],
    catalog: &Catalog,
    notes: &mut Notes,
) -> Result<()> {
    let mut unknown_kinds = BTreeMap::new();
    for Object { identity, document } in objects {
        let (group, kind) = (identity.group.as_str(), identity.kind.as_str());
        if catalog.find(group, kind).is_none() {
            let name = GroupKind { group, kind };
            unknown_kinds.entry(name).or_insert(&document.origin);
        }
    }
    let mut errors = Errors::default();
    let mut by_lowercase_name = BTreeMap::new();
    for (name, origin) in unknown_kinds {
        let written = name.to_string();
        let spelling = OtherSpelling {
            name: written.clone(),
            found_in: origin.to_string(),
        };
        let in_other_object = by_lowercase_name.insert(written.to_ascii_lowercase(), spelling);
        let other = in_catalog(name, catalog)
            .or_else(|| in_rules(name, policies))
            .or(in_other_object);
        if let Some(other) = other {
            errors.push(origin.error(WrongCase { written, other }));
        } else if let Some(built_in) = built_in_with_same_kind(name, catalog) {
            notes.note(format!(
                "{origin}: Kubernetes has no kind {}, so no rule for {} matches it; check its apiVersion",
                quoted(&written),
                quoted(&built_in.to_string())
            ));
        }
    }
    errors.into_result()
}

fn in_catalog(name: GroupKind<'_>, catalog: &Catalog) -> Option<OtherSpelling> {
    let known = catalog.all().find(|known| {
        known.name.eq_ignore_ascii_case(name.kind) && known.group.eq_ignore_ascii_case(name.group)
    })?;
    let (group, kind) = (known.group.as_str(), known.name.as_str());
    let found_in = if known.is_built_in() {
        "Kubernetes"
    } else {
        "a CRD"
    };
    Some(OtherSpelling {
        name: GroupKind { group, kind }.to_string(),
        found_in: found_in.to_owned(),
    })
}

fn in_rules(name: GroupKind<'_>, policies: &[Policy]) -> Option<OtherSpelling> {
    let group = &name.group.to_ascii_lowercase();
    let mut rules = policies.iter().flat_map(|policy| &policy.settings.rules);
    rules.find_map(|rule| {
        let matches = rule.api_groups.matches(name.group) && rule.kinds.matches(name.kind);
        if matches || !rule.api_groups.matches(group) {
            return None;
        }
        let mut literal_kinds = rule.kinds.iter().filter_map(|glob| glob.literal());
        let kind = literal_kinds.find(|kind| kind.eq_ignore_ascii_case(name.kind))?;
        Some(OtherSpelling {
            name: GroupKind { group, kind }.to_string(),
            found_in: format!("the rule {}", quoted(&rule.name)),
        })
    })
}

/// The built-in kind that was probably meant. Only Kubernetes itself can have a group without a dot,
/// such as the removed `extensions`.
fn built_in_with_same_kind<'c>(name: GroupKind<'_>, catalog: &'c Catalog) -> Option<GroupKind<'c>> {
    if name.group.contains('.') && !catalog.is_built_in_group(name.group) {
        return None;
    }
    let mut all = catalog.all();
    let known = all.find(|known| known.is_built_in() && known.name == name.kind)?;
    Some(GroupKind {
        group: &known.group,
        kind: &known.name,
    })
}
