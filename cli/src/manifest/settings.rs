//! The user's settings as they are written: gathered from policies, and dealt out to them again.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use field_guard_policy::settings::{Bypass, PolicyRole};
use serde_json::{Value, json};

use field_guard_analysis::policy::{Installation, Policy};
use field_guard_manifests::error::{Origin, Result};
use field_guard_manifests::input::{Content, Document, Member, Tree};

const RULES: &str = "rules";
const ROLE: &str = "role";
const TRIAL: &str = "trial";
const REDACTIONS: &str = "redactions";
/// What `manifest` writes itself, before all other keys.
const SWITCHES: [&str; 3] = [ROLE, TRIAL, "bypass"];

#[derive(Debug, thiserror::Error)]
#[error("these settings differ from those at {0}; give one set")]
struct SeveralSettings(Origin);

/// What the top of a policy's settings says of how it is installed.
pub struct Switches<'a> {
    pub role: Option<PolicyRole>,
    pub is_trial: bool,
    pub bypass: &'a Bypass,
    /// The entries to add to `redactions`.
    pub redactions: Vec<Value>,
}

/// The one set of settings that these policies hold between them. Only policies that `manifest` has
/// printed together may each have a part of the rules.
pub fn gathered(all: &[Policy]) -> Result<Document> {
    let only_reverts = |policy: &Policy| policy.settings.role == Some(PolicyRole::Revert);
    let first = all.iter().find(|policy| !only_reverts(policy));
    let first = first.unwrap_or(&all[0]);
    let shared = without_generated_redactions(&first.source)?;
    let label = |policy: &Policy| policy.installation.as_ref().and_then(Installation::label);
    for other in all {
        let is_a_part = label(first).is_some() && label(first) == label(other);
        let only_monitors = (other.installation.as_ref()).is_some_and(Installation::only_monitors);
        let mut apart = vec![ROLE];
        apart.extend(is_a_part.then_some(RULES));
        apart.extend((only_monitors && only_reverts(other)).then_some(TRIAL));
        let own = without_generated_redactions(&other.source)?;
        if without(&own, &apart) != without(&shared, &apart) {
            return Err(differs(&other.source, &first.source));
        }
    }
    let rules = in_order(
        all.iter()
            .map(|it| it.source.items_of(RULES).into())
            .collect(),
    )?;
    with_list(
        &shared,
        RULES,
        rules.into_iter().map(|it| it.tree).collect(),
    )
}

/// An entry that names its rule is written anew, for the policies that need it then.
fn without_generated_redactions(settings: &Document) -> Result<Document> {
    let entries = settings.items_of(REDACTIONS).into_iter();
    let written = entries.filter(|entry| entry.text("rule").is_none() && !entry.tree.is_null());
    with_list(
        settings,
        REDACTIONS,
        written.map(|entry| entry.tree).collect(),
    )
}

fn without(settings: &Document, keys: &[&str]) -> Value {
    let mut value = settings.tree.to_json();
    if let Some(members) = value.as_object_mut() {
        members.retain(|key, _| !keys.contains(&key.as_str()));
    }
    value
}

fn differs(one: &Document, other: &Document) -> field_guard_manifests::error::Error {
    (one.origin).error(SeveralSettings(other.origin.clone()))
}

/// Each rule once, in an order that agrees with every list, if there is one.
fn in_order(mut lists: Vec<VecDeque<Document>>) -> Result<Vec<Document>> {
    let mut rules = Vec::new();
    loop {
        let is_namesake = |a: &Document, b: &Document| a.text("name") == b.text("name");
        let must_wait = |rule: &Document| {
            let others = lists
                .iter()
                .filter(|it| !it.front().is_some_and(|it| is_namesake(it, rule)));
            others.flatten().any(|it| is_namesake(it, rule))
        };
        let mut heads = lists.iter().filter_map(VecDeque::front);
        let next = heads.clone().find(|it| !must_wait(it)).or(heads.next());
        let Some(next) = next.cloned() else {
            return Ok(rules);
        };
        for list in &mut lists {
            let position = list.iter().position(|it| is_namesake(it, &next));
            let copy = position.and_then(|it| list.remove(it));
            if let Some(copy) = copy.filter(|it| it.tree.to_json() != next.tree.to_json()) {
                return Err(differs(&copy, &next));
            }
        }
        rules.push(next);
    }
}

/// One policy's settings: some of the rules, under its switches.
pub fn dealt(all: &Document, rules: &BTreeSet<usize>, switches: Switches<'_>) -> Result<Document> {
    let written = all.items_of(RULES).into_iter().enumerate();
    let kept = written.filter(|(index, _)| rules.contains(index));
    let settings = with_list(all, RULES, kept.map(|(_, it)| it.tree).collect())?;

    let line = all.tree.line;
    let tree_of = |value: &Value| Tree::of(line, value).map_err(|cause| all.origin.error(cause));
    let written = all.items_of(REDACTIONS).into_iter();
    let redactions = (written.map(|entry| Ok(entry.tree)))
        .chain(switches.redactions.iter().map(tree_of))
        .collect::<Result<_>>()?;
    let settings = with_list(&settings, REDACTIONS, redactions)?;

    let role = switches.role.map(|role| match role {
        PolicyRole::Revert => json!("revert"),
        PolicyRole::Validate => json!("validate"),
    });
    let Bypass { users, groups } = switches.bypass;
    let names = [("groups", groups), ("users", users)].into_iter();
    let bypass: Value = (names.filter(|(_, it)| !it.is_empty()))
        .map(|(key, it)| (key, json!(it)))
        .collect();
    let values = [
        role,
        switches.is_trial.then_some(json!(true)),
        (bypass != json!({})).then_some(bypass),
    ];

    let mut members = Vec::new();
    for (key, value) in SWITCHES.into_iter().zip(values) {
        if let Some(value) = value {
            let value = tree_of(&value)?;
            let key = key.to_owned();
            members.push(Member { key, line, value });
        }
    }
    let others = settings.tree.members().into_iter().flatten();
    members.extend(others.filter(|it| !SWITCHES.contains(&&*it.key)).cloned());
    all.with_content(Content::Map(members))
}

/// The settings with other items under a key, or without the key if there are none.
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
