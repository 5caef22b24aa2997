//! Finds a condition that compares the request's `operation` with a value that it never has. A patch
//! and an apply are an `UPDATE` or a `CREATE`.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [ConfigMap]
//! when: [{request: operation, in: [create]}]
//! forbidden: [binaryData]
//! ```
//!
//! **Fix:** Write `CREATE`, `UPDATE` or `DELETE`, in capitals.

use field_guard_policy::json::JsonRef;
use field_guard_policy::settings::{OperandStart, Operation};
use field_guard_policy::value::Compare;

use crate::lint::conditions::literals;
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("unknown-operation");

pub(super) fn check(context: &RuleContext<'_>, site: ConditionContext<'_>) {
    let (condition, subject) = (site.condition, &site.condition.subject);
    let reads_operation = matches!(subject.start, OperandStart::Request)
        && subject.path.plain_keys().as_deref() == Some(&["operation"]);
    if !reads_operation || condition.compare == Some(Compare::IgnoreCase) {
        return;
    }
    let known = [Operation::Create, Operation::Update, Operation::Delete].map(Operation::name);
    let mut values = literals(condition).filter_map(JsonRef::as_str);
    if let Some(value) = values.find(|value| !known.contains(value)) {
        let message = format!("the operation is never {}", quoted(value));
        let fix = "write CREATE, UPDATE or DELETE";
        context.report(LINT).at(site.location(), message, fix);
    }
}
