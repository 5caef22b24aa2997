//! Pairs the incoming values with the stored ones as the API server does, and evaluates their
//! rules.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::difference::ValuePair;
use super::limits::{LimitExceeded, RuleLimitExceeded};
use super::messages::{self, FailureReason, RuleFailure};
use super::rules::{RuleTree, TransitionRule};
use crate::cel::budget::{self, Exhausted};
use crate::cel::{EvaluationError, OldSelf, Variables, begin_request};
use crate::json::ValueExt;
use crate::kinds::Kind;
use crate::server::verdict::ServerVerdict;
use crate::{FieldPath, ListType, PathSegment, Schema};

const MAX_REFUSALS: usize = 100;
const MAX_NOTES: usize = 20;
/// The longest result of a `messageExpression` that the API server shows.
const MAX_MESSAGE_BYTES: usize = 5 * 1024;

/// Evaluates a kind's rules for the objects of one request.
pub fn evaluate(
    kind: &Kind,
    is_update: bool,
    rules: &RuleTree,
    incoming: &Value,
    stored: Option<&Value>,
) -> Result<ServerVerdict, LimitExceeded> {
    begin_request();
    let mut evaluator = RuleEvaluator {
        kind,
        is_update,
        path: FieldPath::default(),
        verdict: ServerVerdict::default(),
        unevaluated: HashSet::new(),
        has_more_refusals: false,
    };
    evaluator.visit(rules, kind.schema(), incoming, stored)?;
    let notes = &mut evaluator.verdict.notes;
    if let more @ 1.. = evaluator.unevaluated.len().saturating_sub(MAX_NOTES) {
        notes.push(format!("{more} more of the CRD's rules were not checked"));
    }
    if evaluator.has_more_refusals {
        notes.push(format!("only the first {MAX_REFUSALS} refusals are listed"));
    }
    Ok(evaluator.verdict)
}

/// The evaluation of one request against a kind's rules.
struct RuleEvaluator<'k> {
    kind: &'k Kind,
    is_update: bool,
    /// The path of the value that is being visited.
    path: FieldPath,
    verdict: ServerVerdict,
    /// The rules that could not be evaluated. Each gets one note, however many items it is for.
    unevaluated: HashSet<*const TransitionRule>,
    /// Whether the walk was cut short at [`MAX_REFUSALS`].
    has_more_refusals: bool,
}

