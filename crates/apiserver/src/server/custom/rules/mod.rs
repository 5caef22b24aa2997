//! Evaluates a CRD's CEL rules, on values that are paired with the stored ones as the API server
//! pairs them.

mod compile;
mod difference;
mod fields_read;
mod json_path;
mod messages;

use std::cell::OnceCell;
use std::collections::HashSet;

use serde_json::Value;

use super::findings::{Findings, Stop};
use super::limits::RuleLimitExceeded;
use super::objects::{Objects, has_ciphertext};
use super::position::Position;
use super::ratcheting::{StoredItems, is_type_field, is_unchanged};
use super::wording::ASK_THE_CLUSTER;
use crate::Schema;
use crate::cel::budget::{self, Exhausted};
use crate::cel::{EvaluationError, OldSelf, Variables};
use crate::json::ValueExt;
use crate::kinds::Kind;
use compile::Rule;
use difference::ValuePair;
use messages::{FailureReason, RuleFailure};

pub use compile::Compiler;

/// The longest result of a `messageExpression` that the API server shows.
const MAX_MESSAGE_BYTES: usize = 5 * 1024;

/// Evaluates a kind's rules for the objects of one request. Only the rules of the fields that the
/// incoming object has are compiled.
pub fn validate(
    kind: &Kind,
    objects: &Objects,
    is_ratcheted: bool,
    compiler: &mut Compiler,
    findings: &mut Findings,
) -> Result<(), Stop> {
    let mut evaluator = RuleEvaluator {
        kind,
        is_update: objects.stored.is_some(),
        is_ratcheted,
        compiler,
        findings,
        unevaluated: HashSet::new(),
    };
    let root = Field::new(
        &objects.incoming,
        objects.stored.as_ref(),
        kind.schema(),
        None,
    );
    evaluator.visit(&root, &Position::ROOT)
}

/// An incoming value, with the stored one that it is paired with.
struct Field<'v> {
    incoming: &'v Value,
    /// A null counts as absent.
    stored: Option<&'v Value>,
    schema: Schema<'v>,
    /// The field around it, which stands in for it in ratcheting if it has no stored value.
    parent: Option<&'v Field<'v>>,
    is_unchanged: OnceCell<bool>,
}

impl<'v> Field<'v> {
    fn new(
        incoming: &'v Value,
        stored: Option<&'v Value>,
        schema: Schema<'v>,
        parent: Option<&'v Field<'v>>,
    ) -> Self {
        Field {
            incoming,
            stored: stored.filter(|stored| !stored.is_null()),
            schema,
            parent,
            is_unchanged: OnceCell::new(),
        }
    }

    /// Whether the value is unchanged, or is in a list that is.
    fn is_unchanged(&self) -> bool {
        *self.is_unchanged.get_or_init(|| match self.stored {
            Some(stored) => is_unchanged(self.incoming, stored, self.schema),
            None => self.parent.is_some_and(Field::is_unchanged),
        })
    }

    /// Whether a rule at this field reads a value that SOPS has encrypted.
    fn is_encrypted_for(&self, rule: &Rule) -> bool {
        rule.compiled
            .reads
            .chains
            .iter()
            .any(|chain| has_ciphertext(chain.iter().fold(self.incoming, |value, key| &value[key])))
    }
}

/// The evaluation of one request against a kind's rules.
struct RuleEvaluator<'a, 'k> {
    kind: &'a Kind,
    is_update: bool,
    is_ratcheted: bool,
    compiler: &'a mut Compiler,
    findings: &'a mut Findings<'k>,
    /// The rules that could not be evaluated. Each gets one warning, however many items it is for.
    unevaluated: HashSet<*const Value>,
}

impl RuleEvaluator<'_, '_> {
    /// Evaluates the rules of a value and of its descendants. A null value counts as absent.
    fn visit(&mut self, field: &Field, at: &Position) -> Result<(), Stop> {
        if field.incoming.is_null() {
            return Ok(());
        }
        self.evaluate_rules(field, at)?;
        if let (Value::Array(items), Some(schema)) = (field.incoming, field.schema.items()) {
            let stored_items = StoredItems::of(field.stored, field.schema);
            for (index, item) in items.iter().enumerate() {
                let child = Field::new(item, stored_items.paired_with(item), schema, Some(field));
                self.visit(&child, &at.item(index, item, field.schema.list_type()))?;
            }
        }
        for (key, member) in field.incoming.members() {
            if let Some(schema) = field.schema.child(key) {
                let stored = field.stored.and_then(|stored| stored.get(key));
                let mut child = Field::new(member, stored, schema, Some(field));
                if is_type_field(key, field.schema) {
                    child.is_unchanged = false.into();
                }
                self.visit(&child, &at.field(key))?;
            }
        }
        Ok(())
    }

