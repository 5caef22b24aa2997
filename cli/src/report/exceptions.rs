//! The exceptions that would admit the service accounts that are denied.

use std::collections::BTreeMap;

use field_guard_policy::names::{is_label, is_subdomain};
use field_guard_policy::settings::Action;
use serde::Serialize;

use super::summary::{Outcome, Summary};

/// The controllers of the control plane, which need not run under a service account.
const CONTROL_PLANE_USERS: [&str; 2] = ["system:kube-controller-manager", "system:kube-scheduler"];

/// An item for a rule's `exceptions`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SuggestedException<'s> {
    name: String,
    users: [&'s str; 1],
    /// `Some(true)` if only the user's dry-runs were denied.
    #[serde(skip_serializing_if = "Option::is_none")]
    dry_run: Option<bool>,
    /// Always `warn`, so that the user's violations keep being recorded.
    action: Action,
}

impl SuggestedException<'_> {
    /// The exception as one line of YAML, which can be pasted at any indentation.
    pub fn to_yaml(&self) -> String {
        let (name, [user]) = (&self.name, self.users);
        let dry_run = self.dry_run.map_or("", |_| "dryRun: true, ");
        format!(r#"{{name: "{name}", users: ["{user}"], {dry_run}action: warn}}"#)
    }
}

/// Returns an exception for each rule and service account that is denied, or would be, by rule.
pub fn suggested(summary: &Summary) -> BTreeMap<&str, Vec<SuggestedException<'_>>> {
    let mut real_requests: BTreeMap<(&str, &str), usize> = BTreeMap::new();
    for (outcome, key, group) in summary.groups() {
        // A failure needs a fix, and not an exception.
        if matches!(outcome, Outcome::WouldDeny | Outcome::Denied) && key.error.is_none() {
            *real_requests.entry((&key.rule, &key.user)).or_default() += group.requests;
        }
    }
    let mut by_rule: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for ((rule, user), requests) in real_requests {
        let Some(name) = exception_name(user) else {
            continue;
        };
        by_rule.entry(rule).or_default().push(SuggestedException {
            name,
            users: [user],
            dry_run: (requests == 0).then_some(true),
            action: Action::Warn,
        });
    }
    by_rule
}

/// Names the exception for a service account or a controller. Returns `None` for any other user.
///
/// A valid account's name has no star and no quote, so it is safe in a glob and in YAML.
fn exception_name(user: &str) -> Option<String> {
    if CONTROL_PLANE_USERS.contains(&user) {
        return user.strip_prefix("system:").map(str::to_owned);
    }
    let account = user.strip_prefix("system:serviceaccount:")?;
    let (namespace, name) = account.split_once(':')?;
    (is_label(namespace) && is_subdomain(name)).then(|| format!("{namespace}.{name}"))
}
