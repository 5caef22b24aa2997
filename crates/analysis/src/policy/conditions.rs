//! Evaluates a policy's `matchConditions`, as the API server would.

use field_guard_apiserver::cel::budget::Exhausted;
use field_guard_apiserver::cel::parse::{CelParseError, parse};
use field_guard_apiserver::cel::{
    self as evaluator, EvaluationError, Expression, OldSelf, Variables,
};
use field_guard_apiserver::request::{AdmissionRequest, RequestExt};
use k8s_openapi::api::admissionregistration::v1::MatchCondition;

const VARIABLES: [&str; 3] = ["object", "oldObject", "request"];

/// A policy's `matchConditions`, parsed once so that they can be evaluated for many requests.
pub struct Conditions(Vec<CompiledCondition>);

/// One named condition, or why it does not parse.
struct CompiledCondition {
    name: String,
    expression: Result<Expression, CelParseError>,
}

/// The result of evaluating one condition for a request.
#[derive(Debug, PartialEq)]
pub enum Answer {
    /// The condition is true.
    Holds,
    /// The condition is false.
    DoesNotHold,
    /// The evaluation fails for this reason, and would fail in the API server too.
    Fails(String),
    /// The condition cannot be evaluated offline, for this reason.
    Unknown(String),
    /// The evaluation exceeded its budget.
    TooCostly(Exhausted),
}

impl Conditions {
    /// Parses the conditions. One that does not parse has an unknown result for every request.
    pub fn compile(conditions: &[MatchCondition]) -> Conditions {
        let compiled = conditions.iter().map(|condition| CompiledCondition {
            name: condition.name.clone(),
            expression: parse(&condition.expression)
                .map(|program| Expression::new(&program, &VARIABLES)),
        });
        Conditions(compiled.collect())
    }

    /// Creates unnamed conditions from programs that are already parsed.
    #[cfg(test)]
    pub(crate) fn from_programs(programs: &[cel::Program]) -> Conditions {
        let compiled = programs.iter().map(|program| CompiledCondition {
            name: String::new(),
            expression: Ok(Expression::new(program, &VARIABLES)),
        });
        Conditions(compiled.collect())
    }

    /// Evaluates each condition for a request, and returns its name and result.
    pub fn answers(&self, request: &AdmissionRequest) -> Vec<(&str, Answer)> {
        if self.0.is_empty() {
            return Vec::new();
        }
        evaluator::begin_request();
        let variables = Variables::dynamic(&[
            ("object", request.object()),
            ("oldObject", request.old_object()),
            ("request", &request.attributes()),
        ]);
        self.0
            .iter()
            .map(|condition| (condition.name.as_str(), condition.evaluate(&variables)))
            .collect()
    }
}

impl CompiledCondition {
    /// Evaluates the condition. The result never quotes a value, which might come from a Secret.
    fn evaluate(&self, variables: &Variables) -> Answer {
        let expression = match &self.expression {
            Ok(expression) => expression,
            Err(cause) => return Answer::Unknown(cause.to_string()),
        };
        match expression.holds(variables, OldSelf::Plain) {
            Ok(true) => Answer::Holds,
            Ok(false) => Answer::DoesNotHold,
            Err(cause @ (EvaluationError::Fails(_) | EvaluationError::NotABoolean)) => {
                Answer::Fails(cause.to_string())
            }
            Err(EvaluationError::InFunction(_)) => {
                Answer::Fails("a function cannot take the value that it is given".to_owned())
            }
            Err(cause @ EvaluationError::Needs(_)) => Answer::Unknown(cause.to_string()),
            // Kubernetes has more overloads than this evaluator.
            Err(EvaluationError::WrongType(_) | EvaluationError::Unsupported(_)) => {
                Answer::Unknown("it cannot be evaluated offline".to_owned())
            }
            Err(EvaluationError::Exhausted(cause)) => Answer::TooCostly(cause),
        }
    }
}
