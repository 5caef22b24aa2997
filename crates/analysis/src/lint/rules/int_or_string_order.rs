//! Finds `increase` or `decrease` with no `compare`, on an int-or-string field that the schema does
//! not show to be a quantity. Numbers have an order there, but a string such as `10Gi` has none.
//!
//! **Fix:** If the field holds quantities, add `compare: quantity`.

use crate::lint::prelude::*;
use crate::schema_paths::schemas_at;

pub(super) const LINT: Lint = Lint::warning("int-or-string-order");

pub(super) fn check(context: &RuleContext<'_>, location: &Location, path: &Path) {
    let mut schemas = schemas_at(&context.schemas, path.steps()).into_iter();
    if schemas.any(|schema| schema.is_int_or_string() && !schema.is_quantity()) {
        context.report(LINT).at(
            location.clone(),
            format!("{path} may be a string such as \"10Gi\", which cannot increase or decrease without compare"),
            "if it holds quantities, add compare: quantity, which orders plain numbers too",
        );
    }
}
