//! Evaluates CEL as the API server does, on the `cel` crate's interpreter.
//!
//! The crate knows neither schemas nor a limit on work. So an object is given to it as `values` of
//! our own, and `rewrite` makes an expression call `hooks` that count, and Kubernetes' `library`.

pub mod budget;
mod hooks;
mod library;
pub mod names;
mod nodes;
pub mod parse;
mod printing;
mod rewrite;
mod two_variables;
mod values;

use std::sync::{Arc, LazyLock};

use cel::common::types::{CelBool, CelOptional, CelString};
use cel::common::value::Val;
use cel::{Context, Env, ExecutionError, IdedExpr, Program};
use serde_json::Value;

use crate::kinds::structural::Structural;
use budget::Exhausted;
use rewrite::Rewriter;
use values::Twin;

pub const SELF: &str = "self";
pub const OLD_SELF: &str = "oldSelf";

static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut environment = parse::environment();
    let added = hooks::declare(&mut environment).and_then(|()| library::declare(&mut environment));
    added.expect("no two declarations are alike");
    Arc::new(environment)
});

/// Why an expression has no value.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// It fails in the API server too.
    #[error("{0}")]
    Fails(String),
    /// The same, in a function's own words, which may quote a value.
    #[error("{0}")]
    InFunction(String),
    /// A value has a type that its use does not allow. Where the schema fixes the type, the API
    /// server has ruled that out, and so it is this evaluator that lacks something.
    #[error("{0}")]
    WrongType(String),
    /// It needs this, which only the API server has.
    #[error("{0} cannot be evaluated offline")]
    Needs(String),
    /// The API server can evaluate it, or would not have accepted it. The cause may quote a value.
    #[error("{0}")]
    Unsupported(String),
    #[error("its result is not true or false")]
    NotABoolean,
    #[error(transparent)]
    Exhausted(#[from] Exhausted),
}

/// Starts the count for a request.
pub fn begin_request() {
    budget::refill();
    library::forget_patterns();
}

/// What the names in an expression stand for.
pub struct Variables {
    context: Context<'static, 'static>,
    stored: Option<Box<dyn Val>>,
}

impl Variables {
    /// `self` and `oldSelf` at one place.
    pub fn new(incoming: &Value, stored: Option<&Value>, schema: Structural) -> Self {
        let mut context = Context::with_env(ENVIRONMENT.clone());
        context.add_variable_as_val(SELF, values::from_json(incoming, Some(schema)));
        let stored = stored.map(|it| values::from_json(it, Some(schema)));
        Variables { context, stored }
    }

    /// Values that have no schema. Each shares what it has in common with the one before it.
    pub fn dynamic(named: &[(&str, &Value)]) -> Self {
        let mut context = Context::with_env(ENVIRONMENT.clone());
        let mut previous: Option<(&Value, Box<dyn Val>)> = None;
        for (name, json) in named {
            let twin = previous.as_ref().map(|(json, value)| Twin {
                json,
                value: value.as_ref(),
            });
            let value = values::dynamic(json, twin);
            context.add_variable_as_val(*name, value.clone());
            previous = Some((json, value));
        }
        let stored = None;
        Variables { context, stored }
    }
}

/// How an expression sees the stored value.
#[derive(Clone, Copy, PartialEq)]
pub enum OldSelf {
    Plain,
    Optional,
}

pub struct Expression {
    rewritten: IdedExpr,
    /// What one pass over it costs, apart from its loops and its values' sizes.
    steps: usize,
    /// The first function or name in it that is not known here.
    unknown: Option<String>,
}

impl Expression {
    pub fn new(program: &Program, variables: &[&str]) -> Self {
        let mut rewriter = Rewriter::new(variables);
        let rewritten = rewriter.metered(program.expression().clone());
        Expression {
            rewritten,
            steps: rewriter.steps,
            unknown: rewriter.unknown,
        }
    }

    pub fn holds(&self, variables: &Variables, old_self: OldSelf) -> Result<bool, Failure> {
        let as_bool = |it: &dyn Val| it.downcast_ref::<CelBool>().map(|it| *it.inner());
        let result = self.evaluate(variables, old_self, as_bool)?;
        result.ok_or(Failure::NotABoolean)
    }

    /// `None` if the result is not a string.
    pub fn text(
        &self,
        variables: &Variables,
        old_self: OldSelf,
    ) -> Result<Option<String>, Failure> {
        let as_text = |it: &dyn Val| {
            it.downcast_ref::<CelString>()
                .map(|it| it.inner().to_owned())
        };
        self.evaluate(variables, old_self, as_text)
    }

    fn evaluate<T>(
        &self,
        variables: &Variables,
        old_self: OldSelf,
        read: impl Fn(&dyn Val) -> T,
    ) -> Result<T, Failure> {
        budget::spend(self.steps)?;
        if let Some(stored) = &variables.stored {
            values::spend_on(stored.as_ref())?;
        }
        let mut context = variables.context.new_inner_scope();
        match (old_self, variables.stored.clone()) {
            (OldSelf::Optional, stored) => {
                context.add_variable_as_val(OLD_SELF, Box::new(CelOptional::from(stored)))
            }
            (OldSelf::Plain, Some(stored)) => context.add_variable_as_val(OLD_SELF, stored),
            (OldSelf::Plain, None) => {}
        }
        let result = cel::Value::resolve_val(&self.rewritten, &context);
        let beyond_us = library::take_unsupported();
        // A loop that runs out of steps just ends, so its result says nothing.
        budget::spend(0)?;
        // CEL reports one error of several, and what is not known here might have outweighed it.
        result.map(|it| read(it.as_ref())).map_err(|error| {
            match self.unknown.clone().or(beyond_us) {
                Some(what) => Failure::Needs(what),
                None => failure(error),
            }
        })
    }
}

fn failure(error: ExecutionError) -> Failure {
    let fails = |cause: &str| Failure::Fails(cause.to_owned());
    match error {
        ExecutionError::NoSuchKey(key) => Failure::Fails(format!("no such key: {key}")),
        ExecutionError::IndexOutOfBounds(_) => fails("index out of bounds"),
        ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => {
            fails("division by zero")
        }
        ExecutionError::Overflow(..) => fails("overflow"),
        ExecutionError::FunctionError { message, .. } => Failure::InFunction(message),
        ExecutionError::NoSuchOverload(cause) => Failure::WrongType(cause.to_string()),
        ExecutionError::UnsupportedBinaryOperator(..)
        | ExecutionError::ValuesNotComparable(..)
        | ExecutionError::UnexpectedType { .. } => {
            Failure::WrongType("an operator does not take values of these types".to_owned())
        }
        other => Failure::Unsupported(other.to_string()),
    }
}
