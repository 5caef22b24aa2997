//! Evaluates CEL as the API server does, on the `cel` crate's interpreter.
//!
//! That crate has neither schemas nor a limit on work. So objects are passed to it as the types in
//! `values`, and `rewrite` makes each expression call the `metering` functions and Kubernetes'
//! `library`.

mod ast;
pub mod budget;
mod cidr;
mod format_comparison;
mod library;
mod metering;
pub mod names;
pub mod parse;
pub(crate) mod regex;
mod rewrite;
mod two_variable_macros;
mod url;
mod values;

use std::sync::{Arc, LazyLock};

use cel::common::types::{CelBool, CelString};
use cel::common::value::Val;
use cel::{Context, Env, ExecutionError, IdedExpr, Program};
use serde_json::Value;

use crate::Schema;
use budget::Exhausted;
use rewrite::Rewriter;
use values::Converted;

pub(crate) use url::is_url;
pub(crate) use values::{as_integer, date};

/// The variable for the incoming value in a CRD's rule.
pub(crate) const SELF: &str = "self";
/// The variable for the stored value in a CRD's rule.
pub(crate) const OLD_SELF: &str = "oldSelf";

/// The functions and types that a rewritten expression can use.
static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut environment = parse::environment();
    let added =
        metering::declare(&mut environment).and_then(|()| library::declare(&mut environment));
    added.expect("no two declarations are alike");
    Arc::new(environment)
});

/// Why an expression has no value.
#[derive(Debug, thiserror::Error)]
pub enum EvaluationError {
    /// An error that the API server would have too.
    #[error("{0}")]
    Fails(String),
    /// An error inside a function, which the API server would have too. The message may quote a
    /// value.
    #[error("{0}")]
    InFunction(String),
    /// An operand has the wrong type. Where the schema fixes the type, the API server has ruled
    /// that out, so this evaluator is the one that lacks something.
    #[error("{0}")]
    WrongType(String),
    /// The expression needs this function or feature, which only the API server has.
    #[error("{0} cannot be evaluated offline")]
    Needs(String),
    /// The API server can evaluate it, or would have rejected the CRD, but this evaluator cannot.
    /// The message may quote a value.
    #[error("{0}")]
    Unsupported(String),
    /// A rule or condition did not return a boolean.
    #[error("its result is not true or false")]
    NotABoolean,
    /// The request's budget is used up.
    #[error(transparent)]
    Exhausted(#[from] Exhausted),
}

/// Resets the budget. Call this before evaluating anything for a new request.
pub fn begin_request() {
    budget::reset();
    regex::begin_request();
}

/// The values of an expression's variables.
pub struct Variables {
    context: Context<'static, 'static>,
    stored: Option<Box<dyn Val>>,
}

impl Variables {
    /// `self` and `oldSelf` for the rules at one field of an object.
    pub(crate) fn new(incoming: &Value, stored: Option<&Value>, schema: Schema) -> Self {
        let mut context = Context::with_env(ENVIRONMENT.clone());
        context.add_variable_as_val(SELF, values::from_json(incoming, Some(schema)));
        let stored = stored.map(|stored| values::from_json(stored, Some(schema)));
        Variables { context, stored }
    }

