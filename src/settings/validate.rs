//! Refuses settings that have the right types but contradict themselves or would do nothing.

use std::collections::BTreeMap;

use super::error::{Cause, SettingsError};
use super::{
    Action, Allow, Check, Condition, CreateOnly, EscapeHatch, Exception, Ownership, Reference,
    Rule, RulePath, Scale, Settings, Target,
};
use crate::glob::Glob;
use crate::names::{is_label, is_subdomain, is_version, split_api_version};
use crate::path::{Path, Step};
use crate::value::Compare;

/// A rule's paths are compared with each other, for every request.
const MOST_PATHS_IN_A_RULE: usize = 1000;

type Checked = Result<(), SettingsError>;

pub fn settings(settings: &Settings) -> Checked {
    filled("rules", &settings.rules)?;
    each("exceptions", &settings.exceptions, exception)?;
    let mut names = BTreeMap::new();
    each("rules", &settings.rules, |it| {
        if let Some(first) = names.insert(it.name.as_str(), names.len()) {
            return Err(Cause::NameTwice(it.name.clone(), first).at("name"));
        }
        selectors(it)?;
        entries(it)?;
        paths(it)?;
        actions(settings, it)
    })
}

fn each<'t, T>(key: &str, list: &'t [T], mut check: impl FnMut(&'t T) -> Checked) -> Checked {
    let mut numbered = list.iter().enumerate();
    numbered.try_for_each(|(index, it)| check(it).map_err(|e| e.in_index(index).in_key(key)))
}

fn refuse_if(is_wrong: bool, error: impl FnOnce() -> SettingsError) -> Checked {
    if is_wrong { Err(error()) } else { Ok(()) }
}

fn filled<T>(key: &str, list: &[T]) -> Checked {
    refuse_if(list.is_empty(), || Cause::Empty.at(key))
}

/// An absent list means "all", but an empty one would match nothing.
fn filled_if_given<T>(key: &str, list: &Option<Vec<T>>) -> Checked {
    list.as_ref().map_or(Ok(()), |list| filled(key, list))
}

fn selectors(rule: &Rule) -> Checked {
    filled("name", rule.name.trim().as_bytes())?;
    filled("apiGroups", &rule.api_groups)?;
    filled("kinds", &rule.kinds)?;
    filled_if_given("apiVersions", &rule.api_versions)?;
    filled_if_given("namespaces", &rule.namespaces)?;
    filled_if_given("names", &rule.names)?;
    each("apiGroups", &rule.api_groups, group)?;
    each("kinds", &rule.kinds, |it| match it.literal() {
        Some(literal) => kind(literal),
        None => kind(&it.to_string()),
    })?;
    each(
        "apiVersions",
        rule.api_versions.as_deref().unwrap_or_default(),
        |it| {
            refuse_if(has_slash(it), || {
                Cause::GroupInVersion(it.to_string()).into()
            })
        },
    )?;
    each("when", &rule.when, condition)?;
    rule.scale.as_ref().map_or(Ok(()), |it| {
        refuse_if(!rule.when.is_empty(), || Cause::ScaleWithWhen.at("scale"))?;
        scale(it).map_err(|error| error.in_key("scale"))
    })
}

fn has_slash(glob: &Glob) -> bool {
    glob.runs().any(|run| run.contains('/'))
}

fn group(group: &Glob) -> Checked {
    refuse_if(group.literal() == Some("core"), || Cause::CoreGroup.into())?;
    refuse_if(
        has_slash(group) || group.literal().is_some_and(is_version),
        || {
            let written = group.to_string();
            let alone = split_api_version(&written).0.to_owned();
            Cause::VersionInGroup(written, alone).into()
        },
    )
}

fn kind(kind: &str) -> Checked {
    refuse_if(kind.is_empty(), || Cause::Empty.into())?;
    refuse_if(
        kind.starts_with(|first: char| first.is_ascii_lowercase()),
        || Cause::LowerCaseKind(kind.to_owned()).into(),
    )
}

fn condition(condition: &Condition) -> Checked {
    let Condition {
        path,
        one_of,
        not_in,
        exists,
        ..
    } = condition;
    let tests = [one_of.is_some(), not_in.is_some(), exists.is_some()];
    refuse_if(tests.iter().filter(|it| **it).count() != 1, || {
        Cause::NotOneTest.into()
    })?;
    filled_if_given("in", one_of)?;
    filled_if_given("notIn", not_in)?;
    refuse_if(path.has_wildcard(), || {
        Cause::WildcardInCondition(path.clone()).at("path")
    })
}

fn scale(scale: &Scale) -> Checked {
    filled("resources", &scale.resources)?;
    each("resources", &scale.resources, |it| {
        let name = it.to_string();
        let is_odd = name.is_empty() || name.contains(|c: char| c.is_ascii_uppercase() || c == '/');
        refuse_if(is_odd, || Cause::NotAResource(name).into())
    })?;
    let path = scale.replicas_path();
    refuse_if(path.plain_keys().is_none(), || {
        Cause::NotPlain(path).at("replicasPath")
    })
}

fn entries(rule: &Rule) -> Checked {
    each("createOnly", &rule.create_only, create_only)?;
    each("references", &rule.references, reference)?;
    each("escapeHatches", &rule.escape_hatches, escape_hatch)?;
    each("forbidden", &rule.forbidden, |it| filled("path", &it.path))?;
    each("ownership", &rule.ownership, ownership)
}