    /// Evaluates the rules that are declared at one value, and records their refusals.
    fn evaluate_rules(&mut self, field: &Field, at: &Position) -> Result<(), Stop> {
        let mut rules = Vec::new();
        for written in field.schema.keyword("x-kubernetes-validations").as_items() {
            let text = written["rule"].as_str().unwrap_or_default();
            let compiled = self.compiler.compile(text);
            let compiled = compiled.map_err(|cause| cause.in_rule(text, at))?;
            rules.push(Rule {
                written,
                text,
                compiled,
            });
        }
        let stored = field
            .stored
            .filter(|_| rules.iter().any(Rule::is_transition));
        let variables = OnceCell::new();
        for rule in &rules {
            if rule.is_transition() && stored.is_none() && rule.old_self() == OldSelf::Plain {
                continue;
            }
            let variables =
                variables.get_or_init(|| Variables::new(field.incoming, stored, field.schema));
            let reason = self.evaluate_rule(rule, variables, field, at);
            if let Some(reason) = reason.map_err(|cause| cause.in_rule(rule.text, at))? {
                self.refuse(rule, reason, field, at)?;
            }
        }
        Ok(())
    }

    /// Evaluates one rule, and returns why it refuses the request, if it does.
    fn evaluate_rule(
        &mut self,
        rule: &Rule,
        variables: &Variables,
        field: &Field,
        at: &Position,
    ) -> Result<Option<FailureReason>, RuleLimitExceeded> {
        let outcome = match &rule.compiled.expression {
            Ok(expression) => expression.holds(variables, rule.old_self()),
            Err(cause) => Err(EvaluationError::Unsupported(cause.clone())),
        };
        // Ratcheting excuses a rule that is false, but not one that fails with an error.
        let is_excused = || self.is_ratcheted && !rule.is_transition() && field.is_unchanged();
        Ok(match outcome {
            Ok(true) => None,
            Ok(false) if is_excused() => None,
            Ok(false) => Some(FailureReason::IsFalse(self.message(rule, variables)?)),
            Err(EvaluationError::Fails(cause) | EvaluationError::InFunction(cause)) => {
                Some(FailureReason::Fails(cause))
            }
            Err(EvaluationError::WrongType(cause))
                if rule.compiled.reads.has_dyn || has_varying_type(field.schema)? =>
            {
                Some(FailureReason::Fails(cause))
            }
            Err(EvaluationError::Exhausted(cause)) => return Err(cause.into()),
            Err(cause) => {
                if self.unevaluated.insert(rule.written) {
                    self.findings.warn(|| {
                        let complaint = messages::not_checked(rule, &cause.to_string());
                        (at.path(), complaint, ASK_THE_CLUSTER.to_owned())
                    });
                }
                None
            }
        })
    }

    /// Records a rule's refusal, unless a ciphertext may have caused it.
    fn refuse(
        &mut self,
        rule: &Rule,
        reason: FailureReason,
        field: &Field,
        at: &Position,
    ) -> Result<(), Stop> {
        // Ciphertexts can still be compared with the stored ones.
        let is_comparison = rule.is_transition() && matches!(reason, FailureReason::IsFalse(_));
        if !is_comparison && field.is_encrypted_for(rule) {
            self.findings.skip_encrypted(|| at.path());
            return Ok(());
        }
        let failure = RuleFailure {
            kind: self.kind,
            is_update: self.is_update,
            rule,
            path: at.path(),
            values: ValuePair {
                stored: field.stored,
                incoming: Some(field.incoming),
                schema: Some(field.schema),
            },
            reason,
        };
        failure.add_to(self.findings)
    }

    /// The result of the rule's `messageExpression`, if the API server would show it.
    fn message(
        &mut self,
        rule: &Rule,
        variables: &Variables,
    ) -> Result<Option<String>, RuleLimitExceeded> {
        let Some(text) = rule.message_expression() else {
            return Ok(None);
        };
        let compiled = self.compiler.compile(text)?;
        let message = match compiled
            .expression
            .as_ref()
            .map(|parsed| parsed.text(variables))
        {
            Ok(Ok(Some(message))) => message,
            Ok(Err(EvaluationError::Exhausted(cause))) => return Err(cause.into()),
            _ => return Ok(None),
        };
        let message = message.trim();
        let is_shown = (1..=MAX_MESSAGE_BYTES).contains(&message.len()) && !message.contains('\n');
        Ok(is_shown.then(|| message.to_owned()))
    }
}

/// Whether a value or a part of it can have a type that the API server's type check does not
/// foresee: an int-or-string, or a null in a list or map.
fn has_varying_type(schema: Schema) -> Result<bool, Exhausted> {
    budget::spend(1)?;
    let member = schema.items().or(schema.additional_properties());
    let mut varies = schema.is_int_or_string() || member.is_some_and(Schema::is_nullable);
    for child in schema.properties().map(|(_, child)| child).chain(member) {
        varies = varies || has_varying_type(child)?;
    }
    Ok(varies)
}
