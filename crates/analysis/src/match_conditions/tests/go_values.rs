//! A model of the values that the API server passes to CEL, and of how they compare.
//!
//! Custom resources are plain JSON, and so were all objects until Kubernetes 1.37. From then on, a
//! built-in object is its Go value, read by reflection. The rules here are those of cel-go's
//! `common/types` and of k8s.io/apiserver's `pkg/cel/common/valuesschemalesstyped.go`. Bytes, times
//! and int-or-strings need none: CEL gets them as they are in JSON, and omitted fields are absent.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value;

/// How Go holds an object's maps and lists. A real built-in object mixes maps and structs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GoRepresentation {
    /// As decoded JSON.
    Unstructured,
    /// As typed maps and slices.
    GoMaps,
    /// As structs and slices.
    GoStructs,
}

/// Every representation.
pub const REPRESENTATIONS: [GoRepresentation; 3] = [
    GoRepresentation::Unstructured,
    GoRepresentation::GoMaps,
    GoRepresentation::GoStructs,
];

/// A CEL value, with one variant for each of cel-go's types that a filter can encounter.
#[derive(Clone, Debug)]
pub enum GoValue {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Str(Rc<str>),
    List(Rc<[GoValue]>, GoRepresentation),
    Map(Rc<BTreeMap<String, GoValue>>, GoRepresentation),
    Optional(Option<Rc<GoValue>>),
    /// A parsed quantity, in billionths.
    Quantity(u128),
    Type(&'static str),
}

use GoValue::{Bool, Double, Int, List, Map, Null, Optional, Quantity, Str, Type, Uint};

impl GoValue {
    /// Converts JSON, giving its maps and lists a representation.
    pub fn from_json(json: &Value, representation: GoRepresentation) -> GoValue {
        match json {
            Value::Null => Null,
            Value::Bool(value) => Bool(*value),
            Value::Number(number) => number
                .as_i64()
                .map(Int)
                .or(number.as_u64().map(Uint))
                .unwrap_or_else(|| Double(number.as_f64().expect("a float"))),
            Value::String(text) => Str(text.as_str().into()),
            Value::Array(items) => {
                let items = items
                    .iter()
                    .map(|item| GoValue::from_json(item, representation));
                List(items.collect(), representation)
            }
            Value::Object(members) => {
                let members = members.iter().map(|(key, member)| {
                    // A type that writes its own JSON reaches CEL as that JSON.
                    let representation = match key.as_str() {
                        "fieldsV1" => GoRepresentation::Unstructured,
                        _ => representation,
                    };
                    (key.clone(), GoValue::from_json(member, representation))
                });
                Map(Rc::new(members.collect()), representation)
            }
        }
    }

    /// Returns the name of the value's CEL type.
    pub fn type_name(&self) -> &'static str {
        match self {
            Null => "null_type",
            Bool(_) => "bool",
            Int(_) => "int",
            Uint(_) => "uint",
            Double(_) => "double",
            Str(_) => "string",
            List(..) => "list",
            Map(..) => "map",
            Optional(_) => "optional_type",
            Quantity(_) => "kubernetes.Quantity",
            Type(_) => "type",
        }
    }

    /// Models the operator `==`, which handles null itself. `None` means an error.
    pub fn operator_equals(&self, other: &GoValue) -> Option<bool> {
        match (self, other) {
            (Null, Null) => Some(true),
            (Null, _) | (_, Null) => Some(false),
            _ => self.equals(other),
        }
    }

    /// Models the value's own `Equal` method. `None` means an error.
    pub fn equals(&self, other: &GoValue) -> Option<bool> {
        // cel-go's own lists and maps count an error among their members as equal.
        let members_equal = |representation: &GoRepresentation,
                             ours: &GoValue,
                             theirs: &GoValue| match representation {
            GoRepresentation::Unstructured => ours.operator_equals(theirs) != Some(false),
            GoRepresentation::GoMaps | GoRepresentation::GoStructs => {
                ours.equals(theirs) == Some(true)
            }
        };
        Some(match (self, other) {
            (Optional(Some(ours)), Optional(Some(theirs))) => return ours.equals(theirs),
            (Map(_, GoRepresentation::GoStructs), Map(_, GoRepresentation::GoStructs)) => {
                self.semantically_equals(other)
            }
            (List(ours, representation), List(theirs, _)) => {
                lists_equal(ours, theirs, |a, b| members_equal(representation, a, b))
            }
            (Map(ours, representation), Map(theirs, _)) => {
                maps_equal(ours, theirs, |a, b| members_equal(representation, a, b))
            }
            (List(_, representation) | Map(_, representation), _)
                if *representation != GoRepresentation::Unstructured =>
            {
                return None;
            }
            (Null, Null) | (Optional(None), Optional(None)) => true,
            (Bool(a), Bool(b)) => a == b,
            (Int(a), Int(b)) => a == b,
            (Uint(a), Uint(b)) => a == b,
            (Double(a), Double(b)) => a == b,
            (Int(whole), Double(float)) | (Double(float), Int(whole)) => *whole as f64 == *float,
            (Str(a), Str(b)) => a == b,
            (Type(a), Type(b)) => a == b,
            _ => false,
        })
    }

