//! Merges the settings of several policies into one set, and splits them up again.
//!
//! This works on the settings as they are written, so that the user's keys keep their order and spelling.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use field_guard_manifests::error::{Error, Origin, Result};
use field_guard_manifests::input::{Content, Document, Member, Tree};
use field_guard_policy::settings::{Bypass, PolicyRole};
use serde_json::{Value, json};

use crate::policy::{Installation, Policy};

const RULES: &str = "rules";
const ROLE: &str = "role";
const TRIAL: &str = "trial";
const BYPASS: &str = "bypass";
const REDACTIONS: &str = "redactions";

/// Some settings disagree with those at this origin.
#[derive(Debug, thiserror::Error)]
#[error("these settings differ from those at {0}; give only one of them")]
struct ConflictingSettings(Origin);

/// The top-level keys that `manifest` generates in one policy's settings.
pub struct GeneratedKeys<'a> {
    /// The value of `role`.
    pub role: Option<PolicyRole>,
    /// The value of `trial`.
    pub is_trial: bool,
    /// The value of `bypass`.
    pub bypass: &'a Bypass,
    /// The entries to add to `redactions`.
    pub redactions: Vec<Value>,
}

/// Returns the one set of settings that the policies hold between them. They may have different rules
/// only if `manifest` printed them together.
pub fn merge(policies: &[Policy]) -> Result<Document> {
    let only_reverts = |policy: &Policy| policy.settings.role == Some(PolicyRole::Revert);
    let label = |policy: &Policy| policy.installation.as_ref().and_then(Installation::label);
    let first = policies
        .iter()
        .find(|policy| !only_reverts(policy))
        .unwrap_or(&policies[0]);
    let shared = without_generated_redactions(&first.source)?;
    for other in policies {
        let mut may_differ = vec![ROLE];
        if label(first).is_some() && label(first) == label(other) {
            may_differ.push(RULES);
        }
        let is_monitoring = other
            .installation
            .as_ref()
            .is_some_and(Installation::only_monitors);
        if is_monitoring && only_reverts(other) {
            may_differ.push(TRIAL);
        }
        let own = without_generated_redactions(&other.source)?;
        if without_keys(&own, &may_differ) != without_keys(&shared, &may_differ) {
            return Err(conflict(&other.source, &first.source));
        }
    }
    let lists = policies
        .iter()
        .map(|policy| policy.source.items_of(RULES).into());
    with_list(&shared, RULES, merge_rules(lists.collect())?)
}

/// Returns one policy's settings: the rules at these indices, with the generated keys first.
pub fn subset(all: &Document, rules: &BTreeSet<usize>, keys: GeneratedKeys<'_>) -> Result<Policy> {
    let written = all.items_of(RULES);
    let kept = rules.iter().map(|&index| written[index].tree.clone());
    let settings = with_list(all, RULES, kept.collect())?;

    let line = all.tree.line;
    let to_tree = |value: &Value| Tree::of(line, value).map_err(|cause| all.origin.error(cause));
    let redactions = all
        .items_of(REDACTIONS)
        .into_iter()
        .map(|entry| Ok(entry.tree))
        .chain(keys.redactions.iter().map(to_tree))
        .collect::<Result<_>>()?;
    let settings = with_list(&settings, REDACTIONS, redactions)?;

    let role = keys.role.map(|role| match role {
        PolicyRole::Revert => json!("revert"),
        PolicyRole::Validate => json!("validate"),
    });
    let Bypass { groups, users } = keys.bypass;
    let bypass: Value = [("groups", groups), ("users", users)]
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(key, names)| (key, json!(names)))
        .collect();
    let mut members = Vec::new();
    for (key, value) in [
        (ROLE, role),
        (TRIAL, keys.is_trial.then_some(json!(true))),
        (BYPASS, (bypass != json!({})).then_some(bypass)),
    ] {
        if let Some(value) = value {
            let (key, value) = (key.to_owned(), to_tree(&value)?);
            members.push(Member { key, line, value });
        }
    }
    let is_generated = |member: &Member| [ROLE, TRIAL, BYPASS].contains(&member.key.as_str());
    let written = settings.tree.members().into_iter().flatten();
    members.extend(written.filter(|member| !is_generated(member)).cloned());
    Policy::from_settings(all.with_content(Content::Map(members))?)
}

/// Drops the redactions that name a rule. They are generated again for the policies that need them.
fn without_generated_redactions(settings: &Document) -> Result<Document> {
    let written = settings
        .items_of(REDACTIONS)
        .into_iter()
        .filter(|entry| entry.text("rule").is_none() && !entry.tree.is_null())
        .map(|entry| entry.tree);
    with_list(settings, REDACTIONS, written.collect())
}

fn without_keys(settings: &Document, keys: &[&str]) -> Value {
    let mut value = settings.tree.to_json();
    if let Some(members) = value.as_object_mut() {
        members.retain(|key, _| !keys.contains(&key.as_str()));
    }
    value
}

fn conflict(one: &Document, other: &Document) -> Error {
    one.origin.error(ConflictingSettings(other.origin.clone()))
}

/// Merges lists of rules so that each rule appears once, in an order that agrees with every list if
/// there is such an order. Rules of the same name must be equal.
fn merge_rules(mut lists: Vec<VecDeque<Document>>) -> Result<Vec<Rc<Tree>>> {
    let same_name = |a: &Document, b: &Document| a.text("name") == b.text("name");
    let mut merged = Vec::new();
    loop {
        let has_predecessor = |rule: &Document| {
            let position_in =
                |list: &VecDeque<_>| list.iter().position(|other| same_name(other, rule));
            lists
                .iter()
                .filter_map(position_in)
                .any(|position| position > 0)
        };
        let mut heads = lists.iter().filter_map(VecDeque::front);
        let ready = heads.clone().find(|head| !has_predecessor(head));
        let Some(next) = ready.or(heads.next()).cloned() else {
            return Ok(merged);
        };
        for list in &mut lists {
            if let Some(position) = list.iter().position(|rule| same_name(rule, &next))
                && let Some(copy) = list.remove(position)
                && copy.tree.to_json() != next.tree.to_json()
            {
                return Err(conflict(&copy, &next));
            }
        }
        merged.push(next.tree);
    }
}

/// Returns the settings with `items` under `key`, or without the key if there are no items.
fn with_list(settings: &Document, key: &str, items: Vec<Rc<Tree>>) -> Result<Document> {
    let mut members = settings.tree.members().unwrap_or_default().to_vec();
    if items.is_empty() {
        members.retain(|member| member.key != key);
        return settings.with_content(Content::Map(members));
    }
    let value = settings.with_content(Content::List(items))?.tree;
    match members.iter_mut().find(|member| member.key == key) {
        Some(member) => member.value = value,
        None => members.push(Member {
            key: key.to_owned(),
            line: settings.tree.line,
            value,
        }),
    }
    settings.with_content(Content::Map(members))
}
