//! The limits on a CRD's schema and rules, and the errors for exceeding them.

use std::collections::HashSet;

use super::position::Position;
use super::wording::rule_at;
use crate::cel::budget::{self, Exhausted};
use crate::cel::parse::CelParseError;
use crate::json::ValueExt;
use crate::{ListType, Schema};

/// The limit on the total length of one version's distinct rules.
const MAX_RULE_BYTES: usize = 200_000;
/// The limit on a list's key fields. They are read for every item, outside the budget.
const MAX_LIST_KEYS: usize = 64;

/// The error for a CRD that would take too much work to check an object against.
#[derive(Debug, thiserror::Error)]
#[error("the CRD of {kind} is too costly to check: {limit}")]
pub struct CostlyCrd {
    pub kind: String,
    pub limit: LimitExceeded,
}

/// Which part of a CRD exceeds which limit.
#[derive(Debug, thiserror::Error)]
pub enum LimitExceeded {
    #[error("{0}: {1}")]
    Rule(String, RuleLimitExceeded),
    #[error("the list at {0} has more than {MAX_LIST_KEYS} keys")]
    ListKeys(String),
    /// What was being checked, such as "the enum", and where.
    #[error("{0} of {1}: {Exhausted}")]
    Schema(&'static str, String),
}

/// Which limit a rule exceeds.
#[derive(Debug, thiserror::Error)]
pub enum RuleLimitExceeded {
    #[error(transparent)]
    Parsing(#[from] CelParseError),
    #[error("with it, the rules exceed the limit of {MAX_RULE_BYTES} bytes in total")]
    Total,
    #[error(transparent)]
    Evaluation(#[from] Exhausted),
}

impl RuleLimitExceeded {
    /// Names the rule, which has this text and is declared at this position.
    pub fn in_rule(self, text: &str, at: &Position) -> LimitExceeded {
        LimitExceeded::Rule(rule_at(text, &at.path()), self)
    }
}

/// Takes steps from the request's budget, for checking a value against a part of its schema.
pub fn spend(steps: usize, part: &'static str, at: &Position) -> Result<(), LimitExceeded> {
    budget::spend(steps).map_err(|Exhausted| LimitExceeded::Schema(part, at.path().name()))
}

/// Which steps of validation a schema needs.
#[derive(Clone, Copy, Default)]
pub struct SchemaSummary {
    pub has_rules: bool,
    pub has_embedded_resources: bool,
}

impl SchemaSummary {
    /// Summarises a schema, unless it exceeds a limit that holds for any object. No rule is parsed.
    pub fn within_limits(schema: Schema) -> Result<SchemaSummary, LimitExceeded> {
        let mut survey = Survey::default();
        survey.visit(schema, &Position::ROOT)?;
        Ok(survey.summary)
    }
}

/// The state of summarising one schema.
#[derive(Default)]
struct Survey<'s> {
    summary: SchemaSummary,
    /// The distinct expressions so far.
    expressions: HashSet<&'s str>,
    /// Their total length.
    bytes: usize,
}

impl<'s> Survey<'s> {
    fn visit(&mut self, schema: Schema<'s>, at: &Position) -> Result<(), LimitExceeded> {
        if matches!(schema.list_type(), ListType::Map(keys) if keys.len() > MAX_LIST_KEYS) {
            return Err(LimitExceeded::ListKeys(at.path().to_string()));
        }
        self.summary.has_embedded_resources |= schema.is_embedded_resource();
        for rule in schema.keyword("x-kubernetes-validations").as_items() {
            self.summary.has_rules = true;
            let texts = ["rule", "messageExpression"].map(|key| rule[key].as_str().unwrap_or(""));
            let unseen = texts.iter().filter(|text| self.expressions.insert(text));
            self.bytes += unseen.map(|text| text.len()).sum::<usize>();
            if self.bytes > MAX_RULE_BYTES {
                return Err(RuleLimitExceeded::Total.in_rule(texts[0], at));
            }
        }
        for (name, property) in schema.properties() {
            self.visit(property, &at.field(name))?;
        }
        let members = [schema.items(), schema.additional_properties()];
        let mut members = members.into_iter().flatten();
        members.try_for_each(|member| self.visit(member, &at.any()))
    }
}
