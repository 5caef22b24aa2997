//! Validates a custom resource against its OpenAPI schema, as Kubernetes' `kube-openapi` does.

mod alternatives;
mod formats;
mod node;
mod numbers;
mod problem;

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::findings::{Findings, Stop};
use super::limits::{LimitExceeded, spend};
use super::objects::has_ciphertext;
use super::position::Position;
use super::ratcheting::{StoredItems, is_unchanged, stored_field};
use super::wording::{ASK_THE_CLUSTER, pattern_text};
use crate::cel::regex::{self, RegexError};
use crate::json::ValueExt;
use crate::version::KubeVersion;
use crate::{Schema, SchemaType};
use formats::Format;
use node::Node;
use problem::{Limit, Unit};

pub use problem::Problem;

/// The cost of looking up the keywords for one value.
const STEPS_PER_VALUE: usize = 4;
const BYTES_PER_STEP: usize = 16;

/// Validates a value. Whatever is the same in `stored` is excused.
pub fn validate(
    value: &Value,
    stored: Option<&Value>,
    schema: Schema,
    at: &Position,
    version: KubeVersion,
    findings: &mut Findings,
) -> Result<(), Stop> {
    let mut unreadable_patterns = HashSet::new();
    let mut report = |at: &Position, value: &Value, finding| {
        match finding {
            Finding::Problem(problem) => {
                findings.blocks_rules |= problem.blocks_rules();
                findings.refuse(&at.path(), &problem.complaint(value), problem.remedy(value))?;
            }
            Finding::Encrypted => findings.skip_encrypted(|| at.path()),
            Finding::UnreadablePattern(pattern) if unreadable_patterns.insert(pattern) => {
                findings.warn(|| {
                    let pattern = pattern_text(pattern);
                    let complaint = format!(
                        "was not checked against the CRD's pattern {pattern}, which cannot be evaluated offline"
                    );
                    (at.path(), complaint, ASK_THE_CLUSTER.to_owned())
                });
            }
            Finding::UnreadablePattern(_) => {}
        }
        Ok(())
    };
    let mut validator = Validator {
        version,
        explains: true,
        report: &mut report,
    };
    validator.visit(value, stored, Node::Structural(schema), at)
}

/// What the validation can find at one value.
enum Finding<'s> {
    /// The value is invalid.
    Problem(Problem<'s>),
    /// SOPS has encrypted the value, or a part that matters.
    Encrypted,
    /// The value must match a pattern that cannot be evaluated.
    UnreadablePattern(&'s str),
}

/// Walks a value with its schema.
struct Validator<'r, 's> {
    version: KubeVersion,
    /// Whether to work out why no alternative fits. That is not needed inside another alternative.
    explains: bool,
    /// Takes each finding, and may end the walk.
    report: &'r mut dyn FnMut(&Position, &Value, Finding<'s>) -> Result<(), Stop>,
}

