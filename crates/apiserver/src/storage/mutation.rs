//! What the API server does again to an object that a mutating policy has changed.
//!
//! Mutating policies run before the registry prepares an object: a Service has its new `clusterIP`
//! by then, but still the stored `clusterIPs`. Offline, the object is prepared first. So after a
//! mutation that step is undone, and repeated on the result.

use field_guard_manifests::error::Result;
use serde_json::Value;

use super::custom::apply_defaults;
use super::{builtin, steps};
use crate::kinds::Kind;

/// The steps of an update that come after the mutating policies, ready to be repeated.
#[derive(Clone, Default)]
pub struct PostMutationSteps {
    /// The incoming object as mutating policies receive it, if the registry derives fields from others.
    decoded: Option<Value>,
}

impl PostMutationSteps {
    /// Whether the registry sets or drops fields of this kind because an update changes others.
    pub(crate) fn is_needed_for(kind: &Kind) -> bool {
        kind.is_built_in() && matches!(kind.name.as_str(), "Service" | "PersistentVolumeClaim")
    }

    /// The remaining steps for an object that is decoded, and not yet prepared by the registry.
    pub(crate) fn of_decoded(decoded: &Value, kind: &Kind) -> PostMutationSteps {
        PostMutationSteps {
            decoded: PostMutationSteps::is_needed_for(kind).then(|| decoded.clone()),
        }
    }

    /// Defaults and prepares `mutated`, which a policy has made from the prepared object `incoming`.
    pub fn finish(
        &mut self,
        mut mutated: Value,
        (stored, incoming): (&Value, &Value),
        kind: &Kind,
    ) -> Result<Value> {
        if let Some(decoded) = &mut self.decoded {
            mutated = with_changes(decoded, incoming, &mutated);
            decoded.clone_from(&mutated);
        }
        match kind.custom() {
            Some(custom) => apply_defaults(&mut mutated, custom)?,
            None => builtin::decode(&mut mutated, kind.schema()),
        }
        steps::prepare_for_update(&mut mutated, stored, kind);
        Ok(mutated)
    }
}

/// `base` with the changes that lead from `before` to `after`. Null means that there is no value.
fn with_changes(base: &Value, before: &Value, after: &Value) -> Value {
    match (base, before, after) {
        _ if before == after => base.clone(),
        (Value::Object(in_base), Value::Object(_), Value::Object(in_after)) => {
            let added = in_after.keys().filter(|key| !in_base.contains_key(*key));
            let entry = |key: &String| {
                let value = with_changes(&base[key], &before[key], &after[key]);
                (!value.is_null()).then(|| (key.clone(), value))
            };
            in_base.keys().chain(added).filter_map(entry).collect()
        }
        (Value::Array(base), Value::Array(before), Value::Array(after))
            if base.len() == before.len() && before.len() == after.len() =>
        {
            let items = base.iter().zip(before).zip(after);
            items
                .map(|((base, before), after)| with_changes(base, before, after))
                .collect()
        }
        _ => after.clone(),
    }
}
