//! Looks up the groups and kinds that a rule names, and says which of them are not known.

use std::collections::BTreeSet;
use std::slice;

use field_guard_apiserver::kinds::{Catalog, Kind, builtin};
use field_guard_policy::glob::Glob;
use field_guard_policy::names::is_label;
use field_guard_policy::quote::nearest;
use field_guard_policy::settings::Rule;

use super::wording::{join, served_versions_hint};

/// The result of looking up a rule's groups and kinds.
pub struct NameResolution {
    /// The groups that are not known.
    pub unknown_groups: Vec<UnknownName>,
    /// The known kinds that are served in none of the rule's `apiVersions`.
    pub unserved_kinds: Vec<UnservedKind>,
    /// The kinds that are not known, unless one of the above explains why.
    pub unknown_kinds: Vec<UnknownName>,
    /// Whether every kind that the rule may select has a schema.
    pub all_have_schemas: bool,
    /// `Some` if the rule selects kinds that the API server sends to no webhook. It holds those that
    /// the rule names, and is empty if a wider glob merely includes them.
    pub exempt_kinds: Option<BTreeSet<String>>,
}

/// An item of a rule's `apiGroups` or `kinds` that is not known.
pub struct UnknownName {
    /// Its position in the list.
    pub index: usize,
    /// The item as it is written.
    pub name: String,
    /// What to write instead, if it looks like a mistake.
    pub fix: Option<String>,
}

/// An item of a rule's `kinds` that is known, but served in none of the rule's `apiVersions`.
pub struct UnservedKind {
    /// Its position in the list.
    pub index: usize,
    /// Whether Kubernetes itself defines it.
    pub is_built_in: bool,
    /// What is wrong.
    pub message: String,
    /// The versions to use instead.
    pub fix: String,
}

/// Looks up a rule's groups and kinds. `selected` are the known kinds that the rule selects.
pub fn resolve(rule: &Rule, selected: &[&Kind], catalog: &Catalog) -> NameResolution {
    let unknown_groups = unknown_groups(rule, catalog);
    let unserved_kinds = unserved_kinds(rule, catalog);
    let is_glob = |name: &Glob| name.literal().is_none();
    let has_group_glob = rule.api_groups.iter().any(is_glob);
    let mut all_have_schemas = unknown_groups.is_empty();
    let mut unknown_kinds = Vec::new();
    for (index, kind) in rule.kinds.iter().enumerate() {
        let is_open_ended = has_group_glob && is_glob(kind);
        if !is_open_ended && selected.iter().any(|known| kind.matches(&known.name)) {
            continue;
        }
        all_have_schemas = false;
        if unknown_groups.is_empty() && unserved_kinds.iter().all(|kind| kind.index != index) {
            let name = kind.to_string();
            let fix = fix_for_kind(catalog, &rule.api_groups, &name);
            unknown_kinds.push(UnknownName { index, name, fix });
        }
    }
    NameResolution {
        unknown_groups,
        unserved_kinds,
        unknown_kinds,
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
    let is_built_in = |group| catalog.is_built_in_group(group);
    let are_all_built_in = groups
        .iter()
        .all(|group| group.literal().is_some_and(is_built_in));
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

/// The exact names in a rule's `apiGroups` that the catalog lacks.
fn unknown_groups(rule: &Rule, catalog: &Catalog) -> Vec<UnknownName> {
    let mut unknown = Vec::new();
    for (index, group) in rule.api_groups.iter().enumerate() {
        let Some(group) = group.literal().filter(|group| !catalog.has_group(group)) else {
            continue;
        };
        // A custom group's name has a dot, so a name without one is always a mistake.
        let fix = catalog
            .matching(&[Glob::from("*")], &rule.kinds)
            .into_iter()
            .filter(|kind| rule.kinds.matches(&kind.name))
            .find(|kind| !group.contains('.') || is_near_miss(&kind.group, group))
            .map(|kind| format!("did you mean \"{}\"?", kind.group));
        let name = group.to_owned();
        unknown.push(UnknownName { index, name, fix });
    }
    unknown
}

/// Each of a rule's kinds, once for each group that serves it in none of the rule's versions.
fn unserved_kinds(rule: &Rule, catalog: &Catalog) -> Vec<UnservedKind> {
    let mut unserved = Vec::new();
    // `impossible-name` reports a glob that no version can match.
    let is_possible = |version: &Glob| is_label(&version.to_string().replace('*', "a"));
    let versions = rule.api_versions.as_ref();
    let Some(versions) = versions.filter(|globs| globs.iter().all(is_possible)) else {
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
            unserved.push(UnservedKind {
                index,
                is_built_in: known.iter().all(|kind| kind.is_built_in()),
                message: format!("{name} is not served in {}", join(versions.iter(), " or ")),
                fix: served_versions_hint(&served_versions(&known)),
            });
        }
    }
    unserved
}

/// See [`NameResolution::exempt_kinds`].
fn exempt_kinds(rule: &Rule, selected: &[&Kind], catalog: &Catalog) -> Option<BTreeSet<String>> {
    let is_exempt = |kind: &&&Kind| kind.group == builtin::EXEMPT_GROUP;
    selected.iter().find(is_exempt)?;
    let all = catalog.matching(&[Glob::from("*")], &[Glob::from("*")]);
    // A glob that matches only exempt kinds is as good as a name.
    let is_named = |kind: &Kind, globs: &[Glob], name_of: fn(&Kind) -> &str| {
        let others = || all.iter().filter(|other| !is_exempt(other));
        globs.iter().any(|glob| {
            glob.matches(name_of(kind)) && !others().any(|other| glob.matches(name_of(other)))
        })
    };
    let named = selected.iter().filter(is_exempt).filter(|kind| {
        is_named(kind, &rule.api_groups, |kind| &kind.group)
            || is_named(kind, &rule.kinds, |kind| &kind.name)
    });
    Some(named.map(|kind| kind.name.clone()).collect())
}
