//! Fills in a schema's defaults, from the outside in, so that a default gets defaults of its own.

use serde_json::Value;

use super::Structural;
use crate::kinds::Custom;
use field_guard_manifests::error;

/// A byte that is added is a step, and so is each field that is looked for. The API server stores no
/// object of half this size.
const MOST_STEPS: usize = 4_000_000;
const STEPS_OF_A_VALUE: usize = 16;

#[derive(Debug, thiserror::Error)]
#[error(
    "the CRD is too costly to check: its defaults take over the limit of {MOST_STEPS} steps to fill in"
)]
struct TooManyDefaults;

pub fn fill_in_defaults(object: &mut Value, custom: &Custom) -> error::Result<()> {
    let mut filler = Filler {
        steps_left: MOST_STEPS,
    };
    let filled = filler.value(object, Structural::root(custom.schema()));
    filled.map_err(|cause| custom.origin.error(cause))
}

struct Filler {
    steps_left: usize,
}

impl Filler {
    fn value(&mut self, value: &mut Value, schema: Structural) -> Result<(), TooManyDefaults> {
        if let Some(default) = schema.default()
            && value.is_null()
            && !schema.is_nullable()
        {
            *value = self.copy(default)?;
        }
        match value {
            Value::Object(members) => {
                for (name, property) in schema.properties() {
                    self.spend(1)?;
                    if let Some(default) = property.default()
                        && !members.contains_key(name)
                    {
                        self.spend(name.len())?;
                        members.insert(name.clone(), self.copy(default)?);
                    }
                }
                for (key, member) in members {
                    if let Some(schema) = schema.member(key) {
                        self.value(member, schema)?;
                    }
                }
            }
            Value::Array(items) => {
                if let Some(schema) = schema.items() {
                    items.iter_mut().try_for_each(|it| self.value(it, schema))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn copy(&mut self, default: &Value) -> Result<Value, TooManyDefaults> {
        self.spend(steps_to_copy(default))?;
        Ok(default.clone())
    }

    fn spend(&mut self, steps: usize) -> Result<(), TooManyDefaults> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(TooManyDefaults)?;
        Ok(())
    }
}

fn steps_to_copy(value: &Value) -> usize {
    let within = match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(steps_to_copy).sum(),
        Value::Object(members) => members
            .iter()
            .map(|(key, it)| key.len() + steps_to_copy(it))
            .sum(),
        _ => 0,
    };
    STEPS_OF_A_VALUE + within
}
