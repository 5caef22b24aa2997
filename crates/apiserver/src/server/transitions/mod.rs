//! Evaluates a CRD's transition rules: those that read `oldSelf`.

mod difference;
mod field_path;
mod fields_read;
mod messages;
mod rules;
mod walk;

use std::cell::RefCell;

use field_guard_manifests::error::Result;
use field_guard_policy::quote::printable;
use parse::Unparsed;
use rules::{Compiler, MAX_LIST_KEYS, MAX_RULE_BYTES};
use serde_json::Value;
use walk::RuleEvaluator;

use super::ServerVerdict;
use crate::cel::budget::Exhausted;
use crate::cel::{begin_request, parse};
use crate::kinds::{CustomVersion, Kind};
use crate::request::{AdmissionRequest, Operation, RequestExt};
use crate::{FieldPath, storage};

/// The error for a CRD whose rules would take too much work to evaluate.
#[derive(Debug, thiserror::Error)]
#[error("the CRD of {kind} is too costly to check: {limit}")]
pub struct CostlyCrd {
    kind: String,
    limit: LimitExceeded,
}

#[derive(Debug, thiserror::Error)]
enum LimitExceeded {
    #[error("{rule}: {cause}")]
    TransitionRule {
        rule: String,
        cause: RuleLimitExceeded,
    },
    #[error("the list at {0} has more than the limit of {MAX_LIST_KEYS} keys")]
    ListKeys(String),
}

#[derive(Debug, thiserror::Error)]
enum RuleLimitExceeded {
    #[error(transparent)]
    Parsing(#[from] Unparsed),
    #[error("with it, the transition rules exceed the limit of {MAX_RULE_BYTES} bytes in total")]
    Total,
    #[error(transparent)]
    Evaluation(#[from] Exhausted),
}

impl RuleLimitExceeded {
    fn in_rule(self, text: &str, path: &FieldPath) -> LimitExceeded {
        LimitExceeded::TransitionRule {
            rule: messages::rule_at(text, path),
            cause: self,
        }
    }
}

/// The transition rules of all custom kinds, each compiled on first use.
#[derive(Default)]
pub struct TransitionRules {
    compiler: RefCell<Compiler>,
}

impl TransitionRules {
    /// Evaluates a custom kind's rules for a request.
    pub fn validate(&self, kind: &Kind, request: &AdmissionRequest) -> Result<ServerVerdict> {
        let Some(custom) = kind.custom() else {
            return Ok(ServerVerdict::default());
        };
        let is_update = request.operation == Operation::Update;
        if !(is_update || request.operation == Operation::Create) || !request.object().is_object() {
            return Ok(ServerVerdict::default());
        }
        if is_update && !custom.has_schema() && request.object() != request.old_object() {
            return Ok(ServerVerdict::unchecked(
                "its CRD has no schema for this version",
            ));
        }
        let stored = Some(request.old_object()).filter(|object| is_update && object.is_object());
        let stored = stored
            .map(|object| as_decoded(object, custom))
            .transpose()?;
        let incoming = as_decoded(request.object(), custom)?;
        let is_status_write = request.subresource() == "status";
        let incoming = apply_status_subresource(incoming, stored.as_ref(), custom, is_status_write);

        let too_costly = |limit| {
            let kind = printable(&kind.name);
            let cause = CostlyCrd { kind, limit };
            custom.origin.error(cause)
        };
        let rules = self.compiler.borrow_mut().rules_of(kind);
        let rules = rules.map_err(too_costly)?;
        begin_request();
        let mut evaluator = RuleEvaluator::new(kind, is_update);
        evaluator
            .visit(&rules, kind.schema(), &incoming, stored.as_ref())
            .map_err(too_costly)?;
        Ok(evaluator.finish())
    }
}

/// An object with its CRD's pruning and defaults applied. The request may have been written by
/// hand, or changed by a policy.
fn as_decoded(object: &Value, custom: &CustomVersion) -> Result<Value> {
    let mut object = object.clone();
    storage::prune(&mut object, custom);
    storage::apply_defaults(&mut object, custom)?;
    Ok(object)
}

/// The incoming object as validation sees it. With a status subresource, a write to it changes only
/// `status`, and no other write changes `status`.
fn apply_status_subresource(
    incoming: Value,
    stored: Option<&Value>,
    custom: &CustomVersion,
    is_status_write: bool,
) -> Value {
    match stored {
        _ if !custom.has_status => incoming,
        Some(stored) if is_status_write => storage::with_status_of(&incoming, stored.clone()),
        _ => storage::with_status_of(stored.unwrap_or(&Value::Null), incoming),
    }
}
