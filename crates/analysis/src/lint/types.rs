//! Compares the types that a field can have with the type that a condition or a transition needs.

use std::slice;

use field_guard_apiserver::{JsonType, Schema};
use field_guard_policy::json::{JsonRef, Token};
use field_guard_policy::path::{Path, Step};
use field_guard_policy::settings::{Check, Condition, Location, OperandStart, Predicate, Rule};
use field_guard_policy::value::Compare;

use super::missing_paths::{field_names, start_schemas};
use super::paths::split_label;
use crate::schema_paths::schemas_at;

/// A field that never has the type that is needed of it.
pub struct TypeMismatch {
    /// The field.
    pub path: Path,
    /// The type that it has.
    pub actual: JsonType,
    /// What is needed of it.
    pub needed: NeededType,
    /// Its own fields, or those of its items.
    pub fields: Vec<String>,
}

/// What a condition or a transition needs of a field.
pub enum NeededType {
    /// That it can equal a value of this type, which is given as JSON.
    EqualTo(JsonType, String),
    /// That it is a string, for a glob to match.
    String,
    /// That its values have an order.
    Ordered,
    /// That it can equal another field, which has this type and this path.
    SameAs(JsonType, Path),
}

impl TypeMismatch {
    /// Whether the field is a string, and the value would be one too if it were in quotes.
    pub fn lacks_quotes(&self) -> bool {
        self.actual == JsonType::String
            && matches!(
                self.needed,
                NeededType::EqualTo(JsonType::Null | JsonType::Boolean | JsonType::Number, _)
            )
    }

    /// Whether the field is a string, which would have the order that is needed under some `compare`.
    pub fn lacks_compare(&self) -> bool {
        self.actual == JsonType::String && matches!(self.needed, NeededType::Ordered)
    }
}

/// The types that a field has in some schemas.
pub struct FieldTypes {
    path: Path,
    /// There is at least one.
    types: Vec<JsonType>,
    /// Its own fields, or those of its items.
    fields: Vec<String>,
}

