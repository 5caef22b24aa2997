//! Finds an item in a set, or in a list of type map.

use std::collections::HashMap;
use std::sync::Arc;

use cel::common::types::{CelDouble, CelOptional};
use cel::common::value::Val;
use serde_json::Value;

use super::{View, budget, spend_on, view};

#[derive(Clone, Debug)]
pub struct Index {
    /// The fields that identify an item of a list of type map. `None` for a set.
    pub keys: Option<Arc<[String]>>,
    pub positions: HashMap<Identity, usize>,
}

type Identity = Vec<Scalar>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Missing,
    Bool(bool),
    Int(i64),
    Double(u64),
    Text(String),
    /// A time, a duration or bytes.
    Formatted(String),
    Container,
}

impl Scalar {
    fn of(value: &dyn Val) -> Scalar {
        match (view(value), value.downcast_ref::<CelDouble>()) {
            (View::Bool(it), _) => Scalar::Bool(it),
            (View::Int(it), _) => Scalar::Int(it),
            (View::Text(it), _) => Scalar::Text(it.to_owned()),
            (View::Other, Some(it)) => Scalar::Double(it.inner().to_bits()),
            // Printing an optional would go through all that it holds, with no step counted.
            (View::Other, None) if value.downcast_ref::<CelOptional>().is_some() => {
                Scalar::Container
            }
            (View::Other, None) => Scalar::Formatted(format!("{value:?}")),
            (View::List(_) | View::Map(_) | View::Opaque(_), _) => Scalar::Container,
        }
    }

    pub fn as_written(value: &Value) -> Option<Scalar> {
        match value {
            Value::Bool(it) => Some(Scalar::Bool(*it)),
            Value::String(it) => Some(Scalar::Text(it.clone())),
            Value::Number(it) => (it.as_i64().map(Scalar::Int))
                .or_else(|| Some(Scalar::Double(it.as_f64()?.to_bits()))),
            _ => None,
        }
    }
}

impl Index {
    pub fn identity(&self, item: &dyn Val) -> Identity {
        // Whoever asks finds out at its next step if this was too much.
        let counted = |it: &dyn Val| match budget::spend(2).and_then(|()| spend_on(it)) {
            Ok(()) => Scalar::of(it),
            Err(_) => Scalar::Missing,
        };
        match (&self.keys, view(item)) {
            (Some(keys), View::Map(map)) => {
                let field = |key: &String| map.field(key).map_or(Scalar::Missing, counted);
                let _ = budget::spend(keys.len());
                keys.iter().map(field).collect()
            }
            _ => vec![counted(item)],
        }
    }

    pub fn position(&self, item: &dyn Val) -> Option<usize> {
        self.positions.get(&self.identity(item)).copied()
    }
}
