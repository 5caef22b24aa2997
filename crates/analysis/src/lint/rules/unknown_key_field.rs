//! Finds a `keyField` that the items of an escape hatch do not have. No item then has a key, so no
//! reserved key is ever found.
//!
//! ```yaml
//! apiGroups: [""]
//! kinds: [Pod]
//! escapeHatches: [{path: spec.containers.env, keyField: nmae, reserved: [LD_PRELOAD]}]
//! ```
//!
//! **Fix:** Use one of the items' fields, here `name`.

use field_guard_policy::quote::nearest;
use field_guard_policy::settings::EntryInfo;

use crate::lint::missing_paths::field_names;
use crate::lint::prelude::*;
use crate::schema_paths::{SelectedSchema, has_key, through_lists};

pub(super) const LINT: Lint = Lint::error("unknown-key-field");

pub(super) fn check(
    context: &RuleContext<'_>,
    location: &Location,
    entry: &EntryInfo<'_>,
    selected: &[SelectedSchema<'_>],
) {
    let Some(field) = entry.key_field else {
        return;
    };
    let schemas: Vec<_> = selected.iter().map(|value| value.schema).collect();
    let has_field = |schema: &Schema<'_>| has_key(through_lists(*schema), field);
    if schemas.iter().any(has_field) {
        return;
    }
    let fields = field_names(&schemas);
    let fix = match nearest(field, fields.iter().map(String::as_str)) {
        Some(suggestion) => format!("did you mean {suggestion}?"),
        None => format!("use one of their fields: {}", fields.join(", ")),
    };
    context.report(LINT).at(
        location.clone().key("keyField"),
        format!("the escape hatch's items have no field {field}"),
        fix,
    );
}
