//! Parses an expression, with limits on its length and depth.

use std::sync::LazyLock;

use cel::common::ast::{EntryExpr, Expr, IdedEntryExpr};
use cel::{Env, IdedExpr, Program, extensions};

/// The length limit, which is the API server's.
const MAX_BYTES: usize = 100_000;
/// The nesting limit. The `cel` crate's parser has it too, but counts only some kinds of nesting.
const MAX_DEPTH: usize = 96;

static ENVIRONMENT: LazyLock<Env> = LazyLock::new(environment);

/// Why an expression could not be parsed.
#[derive(Debug, thiserror::Error)]
pub enum CelParseError {
    /// It is over the length limit.
    #[error("it is longer than the limit of {MAX_BYTES} bytes")]
    TooLong,
    /// It is over the nesting limit.
    #[error("it is nested over the limit of {MAX_DEPTH} levels")]
    TooDeep,
    /// It has this syntax error.
    #[error("it is not valid CEL: {0}")]
    Syntax(String),
}

/// An environment with those of the API server's macros and functions that the `cel` crate has.
pub(super) fn environment() -> Env {
    let mut environment = Env::stdlib();
    // As in the API server, a key that is given twice keeps its last value.
    environment.set_error_on_duplicate_map_keys(false);
    // If one cannot be added, its functions are reported as unknown where they are used.
    let _ = environment.add_extension(extensions::strings);
    let _ = environment.add_extension(extensions::lists);
    environment
}

/// Parses an expression. Macros such as `has` and `all` are expanded, except those with two
/// variables.
pub fn parse(text: &str) -> Result<Program, CelParseError> {
    if text.len() > MAX_BYTES {
        return Err(CelParseError::TooLong);
    }
    let program = ENVIRONMENT.compile(text).map_err(|errors| {
        let mut causes = errors.errors.into_iter().map(|error| error.msg);
        let first = causes.next().unwrap_or_default();
        let is_depth_error = |cause: &str| cause.contains("Recursion limit");
        if is_depth_error(&first) || causes.any(|cause| is_depth_error(&cause)) {
            CelParseError::TooDeep
        } else {
            CelParseError::Syntax(first)
        }
    })?;
    if is_deeper_than(MAX_DEPTH, program.expression()) {
        Err(CelParseError::TooDeep)
    } else {
        Ok(program)
    }
}

fn is_deeper_than(levels: usize, expression: &IdedExpr) -> bool {
    let is_too_deep = |child| is_deeper_than(levels - 1, child);
    levels == 0 || parts_of(expression).into_iter().any(is_too_deep)
}

/// The direct subexpressions of an expression.
pub fn parts_of(parent: &IdedExpr) -> Vec<&IdedExpr> {
    fn entry_children(entry: &IdedEntryExpr) -> Vec<&IdedExpr> {
        match &entry.expr {
            EntryExpr::MapEntry(entry) => vec![&entry.key, &entry.value],
            EntryExpr::StructField(field) => vec![&field.value],
        }
    }
    match &parent.expr {
        Expr::Select(select) => vec![&select.operand],
        Expr::Call(call) => {
            let target = call.target.as_deref();
            target.into_iter().chain(&call.args).collect()
        }
        Expr::List(list) => list.elements.iter().collect(),
        Expr::Map(map) => map.entries.iter().flat_map(entry_children).collect(),
        Expr::Struct(literal) => literal.entries.iter().flat_map(entry_children).collect(),
        Expr::Comprehension(comprehension) => vec![
            &comprehension.iter_range,
            &comprehension.accu_init,
            &comprehension.loop_cond,
            &comprehension.loop_step,
            &comprehension.result,
        ],
        Expr::Ident(_) | Expr::Literal(_) | Expr::Unspecified => Vec::new(),
    }
}
