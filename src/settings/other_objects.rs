//! The other objects that a condition reads: one by its name, or all those of a kind.

use serde::Deserialize;

use super::{Condition, LiteralOrOperand, Location, Operand, Target};

/// An object that a condition reads instead of the request's own.
#[derive(Debug, Deserialize)]
#[serde(from = "RawOtherObject")]
pub struct OtherObject {
    /// Its API version and kind.
    pub target: Target,
    /// Its name, or the field that holds the name.
    pub name: LiteralOrOperand<String>,
    /// Its namespace, or the field that holds it. `None` means the request's.
    pub namespace: Option<LiteralOrOperand<String>>,
}

impl OtherObject {
    /// The operands that say which object it is, each with its key in the settings.
    pub fn operands(&self) -> impl Iterator<Item = (&'static str, &Operand)> {
        let both = [
            ("name", Some(&self.name)),
            ("namespace", self.namespace.as_ref()),
        ];
        both.into_iter()
            .filter_map(|(key, value)| Some((key, value?.operand()?)))
    }

    /// Whether it can be another object for each item of an entry's path.
    pub(super) fn reads_item(&self) -> bool {
        self.operands().any(|(_, operand)| operand.reads_item())
    }

    /// Adds its operands, and theirs. `location` is its own.
    pub(super) fn collect_operands<'s>(
        &'s self,
        location: Location,
        all: &mut Vec<(Location, &'s Operand)>,
    ) {
        for (key, operand) in self.operands() {
            operand.collect(location.clone().key(key), all);
        }
    }
}

/// Another object to read. Its kind must be in the policy's contextAwareResources. If it does not exist, every path in it is unset.
#[derive(Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "OtherObject")
)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RawOtherObject {
    /// The API version, such as v1 or apps/v1.
    api_version: String,
    /// The kind, such as Namespace.
    kind: String,
    /// Its name, or the field that holds it.
    name: LiteralOrOperand<String>,
    /// Its namespace, or the field that holds it. Default: the request's. Ignored for a cluster-scoped kind.
    namespace: Option<LiteralOrOperand<String>>,
}

impl From<RawOtherObject> for OtherObject {
    fn from(raw: RawOtherObject) -> Self {
        OtherObject {
            target: Target {
                api_version: raw.api_version,
                kind: raw.kind,
            },
            name: raw.name,
            namespace: raw.namespace,
        }
    }
}

/// The objects that `anyObject` or `noObject` looks for.
#[derive(Debug, Deserialize)]
#[serde(from = "RawObjectQuery")]
pub struct ObjectQuery {
    /// Their API version and kind.
    pub target: Target,
    /// Their namespace, `*` for all, or the field that holds the namespace.
    /// `None` means the request's.
    pub namespace: Option<LiteralOrOperand<String>>,
    /// The conditions of `where`. Their subjects are read in the listed object.
    pub conditions: Vec<Condition>,
}

impl ObjectQuery {
    /// Whether its `namespace` is `"*"`.
    pub fn is_for_all_namespaces(&self) -> bool {
        matches!(&self.namespace, Some(LiteralOrOperand::Literal(name)) if name == "*")
    }

    /// The field that holds the namespace, if one does.
    pub fn namespace_operand(&self) -> Option<&Operand> {
        self.namespace.as_ref()?.operand()
    }

    /// Whether it can find other objects for each item of an entry's path.
    pub(super) fn reads_item(&self) -> bool {
        self.namespace_operand().is_some_and(Operand::reads_item)
            || self.conditions.iter().any(Condition::reads_item)
    }

    /// Adds every operand in it that does not read the listed objects. `location` is its own.
    pub(super) fn collect_operands<'s>(
        &'s self,
        location: Location,
        all: &mut Vec<(Location, &'s Operand)>,
    ) {
        if let Some(operand) = self.namespace_operand() {
            operand.collect(location.clone().key("namespace"), all);
        }
        for (index, condition) in self.conditions.iter().enumerate() {
            if let Some(operand) = condition.operand() {
                let location = location.clone().key("where").index(index);
                operand.collect(location.key(condition.operator()), all);
            }
        }
    }
}

/// The objects of a kind that meet some conditions. The request's own object never counts. The kind must be in the policy's contextAwareResources.
#[derive(Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "ObjectQuery")
)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RawObjectQuery {
    /// The API version, such as v1 or apps/v1.
    api_version: String,
    /// The kind, such as Deployment. Secrets cannot be listed.
    kind: String,
    /// A namespace, the field that holds one, or "*" for all. Default: the request's namespace, a Namespace's own name, or all for any other cluster-scoped object.
    namespace: Option<LiteralOrOperand<String>>,
    /// Conditions whose path is read in the listed object. Their operands read the request's own object. Default: every object counts.
    #[serde(default, rename = "where")]
    conditions: Vec<Condition>,
}

impl From<RawObjectQuery> for ObjectQuery {
    fn from(raw: RawObjectQuery) -> Self {
        ObjectQuery {
            target: Target {
                api_version: raw.api_version,
                kind: raw.kind,
            },
            namespace: raw.namespace,
            conditions: raw.conditions,
        }
    }
}
