//! Reads the entries of `x-kubernetes-validations`, and compiles their expressions.

use std::collections::HashMap;
use std::rc::Rc;

use serde_json::Value;

use super::fields_read::FieldsRead;
use super::json_path;
use crate::cel::parse::{CelParseError, parse};
use crate::cel::{Expression, OLD_SELF, OldSelf, SELF, budget};
use crate::server::custom::limits::RuleLimitExceeded;

/// Compiles expressions, and caches them by their text. Most rules are repeated many times.
#[derive(Default)]
pub struct Compiler(HashMap<String, Rc<CompiledExpression>>);

/// A parsed CEL expression, and what it reads.
pub struct CompiledExpression {
    /// The expression, or why it could not be parsed.
    pub expression: Result<Expression, String>,
    /// What it reads. Empty if it could not be parsed.
    pub reads: FieldsRead,
}

/// One entry of `x-kubernetes-validations`.
pub struct Rule<'s> {
    /// The entry, as it is written.
    pub written: &'s Value,
    /// Its `rule`, as it is written.
    pub text: &'s str,
    /// Its `rule`, parsed.
    pub compiled: Rc<CompiledExpression>,
}

impl Compiler {
    /// Compiles an expression, unless it is cached.
    pub fn compile(&mut self, text: &str) -> Result<Rc<CompiledExpression>, RuleLimitExceeded> {
        budget::spend(1)?;
        budget::spend_on_bytes(text.len())?;
        if let Some(known) = self.0.get(text) {
            return Ok(known.clone());
        }
        let compiled = Rc::new(match parse(text) {
            Ok(program) => CompiledExpression {
                expression: Ok(Expression::new(&program, &[SELF, OLD_SELF])),
                reads: FieldsRead::by_rule(program.expression()),
            },
            Err(cause @ CelParseError::Syntax(_)) => CompiledExpression {
                expression: Err(cause.to_string()),
                reads: FieldsRead::default(),
            },
            Err(over_limit) => return Err(over_limit.into()),
        });
        self.0.insert(text.to_owned(), compiled.clone());
        Ok(compiled)
    }
}

impl<'s> Rule<'s> {
    /// Whether it is a transition rule: one that reads `oldSelf`.
    pub fn is_transition(&self) -> bool {
        self.compiled.reads.has_old_self
    }

    /// What `optionalOldSelf` chooses.
    pub fn old_self(&self) -> OldSelf {
        if self.written["optionalOldSelf"] == true {
            OldSelf::Optional
        } else {
            OldSelf::Plain
        }
    }

    /// The `message`.
    pub fn message(&self) -> Option<&'s str> {
        self.given("message")
    }

    /// The `messageExpression`, which takes precedence over the message.
    pub fn message_expression(&self) -> Option<&'s str> {
        self.given("messageExpression")
    }

    /// The field that a refusal names, relative to the rule's own.
    pub fn field_path(&self) -> Vec<String> {
        let keys = self.given("fieldPath").and_then(json_path::keys);
        keys.unwrap_or_default()
    }

    /// The value of a key, unless it is blank.
    fn given(&self, key: &str) -> Option<&'s str> {
        Some(self.written[key].as_str()?.trim()).filter(|text| !text.is_empty())
    }
}
