//! Finds which fields a rule reads, so that a refusal does not name fields that the rule ignores.

use cel::IdedExpr;
use cel::common::ast::{Expr, LiteralValue, operators};

use crate::cel::names::unescape;
use crate::cel::parse::parts_of;
use crate::cel::{OLD_SELF, SELF};

/// The field names that lead from the rule's value to a value that it uses whole.
pub type FieldChain = Vec<String>;

/// What a rule reads.
#[derive(Default)]
pub struct FieldsRead {
    /// The values that it uses, each once.
    pub chains: Vec<FieldChain>,
    /// Whether it uses `oldSelf`, and so is a transition rule.
    pub has_old_self: bool,
    /// Whether it uses `dyn`, which turns off the API server's type check for a value.
    pub has_dyn: bool,
}

impl FieldsRead {
    /// Finds what a rule reads.
    pub fn by_rule(rule: &IdedExpr) -> FieldsRead {
        let mut reads = FieldsRead::default();
        reads.visit(rule);
        reads.chains.sort();
        reads.chains.dedup();
        reads
    }

    fn visit(&mut self, expression: &IdedExpr) {
        if let Some(chain) = self.chain(expression) {
            return self.chains.push(chain);
        }
        if let Expr::Call(call) = &expression.expr {
            self.has_dyn |= call.func_name == "dyn";
            // Asking whether there is a stored value reads none of its fields.
            if call.func_name == "hasValue"
                && let Some(optional) = &call.target
                && self.chain(optional).is_some_and(|chain| chain.is_empty())
            {
                return;
            }
        }
        for child in parts_of(expression) {
            self.visit(child);
        }
    }

    /// The chain of an expression that only selects fields of `self` or `oldSelf`.
    fn chain(&mut self, expression: &IdedExpr) -> Option<FieldChain> {
        let (parent, field) = match &expression.expr {
            Expr::Ident(name) => {
                self.has_old_self |= name == OLD_SELF;
                return [SELF, OLD_SELF].contains(&name.as_str()).then(Vec::new);
            }
            Expr::Select(select) => (&*select.operand, unescape(&select.field)),
            Expr::Call(call) => match (call.func_name.as_str(), &call.target, call.args.as_slice())
            {
                ("value", Some(optional), []) => return self.chain(optional),
                (operators::OPT_SELECT, _, [parent, field]) => (parent, unescape(literal(field)?)),
                (operators::INDEX | operators::OPT_INDEX, _, [parent, key]) => {
                    (parent, literal(key)?.to_owned())
                }
                _ => return None,
            },
            _ => return None,
        };
        let mut chain = self.chain(parent)?;
        chain.push(field);
        Some(chain)
    }
}

/// The value of a string literal.
fn literal(expression: &IdedExpr) -> Option<&str> {
    match &expression.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text.inner()),
        _ => None,
    }
}
