//! A model, for tests, of the values that the API server hands to CEL, and of how they compare.
//!
//! Custom resources are plain JSON, and so were all objects until Kubernetes 1.37. From then on, a
//! built-in object is its Go value, read by reflection. The rules here are those of cel-go's
//! `common/types` and of k8s.io/apiserver's `pkg/cel/common/valuesschemalesstyped.go`. Bytes, times
//! and int-or-strings need none: CEL gets them as they are in JSON, and omitted fields are absent.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value;

/// How an object's maps and lists are held. A real built-in object mixes the last two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Unstructured,
    GoMaps,
    GoStructs,
}

pub const FORMS: [Form; 3] = [Form::Unstructured, Form::GoMaps, Form::GoStructs];

#[derive(Clone, Debug)]
pub enum GoValue {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Text(Rc<str>),
    List(Rc<[GoValue]>, Form),
    Map(Rc<BTreeMap<String, GoValue>>, Form),
    Optional(Option<Rc<GoValue>>),
    Type(&'static str),
}

use GoValue::{Bool, Double, Int, List, Map, Null, Optional, Text, Type, Uint};

impl GoValue {
    pub fn from_json(json: &Value, form: Form) -> GoValue {
        match json {
            Value::Null => Null,
            Value::Bool(value) => Bool(*value),
            Value::Number(number) => (number.as_i64().map(Int))
                .or(number.as_u64().map(Uint))
                .unwrap_or_else(|| Double(number.as_f64().expect("a float"))),
            Value::String(text) => Text(text.as_str().into()),
            Value::Array(items) => {
                let items = items.iter().map(|item| GoValue::from_json(item, form));
                List(items.collect(), form)
            }
            Value::Object(members) => {
                let members = members.iter().map(|(key, member)| {
                    // A type that writes its own JSON reaches CEL as that JSON.
                    let form = match key.as_str() {
                        "fieldsV1" => Form::Unstructured,
                        _ => form,
                    };
                    (key.clone(), GoValue::from_json(member, form))
                });
                Map(Rc::new(members.collect()), form)
            }
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Null => "null_type",
            Bool(_) => "bool",
            Int(_) => "int",
            Uint(_) => "uint",
            Double(_) => "double",
            Text(_) => "string",
            List(..) => "list",
            Map(..) => "map",
            Optional(_) => "optional_type",
            Type(_) => "type",
        }
    }

    /// The operator `==`, which deals with null itself. `None` is an error.
    pub fn operator_equals(&self, other: &GoValue) -> Option<bool> {
        match (self, other) {
            (Null, Null) => Some(true),
            (Null, _) | (_, Null) => Some(false),
            _ => self.equals(other),
        }
    }

    /// The value's own `Equal` method. `None` is an error.
    pub fn equals(&self, other: &GoValue) -> Option<bool> {
        // cel-go's own lists and maps count an error among their members as equal.
        let members_agree = |form: &Form, ours: &GoValue, theirs: &GoValue| match form {
            Form::Unstructured => ours.operator_equals(theirs) != Some(false),
            Form::GoMaps | Form::GoStructs => ours.equals(theirs) == Some(true),
        };
        Some(match (self, other) {
            (Optional(Some(ours)), Optional(Some(theirs))) => return ours.equals(theirs),
            (Map(_, Form::GoStructs), Map(_, Form::GoStructs)) => self.is_semantically(other),
            (List(ours, form), List(theirs, _)) => {
                lists_agree(ours, theirs, |a, b| members_agree(form, a, b))
            }
            (Map(ours, form), Map(theirs, _)) => {
                maps_agree(ours, theirs, |a, b| members_agree(form, a, b))
            }
            (List(_, form) | Map(_, form), _) if *form != Form::Unstructured => return None,
            (Null, Null) | (Optional(None), Optional(None)) => true,
            (Bool(a), Bool(b)) => a == b,
            (Int(a), Int(b)) => a == b,
            (Uint(a), Uint(b)) => a == b,
            (Double(a), Double(b)) => a == b,
            (Int(whole), Double(float)) | (Double(float), Int(whole)) => *whole as f64 == *float,
            (Text(a), Text(b)) => a == b,
            (Type(a), Type(b)) => a == b,
            _ => false,
        })
    }

    /// Kubernetes' `Semantic.DeepEqual`, which compares structs. To it, quantities of the same value
    /// are equal, and so are nil and empty slices or maps.
    fn is_semantically(&self, other: &GoValue) -> bool {
        match (self, other) {
            (Map(_, Form::Unstructured), _) => self.equals(other) == Some(true),
            (Null, List(items, _)) | (List(items, _), Null) => items.is_empty(),
            (Null, Map(members, _)) | (Map(members, _), Null) => members.is_empty(),
            (List(ours, _), List(theirs, _)) => lists_agree(ours, theirs, GoValue::is_semantically),
            (Map(ours, _), Map(theirs, _)) => maps_agree(ours, theirs, GoValue::is_semantically),
            (Text(a), Text(b)) if quantity(a).is_some() => quantity(a) == quantity(b),
            _ => self.equals(other) == Some(true),
        }
    }

    /// What `%s` makes of a list's item, in the version of `format` that Kubernetes has.
    pub fn printed(&self) -> Option<String> {
        Some(match self {
            Null => "null".to_owned(),
            Bool(value) => value.to_string(),
            Int(value) => value.to_string(),
            Uint(value) => value.to_string(),
            Double(value) => format!("{value:.6}"),
            Text(text) => format!("{text:?}"),
            List(items, _) => {
                let items: Option<Vec<String>> = items.iter().map(GoValue::printed).collect();
                format!("[{}]", items?.join(", "))
            }
            Map(members, _) => {
                let members: Option<Vec<String>> = (members.iter())
                    .map(|(key, member)| Some(format!("{key:?}:{}", member.printed()?)))
                    .collect();
                format!("{{{}}}", members?.join(", "))
            }
            Type(name) => (*name).to_owned(),
            Optional(_) => return None,
        })
    }
}

fn lists_agree(
    ours: &[GoValue],
    theirs: &[GoValue],
    agree: impl Fn(&GoValue, &GoValue) -> bool,
) -> bool {
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| agree(a, b))
}

fn maps_agree(
    ours: &BTreeMap<String, GoValue>,
    theirs: &BTreeMap<String, GoValue>,
    agree: impl Fn(&GoValue, &GoValue) -> bool,
) -> bool {
    ours.keys().eq(theirs.keys()) && (ours.values().zip(theirs.values())).all(|(a, b)| agree(a, b))
}

/// The value of a whole quantity. With no schema, any text that looks like one is taken for one.
fn quantity(text: &str) -> Option<u128> {
    let units = [("Gi", 30), ("Mi", 20), ("Ki", 10), ("", 0)];
    units.into_iter().find_map(|(suffix, power)| {
        let number: u64 = text.strip_suffix(suffix)?.parse().ok()?;
        Some(u128::from(number) << power)
    })
}
