//! The entries of each check. An entry is one element of a check's list: some paths, and their
//! options.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Condition, Operand, Target};
use crate::glob::Globs;
use crate::json::{JsonRef, Tokens};
use crate::path::Path;
use crate::value::{Compare, Equivalence, Precision, ValueList};

/// Fields that an update may not change. Within a rule, the most specific path decides.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct CreateOnly {
    /// The paths of the fields that share these options.
    pub path: Vec<Path>,
    /// The kinds of change that are allowed. Default: none.
    #[serde(default)]
    pub allow: Vec<Allow>,
    /// How every scalar at or under the path is compared. Default: exact.
    #[serde(default)]
    pub compare: Compare,
    /// An unset value at the path counts as this one, in both the stored and the incoming object.
    pub default: Option<Tokens<'static>>,
    /// "", 0, false, {} and maps that hold only such values count as unset.
    #[serde(default)]
    pub zero_is_unset: bool,
    /// "" and [] at the path are values like any other.
    #[serde(default)]
    pub empty_is_value: bool,
    /// In each object, an unset value at the path counts as that object's value in this other field.
    pub default_from: Option<Box<Operand>>,
    /// Changes of the whole value that are allowed, in addition to those in allow.
    pub transitions: Option<Vec<Transition>>,
    /// The largest increase in one update: a number, quantity or duration, or for versions minor or major.
    pub max_step: Option<Box<Tokens<'static>>>,
    /// The largest decrease in one update: a number, quantity or duration.
    pub max_step_down: Option<Box<Tokens<'static>>>,
    /// For versions: the most precise part that is compared.
    pub precision: Option<Precision>,
    /// The entry applies only where all of these conditions hold.
    #[serde(default)]
    pub when: Vec<Condition>,
}

/// An allowed change from one value to another. A string with a star is a glob, and "*" matches any scalar.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Transition {
    /// The stored value is one of these.
    pub from: ValueList,
    /// The incoming value is one of these.
    pub to: ValueList,
}

/// Fields that the rule's createOnly and ownership do not apply to.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Mutable {
    /// The paths of the fields.
    pub path: Vec<Path>,
    /// The entry applies only where all of these conditions hold.
    #[serde(default)]
    pub when: Vec<Condition>,
}

impl CreateOnly {
    /// Whether `allow` may contain a value, given the entry's other options.
    pub(crate) fn could_allow(&self, allow: Allow) -> bool {
        match allow {
            Allow::Set | Allow::Unset => self.default.is_none(),
            Allow::Increase | Allow::Decrease => self.compare != Compare::IgnoreCase,
            Allow::Change => {
                self.transitions.is_none()
                    && self.max_step.is_none()
                    && self.max_step_down.is_none()
            }
            Allow::Add | Allow::Remove => self.path.iter().all(Path::has_wildcard),
        }
    }

    /// The entry's options for comparing values.
    pub fn equivalence(&self) -> Equivalence {
        Equivalence {
            compare: self.compare,
            precision: self.precision,
            zero_is_unset: self.zero_is_unset,
        }
    }

    /// Whether the entry can find a change in a field that is unset in both objects.
    pub fn runs_when_unset(&self) -> bool {
        self.empty_is_value || self.default_from.is_some()
    }

    /// The transitions whose `from` matches a stored value.
    pub(crate) fn transitions_from(
        &self,
        stored: JsonRef<'_>,
    ) -> impl Iterator<Item = &Transition> {
        let all = self.transitions.iter().flatten();
        all.filter(move |transition| transition.from.has_match_for(stored, self.equivalence()))
    }
}

/// A kind of change that is allowed.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Allow {
    /// From unset or "" to a value.
    Set,
    /// From a value to unset.
    Unset,
    /// From one value to another.
    Change,
    /// Each scalar may grow. For numbers, or with compare: quantity, duration, version, imageVersion or cidr.
    Increase,
    /// Each scalar may shrink. For numbers, or with compare: quantity, duration, version, imageVersion or cidr.
    Decrease,
    /// A list item or map key that a wildcard step matches may be added.
    Add,
    /// A list item or map key that a wildcard step matches may be removed.
    Remove,
}

impl Allow {
    /// The value as it is written in the settings.
    pub fn as_str(self) -> &'static str {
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
    /// The namespace to look in. Default: the request's.
    pub namespace: Option<String>,
    /// Follow a reference that names another namespace.
    #[serde(default)]
    pub cross_namespace: bool,
    /// A reference that is not found gets the rule's action. By default it only gets a warning.
    #[serde(default)]
    pub required: bool,
    /// What happens to a reference whose kind is not among the targets. Default: the same as to one that is not found.
    pub other_kinds: Option<OtherKinds>,
    /// The entry applies only where all of these conditions hold.
    #[serde(default)]
    pub when: Vec<Condition>,
}

/// What happens to a reference whose kind is not among the targets.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum OtherKinds {
    /// It only gets a warning, even if the entry is required.
    Warn,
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
    /// Keys that may not be used while a real field is set, each with that field's path from the map that holds the escape hatch.
    #[serde(default)]
    pub shadows: BTreeMap<String, Path>,
    /// Match keys in any letter case.
    #[serde(default)]
    pub ignore_case: bool,
    /// The entry applies only where all of these conditions hold.
    #[serde(default)]
    pub when: Vec<Condition>,
}

/// Fields that may not be set or changed.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Forbidden {
    /// The paths of the fields.
    pub path: Vec<Path>,
    /// The entry applies only where all of these conditions hold.
    #[serde(default)]
    pub when: Vec<Condition>,
}

/// Fields that one field manager may not take from another.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Ownership {
    /// The paths of the fields. They cannot have list positions.
    pub path: Vec<Path>,
    /// Globs for the field managers whose fields are protected. Default: all.
    pub owned_by: Option<Globs>,
    /// Globs for the field managers that may not take the fields. Default: all.
    pub taken_by: Option<Globs>,
    /// The entry applies only where all of these conditions hold.
    #[serde(default)]
    pub when: Vec<Condition>,
}
