//! The writes that `allow` plainly permits, for the filter's tests offline and on a cluster.

use serde::Deserialize;
use serde_json::Value;

use crate::files;

/// A rule's checks, and changes from one `spec` to another.
#[derive(Deserialize)]
pub struct PermittedWrites {
    /// What the rule allows.
    pub name: String,
    /// The rule, without a name and a kind.
    pub rule: Value,
    /// The changes that the filter must not send.
    pub permitted: Vec<(Value, Value)>,
    /// Similar changes that the policy denies.
    pub violating: Vec<(Value, Value)>,
}

impl PermittedWrites {
    /// All of them.
    pub fn all() -> Vec<PermittedWrites> {
        serde_json::from_value(files::yaml(include_str!("permitted_writes.yaml"))).unwrap()
    }

    /// Each change, with whether it violates the rule.
    pub fn changes(&self) -> impl Iterator<Item = (&Value, &Value, bool)> {
        let permitted = self.permitted.iter().map(|(old, new)| (old, new, false));
        permitted.chain(self.violating.iter().map(|(old, new)| (old, new, true)))
    }
}
