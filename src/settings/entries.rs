//! The entries of each check.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Condition, Operand};
use crate::glob::Globs;
use crate::json::{Node, Tokens};
use crate::path::Path;
use crate::value::{Compare, Equivalence, Precision, Values};

/// Fields that an update may not change. Within a rule, the most specific path decides.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct CreateOnly {
    /// The fields that share these options.
    pub path: Vec<Path>,
    /// Changes that stay permitted. Default: none.
    #[serde(default)]
    pub allow: Vec<Allow>,
    /// How every scalar at or under the path is compared. Default: exact.
    #[serde(default)]
    pub compare: Compare,
    /// An unset value at the path counts as this one, on both sides.
    pub default: Option<Tokens<'static>>,
    /// "", 0, false, {} and maps that hold only such values count as unset.
    #[serde(default)]
    pub zero_is_unset: bool,
    /// "" and [] at the path are values like any other.
    #[serde(default)]
    pub empty_is_value: bool,
    /// In each object, an unset value at the path counts as that object's value in this other field.
    pub default_from: Option<Box<Operand>>,
    /// Changes of the whole value that are permitted, besides those in allow.
    pub transitions: Option<Vec<Transition>>,
    /// The most that increase permits at once: a number, quantity or duration, or for versions minor or major.
    pub max_step: Option<Box<Tokens<'static>>>,
    /// For versions: what is finer than this is ignored.
    pub precision: Option<Precision>,
    /// Conditions that must all hold at a place, or the entry is not there.
    #[serde(default)]
    pub when: Vec<Condition>,
}

/// A change from one of some values to one of others. Text with a star is a glob, and "*" is any scalar.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Transition {
    /// The stored value is one of these.
    pub from: Values,
    /// The incoming value is one of these.
    pub to: Values,
}

/// Fields that the rule's createOnly and ownership leave alone.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Mutable {
    /// The fields.
    pub path: Vec<Path>,
    /// Conditions that must all hold at a place, or the entry is not there.
    #[serde(default)]
    pub when: Vec<Condition>,
}

impl CreateOnly {
    /// Whether the word could stand in `allow`, given the entry's other options.
    pub fn could_allow(&self, word: Allow) -> bool {
        match word {
            Allow::Set | Allow::Unset => self.default.is_none(),
            Allow::Increase | Allow::Decrease => self.compare != Compare::IgnoreCase,
            Allow::Change => self.transitions.is_none() && self.max_step.is_none(),
            Allow::Add | Allow::Remove => self.path.iter().all(Path::has_wildcard),
        }
    }

    pub fn equivalence(&self) -> Equivalence {
        Equivalence {
            compare: self.compare,
            precision: self.precision,
            zero_is_unset: self.zero_is_unset,
        }
    }

    /// Whether it can find a change at a place where both objects are unset.
    pub fn judges_unset(&self) -> bool {
        self.empty_is_value || self.default_from.is_some()
    }

    pub fn transitions_from(&self, stored: Node<'_>) -> impl Iterator<Item = &Transition> {
        let all = self.transitions.iter().flatten();
        all.filter(move |it| it.from.has_match_for(stored, self.equivalence()))
    }
}

/// A change that stays permitted.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Allow {
    /// From unset or "" to a value.
    Set,
    /// From a value to unset.
    Unset,
    /// From a value to another.
    Change,
    /// Each scalar may grow: numbers, or under compare quantity, duration or version.
    Increase,
    /// Each scalar may shrink: numbers, or under compare quantity, duration or version.
    Decrease,
    /// A member that a wildcard step matches may appear.
    Add,
    /// A member that a wildcard step matches may disappear.
    Remove,
}

impl Allow {
    /// As the settings spell it.
    pub fn word(self) -> &'static str {
        match self {
            Allow::Set => "set",
            Allow::Unset => "unset",
            Allow::Change => "change",
            Allow::Increase => "increase",
            Allow::Decrease => "decrease",
            Allow::Add => "add",
            Allow::Remove => "remove",
        }
    }
}

/// Fields that name other objects. Only new or changed references are looked up.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Reference {
    /// Selects a name, a reference (name, with optional kind, apiVersion or apiGroup, namespace), or a list of either.
    pub path: Vec<Path>,
    /// The kinds that may be looked up. Each must be in the policy's contextAwareResources.
    pub targets: Vec<Target>,
    /// Look here, instead of in the request's namespace.
    pub namespace: Option<String>,
    /// Follow a reference's own namespace into another one.
    #[serde(default)]
    pub cross_namespace: bool,
    /// Anything but "found" is a violation. By default it is only a warning.
    #[serde(default)]
    pub required: bool,
    /// Conditions that must all hold at a place, or the entry is not there.
    #[serde(default)]
    pub when: Vec<Condition>,
}

/// A kind that may be looked up.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Target {
    /// With its version: v1, apps/v1.
    pub api_version: String,
    /// Such as Secret.
    pub kind: String,
}

impl Target {
    /// Empty for the core group.
    pub fn group(&self) -> &str {
        crate::names::split_api_version(&self.api_version).0
    }
}

/// A free-form field that passes keys through to another system.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct EscapeHatch {
    /// Selects a map, a list of maps (with keyField), or a list of strings such as --flag=value.
    pub path: Vec<Path>,
    /// The field of each item that holds its key. A repeated key is then a violation.
    pub key_field: Option<String>,
    /// Globs for keys that may never be used.
    #[serde(default)]
    pub reserved: Globs,
    /// Keys that clash while a real field is set, with that field's path from the hatch's parent.
    #[serde(default)]
    pub shadows: BTreeMap<String, Path>,
    /// Match keys in any letter case.
    #[serde(default)]
    pub ignore_case: bool,
    /// Conditions that must all hold at a place, or the entry is not there.
    #[serde(default)]
    pub when: Vec<Condition>,
}

/// Fields that may not be set or changed.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Forbidden {
    /// The fields.
    pub path: Vec<Path>,
    /// Conditions that must all hold at a place, or the entry is not there.
    #[serde(default)]
    pub when: Vec<Condition>,
}

/// Fields that one field manager may not take from another.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Ownership {
    /// The fields, with no positions.
    pub path: Vec<Path>,
    /// Globs: protect only what these managers own. Default: all.
    pub owned_by: Option<Globs>,
    /// Globs: hold only these managers to the rule. Default: all.
    pub taken_by: Option<Globs>,
    /// Conditions that must all hold at a place, or the entry is not there.
    #[serde(default)]
    pub when: Vec<Condition>,
}
