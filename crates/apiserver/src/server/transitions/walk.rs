//! Pairs the incoming values with the stored ones as the API server does, and tries their rules.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::difference::Sides;
use super::rules::{Rule, Rules};
use super::wording::{self, Reason, Refused};
use super::{Answer, Excess, RuleExcess};
use crate::cel::budget::{self, Exhausted};
use crate::cel::{Failure, OldSelf, Variables};
use crate::kinds::Kind;
use crate::kinds::structural::{ListType, Place, Step, Structural};

const MOST_REFUSALS: usize = 100;
const MOST_NOTES: usize = 20;
/// The API server drops a longer result of `messageExpression`.
const MOST_MESSAGE_BYTES: usize = 5 * 1024;

pub struct Walk<'k> {
    kind: &'k Kind,
    is_update: bool,
    place: Place,
    answer: Answer,
    /// The rules that could not be evaluated. Each gets one note, however many items it is for.
    unevaluated: HashSet<*const Rule>,
    has_more_refusals: bool,
}

impl<'k> Walk<'k> {
    pub fn new(kind: &'k Kind, is_update: bool) -> Self {
        Walk {
            kind,
            is_update,
            place: Place::default(),
            answer: Answer::default(),
            unevaluated: HashSet::new(),
            has_more_refusals: false,
        }
    }

    pub fn finish(mut self) -> Answer {
        let notes = &mut self.answer.notes;
        if let more @ 1.. = self.unevaluated.len().saturating_sub(MOST_NOTES) {
            notes.push(format!("{more} more of the CRD's rules were not checked"));
        }
        if self.has_more_refusals {
            notes.push(format!(
                "only the first {MOST_REFUSALS} refusals are listed"
            ));
        }
        self.answer
    }

    /// To a rule, a null value is no value.
    pub fn visit(
        &mut self,
        rules: &Rules,
        schema: Structural,
        incoming: &Value,
        stored: Option<&Value>,
    ) -> Result<(), Excess> {
        if incoming.is_null() || self.has_more_refusals {
            return Ok(());
        }
        let stored = stored.filter(|it| !it.is_null());
        self.try_rules(rules, schema, incoming, stored)?;
        match incoming {
            Value::Object(members) => {
                for (key, member) in members {
                    let inner = rules.properties.get(key).or(rules.members.as_deref());
                    if let (Some(rules), Some(schema)) = (inner, schema.member(key)) {
                        self.place.push(Step::Key(key.clone()));
                        self.visit(rules, schema, member, stored.and_then(|it| it.get(key)))?;
                        self.place.pop();
                    }
                }
                Ok(())
            }
            Value::Array(items) => self.visit_items(rules, schema, items, stored),
            _ => Ok(()),
        }
    }

    /// Only in a list of type map does an item have a stored partner.
    fn visit_items(
        &mut self,
        rules: &Rules,
        list: Structural,
        items: &[Value],
        stored: Option<&Value>,
    ) -> Result<(), Excess> {
        let (Some(rules), Some(schema)) = (&rules.members, list.items()) else {
            return Ok(());
        };
        let list_type = list.list_type();
        let name_of = |item: &Value| match &list_type {
            ListType::Map(keys) => Step::keyed(item, keys),
            ListType::Atomic | ListType::Set => None,
        };
        // Of two stored items with one name, the first counts.
        let stored = stored.and_then(Value::as_array).into_iter().flatten().rev();
        let partners: HashMap<_, _> = stored.filter_map(|it| Some((name_of(it)?, it))).collect();
        for (position, item) in items.iter().enumerate() {
            let step = name_of(item).unwrap_or(Step::Position(position));
            let partner = partners.get(&step).copied();
            self.place.push(step);
            self.visit(rules, schema, item, partner)?;
            self.place.pop();
        }
        Ok(())
    }

    fn try_rules(
        &mut self,
        rules: &Rules,
        schema: Structural,
        incoming: &Value,
        stored: Option<&Value>,
    ) -> Result<(), Excess> {
        let mut variables = None;
        for rule in &rules.own {
            let tried = budget::spend(1).and_then(|()| {
                if stored.is_none() && rule.old_self == OldSelf::Plain {
                    return Ok(None);
                }
                let variables =
                    variables.get_or_insert_with(|| Variables::new(incoming, stored, schema));
                self.reason_to_refuse(rule, variables, rules.has_int_or_string)
            });
            let excess = |cause| RuleExcess::from(cause).of_rule(&rule.text, &self.place);
            let Some(reason) = tried.map_err(excess)? else {
                continue;
            };
            if self.answer.refusals.len() == MOST_REFUSALS {
                self.has_more_refusals = true;
                break;
            }
            let refused = Refused {
                kind: self.kind,
                is_update: self.is_update,
                rule,
                place: &self.place,
                values: Sides {
                    stored,
                    incoming: Some(incoming),
                    schema: Some(schema),
                },
                reason,
            };
            self.answer.refusals.push(refused.objection());
        }
        Ok(())
    }

    fn reason_to_refuse(
        &mut self,
        rule: &Rule,
        variables: &Variables,
        has_int_or_string: bool,
    ) -> Result<Option<Reason>, Exhausted> {
        let outcome = match &rule.compiled.expression {
            Ok(expression) => expression.holds(variables, rule.old_self),
            Err(cause) => Err(Failure::Unsupported(cause.clone())),
        };
        let types_may_vary = has_int_or_string || rule.compiled.reads.has_dyn;
        Ok(match outcome {
            Ok(true) => None,
            Ok(false) => Some(Reason::DoesNotHold(worked_out_message(rule, variables)?)),
            Err(Failure::Fails(cause) | Failure::InFunction(cause)) => Some(Reason::Fails(cause)),
            Err(Failure::WrongType(cause)) if types_may_vary => Some(Reason::Fails(cause)),
            Err(Failure::Exhausted(cause)) => return Err(cause),
            Err(cause) => {
                if self.unevaluated.insert(rule) && self.unevaluated.len() <= MOST_NOTES {
                    self.answer.notes.push(wording::not_checked(
                        rule,
                        &self.place,
                        &cause.to_string(),
                    ));
                }
                None
            }
        })
    }
}

/// The result of the rule's `messageExpression`, if the API server would show it.
fn worked_out_message(rule: &Rule, variables: &Variables) -> Result<Option<String>, Exhausted> {
    let Some(Ok(expression)) = rule.message_expression.as_ref().map(|it| &it.expression) else {
        return Ok(None);
    };
    // The API server gives it the stored value itself, even where the rule gets an optional.
    let message = match expression.text(variables, OldSelf::Plain) {
        Err(Failure::Exhausted(cause)) => return Err(cause),
        outcome => outcome.ok().flatten().unwrap_or_default(),
    };
    let message = message.trim();
    let is_shown = (1..=MOST_MESSAGE_BYTES).contains(&message.len()) && !message.contains('\n');
    Ok(is_shown.then(|| message.to_owned()))
}
