//! Rules: which requests they select, and what a violation leads to.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{CreateOnly, EscapeHatch, Forbidden, Location, Ownership, Reference};
use crate::glob::Glob;
use crate::json::Document;
use crate::path::{Path, Step};

/// Selects requests and checks them. Needs at least one check.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Rule {
    /// Unique among the rules, and shown in every message.
    pub name: String,
    /// Globs for the API group. "" is the core group.
    pub api_groups: Vec<Glob>,
    /// Globs for the kind, such as Deployment.
    pub kinds: Vec<Glob>,
    /// Globs for the version that the webhook is sent. Default: all.
    pub api_versions: Option<Vec<Glob>>,
    /// Globs for the namespace. A cluster-scoped object's is "", a Namespace's its own name. Default: all.
    pub namespaces: Option<Vec<Glob>>,
    /// Globs for metadata.name, else generateName. Default: all.
    pub names: Option<Vec<Glob>>,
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
    pub mutable: Vec<Path>,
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
    /// Hide values in messages. Always on for core Secrets.
    #[serde(default)]
    pub redact: bool,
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
    /// Admit it with the stored values put back. Needs mutating: true.
    Revert,
    /// Admit it silently, without running the checks.
    Allow,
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
    pub users: Option<Vec<Glob>>,
    /// Globs for one of the user's groups.
    pub groups: Option<Vec<Glob>>,
    /// Whether the stored object has a deletionTimestamp.
    pub terminating: Option<bool>,
    /// Labels that the incoming object (the stored one on DELETE) has, with globs for their values.
    #[serde(default)]
    pub labels: BTreeMap<String, Glob>,
    /// Annotations that the incoming object (the stored one on DELETE) has, with globs for their values.
    #[serde(default)]
    pub annotations: BTreeMap<String, Glob>,
}

/// Tests one field, with exactly one of in, notIn and exists.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Condition {
    /// The field, with no wildcard. It is not protected unless it is create-only too.
    pub path: Path,
    /// The value is one of these. An unset value is in no list.
    #[serde(rename = "in")]
    pub one_of: Option<Vec<Document<'static>>>,
    /// The value is none of these.
    pub not_in: Option<Vec<Document<'static>>>,
    /// Whether the field is set.
    pub exists: Option<bool>,
    /// Which object an update is tested on. Default: stored.
    #[serde(default)]
    pub from: Source,
}

/// One of an update's two objects.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Source {
    /// The object as it is, so that one request cannot both lift a condition and use that.
    #[default]
    Stored,
    /// The object as the request would have it.
    Incoming,
}

/// Which scale requests a rule judges.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Scale {
    /// Plural resource names, such as deployments.
    pub resources: Vec<Glob>,
    /// Where the object keeps its replica count. Default: spec.replicas.
    replicas_path: Option<Path>,
}

impl Scale {
    /// Where a Scale object keeps its count, and most other objects too.
    pub const REPLICAS: [&str; 2] = ["spec", "replicas"];

    pub fn replicas_path(&self) -> Path {
        let field = |key: &str| Step::Field(key.to_owned().into());
        let usual = || Path::from_steps(Scale::REPLICAS.map(field).into());
        self.replicas_path.clone().unwrap_or_else(usual)
    }
}

/// A rule's key that holds paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    CreateOnly,
    References,
    EscapeHatches,
    Forbidden,
    Ownership,
    Mutable,
}

/// A path, and the entry of the rule that it stands in.
#[derive(Clone, Copy, Debug)]
pub struct RulePath<'r> {
    pub check: Check,
    pub entry: usize,
    pub path: &'r Path,
}

impl RulePath<'_> {
    /// Where the entry stands within its rule.
    pub fn location(&self) -> Location {
        let key = match self.check {
            Check::CreateOnly => "createOnly",
            Check::References => "references",
            Check::EscapeHatches => "escapeHatches",
            Check::Forbidden => "forbidden",
            Check::Ownership => "ownership",
            Check::Mutable => "mutable",
        };
        Location::default().key(key).index(self.entry)
    }
}

impl Rule {
    /// Every path of every check, and the mutable ones.
    pub fn paths(&self) -> impl Iterator<Item = RulePath<'_>> {
        fn of<'r, T>(
            check: Check,
            entries: &'r [T],
            paths: fn(&T) -> &[Path],
        ) -> impl Iterator<Item = RulePath<'r>> {
            entries.iter().enumerate().flat_map(move |(entry, it)| {
                paths(it)
                    .iter()
                    .map(move |path| RulePath { check, entry, path })
            })
        }
        of(Check::CreateOnly, &self.create_only, |it| &it.path)
            .chain(of(Check::References, &self.references, |it| &it.path))
            .chain(of(Check::EscapeHatches, &self.escape_hatches, |it| {
                &it.path
            }))
            .chain(of(Check::Forbidden, &self.forbidden, |it| &it.path))
            .chain(of(Check::Ownership, &self.ownership, |it| &it.path))
            .chain(of(Check::Mutable, &self.mutable, std::slice::from_ref))
    }

    pub(super) fn has_something_to_revert(&self) -> bool {
        !self.create_only.is_empty() || !self.ownership.is_empty()
    }
}
