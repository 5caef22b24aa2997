//! Evaluates a policy's `matchConditions`, as the API server would.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use cel::{Context, Env, ExecutionError, Program, extensions};
use k8s_openapi::api::admissionregistration::v1::MatchCondition;
use serde_json::Value;

const OBJECTS: [&str; 2] = ["object", "oldObject"];

static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut environment = Env::stdlib().with_optional_support(true);
    // If one cannot be added, its functions are reported as unknown where they are used.
    let _ = environment.add_extension(extensions::strings);
    let _ = environment.add_extension(extensions::lists);
    Arc::new(environment)
});

pub struct Conditions(Vec<Compiled>);

struct Compiled {
    name: String,
    /// Or why it cannot be read.
    program: Result<Program, String>,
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
}

impl Conditions {
    pub fn compile(conditions: &[MatchCondition]) -> Conditions {
        let compiled = conditions.iter().map(|condition| Compiled {
            name: condition.name.clone(),
            program: ENVIRONMENT
                .compile(&condition.expression)
                .map_err(|errors| {
                    let first = errors.errors.first();
                    first.map_or_else(String::new, |it| it.msg.clone())
                }),
        });
        Conditions(compiled.collect())
    }

    /// Each condition's name, with its answer to an AdmissionReview's `request`.
    pub fn answers(&self, request: &Value) -> Vec<(&str, Answer)> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let mut context = Context::with_env(ENVIRONMENT.clone());
        for name in OBJECTS {
            context.add_variable_from_value(name, as_cel(&request[name]));
        }
        context.add_variable_from_value("request", as_cel(&as_the_server_gives_it(request)));
        let answers = self.0.iter();
        answers.map(|it| (&*it.name, it.answer(&context))).collect()
    }
}

impl Compiled {
    fn answer(&self, context: &Context<'_, '_>) -> Answer {
        match self.program.as_ref().map(|it| it.execute(context)) {
            Ok(Ok(cel::Value::Bool(true))) => Answer::Holds,
            Ok(Ok(cel::Value::Bool(false))) => Answer::DoesNotHold,
            Ok(Ok(_)) => Answer::Fails("its result is not true or false".to_owned()),
            Ok(Err(ExecutionError::NoSuchKey(key))) => Answer::Fails(format!("no such key: {key}")),
            Ok(Err(ExecutionError::IndexOutOfBounds(_))) => {
                Answer::Fails("index out of bounds".to_owned())
            }
            Ok(Err(ExecutionError::UndeclaredReference(name))) => {
                Answer::Unknown(format!("{name} cannot be evaluated offline"))
            }
            // Kubernetes has more overloads than this library. And its errors may quote a Secret.
            Ok(Err(_)) => Answer::Unknown("it cannot be evaluated offline".to_owned()),
            Err(cause) => Answer::Unknown(format!("it cannot be read: {cause}")),
        }
    }
}

/// Without its objects and empty fields, and with all three names of its kind and resource.
fn as_the_server_gives_it(request: &Value) -> Value {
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

/// The library's own conversion makes every positive number unsigned, and the API server does not.
fn as_cel(value: &Value) -> cel::Value {
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(value) => (*value).into(),
        Value::Number(number) => match (number.as_i64(), number.as_u64()) {
            (Some(whole), _) => whole.into(),
            (None, Some(huge)) => huge.into(),
            (None, None) => number.as_f64().unwrap_or_default().into(),
        },
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => Vec::from_iter(items.iter().map(as_cel)).into(),
        Value::Object(members) => {
            let members = members.iter().map(|(key, it)| (key.clone(), as_cel(it)));
            HashMap::<String, cel::Value>::from_iter(members).into()
        }
    }
}
