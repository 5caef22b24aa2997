//! Rejects settings that have the right types but contradict themselves or would do nothing.
//!
//! This runs when settings are installed, not for each request.

mod conditions;
mod create_only;
mod operands;
mod windows;

use std::collections::BTreeMap;

use super::error::{Invalid, SettingsError};
use super::{
    Action, Bypass, Check, EscapeHatch, Exception, Ownership, Redaction, Reference, Rule, RulePath,
    Scale, Settings, Target,
};
use crate::glob::{Glob, Globs};
use crate::names::{is_label, is_subdomain, is_version, split_api_version};
use crate::path::{PairingIndex, Path, PathTree, Step, TaggedPath};

const MAX_PATHS_PER_RULE: usize = 1000;
/// A size limit, since the names also go into a CEL expression, whose size the API server limits.
const MAX_BYPASS_BYTES: usize = 4096;

/// The first error that a validation finds, if any.
type ValidationResult = Result<(), SettingsError>;

/// Validates settings that have been read with all their rules.
pub fn settings(settings: &Settings) -> ValidationResult {
    each("exceptions", &settings.exceptions, validate_exception)?;
    bypass(&settings.bypass).map_err(|error| error.in_key("bypass"))?;
    let mut names = BTreeMap::new();
    each("rules", &settings.rules, |rule| {
        if let Some(first) = names.insert(rule.name.as_str(), names.len()) {
            return Err(Invalid::DuplicateName(rule.name.clone(), first).at("name"));
        }
        selectors(rule)?;
        entries(rule)?;
        conditions::of_rule(rule)?;
        windows::of_rule(rule.during.as_deref())?;
        paths(rule)?;
        actions(settings, rule)
    })?;
    // This comes last, since the list also has an entry for each redacting rule, which repeats that
    // rule's mistakes.
    each("redactions", &settings.redactions, redaction)
}

/// Validates each item of the list under `key`, and adds its index to an error's location.
fn each<'t, T>(
    key: &str,
    list: &'t [T],
    mut check: impl FnMut(&'t T) -> ValidationResult,
) -> ValidationResult {
    let mut numbered = list.iter().enumerate();
    numbered.try_for_each(|(index, item)| {
        check(item).map_err(|error| error.in_index(index).in_key(key))
    })
}

fn reject_if(is_wrong: bool, error: impl FnOnce() -> SettingsError) -> ValidationResult {
    if is_wrong { Err(error()) } else { Ok(()) }
}

fn not_empty<T>(key: &str, list: &[T]) -> ValidationResult {
    reject_if(list.is_empty(), || Invalid::Empty.at(key))
}

/// Rejects an empty list, which would match nothing. An absent list means "all".
fn not_empty_if_present(key: &str, list: &Option<Globs>) -> ValidationResult {
    list.as_ref().map_or(Ok(()), |list| not_empty(key, list))
}

/// Rejects empty names in the bypass, and too many bytes of them.
fn bypass(bypass: &Bypass) -> ValidationResult {
    let Bypass { users, groups } = bypass;
    let named = |name: &String| reject_if(name.is_empty(), || Invalid::Empty.into());
    each("users", users, named)?;
    each("groups", groups, named)?;
    let bytes: usize = users.iter().chain(groups).map(String::len).sum();
    reject_if(bytes > MAX_BYPASS_BYTES, || {
        Invalid::TooLarge(MAX_BYPASS_BYTES, "bytes").into()
    })
}

/// Validates one of the top-level `redactions`.
fn redaction(redaction: &Redaction) -> ValidationResult {
    not_empty("apiGroups", &redaction.api_groups)?;
    not_empty("kinds", &redaction.kinds)?;
    not_empty_if_present("namespaces", &redaction.namespaces)?;
    not_empty_if_present("names", &redaction.names)?;
    not_empty("paths", &redaction.paths)?;
    each("apiGroups", &redaction.api_groups, group)?;
    each("kinds", &redaction.kinds, |glob| kind(&glob.to_string()))
}