impl RuleEvaluator<'_> {
    /// Evaluates the rules of a value and of its descendants. A null value counts as absent.
    fn visit(
        &mut self,
        rules: &RuleTree,
        schema: Schema,
        incoming: &Value,
        stored: Option<&Value>,
    ) -> Result<(), LimitExceeded> {
        if incoming.is_null() || self.has_more_refusals {
            return Ok(());
        }
        let stored = stored.filter(|stored| !stored.is_null());
        self.evaluate_rules(rules, schema, incoming, stored)?;
        if let Value::Array(items) = incoming {
            return self.visit_items(rules, schema, items, stored);
        }
        for (key, member) in incoming.members() {
            let inner = rules.properties.get(key).or(rules.members.as_deref());
            if let (Some(rules), Some(schema)) = (inner, schema.child(key)) {
                let stored = stored.and_then(|stored| stored.get(key));
                self.path.push(PathSegment::Field(key.clone()));
                self.visit(rules, schema, member, stored)?;
                self.path.pop();
            }
        }
        Ok(())
    }

    /// Evaluates the rules of a list's items. An item is paired with a stored one only in a list of
    /// type map.
    fn visit_items(
        &mut self,
        rules: &RuleTree,
        list: Schema,
        items: &[Value],
        stored: Option<&Value>,
    ) -> Result<(), LimitExceeded> {
        let (Some(rules), Some(schema)) = (&rules.members, list.items()) else {
            return Ok(());
        };

        let key_of = |item: &Value| match list.list_type() {
            ListType::Map(keys) => PathSegment::keyed(item, keys),
            ListType::Atomic | ListType::Set => None,
        };
        // If two stored items have the same key, the first is used.
        let stored = stored.into_iter().flat_map(Value::as_items).rev();
        let stored_items: HashMap<_, _> = stored
            .filter_map(|item| Some((key_of(item)?, item)))
            .collect();
        for (position, item) in items.iter().enumerate() {
            let segment = key_of(item).unwrap_or(PathSegment::Index(position));
            let stored_item = stored_items.get(&segment).copied();
            self.path.push(segment);
            self.visit(rules, schema, item, stored_item)?;
            self.path.pop();
        }
        Ok(())
    }

    /// Evaluates the rules that are declared at one value, and records their refusals.
    fn evaluate_rules(
        &mut self,
        rules: &RuleTree,
        schema: Schema,
        incoming: &Value,
        stored: Option<&Value>,
    ) -> Result<(), LimitExceeded> {
        let mut variables = None;
        for rule in &rules.own {
            let result = budget::spend(1).and_then(|()| {
                if stored.is_none() && rule.old_self == OldSelf::Plain {
                    return Ok(None);
                }
                let variables =
                    variables.get_or_insert_with(|| Variables::new(incoming, stored, schema));
                self.evaluate_rule(rule, variables, rules.has_int_or_string)
            });
            let over_limit = |cause| RuleLimitExceeded::from(cause).in_rule(&rule.text, &self.path);
            let Some(reason) = result.map_err(over_limit)? else {
                continue;
            };
            if self.verdict.refusals.len() == MAX_REFUSALS {
                self.has_more_refusals = true;
                break;
            }
            let failure = RuleFailure {
                kind: self.kind,
                is_update: self.is_update,
                rule,
                path: &self.path,
                values: ValuePair {
                    stored,
                    incoming: Some(incoming),
                    schema: Some(schema),
                },
                reason,
            };
            self.verdict.refusals.push(failure.to_violation());
        }
        Ok(())
    }

    /// Evaluates one rule, and returns why it refuses the request, if it does.
    fn evaluate_rule(
        &mut self,
        rule: &TransitionRule,
        variables: &Variables,
        has_int_or_string: bool,
    ) -> Result<Option<FailureReason>, Exhausted> {
        let outcome = match &rule.compiled.expression {
            Ok(expression) => expression.holds(variables, rule.old_self),
            Err(cause) => Err(EvaluationError::Unsupported(cause.clone())),
        };
        let types_may_vary = has_int_or_string || rule.compiled.reads.has_dyn;
        Ok(match outcome {
            Ok(true) => None,
            Ok(false) => Some(FailureReason::IsFalse(evaluate_message(rule, variables)?)),
            Err(EvaluationError::Fails(cause) | EvaluationError::InFunction(cause)) => {
                Some(FailureReason::Fails(cause))
            }
            Err(EvaluationError::WrongType(cause)) if types_may_vary => {
                Some(FailureReason::Fails(cause))
            }
            Err(EvaluationError::Exhausted(cause)) => return Err(cause),
            Err(cause) => {
                if self.unevaluated.insert(rule) && self.unevaluated.len() <= MAX_NOTES {
                    let note = messages::not_checked(rule, &self.path, &cause.to_string());
                    self.verdict.notes.push(note);
                }
                None
            }
        })
    }
}

/// The result of the rule's `messageExpression`, if the API server would show it.
fn evaluate_message(
    rule: &TransitionRule,
    variables: &Variables,
) -> Result<Option<String>, Exhausted> {
    let compiled = rule.message_expression.as_ref();
    let Some(Ok(expression)) = compiled.map(|message| &message.expression) else {
        return Ok(None);
    };
    let message = match expression.text(variables) {
        Err(EvaluationError::Exhausted(cause)) => return Err(cause),
        outcome => outcome.ok().flatten().unwrap_or_default(),
    };
    let message = message.trim();
    let is_shown = (1..=MAX_MESSAGE_BYTES).contains(&message.len()) && !message.contains('\n');
    Ok(is_shown.then(|| message.to_owned()))
}
