//! What the API server does again to an object that a mutating policy has changed.
//!
//! Mutating policies run before storage finishes an object: a Service has its new `clusterIP` by
//! then, but still the stored `clusterIPs`. The command finishes the object first. So after a
//! mutation it takes that step back, and repeats it on the result.

use serde_json::{Map, Value};

use super::{Update, builtin};
use crate::kinds::Kind;
use crate::kinds::structural::fill_in_defaults;
use field_guard_manifests::error::Result;

/// The part of storing an update that comes after the mutating policies.
#[derive(Clone, Default)]
pub struct Storing {
    /// The incoming object as mutating policies get it, if storage derives some fields from others.
    unfinished: Option<Value>,
}

impl Storing {
    /// `written` is as [`super::updated`] takes it.
    pub fn of(written: &Update, kind: Option<&Kind>) -> Storing {
        let built_in = kind.filter(|kind| kind.is_built_in());
        Storing {
            unfinished: built_in.and_then(|kind| builtin::unfinished(written, kind)),
        }
    }

    /// Finishes `mutated`, which a policy has made of the finished object `incoming`.
    pub fn finish(
        &mut self,
        mut mutated: Value,
        (stored, incoming): (&Value, &Value),
        kind: &Kind,
    ) -> Result<Value> {
        if let Some(unfinished) = &mut self.unfinished {
            mutated = with_changes(unfinished, incoming, &mutated);
            *unfinished = mutated.clone();
        }
        match kind.custom() {
            Some(custom) => fill_in_defaults(&mut mutated, custom)?,
            None => builtin::finish(&mut mutated, stored, kind),
        }
        Ok(mutated)
    }
}

/// `base` with the changes that lead from `before` to `after`. Null stands for no value.
fn with_changes(base: &Value, before: &Value, after: &Value) -> Value {
    match (base, before, after) {
        _ if before == after => base.clone(),
        (Value::Object(in_base), Value::Object(_), Value::Object(in_after)) => {
            let mut merged = Map::new();
            for key in in_base.keys().chain(in_after.keys()) {
                if !merged.contains_key(key) {
                    let member = with_changes(&base[key], &before[key], &after[key]);
                    merged.insert(key.clone(), member);
                }
            }
            merged.retain(|_, member| !member.is_null());
            merged.into()
        }
        (Value::Array(base), Value::Array(before), Value::Array(after))
            if base.len() == before.len() && before.len() == after.len() =>
        {
            let items = base.iter().zip(before).zip(after);
            (items.map(|((base, before), after)| with_changes(base, before, after))).collect()
        }
        _ => after.clone(),
    }
}
