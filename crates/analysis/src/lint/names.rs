//! Looks up the groups and kinds that a rule names, and says which of them are not known.

use std::collections::BTreeSet;
use std::slice;

use field_guard_apiserver::kinds::{Catalog, Kind, builtin};
use field_guard_policy::glob::Glob;
use field_guard_policy::names::is_label;
use field_guard_policy::quote::nearest;
use field_guard_policy::settings::Rule;

/// The result of looking up a rule's groups and kinds.
pub struct NameResolution {
    /// The groups and kinds that were not found.
    pub unresolved: Vec<UnresolvedName>,
    /// Whether every kind that the rule may select has a schema.
    pub all_have_schemas: bool,
    /// `Some` if the rule selects kinds that the API server sends to no webhook. It holds those that
    /// the rule names, and is empty if a wider glob merely includes them.
    pub exempt_kinds: Option<BTreeSet<String>>,
}

/// An item of a rule's `apiGroups` or `kinds` that was not found. `index` is its position in that list.
pub enum UnresolvedName {
    /// A group that is not known. It has a suggestion if it looks like a mistake.
    Group {
        index: usize,
        group: String,
        suggestion: Option<String>,
    },
    /// A known kind that is served in none of the rule's `apiVersions`, but in those of `served`.
    UnservedKind {
        index: usize,
        kind: String,
        is_built_in: bool,
        served: BTreeSet<String>,
    },
    /// A kind that is not known. It has a fix if it looks like a mistake.
    Kind {
        index: usize,
        kind: String,
        fix: Option<String>,
    },
}

/// Looks up a rule's groups and kinds. `selected` are the known kinds that the rule selects.
pub fn resolve(rule: &Rule, selected: &[&Kind], catalog: &Catalog) -> NameResolution {
    let mut unresolved = unknown_groups(rule, catalog);
    let has_unknown_group = !unresolved.is_empty();
    unresolved.extend(unserved_kinds(rule, catalog));

    let has_group_glob = rule
        .api_groups
        .iter()
        .any(|group| group.literal().is_none());
    let mut all_have_schemas = !has_unknown_group;
    for (index, kind) in rule.kinds.iter().enumerate() {
        let is_open_ended = has_group_glob && kind.literal().is_none();
        if !is_open_ended && selected.iter().any(|known| kind.matches(&known.name)) {
            continue;
        }
        all_have_schemas = false;
        let is_unserved = unresolved.iter().any(|name| {
            matches!(name, UnresolvedName::UnservedKind { index: other, .. } if *other == index)
        });
        // Either of those already explains why the kind was not found.
        if !has_unknown_group && !is_unserved {
            let kind = kind.to_string();
            let fix = fix_for_kind(catalog, &rule.api_groups, &kind);
            unresolved.push(UnresolvedName::Kind { index, kind, fix });
        }
    }
    NameResolution {
        unresolved,
        all_have_schemas,
        exempt_kinds: exempt_kinds(rule, selected, catalog),
    }
}

/// The fix for a kind that is not in some groups. `None` if the kind may well exist, in a CRD or a
/// version that was not given.
pub fn fix_for_kind(catalog: &Catalog, groups: &[Glob], name: &str) -> Option<String> {
    let in_groups = catalog.matching(groups, &[Glob::from("*")]);
    if in_groups.iter().any(|kind| kind.name == name) {
        return None;
    }
    let are_all_built_in = groups.iter().all(|group| {
        group
            .literal()
            .is_some_and(|group| catalog.is_built_in_group(group))
    });
    if are_all_built_in {
        let in_any_group = catalog.matching(&[Glob::from("*")], &[Glob::literal_of(name)]);
        if let Some(kind) = in_any_group.first().filter(|kind| kind.name == name) {
            return Some(format!("its group is \"{}\"", kind.group));
        }
    }
    let lowercase = name.to_lowercase();
    let mistyped = in_groups.iter().find(|kind| {
        kind.plural == lowercase || is_near_miss(&kind.name.to_lowercase(), &lowercase)
    });
    let suggestion = match mistyped {
        Some(kind) => kind.name.as_str(),
        // All the kinds of a built-in group are known, so a more distant name is a mistake too.
        None if are_all_built_in => nearest(name, in_groups.iter().map(|kind| kind.name.as_str()))?,
        None => return None,
    };
    Some(format!("did you mean {suggestion}?"))
}

