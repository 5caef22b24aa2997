//! Which parts of its value a rule reads, so that a refusal names no field that it does not mind.

use cel::IdedExpr;
use cel::common::ast::{Expr, LiteralValue, operators};

use crate::cel::names::unescape;
use crate::cel::parse::parts_of;
use crate::cel::{OLD_SELF, SELF};

/// The fields that lead from the rule's value to a part that it uses as a whole.
pub type Chain = Vec<String>;

#[derive(Default)]
pub struct Reads {
    pub chains: Vec<Chain>,
    pub has_old_self: bool,
    /// Whether it turns the API server's check of types off for a value.
    pub has_dyn: bool,
}

impl Reads {
    pub fn of(rule: &IdedExpr) -> Reads {
        let mut reads = Reads::default();
        reads.gather(rule);
        reads.chains.sort();
        reads.chains.dedup();
        reads
    }

    fn gather(&mut self, part: &IdedExpr) {
        if let Some(chain) = self.chain(part) {
            return self.chains.push(chain);
        }
        if let Expr::Call(call) = &part.expr {
            self.has_dyn |= call.func_name == "dyn";
            // Asking whether there is a stored value reads nothing in it.
            let asked = call
                .target
                .as_ref()
                .filter(|_| call.func_name == "hasValue");
            if asked
                .and_then(|it| self.chain(it))
                .is_some_and(|it| it.is_empty())
            {
                return;
            }
        }
        parts_of(part).into_iter().for_each(|it| self.gather(it));
    }

    /// `None` unless the part only selects fields of `self` or `oldSelf`.
    fn chain(&mut self, part: &IdedExpr) -> Option<Chain> {
        let (parent, field) = match &part.expr {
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

fn literal(part: &IdedExpr) -> Option<&str> {
    match &part.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text.inner()),
        _ => None,
    }
}