/// Validates a rule's name, and the keys that select its requests.
fn selectors(rule: &Rule) -> ValidationResult {
    not_empty("name", rule.name.trim().as_bytes())?;
    not_empty("apiGroups", &rule.api_groups)?;
    not_empty("kinds", &rule.kinds)?;
    not_empty_if_present("apiVersions", &rule.api_versions)?;
    not_empty_if_present("namespaces", &rule.namespaces)?;
    not_empty_if_present("names", &rule.names)?;
    each("apiGroups", &rule.api_groups, group)?;
    each("kinds", &rule.kinds, |glob| kind(&glob.to_string()))?;
    let versions = rule.api_versions.as_deref().unwrap_or_default();
    each("apiVersions", versions, |glob| {
        reject_if(has_slash(glob), || {
            Invalid::GroupInVersion(glob.to_string()).into()
        })
    })?;
    match &rule.scale {
        Some(settings) => scale(settings).map_err(|error| error.in_key("scale")),
        None => Ok(()),
    }
}

fn has_slash(glob: &Glob) -> bool {
    glob.literal_parts().any(|part| part.contains('/'))
}

/// Rejects a glob that is not written as an API group is.
fn group(group: &Glob) -> ValidationResult {
    reject_if(group.literal() == Some("core"), || {
        Invalid::CoreGroup.into()
    })?;
    let has_version = has_slash(group) || group.literal().is_some_and(is_version);
    reject_if(has_version, || {
        let written = group.to_string();
        let alone = split_api_version(&written).0.to_owned();
        Invalid::VersionInGroup(written, alone).into()
    })
}

fn kind(kind: &str) -> ValidationResult {
    reject_if(kind.is_empty(), || Invalid::Empty.into())?;
    let is_lower_case = kind.starts_with(|first: char| first.is_ascii_lowercase());
    reject_if(is_lower_case, || {
        Invalid::LowerCaseKind(kind.to_owned()).into()
    })
}

/// Validates a rule's `scale`.
fn scale(scale: &Scale) -> ValidationResult {
    not_empty("resources", &scale.resources)?;
    each("resources", &scale.resources, |glob| {
        let name = glob.to_string();
        let is_invalid =
            name.is_empty() || name.contains(|c: char| c.is_ascii_uppercase() || c == '/');
        reject_if(is_invalid, || Invalid::NotAResource(name).into())
    })?;
    let path = scale.replicas_path();
    reject_if(path.plain_keys().is_none(), || {
        Invalid::NotPlain(path).at("replicasPath")
    })
}

/// Validates each entry of a rule by itself.
fn entries(rule: &Rule) -> ValidationResult {
    reject_if(rule.checks().next().is_none(), || Invalid::NoCheck.into())?;
    each("mutable", &rule.mutable, |entry| {
        not_empty("path", &entry.path)
    })?;
    rule.checks().try_for_each(|check| {
        let key = check.info().key;
        match check {
            Check::CreateOnly(entries) => {
                each(key, entries, |entry| create_only::entry(rule, entry))
            }
            Check::DenyDelete => Ok(()),
            Check::References(entries) => each(key, entries, reference),
            Check::EscapeHatches(entries) => each(key, entries, escape_hatch),
            Check::Forbidden(entries) => each(key, entries, |entry| not_empty("path", &entry.path)),
            Check::Ownership(entries) => each(key, entries, ownership),
        }
    })
}

fn reference(entry: &Reference) -> ValidationResult {
    not_empty("path", &entry.path)?;
    not_empty("targets", &entry.targets)?;
    each("targets", &entry.targets, target)?;
    namespace(entry.namespace.as_deref())
}

/// Rejects a `namespace` that is not a valid name.
fn namespace(namespace: Option<&str>) -> ValidationResult {
    match namespace {
        Some(name) if !is_label(name) => {
            Err(Invalid::NotA(name.to_owned(), "a namespace's name").at("namespace"))
        }
        _ => Ok(()),
    }
}

/// Rejects a target that is not one exact API version and kind.
fn target(target: &Target) -> ValidationResult {
    let is_api_version = match target.api_version.split_once('/') {
        Some((group, version)) => is_subdomain(group) && group != "core" && is_label(version),
        None => is_version(&target.api_version),
    };
    reject_if(!is_api_version, || {
        let expected = "an API version such as v1 or apps/v1";
        Invalid::NotA(target.api_version.clone(), expected).at("apiVersion")
    })?;
    kind(&target.kind).map_err(|error| error.in_key("kind"))?;
    reject_if(!is_label(&target.kind.to_ascii_lowercase()), || {
        Invalid::NotA(target.kind.clone(), "one exact kind, such as Secret").at("kind")
    })
}

