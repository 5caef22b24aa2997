//! A kind's transition rules, compiled.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::fields_read::FieldsRead;
use crate::cel::{Expression, OldSelf};

/// The rules at one node of a schema, and those of its descendants.
#[derive(Default)]
pub struct RuleTree {
    /// The rules that are declared at this node.
    pub own: Vec<TransitionRule>,
    /// The rules under each property that has any.
    pub properties: BTreeMap<String, RuleTree>,
    /// The rules for each item of a list, or each value of a map.
    pub members: Option<Box<RuleTree>>,
    /// Whether this node or a descendant is an int-or-string, whose type varies.
    pub has_int_or_string: bool,
}

/// One entry of `x-kubernetes-validations`.
pub struct TransitionRule {
    /// The `rule`, as it is written.
    pub text: String,
    /// The `rule`, parsed.
    pub compiled: Rc<CompiledExpression>,
    /// What `optionalOldSelf` chooses.
    pub old_self: OldSelf,
    /// The `message`, unless it is blank.
    pub message: Option<String>,
    /// The `messageExpression`, which takes precedence over the message.
    pub message_expression: Option<Rc<CompiledExpression>>,
    /// The field that a refusal names, relative to the rule's own.
    pub field_path: Vec<String>,
}

/// A parsed CEL expression, and what it reads.
pub struct CompiledExpression {
    /// The expression, or why it could not be parsed.
    pub expression: Result<Expression, String>,
    /// What it reads. Empty if it could not be parsed.
    pub reads: FieldsRead,
}

impl RuleTree {
    /// Whether there is no rule at or under this node.
    pub fn is_empty(&self) -> bool {
        self.own.is_empty() && self.properties.is_empty() && self.members.is_none()
    }
}
