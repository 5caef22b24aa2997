//! Constructors for CEL syntax trees.
//!
//! Generated names start with `@`, so they cannot clash with a rule's own.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, Expr, ListExpr, LiteralValue, operators};

/// The accumulator variable of the `cel` crate's macros.
pub const RESULT: &str = "@result";

/// An expression without an ID.
pub fn node(expr: Expr) -> IdedExpr {
    IdedExpr { id: 0, expr }
}

/// `name`.
pub fn variable(name: &str) -> IdedExpr {
    node(Expr::Ident(name.to_owned()))
}

/// A boolean literal.
pub fn boolean(value: bool) -> IdedExpr {
    node(Expr::Literal(LiteralValue::Boolean(value.into())))
}

/// An integer literal.
pub fn integer(value: usize) -> IdedExpr {
    node(Expr::Literal(LiteralValue::Int((value as i64).into())))
}

/// A string literal.
pub fn text(value: &str) -> IdedExpr {
    node(Expr::Literal(LiteralValue::String(value.to_owned().into())))
}

/// `[items]`.
pub fn list(items: Vec<IdedExpr>) -> IdedExpr {
    node(Expr::List(ListExpr::new(items)))
}

/// `function(args)`, or an operator.
pub fn call(function: &str, args: impl Into<Vec<IdedExpr>>) -> IdedExpr {
    node(Expr::Call(CallExpr {
        func_name: function.to_owned(),
        target: None,
        args: args.into(),
    }))
}

/// `target.function(args)`.
pub fn method(target: IdedExpr, function: &str, args: impl Into<Vec<IdedExpr>>) -> IdedExpr {
    node(Expr::Call(CallExpr {
        func_name: function.to_owned(),
        target: Some(Box::new(target)),
        args: args.into(),
    }))
}

/// `container[key]`.
pub fn index(container: IdedExpr, key: IdedExpr) -> IdedExpr {
    call(operators::INDEX, [container, key])
}

/// Evaluates `body` with `name` bound to `value`. CEL can only express that as a loop over an empty
/// list.
pub fn bind(name: &str, value: IdedExpr, body: IdedExpr) -> IdedExpr {
    node(Expr::Comprehension(Box::new(ComprehensionExpr {
        iter_range: list(Vec::new()),
        iter_var: "@unused".to_owned(),
        iter_var2: None,
        accu_var: name.to_owned(),
        accu_init: value,
        loop_cond: boolean(false),
        loop_step: variable(name),
        result: body,
    })))
}