    /// Variables without a schema, as a `matchCondition` has them. Each shares its unchanged parts
    /// with the one before it.
    pub fn dynamic(named: &[(&str, &Value)]) -> Self {
        let mut context = Context::with_env(ENVIRONMENT.clone());
        let mut previous: Option<(&Value, Box<dyn Val>)> = None;
        for (name, json) in named {
            let converted = previous.as_ref().map(|(json, value)| Converted {
                json,
                value: value.as_ref(),
            });
            let value = values::dynamic(json, converted);
            context.add_variable_as_val(*name, value.clone());
            previous = Some((json, value));
        }
        let stored = None;
        Variables { context, stored }
    }
}

/// The type of `oldSelf`, which a rule's `optionalOldSelf` chooses.
#[derive(Clone, Copy, PartialEq)]
pub enum OldSelf {
    /// The stored value itself.
    Plain,
    /// An optional, which is empty if there is no stored value.
    Optional,
}

/// A parsed expression that is ready to be evaluated within the budget.
pub struct Expression {
    rewritten: IdedExpr,
    /// The cost of one evaluation, without its loops and the sizes of its values.
    steps: usize,
    /// The first function or name in it that this evaluator does not know.
    unknown: Option<String>,
}

impl Expression {
    /// Prepares an expression that may use these variables.
    pub fn new(program: &Program, variables: &[&str]) -> Self {
        let mut rewriter = Rewriter::new(variables);
        let rewritten = rewriter.metered(program.expression().clone());
        Expression {
            rewritten,
            steps: rewriter.steps,
            unknown: rewriter.unknown,
        }
    }

    /// Evaluates an expression that returns a boolean.
    pub fn holds(&self, variables: &Variables, old_self: OldSelf) -> Result<bool, EvaluationError> {
        let as_bool = |value: &dyn Val| Some(*value.downcast_ref::<CelBool>()?.inner());
        let result = self.evaluate(variables, old_self, as_bool)?;
        result.ok_or(EvaluationError::NotABoolean)
    }

    /// Evaluates a `messageExpression`. Returns `None` if the result is not a string.
    ///
    /// The API server passes it the stored value itself, even where the rule gets an optional.
    pub(crate) fn text(&self, variables: &Variables) -> Result<Option<String>, EvaluationError> {
        let as_text = |value: &dyn Val| Some(value.downcast_ref::<CelString>()?.inner().to_owned());
        self.evaluate(variables, OldSelf::Plain, as_text)
    }

    /// Evaluates the expression, and passes its result to `read`.
    fn evaluate<T>(
        &self,
        variables: &Variables,
        old_self: OldSelf,
        read: impl Fn(&dyn Val) -> T,
    ) -> Result<T, EvaluationError> {
        budget::spend(self.steps)?;
        if let Some(stored) = &variables.stored {
            values::spend_on(stored.as_ref())?;
        }
        let mut context = variables.context.new_inner_scope();
        let stored = match old_self {
            OldSelf::Optional => Some(values::optional(variables.stored.clone())),
            OldSelf::Plain => variables.stored.clone(),
        };
        if let Some(stored) = stored {
            context.add_variable_as_val(OLD_SELF, stored);
        }
        let result = cel::Value::resolve_val(&self.rewritten, &context);
        let unsupported = library::take_unsupported();
        // A loop that runs out of steps simply ends, so its result cannot be trusted.
        budget::spend(0)?;
        // CEL reports only one of several errors, and what is not supported here might have made
        // the others irrelevant.
        result.map(|value| read(value.as_ref())).map_err(|error| {
            match self.unknown.clone().or(unsupported) {
                Some(what) => EvaluationError::Needs(what),
                None => classify(error),
            }
        })
    }
}

/// Sorts the `cel` crate's errors by whether the API server would have them too.
fn classify(error: ExecutionError) -> EvaluationError {
    let fails = |cause: &str| EvaluationError::Fails(cause.to_owned());
    match error {
        ExecutionError::NoSuchKey(key) => EvaluationError::Fails(format!("no such key: {key}")),
        ExecutionError::IndexOutOfBounds(_) => fails("index out of bounds"),
        ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => {
            fails("division by zero")
        }
        ExecutionError::Overflow(..) => fails("overflow"),
        ExecutionError::FunctionError { message, .. } => EvaluationError::InFunction(message),
        ExecutionError::NoSuchOverload(cause) => EvaluationError::WrongType(cause.to_string()),
        ExecutionError::UnsupportedBinaryOperator(..)
        | ExecutionError::ValuesNotComparable(..)
        | ExecutionError::UnexpectedType { .. } => {
            EvaluationError::WrongType("an operator does not take values of these types".to_owned())
        }
        other => EvaluationError::Unsupported(other.to_string()),
    }
}
