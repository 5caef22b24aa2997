//! Detects misspelled kinds. No rule would match such an object, so it would be admitted.

use std::collections::BTreeMap;

use field_guard_analysis::policy::Policy;
use field_guard_apiserver::kinds::Catalog;
use field_guard_manifests::error::{Errors, Result};
use field_guard_manifests::notes::Notes;
use field_guard_policy::quote::quoted;

use crate::objects::{Object, qualified_kind};

/// An unknown kind, and the same kind in another case.
#[derive(Debug, thiserror::Error)]
#[error(
    "the kind {} differs only in case from {}, which {found_in} has; Kubernetes treats them as different kinds",
    quoted(.written), quoted(.other)
)]
struct WrongCase {
    written: String,
    other: String,
    found_in: String,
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
    for Object {
        identity, document, ..
    } in objects
    {
        let (group, kind) = (identity.group.as_str(), identity.kind.as_str());
        if catalog.find(group, kind).is_none() {
            let origin = &document.origin;
            unknown_kinds.entry((group, kind)).or_insert(origin);
        }
    }
    let mut errors = Errors::default();
    let mut by_lowercase_name = BTreeMap::new();
    for ((group, kind), origin) in unknown_kinds {
        let written = qualified_kind(group, kind);
        let spelling = (written.clone(), origin.to_string());
        let in_other_object = by_lowercase_name.insert(written.to_ascii_lowercase(), spelling);
        let other_spelling = in_catalog(group, kind, catalog)
            .or_else(|| in_rules(group, kind, policies))
            .or(in_other_object);
        if let Some((other, found_in)) = other_spelling {
            errors.push(origin.error(WrongCase {
                written,
                other,
                found_in,
            }));
        } else if let Some(built_in) = built_in_with_same_kind(group, kind, catalog) {
            notes.note(format!(
                "{origin}: Kubernetes has no kind {}, so no rule for {} matches it; check its apiVersion",
                quoted(&written),
                quoted(&built_in)
            ));
        }
    }
    errors.into_result()
}

/// A known kind that differs only in case, and what defines it.
fn in_catalog(group: &str, kind: &str, catalog: &Catalog) -> Option<(String, String)> {
    let known = catalog.all().find(|known| {
        known.name.eq_ignore_ascii_case(kind) && known.group.eq_ignore_ascii_case(group)
    })?;
    let found_in = if known.is_built_in() {
        "Kubernetes"
    } else {
        "a CRD"
    };
    Some((qualified_kind(&known.group, &known.name), found_in.into()))
}

/// A kind in a rule that differs only in case, and that rule.
fn in_rules(group: &str, kind: &str, policies: &[Policy]) -> Option<(String, String)> {
    let lowercase_group = &group.to_ascii_lowercase();
    let mut rules = policies.iter().flat_map(|policy| &policy.settings.rules);
    rules.find_map(|rule| {
        let matches = rule.api_groups.matches(group) && rule.kinds.matches(kind);
        if matches || !rule.api_groups.matches(lowercase_group) {
            return None;
        }
        let mut literal_kinds = rule.kinds.iter().filter_map(|glob| glob.literal());
        let listed = literal_kinds.find(|listed| listed.eq_ignore_ascii_case(kind))?;
        let found_in = format!("the rule {}", quoted(&rule.name));
        Some((qualified_kind(lowercase_group, listed), found_in))
    })
}

/// The built-in kind that was probably meant. Only Kubernetes itself can have a group without a dot,
/// such as the removed `extensions`.
fn built_in_with_same_kind(group: &str, kind: &str, catalog: &Catalog) -> Option<String> {
    if group.contains('.') && !catalog.is_built_in_group(group) {
        return None;
    }
    let mut all = catalog.all();
    let known = all.find(|known| known.is_built_in() && known.name == kind)?;
    Some(qualified_kind(&known.group, &known.name))
}
