//! Finds the transition rules in a kind's schema, and compiles them.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::Value;

use super::fields_read::FieldsRead;
use super::json_path;
use super::limits::{LimitExceeded, MAX_LIST_KEYS, MAX_RULE_BYTES, RuleLimitExceeded};
use super::rules::{CompiledExpression, RuleTree, TransitionRule};
use crate::cel::parse::{CelParseError, parse};
use crate::cel::{Expression, OLD_SELF, OldSelf, SELF};
use crate::json::ValueExt;
use crate::kinds::Kind;
use crate::{FieldPath, ListType, PathSegment, Schema};

/// Compiles rules, and caches them.
#[derive(Default)]
pub struct Compiler {
    /// The rules compiled so far, by group, version and kind.
    kinds: HashMap<[String; 3], Rc<RuleTree>>,
    /// The expressions compiled so far, by their text. Most rules are repeated many times.
    expressions: HashMap<String, Rc<CompiledExpression>>,
}

impl Compiler {
    /// The rules of one version of a kind.
    pub fn rules_of(&mut self, kind: &Kind) -> Result<Rc<RuleTree>, LimitExceeded> {
        let name = [&kind.group, &kind.version, &kind.name].map(String::clone);
        if let Some(known) = self.kinds.get(&name) {
            return Ok(known.clone());
        }
        let mut visitor = SchemaVisitor {
            expressions: &mut self.expressions,
            path: FieldPath::default(),
            texts: HashSet::new(),
            bytes: 0,
        };
        let rules = Rc::new(visitor.rules(kind.schema())?);
        self.kinds.insert(name, rules.clone());
        Ok(rules)
    }
}

/// Collects the rules of one schema.
struct SchemaVisitor<'c, 's> {
    expressions: &'c mut HashMap<String, Rc<CompiledExpression>>,
    /// The path of the schema that is being visited.
    path: FieldPath,
    /// The distinct expressions so far.
    texts: HashSet<&'s str>,
    /// Their total length.
    bytes: usize,
}

impl<'s> SchemaVisitor<'_, 's> {
    /// The rules at and under one node of the schema.
    fn rules(&mut self, schema: Schema<'s>) -> Result<RuleTree, LimitExceeded> {
        if matches!(schema.list_type(), ListType::Map(keys) if keys.len() > MAX_LIST_KEYS) {
            return Err(LimitExceeded::ListKeys(self.path.to_string()));
        }
        let mut rules = RuleTree {
            has_int_or_string: schema.is_int_or_string(),
            ..RuleTree::default()
        };
        for written in schema.keyword("x-kubernetes-validations").as_items() {
            let text = written["rule"].as_str().unwrap_or_default();
            let rule = self.rule(text, written);
            let rule = rule.map_err(|cause| cause.in_rule(text, &self.path))?;
            rules.own.extend(rule);
        }
        for (name, property) in schema.properties() {
            let segment = PathSegment::Field(name.to_owned());
            if let Some(inner) = self.child_rules(segment, property, &mut rules)? {
                rules.properties.insert(name.to_owned(), inner);
            }
        }
        if let Some(member) = schema.items().or(schema.additional_properties()) {
            let inner = self.child_rules(PathSegment::Any, member, &mut rules)?;
            rules.members = inner.map(Box::new);
        }
        Ok(rules)
    }

    /// The rules at and under a child of `parent`, if it has any.
    fn child_rules(
        &mut self,
        segment: PathSegment,
        schema: Schema<'s>,
        parent: &mut RuleTree,
    ) -> Result<Option<RuleTree>, LimitExceeded> {
        self.path.push(segment);
        let rules = self.rules(schema)?;
        self.path.pop();
        parent.has_int_or_string |= rules.has_int_or_string;
        Ok(Some(rules).filter(|rules| !rules.is_empty()))
    }

    /// Compiles a rule. Returns `None` if it does not read `oldSelf`.
    fn rule(
        &mut self,
        text: &'s str,
        written: &'s Value,
    ) -> Result<Option<TransitionRule>, RuleLimitExceeded> {
        if !text.contains(OLD_SELF) {
            return Ok(None);
        }
        let compiled = self.compile(text)?;
        if compiled.expression.is_ok() && !compiled.reads.has_old_self {
            return Ok(None);
        }
        let given = |key: &str| Some(written[key].as_str()?.trim()).filter(|text| !text.is_empty());
        Ok(Some(TransitionRule {
            text: text.to_owned(),
            compiled,
            old_self: if written["optionalOldSelf"] == true {
                OldSelf::Optional
            } else {
                OldSelf::Plain
            },
            message: given("message").map(str::to_owned),
            message_expression: given("messageExpression")
                .map(|expression| self.compile(expression))
                .transpose()?,
            field_path: given("fieldPath")
                .and_then(json_path::keys)
                .unwrap_or_default(),
        }))
    }

    /// Compiles an expression unless it is cached, and counts it towards the limit.
    fn compile(&mut self, text: &'s str) -> Result<Rc<CompiledExpression>, RuleLimitExceeded> {
        if self.texts.insert(text) {
            self.bytes += text.len();
        }
        if self.bytes > MAX_RULE_BYTES {
            return Err(RuleLimitExceeded::Total);
        }
        if let Some(known) = self.expressions.get(text) {
            return Ok(known.clone());
        }
        let compiled = Rc::new(match parse(text) {
            Ok(program) => CompiledExpression {
                expression: Ok(Expression::new(&program, &[SELF, OLD_SELF])),
                reads: FieldsRead::by_rule(program.expression()),
            },
            Err(cause @ CelParseError::Syntax(_)) => CompiledExpression {
                expression: Err(cause.to_string()),
                reads: FieldsRead::default(),
            },
            Err(over_limit) => return Err(over_limit.into()),
        });
        self.expressions.insert(text.to_owned(), compiled.clone());
        Ok(compiled)
    }
}
