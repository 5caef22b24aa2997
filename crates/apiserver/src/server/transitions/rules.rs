//! A kind's transition rules, compiled when the kind is first judged.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use serde_json::Value;

use super::reads::Reads;
use super::{Excess, RuleExcess, field_path};
use crate::cel::parse::parse;
use crate::cel::{Expression, OLD_SELF, OldSelf, SELF};
use crate::kinds::structural::{ListType, Place, Step, Structural};
use crate::kinds::{Custom, Kind};

/// For the texts of one version's rules, each counted once.
pub const MOST_RULE_BYTES: usize = 200_000;
/// Each list that an object holds goes through them, before any step is counted.
pub const MOST_LIST_KEYS: usize = 64;

/// The rules of one place in a schema, and the places below it that lead to more.
#[derive(Default)]
pub struct Rules {
    pub own: Vec<Rule>,
    pub properties: BTreeMap<String, Rules>,
    /// For each item of a list, or each value of a map.
    pub members: Option<Box<Rules>>,
    /// Whether a value at or below it may be of either of two types.
    pub has_int_or_string: bool,
}

pub struct Rule {
    pub text: String,
    pub compiled: Rc<Compiled>,
    pub old_self: OldSelf,
    pub message: Option<String>,
    pub message_expression: Option<Rc<Compiled>>,
    /// The field below the rule's own that a refusal names.
    pub field_path: Vec<String>,
}

pub struct Compiled {
    /// Or why it cannot be read.
    pub expression: Result<Expression, String>,
    pub reads: Reads,
}

impl Rules {
    fn is_empty(&self) -> bool {
        self.own.is_empty() && self.properties.is_empty() && self.members.is_none()
    }
}

#[derive(Default)]
pub struct Compiler {
    /// By group, version and kind.
    kinds: HashMap<[String; 3], Rc<Rules>>,
    /// By text, since most rules stand in many places.
    expressions: HashMap<String, Rc<Compiled>>,
}

impl Compiler {
    pub fn rules_of(&mut self, kind: &Kind, custom: &Custom) -> Result<Rc<Rules>, Excess> {
        let name = [&kind.group, &kind.version, &kind.name].map(String::clone);
        if let Some(known) = self.kinds.get(&name) {
            return Ok(known.clone());
        }
        let mut pass = Pass {
            expressions: &mut self.expressions,
            place: Place::default(),
            texts: HashSet::new(),
            bytes: 0,
        };
        let rules = Rc::new(pass.rules(Structural::root(custom.schema()))?);
        self.kinds.insert(name, rules.clone());
        Ok(rules)
    }
}

/// One pass over one schema.
struct Pass<'c, 's> {
    expressions: &'c mut HashMap<String, Rc<Compiled>>,
    place: Place,
    texts: HashSet<&'s str>,
    bytes: usize,
}

impl<'s> Pass<'_, 's> {
    fn rules(&mut self, schema: Structural<'s>) -> Result<Rules, Excess> {
        if matches!(schema.list_type(), ListType::Map(keys) if keys.len() > MOST_LIST_KEYS) {
            return Err(Excess::ListKeys(self.place.to_string()));
        }
        let mut rules = Rules {
            has_int_or_string: schema.is_int_or_string(),
            ..Rules::default()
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
                .extend(rule.map_err(|it| it.of_rule(text, &self.place))?);
        }
        for (name, property) in schema.properties() {
            if let Some(inner) = self.below(Step::Key(name.clone()), property, &mut rules)? {
                rules.properties.insert(name.clone(), inner);
            }
        }
        if let Some(member) = schema.items().or(schema.map_values()) {
            rules.members = self.below(Step::Every, member, &mut rules)?.map(Box::new);
        }
        Ok(rules)
    }

    fn below(
        &mut self,
        step: Step,
        schema: Structural<'s>,
        parent: &mut Rules,
    ) -> Result<Option<Rules>, Excess> {
        self.place.push(step);
        let rules = self.rules(schema)?;
        self.place.pop();
        parent.has_int_or_string |= rules.has_int_or_string;
        Ok(Some(rules).filter(|it| !it.is_empty()))
    }

    /// `None` for a rule that judges the incoming value alone.
    fn rule(&mut self, text: &'s str, written: &'s Value) -> Result<Option<Rule>, RuleExcess> {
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
                .filter(|it| !it.is_empty())
        };
        Ok(Some(Rule {
            text: text.to_owned(),
            compiled,
            old_self: match written["optionalOldSelf"] == true {
                true => OldSelf::Optional,
                false => OldSelf::Plain,
            },
            message: given("message").map(str::to_owned),
            message_expression: given("messageExpression")
                .map(|it| self.compile(it))
                .transpose()?,
            field_path: given("fieldPath")
                .and_then(field_path::keys)
                .unwrap_or_default(),
        }))
    }

    fn compile(&mut self, text: &'s str) -> Result<Rc<Compiled>, RuleExcess> {
        if self.texts.insert(text) {
            self.bytes += text.len();
        }
        if self.bytes > MOST_RULE_BYTES {
            return Err(RuleExcess::Total);
        }
        if let Some(known) = self.expressions.get(text) {
            return Ok(known.clone());
        }
        let compiled = Rc::new(match parse(text) {
            Ok(program) => Compiled {
                expression: Ok(Expression::new(&program, &[SELF, OLD_SELF])),
                reads: Reads::of(program.expression()),
            },
            Err(cause) if cause.is_over_a_limit() => return Err(cause.into()),
            Err(cause) => Compiled {
                expression: Err(cause.to_string()),
                reads: Reads::default(),
            },
        });
        self.expressions.insert(text.to_owned(), compiled.clone());
        Ok(compiled)
    }
}
