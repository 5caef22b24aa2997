//! Validates a value against `allOf`, `anyOf`, `oneOf` and `not`.

use serde_json::Value;

use super::node::Node;
use super::problem::Problem;
use super::{Finding, Validator};
use crate::json::ValueExt;
use crate::server::custom::findings::Stop;
use crate::server::custom::position::Position;
use crate::server::custom::wording::enumerate;
use crate::{FieldPath, SchemaType};

/// How many alternatives a message describes.
const MAX_LISTED: usize = 5;

/// Whether a value fits a nested schema.
enum Fit<'s> {
    Yes,
    No,
    /// It fits as far as it could be checked. This says what could not be.
    Unknown(Finding<'s>),
}

impl<'s> Validator<'_, 's> {
    /// Checks a value against its nested schemas. Nothing in them is ratcheted, unless all of the
    /// value is unchanged.
    pub(super) fn check_alternatives(
        &mut self,
        value: &Value,
        node: Node<'s>,
        at: &Position,
    ) -> Result<(), Stop> {
        for schema in node.keyword("allOf").as_items() {
            self.visit(value, None, Node::Nested(schema), at)?;
        }
        for (keyword, is_exclusive) in [("anyOf", false), ("oneOf", true)] {
            if let schemas @ [_, ..] = node.keyword(keyword).as_items() {
                self.check_choice(value, schemas, is_exclusive, at)?;
            }
        }
        let forbidden = node.keyword("not");
        match Node::nested(forbidden).map(|schema| self.fit(value, schema, at)) {
            None | Some(Ok(Fit::No)) => Ok(()),
            Some(Ok(Fit::Yes)) => self.refuse(at, value, Problem::MatchesNot(forbidden)),
            Some(Ok(Fit::Unknown(finding))) => (self.report)(at, value, finding),
            Some(Err(stop)) => Err(stop),
        }
    }

    /// Checks that a value fits one of the schemas, and no other if they are exclusive.
    fn check_choice(
        &mut self,
        value: &Value,
        schemas: &'s [Value],
        is_exclusive: bool,
        at: &Position,
    ) -> Result<(), Stop> {
        let (mut fitting, mut unknown) = (None, None);
        for schema in schemas {
            match (self.fit(value, Node::Nested(schema), at)?, fitting) {
                (Fit::No, _) => {}
                (Fit::Unknown(finding), _) => unknown = Some(finding),
                (Fit::Yes, _) if !is_exclusive => return Ok(()),
                (Fit::Yes, None) => fitting = Some(schema),
                (Fit::Yes, Some(first)) => {
                    return self.refuse(at, value, Problem::MatchesSeveral([first, schema]));
                }
            }
        }
        match (unknown, fitting) {
            (Some(finding), _) => (self.report)(at, value, finding),
            (None, Some(_)) => Ok(()),
            (None, None) if !self.explains => self.refuse(at, value, Problem::MatchesNone(None)),
            (None, None) => {
                let needs = schemas.iter().map(|schema| self.need(value, schema, at));
                let needs = enumerate(needs, MAX_LISTED, "or");
                self.refuse(at, value, Problem::MatchesNone(Some(needs)))
            }
        }
    }

    fn fit(&self, value: &Value, node: Node<'s>, at: &Position) -> Result<Fit<'s>, Stop> {
        let mut fit = Fit::Yes;
        self.try_schema(value, node, at, &mut |_, _, finding| match finding {
            Finding::Problem(_) => {
                fit = Fit::No;
                Err(Stop::Enough)
            }
            unknown => {
                fit = Fit::Unknown(unknown);
                Ok(())
            }
        })?;
        Ok(fit)
    }

    /// The first thing that a value lacks to fit a schema, such as `spec.host` or `an integer`.
    fn need(&self, value: &Value, schema: &'s Value, at: &Position) -> String {
        let mut need = None;
        let mut describe = |field: &Position, _: &Value, finding| {
            let Finding::Problem(problem) = finding else {
                return Ok(());
            };
            need = Some(need_at(&problem, &field.path(), &at.path()));
            Err(Stop::Enough)
        };
        // If this exhausts the budget, the value is refused all the same.
        let _ = self.try_schema(value, Node::Nested(schema), at, &mut describe);
        need.unwrap_or_else(|| Problem::Type(SchemaType::Unspecified).requirement())
    }

    /// Validates a value against a nested schema, and passes the findings to `report` alone.
    fn try_schema(
        &self,
        value: &Value,
        node: Node<'s>,
        at: &Position,
        report: &mut dyn FnMut(&Position, &Value, Finding<'s>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut trial = Validator {
            version: self.version,
            explains: false,
            report,
        };
        match trial.visit(value, None, node, at) {
            Ok(()) | Err(Stop::Enough) => Ok(()),
            Err(limit) => Err(limit),
        }
    }
}

/// What would solve a problem at `field`, in a message that has already named `subject`.
fn need_at(problem: &Problem, field: &FieldPath, subject: &FieldPath) -> String {
    match problem {
        Problem::Missing => field.to_string(),
        Problem::Forbidden => format!("no {field}"),
        _ if field == subject => problem.requirement(),
        _ => format!("{} in {field}", problem.requirement()),
    }
}