    /// Models Kubernetes' `Semantic.DeepEqual`, which compares structs. It finds quantities of the same
    /// value equal, and also nil and empty slices or maps.
    fn semantically_equals(&self, other: &GoValue) -> bool {
        match (self, other) {
            (Map(_, GoRepresentation::Unstructured), _) => self.equals(other) == Some(true),
            (Null, List(items, _)) | (List(items, _), Null) => items.is_empty(),
            (Null, Map(members, _)) | (Map(members, _), Null) => members.is_empty(),
            (List(ours, _), List(theirs, _)) => {
                lists_equal(ours, theirs, GoValue::semantically_equals)
            }
            (Map(ours, _), Map(theirs, _)) => {
                maps_equal(ours, theirs, GoValue::semantically_equals)
            }
            // There is no schema, so any string that looks like a quantity counts as one.
            (Str(a), Str(b)) if nanos_of(a).is_some() => nanos_of(a) == nanos_of(b),
            _ => self.equals(other) == Some(true),
        }
    }

    /// Returns what `%s` prints for a list item, in the version of `format` that Kubernetes uses.
    pub fn formatted(&self) -> Option<String> {
        Some(match self {
            Null => "null".to_owned(),
            Bool(value) => value.to_string(),
            Int(value) => value.to_string(),
            Uint(value) => value.to_string(),
            Double(value) => format!("{value:.6}"),
            Str(text) => format!("{text:?}"),
            List(items, _) => {
                let items: Option<Vec<String>> = items.iter().map(GoValue::formatted).collect();
                format!("[{}]", items?.join(", "))
            }
            Map(members, _) => {
                let members: Option<Vec<String>> = members
                    .iter()
                    .map(|(key, member)| Some(format!("{key:?}:{}", member.formatted()?)))
                    .collect();
                format!("{{{}}}", members?.join(", "))
            }
            Type(name) => (*name).to_owned(),
            Optional(_) | Quantity(_) => return None,
        })
    }
}

fn lists_equal(
    ours: &[GoValue],
    theirs: &[GoValue],
    equal: impl Fn(&GoValue, &GoValue) -> bool,
) -> bool {
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| equal(a, b))
}

fn maps_equal(
    ours: &BTreeMap<String, GoValue>,
    theirs: &BTreeMap<String, GoValue>,
    equal: impl Fn(&GoValue, &GoValue) -> bool,
) -> bool {
    ours.keys().eq(theirs.keys()) && ours.values().zip(theirs.values()).all(|(a, b)| equal(a, b))
}

/// Parses a quantity that is not negative, as Go does: it rounds up to a billionth, and caps a value
/// with a binary suffix at the largest 64-bit integer.
pub fn nanos_of(text: &str) -> Option<u128> {
    const NANOS: u128 = 1_000_000_000;
    let number = text.trim_end_matches(|character: char| character.is_ascii_alphabetic());
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
    let power_of = |suffixes: &[&str]| {
        let position = suffixes
            .iter()
            .position(|own| *own == &text[number.len()..]);
        position.map(|position| position as u32)
    };
    let (unit, cap) = match power_of(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]) {
        Some(power) => (1000u128.pow(power), u128::MAX),
        None => {
            let power = 1 + power_of(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"])?;
            (1024u128.pow(power) * NANOS, i64::MAX as u128 * NANOS)
        }
    };
    let scale = 10u128.checked_pow(fraction.len() as u32)?;
    Some(digits.checked_mul(unit)?.div_ceil(scale).min(cap))
}