/// Whether two names differ by at most one typo.
pub fn is_near_miss(name: &str, other: &str) -> bool {
    strsim::osa_distance(name, other) <= 1
}

/// The versions in which any of some kinds is served.
pub fn served_versions(kinds: &[&Kind]) -> BTreeSet<String> {
    let served = kinds.iter().filter(|kind| kind.is_served);
    served.map(|kind| kind.version.clone()).collect()
}

fn unknown_groups(rule: &Rule, catalog: &Catalog) -> Vec<UnresolvedName> {
    let mut unknown = Vec::new();
    for (index, group) in rule.api_groups.iter().enumerate() {
        let Some(group) = group.literal().filter(|group| !catalog.has_group(group)) else {
            continue;
        };
        // A custom group's name has a dot, so a name without one is always a mistake.
        let suggestion = catalog
            .matching(&[Glob::from("*")], &rule.kinds)
            .into_iter()
            .filter(|kind| rule.kinds.matches(&kind.name))
            .find(|kind| !group.contains('.') || is_near_miss(&kind.group, group))
            .map(|kind| kind.group.clone());
        unknown.push(UnresolvedName::Group {
            index,
            group: group.to_owned(),
            suggestion,
        });
    }
    unknown
}

fn unserved_kinds(rule: &Rule, catalog: &Catalog) -> Vec<UnresolvedName> {
    let mut unserved = Vec::new();
    // `impossible-name` reports a glob that no version can match.
    let is_possible = |version: &Glob| is_label(&version.to_string().replace('*', "a"));
    let Some(versions) = rule
        .api_versions
        .as_ref()
        .filter(|globs| globs.iter().all(is_possible))
    else {
        return unserved;
    };
    for (index, name) in rule.kinds.iter().enumerate() {
        for group in rule.api_groups.iter() {
            let mut known = catalog.matching(slice::from_ref(group), slice::from_ref(name));
            known.retain(|kind| name.matches(&kind.name));
            let is_selected = |kind: &&Kind| kind.is_served && versions.matches(&kind.version);
            // A group whose CRD was not given may have a kind with the name of a built-in one.
            let may_mean_another =
                group.literal().is_none() && known.iter().any(|kind| kind.is_built_in());
            if known.is_empty() || known.iter().any(is_selected) || may_mean_another {
                continue;
            }
            unserved.push(UnresolvedName::UnservedKind {
                index,
                kind: name.to_string(),
                is_built_in: known.iter().all(|kind| kind.is_built_in()),
                served: served_versions(&known),
            });
        }
    }
    unserved
}

fn exempt_kinds(rule: &Rule, selected: &[&Kind], catalog: &Catalog) -> Option<BTreeSet<String>> {
    let is_exempt = |kind: &&&Kind| kind.group == builtin::EXEMPT_GROUP;
    selected.iter().find(is_exempt)?;
    let all = catalog.matching(&[Glob::from("*")], &[Glob::from("*")]);
    // A glob that matches only exempt kinds is as good as a name.
    let is_named = |kind: &Kind, globs: &[Glob], name_of: fn(&Kind) -> &str| {
        globs
            .iter()
            .filter(|glob| glob.matches(name_of(kind)))
            .any(|glob| {
                all.iter()
                    .all(|other| is_exempt(&other) || !glob.matches(name_of(other)))
            })
    };
    let named = selected.iter().filter(is_exempt).filter(|kind| {
        is_named(kind, &rule.api_groups, |kind| &kind.group)
            || is_named(kind, &rule.kinds, |kind| &kind.name)
    });
    Some(named.map(|kind| kind.name.clone()).collect())
}
