//! Evaluates the rules of a CRD that read `oldSelf`.

mod difference;
mod evaluator;
mod field_path;
pub mod names;
pub mod parse;
mod reads;
mod rules;
mod walk;
mod wording;

use std::cell::RefCell;

use serde_json::Value;

use super::Answer;
use crate::error::Result;
use crate::kinds::structural::{self, Place, Structural, TooManyDefaults};
use crate::kinds::{Custom, Kind};
use evaluator::budget::Exhausted;
use parse::Unparsed;
use rules::{Compiler, MOST_RULE_BYTES};
use walk::Walk;

/// A CRD that would take too much work to act on.
#[derive(Debug, thiserror::Error)]
#[error("the CRD of {kind} is too costly to check: {excess}")]
pub struct CostlyCrd {
    kind: String,
    excess: Excess,
}

#[derive(Debug, thiserror::Error)]
enum Excess {
    #[error("{rule}: {cause}")]
    Rule { rule: String, cause: RuleExcess },
    #[error(transparent)]
    Defaults(#[from] TooManyDefaults),
}

#[derive(Debug, thiserror::Error)]
enum RuleExcess {
    #[error(transparent)]
    Parsing(#[from] Unparsed),
    #[error("with it, the transition rules go over the limit of {MOST_RULE_BYTES} bytes in all")]
    Total,
    #[error(transparent)]
    Evaluation(#[from] Exhausted),
}

impl RuleExcess {
    fn of_rule(self, text: &str, place: &Place) -> Excess {
        Excess::Rule {
            rule: wording::rule_at(text, place),
            cause: self,
        }
    }
}

#[derive(Default)]
pub struct Transitions {
    compiler: RefCell<Compiler>,
}

impl Transitions {
    /// `request` is an AdmissionReview's, for a custom kind.
    pub fn judge(&self, kind: &Kind, request: &Value) -> Result<Answer> {
        let Some(custom) = kind.custom() else {
            return Ok(Answer::default());
        };
        self.answer(kind, custom, request).map_err(|excess| {
            let kind = kind.name.clone();
            custom.origin.error(CostlyCrd { kind, excess })
        })
    }

    fn answer(
        &self,
        kind: &Kind,
        custom: &Custom,
        request: &Value,
    ) -> std::result::Result<Answer, Excess> {
        let is_update = request["operation"] == "UPDATE";
        if !(is_update || request["operation"] == "CREATE") || !request["object"].is_object() {
            return Ok(Answer::default());
        }
        let stored = Some(&request["oldObject"]).filter(|it| is_update && it.is_object());
        let stored = stored.map(|it| as_read(it, custom)).transpose()?;
        let incoming = as_read(&request["object"], custom)?;
        let is_status_write = request["subResource"] == "status";
        let incoming = with_status_rules(incoming, stored.as_ref(), custom, is_status_write);

        let rules = self.compiler.borrow_mut().rules_of(kind, custom)?;
        evaluator::begin_request();
        let mut walk = Walk::new(kind, is_update);
        walk.visit(
            &rules,
            Structural::root(custom.schema()),
            &incoming,
            stored.as_ref(),
        )?;
        Ok(walk.finish())
    }
}

/// A request may be written by hand, or changed by a policy, so it is pruned and filled in again.
fn as_read(object: &Value, custom: &Custom) -> std::result::Result<Value, TooManyDefaults> {
    let mut object = object.clone();
    structural::prune(&mut object, custom);
    structural::fill_in_defaults(&mut object, custom.schema())?;
    Ok(object)
}

/// With a status subresource, a write to it changes nothing else, and no other write changes it.
fn with_status_rules(
    incoming: Value,
    stored: Option<&Value>,
    custom: &Custom,
    is_status_write: bool,
) -> Value {
    match stored {
        _ if !custom.has_status => incoming,
        Some(stored) if is_status_write => structural::with_status_of(&incoming, stored.clone()),
        _ => structural::with_status_of(stored.unwrap_or(&Value::Null), incoming),
    }
}
