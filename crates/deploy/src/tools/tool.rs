//! A deployment tool, as `--tool` names it.

use super::plan::Planner;
use crate::objects::Object;

/// A program that deploys manifests.
pub struct Tool {
    /// Its name in `--tool`.
    pub name: &'static str,
    /// How it writes, in a few words.
    pub description: &'static str,
    /// Its default field manager.
    pub(crate) field_manager: &'static str,
    /// Whether a field manager is this tool, given whether it applies server-side.
    pub(super) is_manager: fn(manager: &str, is_server_side: bool) -> bool,
    /// Whether other tools' annotations can be ignored once a field manager shows this tool.
    /// kubectl's managers do not show that, because people and other tools use kubectl too.
    pub(super) deploys_alone: bool,
    /// The annotation that stops it from deleting an object, written as `key: value`.
    pub(super) keep_annotation: Option<&'static str>,
    /// Its behaviour in a deployment.
    pub(super) planner: fn(&Deployment<'_>) -> Box<dyn Planner>,
}

/// What the user has said about how the objects are deployed.
#[derive(Default)]
pub struct ToolOptions {
    /// The tool. Without it, each object's is inferred.
    pub tool: Option<&'static Tool>,
    /// The field manager of the writes. The default is the tool's.
    pub field_manager: Option<String>,
    /// Whether a server-side apply takes fields from other managers, instead of failing.
    pub force_conflicts: bool,
    /// The Helm release, if the objects are known to be one.
    pub release: Option<HelmRelease>,
}

/// A Helm release, and the flags of its `helm upgrade` that change what is written.
#[derive(Clone, Default)]
pub struct HelmRelease {
    /// The release's name.
    pub name: String,
    /// The release's namespace.
    pub namespace: String,
    /// Whether the release is installed, and not upgraded.
    pub is_install: bool,
    /// `--take-ownership`.
    pub take_ownership: bool,
    /// `--force-replace`.
    pub force_replace: bool,
}

/// A whole deployment, as a tool sees it before it plans any object.
#[derive(Clone, Copy)]
pub(crate) struct Deployment<'a> {
    /// What the user has said about it.
    pub options: &'a ToolOptions,
    /// The namespace that the user has given.
    pub namespace: Option<&'a str>,
    /// The incoming objects.
    pub objects: &'a [&'a Object],
    /// The other objects that the user says the cluster has.
    pub others: &'a [Object],
    /// Reads the `metadata` of each incoming object's stored one. That is slow for many objects.
    pub stored_metadata: &'a dyn Fn() -> Vec<serde_json::Value>,
    /// Whether nothing was deployed before.
    pub is_first: bool,
}

impl Deployment<'_> {
    /// Whether the user has named the tool. Only the named tool's planner is used then.
    pub fn is_tool_named(&self) -> bool {
        self.options.tool.is_some()
    }

    /// The incoming objects, and then the others.
    pub fn all_objects(&self) -> impl Iterator<Item = &Object> {
        self.objects.iter().copied().chain(self.others)
    }

    /// The object of a kind, if the tool is named and the inputs have exactly one.
    pub fn only_object_of(&self, group: &str, kind: &str) -> Option<serde_json::Value> {
        let is_of_kind =
            |object: &&Object| object.identity.group == group && object.identity.kind == kind;
        let mut objects = self.all_objects().filter(is_of_kind);
        let first = objects.next().filter(|_| self.is_tool_named())?;
        let is_only = objects.all(|other| other.identity == first.identity);
        is_only.then(|| first.unpacked().to_json())
    }
}
