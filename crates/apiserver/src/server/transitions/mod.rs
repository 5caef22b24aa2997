//! Evaluates a CRD's transition rules: those that read `oldSelf`.

mod compile;
mod difference;
mod fields_read;
mod json_path;
mod limits;
mod messages;
mod rules;
mod walk;

use std::cell::RefCell;

use field_guard_manifests::error::Result;
use field_guard_policy::quote::printable;
use serde_json::Value;

use super::verdict::ServerVerdict;
use crate::json::ValueExt;
use crate::kinds::{CustomVersion, Kind};
use crate::request::{AdmissionRequest, Operation, RequestExt};
use crate::storage;
use compile::Compiler;
use limits::CostlyCrd;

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
            let reason = "its CRD has no schema for this version";
            return Ok(ServerVerdict::unchecked(reason));
        }
        let stored = Some(request.old_object()).filter(|object| is_update && object.is_object());
        let stored = stored
            .map(|object| as_decoded(object, custom))
            .transpose()?;
        let mut incoming = as_decoded(request.object(), custom)?;
        // A write to the status subresource changes only `status`, and no other write changes that.
        match &stored {
            _ if !custom.has_status => {}
            Some(stored) if request.subresource() == "status" => {
                let status = incoming.unset("status");
                incoming.clone_from(stored);
                incoming.set("status", status);
            }
            stored => incoming.copy_from(stored.as_ref().unwrap_or(&Value::Null), "status"),
        }

        let too_costly = |limit| {
            let kind = printable(&kind.name);
            custom.origin.error(CostlyCrd { kind, limit })
        };
        let rules = self.compiler.borrow_mut().rules_of(kind);
        let rules = rules.map_err(too_costly)?;
        walk::evaluate(kind, is_update, &rules, &incoming, stored.as_ref()).map_err(too_costly)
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
