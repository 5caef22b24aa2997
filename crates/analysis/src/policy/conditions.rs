//! Evaluates a policy's `matchConditions`, as the API server would.

use k8s_openapi::api::admissionregistration::v1::MatchCondition;
use serde_json::Value;

use field_guard_apiserver::cel::budget::Exhausted;
use field_guard_apiserver::cel::parse::{Unparsed, parse};
use field_guard_apiserver::cel::{self as evaluator, Expression, Failure, OldSelf, Variables};

const OBJECTS: [&str; 2] = ["object", "oldObject"];
const VARIABLES: [&str; 3] = [OBJECTS[0], OBJECTS[1], "request"];

pub struct Conditions(Vec<Compiled>);

struct Compiled {
    name: String,
    expression: Result<Expression, Unparsed>,
}

/// What one condition makes of a request.
#[derive(Debug, PartialEq)]
pub enum Answer {
    Holds,
    DoesNotHold,
    /// It would fail in the API server too, for this cause.
    Fails(String),
    /// It needs something that only the API server has.
    Unknown(String),
    TooCostly(Exhausted),
}

impl Conditions {
    pub fn compile(conditions: &[MatchCondition]) -> Conditions {
        let compiled = conditions.iter().map(|condition| Compiled {
            name: condition.name.clone(),
            expression: parse(&condition.expression).map(|it| Expression::new(&it, &VARIABLES)),
        });
        Conditions(compiled.collect())
    }

    /// Unnamed conditions that are parsed already.
    #[cfg(test)]
    pub fn of_programs(programs: &[cel::Program]) -> Conditions {
        let compiled = programs.iter().map(|program| Compiled {
            name: String::new(),
            expression: Ok(Expression::new(program, &VARIABLES)),
        });
        Conditions(compiled.collect())
    }

    /// Each condition's name, with its answer to an AdmissionReview's `request`.
    pub fn answers(&self, request: &Value) -> Vec<(&str, Answer)> {
        if self.0.is_empty() {
            return Vec::new();
        }
        evaluator::begin_request();
        let given = request_variable(request);
        let variables = Variables::dynamic(&VARIABLES.map(|name| match OBJECTS.contains(&name) {
            true => (name, &request[name]),
            false => (name, &given),
        }));
        let answers = self.0.iter();
        answers
            .map(|it| (&*it.name, it.answer(&variables)))
            .collect()
    }
}

impl Compiled {
    /// No answer quotes a value, which might be a Secret's.
    fn answer(&self, variables: &Variables) -> Answer {
        let expression = match &self.expression {
            Ok(expression) => expression,
            Err(cause) => return Answer::Unknown(cause.to_string()),
        };
        match expression.holds(variables, OldSelf::Plain) {
            Ok(true) => Answer::Holds,
            Ok(false) => Answer::DoesNotHold,
            Err(cause @ (Failure::Fails(_) | Failure::NotABoolean)) => {
                Answer::Fails(cause.to_string())
            }
            Err(Failure::InFunction(_)) => {
                Answer::Fails("a function cannot take the value that it is given".to_owned())
            }
            Err(cause @ Failure::Needs(_)) => Answer::Unknown(cause.to_string()),
            // Kubernetes has more overloads than this evaluator.
            Err(Failure::WrongType(_) | Failure::Unsupported(_)) => {
                Answer::Unknown("it cannot be evaluated offline".to_owned())
            }
            Err(Failure::Exhausted(cause)) => Answer::TooCostly(cause),
        }
    }
}

/// Without its objects and empty fields, and with all three names of its kind and resource.
pub fn request_variable(request: &Value) -> Value {
    let is_given = |(key, value): &(&String, &Value)| {
        !OBJECTS.contains(&key.as_str()) && !value.is_null() && *value != ""
    };
    let members = request.as_object().into_iter().flatten().filter(is_given);
    let mut given: Value = members.map(|(key, it)| (key.clone(), it.clone())).collect();
    for key in ["kind", "resource"] {
        let name = |part: &'static str| (part, request[key][part].as_str().unwrap_or_default());
        given[key] = ["group", "version", key].into_iter().map(name).collect();
    }
    given["dryRun"] = (request["dryRun"] == true).into();
    given
}
