//! Parses an expression, within limits that a hostile one cannot get round.

use std::sync::LazyLock;

use cel::common::ast::{EntryExpr, Expr, IdedEntryExpr};
use cel::{Env, IdedExpr, Program, extensions};

/// The API server's own limit.
const MOST_BYTES: usize = 100_000;
/// The crate's parser has this limit too, but counts only some kinds of nesting.
const MOST_DEPTH: usize = 96;

static ENVIRONMENT: LazyLock<Env> = LazyLock::new(environment);

#[derive(Debug, thiserror::Error)]
pub enum Unparsed {
    #[error("it is longer than the limit of {MOST_BYTES} bytes")]
    TooLong,
    #[error("it is nested over the limit of {MOST_DEPTH} levels")]
    TooDeep,
    #[error("it is not valid CEL: {0}")]
    Syntax(String),
}

impl Unparsed {
    /// Whether it is refused for the work that it would take, whatever it means.
    pub fn is_over_a_limit(&self) -> bool {
        !matches!(self, Unparsed::Syntax(_))
    }
}

/// What the crate has of the API server's macros and functions.
pub(super) fn environment() -> Env {
    let mut environment = Env::stdlib();
    // As in the API server, a key that is given twice keeps its last value.
    environment.set_error_on_duplicate_map_keys(false);
    // If one cannot be added, its functions are reported as unknown where they are used.
    let _ = environment.add_extension(extensions::strings);
    let _ = environment.add_extension(extensions::lists);
    environment
}

/// Macros such as `has` and `all` come out expanded. Those with two variables stay calls.
pub fn parse(text: &str) -> Result<Program, Unparsed> {
    if text.len() > MOST_BYTES {
        return Err(Unparsed::TooLong);
    }
    let program = ENVIRONMENT.compile(text).map_err(|errors| {
        let mut causes = errors.errors.into_iter().map(|it| it.msg);
        let first = causes.next().unwrap_or_default();
        let is_depth = |cause: &str| cause.contains("Recursion limit");
        match is_depth(&first) || causes.any(|it| is_depth(&it)) {
            true => Unparsed::TooDeep,
            false => Unparsed::Syntax(first),
        }
    })?;
    match is_deeper_than(MOST_DEPTH, program.expression()) {
        true => Err(Unparsed::TooDeep),
        false => Ok(program),
    }
}

fn is_deeper_than(levels: usize, part: &IdedExpr) -> bool {
    levels == 0
        || parts_of(part)
            .into_iter()
            .any(|it| is_deeper_than(levels - 1, it))
}

/// The expressions that stand directly in one.
pub fn parts_of(whole: &IdedExpr) -> Vec<&IdedExpr> {
    fn of_entry(entry: &IdedEntryExpr) -> Vec<&IdedExpr> {
        match &entry.expr {
            EntryExpr::MapEntry(it) => vec![&it.key, &it.value],
            EntryExpr::StructField(it) => vec![&it.value],
        }
    }
    match &whole.expr {
        Expr::Select(it) => vec![&it.operand],
        Expr::Call(it) => it.target.as_deref().into_iter().chain(&it.args).collect(),
        Expr::List(it) => it.elements.iter().collect(),
        Expr::Map(it) => it.entries.iter().flat_map(of_entry).collect(),
        Expr::Struct(it) => it.entries.iter().flat_map(of_entry).collect(),
        Expr::Comprehension(it) => vec![
            &it.iter_range,
            &it.accu_init,
            &it.loop_cond,
            &it.loop_step,
            &it.result,
        ],
        Expr::Ident(_) | Expr::Literal(_) | Expr::Unspecified => Vec::new(),
    }
}
