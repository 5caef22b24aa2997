//! Evaluates the rules of a CRD that read `oldSelf`.

mod difference;
mod field_path;
mod reads;
mod rules;
mod walk;
mod wording;

use std::cell::RefCell;

use field_guard_policy::quote::printable;
use serde_json::Value;

use super::Answer;
use crate::cel::{self as evaluator, budget::Exhausted, parse};
use crate::kinds::structural::{self, Place, Structural};
use crate::kinds::{Custom, Kind};
use crate::request::{AdmissionRequest, Operation, RequestExt};
use field_guard_manifests::error::Result;
use parse::Unparsed;
use rules::{Compiler, MOST_LIST_KEYS, MOST_RULE_BYTES};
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
    #[error("the list at {0} has over the limit of {MOST_LIST_KEYS} keys")]
    ListKeys(String),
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
    /// `request` is for a custom kind.
    pub fn judge(&self, kind: &Kind, request: &AdmissionRequest) -> Result<Answer> {
        let Some(custom) = kind.custom() else {
            return Ok(Answer::default());
        };
        let is_update = request.operation == Operation::Update;
        if !(is_update || request.operation == Operation::Create) || !request.object().is_object() {
            return Ok(Answer::default());
        }
        if is_update && !custom.schema().is_object() && request.object() != request.old_object() {
            return Ok(Answer::unchecked("its CRD has no schema for this version"));
        }
        let stored = Some(request.old_object()).filter(|it| is_update && it.is_object());
        let stored = stored.map(|it| as_read(it, custom)).transpose()?;
        let incoming = as_read(request.object(), custom)?;
        let is_status_write = request.subresource() == "status";
        let incoming = with_status_rules(incoming, stored.as_ref(), custom, is_status_write);

        let too_costly = |excess| {
            let kind = printable(&kind.name);
            let cause = CostlyCrd { kind, excess };
            custom.origin.error(cause)
        };
        let rules = self.compiler.borrow_mut().rules_of(kind, custom);
        let rules = rules.map_err(too_costly)?;
        evaluator::begin_request();
        let mut walk = Walk::new(kind, is_update);
        let schema = Structural::root(custom.schema());
        (walk.visit(&rules, schema, &incoming, stored.as_ref())).map_err(too_costly)?;
        Ok(walk.finish())
    }
}

/// A request may be written by hand, or changed by a policy, so it is pruned and filled in again.
fn as_read(object: &Value, custom: &Custom) -> Result<Value> {
    let mut object = object.clone();
    structural::prune(&mut object, custom);
    structural::fill_in_defaults(&mut object, custom)?;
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
