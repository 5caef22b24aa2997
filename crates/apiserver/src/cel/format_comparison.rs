//! A fast path for `["%s".format([a])] != ["%s".format([b])]`.
//!
//! Generated `matchConditions` make that comparison for each unchanged guarded value, once for each
//! rule. The API server charges almost nothing for it, but here it would use up a request's budget.

use std::mem::replace;

use cel::IdedExpr;
use cel::common::ast::{CallExpr, Expr, LiteralValue, operators};

use super::ast::{bind, call, variable};
use super::metering::IDENTICAL;

/// The variables that the two values are bound to.
pub const NAMES: [&str; 2] = ["@left", "@right"];

/// If the call is such a comparison, takes out its two values and puts [`NAMES`] in their places.
pub fn take_values(comparison: &mut CallExpr) -> Option<[IdedExpr; 2]> {
    let (operators::NOT_EQUALS, [left, right]) =
        (comparison.func_name.as_str(), &mut comparison.args[..])
    else {
        return None;
    };
    let (left, right) = (printed_value(left)?, printed_value(right)?);
    let [left_name, right_name] = NAMES.map(variable);
    Some([replace(left, left_name), replace(right, right_name)])
}

/// Wraps the comparison, so that it is false at once if the two values are identical.
pub fn unless_identical([left, right]: [IdedExpr; 2], comparison: IdedExpr) -> IdedExpr {
    let are_identical = call(IDENTICAL, NAMES.map(variable));
    let may_differ = call(operators::LOGICAL_NOT, [are_identical]);
    let differ = call(operators::LOGICAL_AND, [may_differ, comparison]);
    bind(NAMES[0], left, bind(NAMES[1], right, differ))
}

/// The `value` in `["%s".format([value])]`.
fn printed_value(operand: &mut IdedExpr) -> Option<&mut IdedExpr> {
    let Expr::Call(format) = &mut only_item(operand)?.expr else {
        return None;
    };
    let pattern = &format.target.as_ref()?.expr;
    let is_plain =
        matches!(pattern, Expr::Literal(LiteralValue::String(text)) if text.inner() == "%s");
    match &mut format.args[..] {
        [arguments] if is_plain && format.func_name == "format" => only_item(arguments),
        _ => None,
    }
}

/// The `item` in `[item]`.
fn only_item(list: &mut IdedExpr) -> Option<&mut IdedExpr> {
    match &mut list.expr {
        Expr::List(list) if list.elements.len() == 1 && list.optional_indices.is_empty() => {
            list.elements.first_mut()
        }
        _ => None,
    }
}