impl FieldTypes {
    /// The types at a path. `None` if it selects nothing, or a value that may have several types.
    fn at(starts: &[Schema<'_>], path: &Path) -> Option<FieldTypes> {
        let schemas = schemas_at(starts, path.steps());
        let types = schemas.iter().map(|schema| schema.json_type());
        let types: Vec<JsonType> = types.collect::<Option<_>>()?;
        (!types.is_empty()).then(|| FieldTypes {
            path: path.clone(),
            types,
            fields: field_names(&schemas),
        })
    }

    /// The type of a label or an annotation, which is a string in any kind. `None` for other paths.
    pub fn of_label(path: &Path) -> Option<FieldTypes> {
        split_label(path).map(|_| FieldTypes {
            path: path.clone(),
            types: vec![JsonType::String],
            fields: Vec::new(),
        })
    }

    /// The types at a path in some kinds, unless [`FieldTypes::of_label`] knows them without a schema.
    pub fn unless_label(kinds: &[Schema<'_>], path: &Path) -> Option<FieldTypes> {
        FieldTypes::at(kinds, path).filter(|_| split_label(path).is_none())
    }

    /// The mismatch of a condition that tests this field against literals, globs or a bound.
    fn check_condition(&self, condition: &Condition) -> Option<TypeMismatch> {
        let compare = condition.compare.unwrap_or_default();
        match &condition.predicate {
            Predicate::In(list) => list.iter().find_map(|item| self.check_value(item, compare)),
            Predicate::Matches(_) => self.check_glob(),
            Predicate::Ordered(..) => self.check_order(compare),
            Predicate::SameAs(_) | Predicate::Exists | Predicate::Changed => None,
        }
    }

    /// The mismatch of one value in a transition, where a string may be a glob.
    fn check_transition(&self, value: JsonRef<'_>, compare: Compare) -> Option<TypeMismatch> {
        match value.as_str() {
            Some("*") if !self.types.iter().all(is_collection) => None,
            Some(glob) if glob.contains('*') => self.check_glob(),
            _ => self.check_value(value, compare),
        }
    }

    fn check_value(&self, value: JsonRef<'_>, compare: Compare) -> Option<TypeMismatch> {
        let value_type = type_of(value).filter(|found| !self.may_equal(*found, compare))?;
        let json = serde_json::to_string(&value).ok()?;
        Some(self.mismatch(NeededType::EqualTo(value_type, json)))
    }

    fn check_glob(&self) -> Option<TypeMismatch> {
        (!self.types.contains(&JsonType::String)).then(|| self.mismatch(NeededType::String))
    }

    fn check_order(&self, compare: Compare) -> Option<TypeMismatch> {
        let has_order = if self.types.iter().all(|found| *found == JsonType::String) {
            compare.orders_strings()
        } else {
            self.types.iter().any(is_string_or_number)
        };
        (!has_order).then(|| self.mismatch(NeededType::Ordered))
    }

    fn check_same_as(&self, other: FieldTypes, compare: Compare) -> Option<TypeMismatch> {
        let FieldTypes { path, types, .. } = other;
        let may_equal = types.iter().any(|found| self.may_equal(*found, compare));
        (!may_equal).then(|| self.mismatch(NeededType::SameAs(types[0], path)))
    }

    fn may_equal(&self, other: JsonType, compare: Compare) -> bool {
        // A quantity may be written as a number or as a string.
        let is_quantity = compare == Compare::Quantity && is_string_or_number(&other);
        self.types.contains(&other) || (is_quantity && self.types.iter().any(is_string_or_number))
    }

    fn mismatch(&self, needed: NeededType) -> TypeMismatch {
        TypeMismatch {
            path: self.path.clone(),
            actual: self.types[0],
            needed,
            fields: self.fields.clone(),
        }
    }
}

/// The mismatch of a condition that tests a label or an annotation. It needs no schema.
pub fn label_mismatch(condition: &Condition) -> Option<TypeMismatch> {
    if !condition.subject.starts_at_root() {
        return None;
    }
    FieldTypes::of_label(&condition.subject.path)?.check_condition(condition)
}

/// The mismatch of the field that a condition tests, whose path starts at these schemas.
pub fn subject_mismatch(condition: &Condition, starts: &[Schema<'_>]) -> Option<TypeMismatch> {
    let path = &condition.subject.path;
    let types = match condition.subject.start {
        OperandStart::Root => FieldTypes::unless_label(starts, path),
        OperandStart::Item | OperandStart::Request | OperandStart::List(_) => {
            FieldTypes::at(starts, path)
        }
    };
    types?.check_condition(condition)
}

/// The mismatch of the field that a condition compares with, in some kinds. The path of the field that
/// it tests starts at `subject_starts`.
pub fn operand_mismatch(
    condition: &Condition,
    subject_starts: &[Schema<'_>],
    entry_paths: &[Path],
    kinds: &[Schema<'_>],
) -> Option<TypeMismatch> {
    let operand = condition.operand()?;
    // The tested path has to be corrected first, which is reported separately.
    if negated_list_path(condition, subject_starts).is_some() {
        return None;
    }
    let compare = condition.compare.unwrap_or_default();
    let right = FieldTypes::at(&start_schemas(operand, entry_paths, kinds), &operand.path)?;
    if matches!(condition.predicate, Predicate::Ordered(..)) {
        return right.check_order(compare);
    }
    let left = FieldTypes::at(subject_starts, &condition.subject.path)?;
    // Blame the side that is a list or a map, since its path is probably too short.
    if is_collection(&right.types[0]) {
        right.check_same_as(left, compare)
    } else {
        left.check_same_as(right, compare)
    }
}

/// The first mismatch in each `from` and `to` of a rule's transitions, with its location in the rule.
pub fn transition_mismatches(
    rule: &Rule,
    types_at: impl Fn(&Path) -> Option<FieldTypes>,
) -> Vec<(Location, TypeMismatch)> {
    let mut mismatches = Vec::new();
    for (entry_index, entry) in rule.create_only.iter().enumerate() {
        // An entry's paths share its transitions, so a value has to fit only one of them.
        let mismatch_at_every_path = |value| {
            let paths = entry.path.iter();
            let each = paths.map(|path| types_at(path)?.check_transition(value, entry.compare));
            each.collect::<Option<Vec<_>>>()?.into_iter().next()
        };
        for (index, transition) in entry.transitions.iter().flatten().enumerate() {
            for (key, values) in [("from", &transition.from), ("to", &transition.to)] {
                if let Some(mismatch) = values.iter().find_map(mismatch_at_every_path) {
                    let location = Check::CreateOnly(&rule.create_only).location(entry_index);
                    mismatches.push((location.key("transitions").index(index).key(key), mismatch));
                }
            }
        }
    }
    mismatches
}

/// A path that enters a list without brackets, and so selects a field of every item.
pub struct ImplicitListPath {
    /// The outermost such list.
    pub list: Path,
    /// The path with `[0]` after each such list.
    pub first_item: Path,
    /// The path with `[*]` after each such list.
    pub every_item: Path,
}

/// The path of a negative condition, such as `notIn`, if it enters a list without brackets.
pub fn negated_list_path(condition: &Condition, starts: &[Schema<'_>]) -> Option<ImplicitListPath> {
    if !condition.is_negated || matches!(condition.predicate, Predicate::Changed) {
        return None;
    }
    let mut current = starts.to_vec();
    let (mut list, mut first_item, mut every_item) = (None, Vec::new(), Vec::new());
    for step in condition.subject.path.steps() {
        let is_list = |schema: &Schema<'_>| schema.json_type() == Some(JsonType::Array);
        if current.iter().any(is_list) && matches!(step, Step::Field(_)) {
            list.get_or_insert_with(|| Path::from_steps(first_item.clone()));
            first_item.push(Step::Position(0));
            every_item.push(Step::Every);
        }
        first_item.push(step.clone());
        every_item.push(step.clone());
        current = schemas_at(&current, slice::from_ref(step));
    }
    // A path that selects nothing is reported separately.
    if current.is_empty() {
        return None;
    }
    Some(ImplicitListPath {
        list: list?,
        first_item: Path::from_steps(first_item),
        every_item: Path::from_steps(every_item),
    })
}

fn is_collection(json_type: &JsonType) -> bool {
    matches!(json_type, JsonType::Array | JsonType::Object)
}

fn is_string_or_number(json_type: &JsonType) -> bool {
    matches!(json_type, JsonType::String | JsonType::Number)
}

fn type_of(value: JsonRef<'_>) -> Option<JsonType> {
    match value.token() {
        Token::Null => Some(JsonType::Null),
        Token::Bool(_) => Some(JsonType::Boolean),
        Token::Number(_) => Some(JsonType::Number),
        Token::Text(_) => Some(JsonType::String),
        Token::List(_) => Some(JsonType::Array),
        Token::Map(_) => Some(JsonType::Object),
        _ => None,
    }
}
