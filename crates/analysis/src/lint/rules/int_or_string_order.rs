//! Finds `increase` or `decrease` with no `compare`, on an int-or-string field that the schema does
//! not show to be a quantity. Numbers have an order there, but a string such as `10Gi` has none.
//!
//! **Fix:** If the field holds quantities, add `compare: quantity`.

use crate::lint::context::OrderedPath;
use crate::lint::diagnostic::{Lint, Report, Topic};

pub(super) const LINT: Lint = Lint::warning("int-or-string-order", Topic::Paths, 6);

pub(super) fn check(site: &OrderedPath<'_>, report: &mut Report<'_>) {
    if site
        .schemas
        .iter()
        .any(|schema| schema.is_int_or_string() && !schema.is_quantity())
    {
        report.at(
            site.location.clone(),
            format!("{} may be a string such as \"10Gi\", which without compare can neither increase nor decrease", site.path),
            "if it holds quantities, add compare: quantity, which orders plain numbers too",
        );
    }
}