/// Validates an `escapeHatches` entry.
fn escape_hatch(entry: &EscapeHatch) -> ValidationResult {
    not_empty("path", &entry.path)?;
    reject_if(entry.key_field.as_deref() == Some(""), || {
        Invalid::Empty.at("keyField")
    })?;
    let checks_nothing =
        entry.reserved.is_empty() && entry.shadows.is_empty() && entry.key_field.is_none();
    reject_if(checks_nothing, || Invalid::EmptyEscapeHatch.into())
}

/// Validates an `ownership` entry.
fn ownership(entry: &Ownership) -> ValidationResult {
    not_empty("path", &entry.path)?;
    not_empty_if_present("ownedBy", &entry.owned_by)?;
    not_empty_if_present("takenBy", &entry.taken_by)?;
    let has_position = |path: &&Path| {
        path.steps()
            .iter()
            .any(|step| matches!(step, Step::Position(_)))
    };
    let with_position = entry.path.iter().find(has_position);
    with_position.map_or(Ok(()), |path| {
        Err(Invalid::PositionInOwnership(path.clone()).into())
    })
}

/// Validates a rule's paths against each other.
fn paths(rule: &Rule) -> ValidationResult {
    let paths = rule.paths();
    reject_if(paths.len() > MAX_PATHS_PER_RULE, || {
        Invalid::TooLarge(MAX_PATHS_PER_RULE, "paths in a rule").into()
    })?;
    let tree_of = |is_wanted: fn(&RulePath<'_>) -> bool| {
        let wanted = paths.iter().enumerate().filter(|(_, path)| is_wanted(path));
        let tagged = wanted.map(|(tag, path)| {
            let steps = path.path.steps();
            TaggedPath { steps, tag }
        });
        PathTree::new(tagged.collect())
    };
    let pairings = PairingIndex::of(paths.iter().map(|path| path.path));
    let all = tree_of(|_| true);
    let with_mutable = tree_of(|path| {
        path.check
            .is_some_and(|check| check.info().respects_mutable)
    });

    let mut seen = BTreeMap::new();
    for current in &paths {
        let reject = |cause: Invalid| Err(SettingsError::from(cause).within(current.location()));
        let must_be_unique = current.when.is_empty()
            && current
                .check
                .is_none_or(|check| check.info().has_one_entry_per_path);
        if must_be_unique && let Some(first) = seen.insert(current.path, current) {
            return reject(Invalid::DuplicatePath(
                current.path.clone(),
                first.location(),
            ));
        }
        if current.path.pairs_by_content()
            && pairings.may_disagree_with(current.path)
            && let Some((list, other)) = current.path.find_conflicting_pairing(&all)
            && let Some(other) = paths.get(*other)
        {
            return reject(Invalid::PairedTwoWays(list, other.location()));
        }
        if current.check.is_none() && !current.path.overlaps_any(&with_mutable) {
            return reject(Invalid::UnusedMutable(current.path.clone()));
        }
    }
    Ok(())
}

/// Validates a rule's exceptions, and rejects actions that would have no effect.
fn actions(settings: &Settings, rule: &Rule) -> ValidationResult {
    let revertible = |action: Action| {
        let has_no_effect = action == Action::Revert && !rule.can_be_reverted();
        reject_if(has_no_effect, || Invalid::NothingToRevert.at("action"))
    };
    revertible(rule.action)?;
    each("exceptions", &rule.exceptions, |exception| {
        validate_exception(exception).and(revertible(exception.action))
    })?;
    let always_allows = rule.action == Action::Allow
        && settings
            .exceptions_of(rule)
            .all(|exception| exception.action == Action::Allow);
    reject_if(always_allows, || Invalid::AlwaysAllows.at("action"))
}

/// Rejects an exception with an empty key, or one that any client could claim.
fn validate_exception(exception: &Exception) -> ValidationResult {
    not_empty("name", exception.name.trim().as_bytes())?;
    not_empty_if_present("users", &exception.users)?;
    not_empty_if_present("groups", &exception.groups)?;
    windows::of_exception(exception.during.as_deref())?;
    let is_restricted = exception.dry_run == Some(true)
        || exception.terminating == Some(true)
        || exception.users.is_some()
        || exception.groups.is_some();
    reject_if(!is_restricted, || Invalid::OpenException.into())
}
