//! Rules: which requests they select, and what happens on a violation.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Condition, CreateOnly, EscapeHatch, Forbidden, Mutable, Ownership, Reference, Window};
use crate::glob::{Glob, Globs};
use crate::path::Path;

/// A rule, which selects requests and checks them. It needs at least one check.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Rule {
    /// The rule's name. It must be unique, and is shown in every message.
    pub name: String,
    /// Globs for the API group. "" is the core group.
    pub api_groups: Globs,
    /// Globs for the kind, such as Deployment.
    pub kinds: Globs,
    /// Globs for the version that the rule is written for. Default: all.
    pub api_versions: Option<Globs>,
    /// Globs for the namespace. A cluster-scoped object is in "", and a Namespace is in itself. Default: all.
    pub namespaces: Option<Globs>,
    /// Globs for metadata.name, or for generateName if there is no name. Default: all.
    pub names: Option<Globs>,
    /// The rule applies only if all of these conditions hold.
    #[serde(default)]
    pub when: Vec<Condition>,
    /// The rule applies only inside one of these time windows. Default: always.
    pub during: Option<Vec<Window>>,
    /// Fields that an update may not change, or only in the ways allowed.
    #[serde(default)]
    pub create_only: Vec<CreateOnly>,
    /// Deleting is a violation, unless the object is already terminating. Controllers are not exempt.
    #[serde(default)]
    pub deny_delete: bool,
    /// Fields that name other objects, which should exist.
    #[serde(default)]
    pub references: Vec<Reference>,
    /// Free-form fields whose keys must not clash with real fields.
    #[serde(default)]
    pub escape_hatches: Vec<EscapeHatch>,
    /// Fields that may not be set or changed. They may be left as they are, or removed.
    #[serde(default)]
    pub forbidden: Vec<Forbidden>,
    /// Fields that one field manager may not take from another.
    #[serde(default)]
    pub ownership: Vec<Ownership>,
    /// Fields that this rule's createOnly and ownership do not apply to.
    #[serde(default)]
    pub mutable: Vec<Mutable>,
    /// Also apply createOnly to requests for the scale subresource.
    pub scale: Option<Scale>,
    /// What happens on a violation. Default: deny.
    #[serde(default)]
    pub action: Action,
    /// The first exception that matches a request replaces the action.
    #[serde(default)]
    pub exceptions: Vec<Exception>,
    /// What the user should do instead. It is appended to the policy's own message.
    pub message: Option<String>,
    /// No rule's message shows the values that this rule reads. Always on for core Secrets.
    #[serde(default)]
    pub redact: bool,
    /// Fields whose values are hidden in messages, where redact would hide too much.
    #[serde(default)]
    pub redact_paths: Vec<Path>,
    /// The approximate size of the rule as JSON.
    #[serde(skip)]
    pub(crate) size: usize,
}

impl Rule {
    /// The action for a violation that cannot be reverted, given the action for the request.
    pub(crate) fn action_if_not_revertible(&self, action: Action) -> Action {
        match (action, self.action) {
            (Action::Revert, Action::Revert) => Action::Deny,
            (Action::Revert, own) => own,
            _ => action,
        }
    }
}

/// What happens on a violation.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Action {
    /// Deny the request.
    #[default]
    Deny,
    /// Admit it unchanged, with a warning per violation.
    Warn,
    /// Admit it with the stored values restored. Needs a mutating policy.
    Revert,
    /// Admit it silently, without running the checks.
    Allow,
}

impl Action {
    /// Whether the action can end in a denial. A revert does when it cannot fix the object.
    pub fn can_deny(self) -> bool {
        match self {
            Action::Deny | Action::Revert => true,
            Action::Warn | Action::Allow => false,
        }
    }
}

/// Replaces the action for requests that match all of its keys.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Exception {
    /// The exception's name, which is shown in the audit annotation.
    pub name: String,
    /// The action for these requests.
    pub action: Action,
    /// Whether the request is a dry run.
    pub dry_run: Option<bool>,
    /// Globs for the authenticated user. Write "*" to match anyone.
    pub users: Option<Globs>,
    /// Globs for one of the user's groups.
    pub groups: Option<Globs>,
    /// Whether the stored object has a deletionTimestamp.
    pub terminating: Option<bool>,
    /// Labels that the incoming object (the stored one on DELETE) has, with globs for their values.
    #[serde(default)]
    pub labels: BTreeMap<String, Glob>,
    /// Annotations that the incoming object (the stored one on DELETE) has, with globs for their values.
    #[serde(default)]
    pub annotations: BTreeMap<String, Glob>,
    /// The exception matches only inside one of these time windows. Default: always.
    pub during: Option<Vec<Window>>,
}

/// The scale requests that a rule checks.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Scale {
    /// Plural resource names, such as deployments.
    pub resources: Globs,
    /// Where the object keeps its replica count. Default: spec.replicas.
    replicas_path: Option<Path>,
}

impl Scale {
    /// The path of the replica count in a Scale, and in most other objects.
    pub const REPLICAS: [&str; 2] = ["spec", "replicas"];

    /// The path of the replica count in the parent object.
    pub fn replicas_path(&self) -> Path {
        let usual = || Path::from_keys(&Scale::REPLICAS);
        self.replicas_path.clone().unwrap_or_else(usual)
    }
}
