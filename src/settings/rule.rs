//! Rules: which requests they select, and what a violation leads to.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Check, Condition, CreateOnly, EscapeHatch, Forbidden, Mutable, Ownership, Reference};
use crate::glob::{Glob, Globs, selects};
use crate::path::{Path, Step};

/// Selects requests and checks them. Needs at least one check.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Rule {
    /// Unique among the rules, and shown in every message.
    pub name: String,
    /// Globs for the API group. "" is the core group.
    pub api_groups: Globs,
    /// Globs for the kind, such as Deployment.
    pub kinds: Globs,
    /// Globs for the version that the rule is written for. Default: all.
    pub api_versions: Option<Globs>,
    /// Globs for the namespace. A cluster-scoped object's is "", a Namespace's its own name. Default: all.
    pub namespaces: Option<Globs>,
    /// Globs for metadata.name, else generateName. Default: all.
    pub names: Option<Globs>,
    /// Conditions that must all hold.
    #[serde(default)]
    pub when: Vec<Condition>,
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
    /// Fields that may not be set or changed. Leaving or removing one is fine.
    #[serde(default)]
    pub forbidden: Vec<Forbidden>,
    /// Fields that one field manager may not take from another.
    #[serde(default)]
    pub ownership: Vec<Ownership>,
    /// Paths taken out of this rule's createOnly and ownership.
    #[serde(default)]
    pub mutable: Vec<Mutable>,
    /// Also judge requests to the scale subresource, by createOnly.
    pub scale: Option<Scale>,
    /// What a violation leads to. Default: deny.
    #[serde(default)]
    pub action: Action,
    /// The first one that matches a request gives the action instead.
    #[serde(default)]
    pub exceptions: Vec<Exception>,
    /// The remedy, added to the policy's own text.
    pub message: Option<String>,
    /// Hide the values that this rule reads, in the messages of every rule. Always on for core Secrets.
    #[serde(default)]
    pub redact: bool,
    /// Fields whose values are hidden in messages, where redact would hide too much.
    #[serde(default)]
    pub redact_paths: Vec<Path>,
    /// About how many bytes the rule has as JSON.
    #[serde(skip)]
    pub(super) size: usize,
}

/// A group and version, with a kind or a resource.
#[derive(Clone, Copy)]
pub struct TypeName<'a> {
    pub group: &'a str,
    pub version: &'a str,
    pub name: &'a str,
}

/// What a request is about, as far as a rule's groups, versions and kinds go.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// An object of this kind.
    Object(TypeName<'a>),
    /// The count of an object of this resource. A Scale does not say its parent's kind.
    Scale(TypeName<'a>),
}

impl Rule {
    /// About how many bytes it has as JSON.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn selects(&self, subject: Subject<'_>) -> bool {
        let (names, subject) = match (subject, &self.scale) {
            (Subject::Object(kind), _) => (&self.kinds, kind),
            (Subject::Scale(resource), Some(scale)) => (&scale.resources, resource),
            (Subject::Scale(_), None) => return false,
        };
        names.matches(subject.name)
            && self.api_groups.matches(subject.group)
            && selects(&self.api_versions, subject.version)
    }

    /// What a check's violations lead to, where `action` holds for the request.
    pub fn action_for(&self, check: Check<'_>, action: Action) -> Action {
        match check.facts().can_be_reverted {
            true => action,
            false => self.short_of_reverting(action),
        }
    }

    /// What becomes of a violation that a revert cannot mend, where `action` holds for the request.
    pub fn short_of_reverting(&self, action: Action) -> Action {
        match (action, self.action) {
            (Action::Revert, Action::Revert) => Action::Deny,
            (Action::Revert, own) => own,
            _ => action,
        }
    }
}

/// What a violation leads to.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Action {
    /// Reject the request.
    #[default]
    Deny,
    /// Admit it unchanged, with a warning per violation.
    Warn,
    /// Admit it with the stored values put back. Needs a mutating policy.
    Revert,
    /// Admit it silently, without running the checks.
    Allow,
}

impl Action {
    /// A revert ends in a denial where it cannot mend the object.
    pub fn can_deny(self) -> bool {
        match self {
            Action::Deny | Action::Revert => true,
            Action::Warn | Action::Allow => false,
        }
    }
}

/// Swaps the action for the requests that meet all of its keys.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Exception {
    /// Shown in the audit annotation.
    pub name: String,
    /// The action for these requests.
    pub action: Action,
    /// Whether the request is a dry-run.
    pub dry_run: Option<bool>,
    /// Globs for the authenticated user. "*" says that anyone is meant.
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
}

/// Which scale requests a rule judges.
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
    /// Where a Scale object keeps its count, and most other objects too.
    pub const REPLICAS: [&str; 2] = ["spec", "replicas"];

    pub fn replicas_path(&self) -> Path {
        let usual = || Path::from_steps(Scale::REPLICAS.map(Step::field).into());
        self.replicas_path.clone().unwrap_or_else(usual)
    }
}