fn create_only(entry: &CreateOnly) -> Checked {
    filled("path", &entry.path)?;
    let without_wildcard = entry.path.iter().find(|path| !path.has_wildcard());
    each("allow", &entry.allow, |allow| {
        let cause = match (allow, without_wildcard) {
            (Allow::Add | Allow::Remove, Some(path)) => Cause::NoWildcard(path.clone()),
            (Allow::Increase | Allow::Decrease, _) if entry.compare == Compare::IgnoreCase => {
                Cause::NoOrder
            }
            (Allow::Set, _) if entry.default.is_some() => Cause::DefaultWith("set"),
            (Allow::Unset, _) if entry.default.is_some() => Cause::DefaultWith("unset"),
            _ => return Ok(()),
        };
        Err(cause.into())
    })?;
    refuse_if(entry.default.is_some() && entry.zero_is_unset, || {
        Cause::DefaultWith("zeroIsUnset").at("default")
    })
}

fn reference(entry: &Reference) -> Checked {
    filled("path", &entry.path)?;
    filled("targets", &entry.targets)?;
    each("targets", &entry.targets, target)?;
    match &entry.namespace {
        Some(name) if !is_label(name) => {
            Err(Cause::NotA(name.clone(), "a namespace's name").at("namespace"))
        }
        _ => Ok(()),
    }
}

fn target(target: &Target) -> Checked {
    let is_api_version = match target.api_version.split_once('/') {
        Some((group, version)) => is_subdomain(group) && group != "core" && is_label(version),
        None => is_version(&target.api_version),
    };
    refuse_if(!is_api_version, || {
        Cause::NotA(
            target.api_version.clone(),
            "an API version such as v1 or apps/v1",
        )
        .at("apiVersion")
    })?;
    kind(&target.kind).map_err(|error| error.in_key("kind"))?;
    refuse_if(!is_label(&target.kind.to_ascii_lowercase()), || {
        Cause::NotA(target.kind.clone(), "one exact kind, such as Secret").at("kind")
    })
}

fn escape_hatch(entry: &EscapeHatch) -> Checked {
    filled("path", &entry.path)?;
    refuse_if(entry.key_field.as_deref() == Some(""), || {
        Cause::Empty.at("keyField")
    })?;
    let is_idle =
        entry.reserved.is_empty() && entry.shadows.is_empty() && entry.key_field.is_none();
    refuse_if(is_idle, || Cause::IdleHatch.into())
}

fn ownership(entry: &Ownership) -> Checked {
    filled("path", &entry.path)?;
    filled_if_given("ownedBy", &entry.owned_by)?;
    filled_if_given("takenBy", &entry.taken_by)?;
    let has_position = |path: &&Path| {
        path.steps()
            .iter()
            .any(|it| matches!(it, Step::Position(_)))
    };
    let with_position = entry.path.iter().find(has_position);
    with_position.map_or(Ok(()), |path| {
        Err(Cause::PositionInOwnership(path.clone()).into())
    })
}

/// What is wrong between a rule's paths.
fn paths(rule: &Rule) -> Checked {
    let paths: Vec<RulePath<'_>> = rule.paths().collect();
    let has_check = rule.deny_delete || paths.iter().any(|it| it.check != Check::Mutable);
    refuse_if(!has_check, || Cause::NoCheck.into())?;
    refuse_if(paths.len() > MOST_PATHS_IN_A_RULE, || {
        Cause::TooLarge(MOST_PATHS_IN_A_RULE, "paths in a rule").into()
    })?;
    let refuse =
        |at: &RulePath<'_>, cause: Cause| Err(SettingsError::from(cause).within(at.location()));

    let mut seen = BTreeMap::new();
    for this in &paths {
        if matches!(this.check, Check::CreateOnly | Check::Mutable)
            && let Some(first) = seen.insert(this.path, this)
        {
            return refuse(this, Cause::PathTwice(this.path.clone(), first.location()));
        }
        if this.path.pairs_by_content() {
            for other in &paths {
                if let Some(list) = this.path.list_paired_otherwise(other.path) {
                    return refuse(this, Cause::PairedTwoWays(list, other.location()));
                }
            }
        }
        let is_cut_into = |other: &RulePath<'_>| {
            matches!(other.check, Check::CreateOnly | Check::Ownership)
                && other.path.overlaps(this.path)
        };
        if this.check == Check::Mutable && !paths.iter().any(is_cut_into) {
            return refuse(this, Cause::StrayMutable(this.path.clone()));
        }
    }
    Ok(())
}

fn actions(settings: &Settings, rule: &Rule) -> Checked {
    let revertible = |action: Action| {
        let is_idle = action == Action::Revert && !rule.has_something_to_revert();
        refuse_if(is_idle, || Cause::NothingToRevert.at("action"))
    };
    revertible(rule.action)?;
    each("exceptions", &rule.exceptions, |it| {
        exception(it).and(revertible(it.action))
    })?;
    let always_allows = rule.action == Action::Allow
        && settings
            .exceptions_of(rule)
            .all(|it| it.action == Action::Allow);
    refuse_if(always_allows, || Cause::AlwaysAllows.at("action"))
}

fn exception(exception: &Exception) -> Checked {
    filled("name", exception.name.trim().as_bytes())?;
    filled_if_given("users", &exception.users)?;
    filled_if_given("groups", &exception.groups)?;
    let is_beyond_clients = exception.dry_run == Some(true)
        || exception.terminating == Some(true)
        || exception.users.is_some()
        || exception.groups.is_some();
    refuse_if(!is_beyond_clients, || Cause::OpenException.into())
}