impl<'s> Validator<'_, 's> {
    fn visit(
        &mut self,
        value: &Value,
        stored: Option<&Value>,
        node: Node<'s>,
        at: &Position,
    ) -> Result<(), Stop> {
        spend(STEPS_PER_VALUE, "the schema", at)?;
        let pair = stored.zip(node.structural());
        if pair.is_some_and(|(stored, schema)| is_unchanged(value, stored, schema)) {
            return Ok(());
        }
        if value.is_string() && has_ciphertext(value) {
            return (self.report)(at, value, Finding::Encrypted);
        }
        let format = Format::of(node, self.version);
        if !has_type(value, node, format.is_some()) {
            return self.refuse(at, value, Problem::Type(node.declared_type()));
        }
        self.check_enum(value, node, at)?;
        match value {
            Value::Null => return Ok(()),
            Value::Bool(_) => {}
            Value::Number(number) => {
                if let Some(problem) = numbers::problem(number, node, self.version) {
                    self.refuse(at, value, problem)?;
                }
            }
            Value::String(text) => self.check_string(value, text, node, format, at)?,
            Value::Array(items) => {
                self.check_size(value, Unit::Item, items.len(), node, at)?;
                self.visit_items(items, stored, node, at)?;
            }
            Value::Object(fields) => {
                self.check_size(value, Unit::Field, fields.len(), node, at)?;
                self.visit_fields(fields, stored, node, at)?;
            }
        }
        self.check_alternatives(value, node, at)
    }

    fn visit_items(
        &mut self,
        items: &[Value],
        stored: Option<&Value>,
        list: Node<'s>,
        at: &Position,
    ) -> Result<(), Stop> {
        let Some(node) = list.items() else {
            return Ok(());
        };
        let stored_items = list.structural().map(|list| StoredItems::of(stored, list));
        let stored_items = stored_items.unwrap_or_default();
        for (index, item) in items.iter().enumerate() {
            let at = at.item(index, item, list.list_type());
            self.visit(item, stored_items.paired_with(item), node, &at)?;
        }
        Ok(())
    }

    fn visit_fields(
        &mut self,
        fields: &Map<String, Value>,
        stored: Option<&Value>,
        node: Node<'s>,
        at: &Position,
    ) -> Result<(), Stop> {
        for name in node.keyword("required").as_items() {
            let name = name.as_str().unwrap_or_default();
            spend(1 + name.len() / BYTES_PER_STEP, "the required fields", at)?;
            if !fields.contains_key(name) {
                self.refuse(&at.field(name), &Value::Null, Problem::Missing)?;
            }
        }
        spend(fields.len(), "the schema", at)?;
        for (key, field) in fields {
            if let Some(child) = node.child(key) {
                let parent = node.structural();
                let stored = parent.and_then(|parent| stored_field(stored, key, parent));
                self.visit(field, stored, child, &at.field(key))?;
            } else if node.keyword("additionalProperties") == false {
                self.refuse(&at.field(key), field, Problem::Forbidden)?;
            }
        }
        Ok(())
    }

    fn check_enum(&mut self, value: &Value, node: Node<'s>, at: &Position) -> Result<(), Stop> {
        let allowed = node.keyword("enum").as_items();
        for option in allowed {
            spend(steps_to_compare(option), "the enum", at)?;
            if is_option(value, option) {
                return Ok(());
            }
        }
        match allowed {
            [] => Ok(()),
            _ if has_ciphertext(value) => (self.report)(at, value, Finding::Encrypted),
            _ => self.refuse(at, value, Problem::NotInEnum(allowed)),
        }
    }

    fn check_string(
        &mut self,
        value: &Value,
        text: &str,
        node: Node<'s>,
        format: Option<&'static Format>,
        at: &Position,
    ) -> Result<(), Stop> {
        spend(text.len() / BYTES_PER_STEP, "the schema", at)?;
        let over_limit = |part| LimitExceeded::Schema(part, at.path().name());
        // A string of the wrong length is not matched against the pattern.
        if let Some(problem) = size_problem(Unit::Character, text.chars().count(), node) {
            self.refuse(at, value, problem)?;
        } else if let Some(pattern) = node.keyword("pattern").as_str() {
            match regex::is_match(pattern, text) {
                Ok(true) => {}
                Ok(false) => self.refuse(at, value, Problem::Pattern(pattern))?,
                Err(RegexError::Exhausted(_)) => return Err(over_limit("the pattern").into()),
                Err(RegexError::Unsupported) => {
                    (self.report)(at, value, Finding::UnreadablePattern(pattern))?;
                }
            }
        }
        match format.map(|format| (format, format.accepts(text))) {
            Some((format, Ok(false))) => self.refuse(at, value, Problem::Format(format)),
            Some((_, Err(_))) => Err(over_limit("the format").into()),
            _ => Ok(()),
        }
    }

    fn check_size(
        &mut self,
        value: &Value,
        unit: Unit,
        size: usize,
        node: Node,
        at: &Position,
    ) -> Result<(), Stop> {
        size_problem(unit, size, node).map_or(Ok(()), |problem| self.refuse(at, value, problem))
    }

    fn refuse(&mut self, at: &Position, value: &Value, problem: Problem<'s>) -> Result<(), Stop> {
        (self.report)(at, value, Finding::Problem(problem))
    }
}

/// Whether a value is of the declared type.
fn has_type(value: &Value, node: Node, has_format: bool) -> bool {
    match (node.declared_type(), value) {
        (SchemaType::Unspecified, Value::Null) => true,
        (_, Value::Null) => node.keyword("nullable") == true,
        // Where there is a format, the API server takes a list for a string of bytes.
        (SchemaType::String, Value::Array(_)) => has_format,
        (SchemaType::Integer | SchemaType::IntOrString, Value::Number(number)) => number.is_i64(),
        (SchemaType::Unspecified, _)
        | (SchemaType::Object, Value::Object(_))
        | (SchemaType::Array, Value::Array(_))
        | (SchemaType::Number, Value::Number(_))
        | (SchemaType::Boolean, Value::Bool(_))
        | (SchemaType::String | SchemaType::IntOrString, Value::String(_)) => true,
        _ => false,
    }
}

/// Whether a value is one option of an `enum`. The API server converts a number to the option's type
/// first, and never finds a null.
fn is_option(value: &Value, option: &Value) -> bool {
    match (value, option) {
        (Value::Null, _) => false,
        (Value::Number(number), Value::Number(option)) if !number.is_i64() || !option.is_i64() => {
            let converted = number
                .as_f64()
                .map(|n| if option.is_i64() { n.trunc() } else { n });
            converted == option.as_f64()
        }
        _ => value == option,
    }
}

/// The cost of comparing a value with this one.
fn steps_to_compare(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len() / BYTES_PER_STEP,
        Value::Array(items) => items.iter().map(steps_to_compare).sum(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| key.len() / BYTES_PER_STEP + steps_to_compare(field))
            .sum(),
        _ => 0,
    }
}

/// The problem with the length of a string, a list or a map, if it has one.
fn size_problem(unit: Unit, size: usize, node: Node) -> Option<Problem<'static>> {
    let [minimum, maximum] = unit.keywords().map(|name| node.keyword(name).as_u64());
    let too_large = maximum.filter(|maximum| size as u64 > *maximum);
    let too_small = minimum.filter(|minimum| (size as u64) < *minimum);
    let limit = too_large
        .map(Limit::AtMost)
        .or(too_small.map(Limit::AtLeast))?;
    Some(Problem::Size { unit, size, limit })
}
