//! Compiles a kind's transition rules.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use serde_json::Value;

use super::fields_read::FieldsRead;
use super::{LimitExceeded, RuleLimitExceeded, field_path};
use crate::cel::parse::parse;
use crate::cel::{Expression, OLD_SELF, OldSelf, SELF};
use crate::kinds::Kind;
use crate::{FieldPath, ListType, PathSegment, Schema};

/// The limit on the total length of one version's distinct rules.
pub const MAX_RULE_BYTES: usize = 200_000;
/// The limit on a list's key fields. They are read for every item, outside the budget.
pub const MAX_LIST_KEYS: usize = 64;

/// The rules at one node of a schema, and those of its descendants.
#[derive(Default)]
pub struct RuleTree {
    pub own: Vec<TransitionRule>,
    pub properties: BTreeMap<String, RuleTree>,
    /// The rules for each item of a list, or each value of a map.
    pub members: Option<Box<RuleTree>>,
    /// Whether this node or a descendant is an int-or-string, whose type varies.
    pub has_int_or_string: bool,
}

/// One entry of `x-kubernetes-validations`.
pub struct TransitionRule {
    pub text: String,
    pub compiled: Rc<CompiledExpression>,
    pub old_self: OldSelf,
    pub message: Option<String>,
    pub message_expression: Option<Rc<CompiledExpression>>,
    /// The field that a refusal names, relative to the rule's own.
    pub field_path: Vec<String>,
}

/// A parsed CEL expression, and what it reads.
pub struct CompiledExpression {
    /// The expression, or why it could not be parsed.
    pub expression: Result<Expression, String>,
    pub reads: FieldsRead,
}

impl RuleTree {
    fn is_empty(&self) -> bool {
        self.own.is_empty() && self.properties.is_empty() && self.members.is_none()
    }
}

/// Compiles rules, and caches them.
#[derive(Default)]
pub struct Compiler {
    /// The rules compiled so far, by group, version and kind.
    kinds: HashMap<[String; 3], Rc<RuleTree>>,
    /// The expressions compiled so far, by their text. Most rules are repeated many times.
    expressions: HashMap<String, Rc<CompiledExpression>>,
}

impl Compiler {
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
    path: FieldPath,
    texts: HashSet<&'s str>,
    bytes: usize,
}

impl<'s> SchemaVisitor<'_, 's> {
    fn rules(&mut self, schema: Schema<'s>) -> Result<RuleTree, LimitExceeded> {
        if matches!(schema.list_type(), ListType::Map(keys) if keys.len() > MAX_LIST_KEYS) {
            return Err(LimitExceeded::ListKeys(self.path.to_string()));
        }
        let mut rules = RuleTree {
            has_int_or_string: schema.is_int_or_string(),
            ..RuleTree::default()
        };
        for written in schema
            .keyword("x-kubernetes-validations")
            .as_array()
            .into_iter()
            .flatten()
        {
            let text = written["rule"].as_str().unwrap_or_default();
            let rule = self.rule(text, written);
            rules
                .own
                .extend(rule.map_err(|cause| cause.in_rule(text, &self.path))?);
        }
        for (name, property) in schema.properties() {
            if let Some(inner) =
                self.child_rules(PathSegment::Field(name.to_owned()), property, &mut rules)?
            {
                rules.properties.insert(name.to_owned(), inner);
            }
        }
        if let Some(member) = schema.items().or(schema.additional_properties()) {
            rules.members = self
                .child_rules(PathSegment::Any, member, &mut rules)?
                .map(Box::new);
        }
        Ok(rules)
    }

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
        let given = |key: &str| {
            written[key]
                .as_str()
                .map(str::trim)
                .filter(|text| !text.is_empty())
        };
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
                .and_then(field_path::keys)
                .unwrap_or_default(),
        }))
    }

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
            Err(cause) if cause.is_over_a_limit() => return Err(cause.into()),
            Err(cause) => CompiledExpression {
                expression: Err(cause.to_string()),
                reads: FieldsRead::default(),
            },
        });
        self.expressions.insert(text.to_owned(), compiled.clone());
        Ok(compiled)
    }
}
