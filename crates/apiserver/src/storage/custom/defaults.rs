//! Sets a CRD's defaults, from the outside in, so that a default gets defaults of its own.

use field_guard_manifests::error::Result;
use serde_json::Value;

use crate::kinds::CustomVersion;
use crate::schema::Schema;

/// The budget for one object. Each added byte is a step, and so is each field that is looked up. The
/// API server stores no object of half this size.
const MAX_STEPS: usize = 4_000_000;
const STEPS_PER_VALUE: usize = 16;

#[derive(Debug, thiserror::Error)]
#[error(
    "the CRD is too costly to check: its defaults take over the limit of {MAX_STEPS} steps to fill in"
)]
/// The error for defaults that exceed [`MAX_STEPS`].
struct TooManyDefaults;

/// Sets the defaults of a custom resource. Fails if they would make it far too large to store.
pub(crate) fn apply_defaults(object: &mut Value, custom: &CustomVersion) -> Result<()> {
    let mut budget = DefaultsBudget(MAX_STEPS);
    let result = default_value(object, custom.owned_schema().root(), &mut budget);
    result.map_err(|cause| custom.origin.error(cause))
}

/// Sets the defaults of a value, and of the values in it.
fn default_value(
    value: &mut Value,
    schema: Schema,
    budget: &mut DefaultsBudget,
) -> Result<(), TooManyDefaults> {
    if value.is_null()
        && !schema.is_nullable()
        && let Some(default) = schema.default()
    {
        *value = budget.copy(default)?;
    }
    match (value, schema.items()) {
        (Value::Object(fields), _) => {
            for (name, property) in schema.properties() {
                budget.spend(1)?;
                if let Some(default) = property.default()
                    && !fields.contains_key(name)
                {
                    budget.spend(name.len())?;
                    fields.insert(name.to_owned(), budget.copy(default)?);
                }
            }
            for (key, value) in fields {
                if let Some(child) = schema.child(key) {
                    default_value(value, child, budget)?;
                }
            }
        }
        (Value::Array(items), Some(item_schema)) => {
            for item in items {
                default_value(item, item_schema, budget)?;
            }
        }
        _ => {}
    }
    Ok(())
}

/// The steps that are left.
struct DefaultsBudget(usize);

impl DefaultsBudget {
    fn copy(&mut self, default: &Value) -> Result<Value, TooManyDefaults> {
        self.spend(steps_to_copy(default))?;
        Ok(default.clone())
    }

    fn spend(&mut self, steps: usize) -> Result<(), TooManyDefaults> {
        self.0 = self.0.checked_sub(steps).ok_or(TooManyDefaults)?;
        Ok(())
    }
}

/// The cost of adding a value to an object.
fn steps_to_copy(value: &Value) -> usize {
    let content = match value {
        Value::String(string) => string.len(),
        Value::Array(items) => items.iter().map(steps_to_copy).sum(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| key.len() + steps_to_copy(value))
            .sum(),
        _ => 0,
    };
    STEPS_PER_VALUE + content
}
