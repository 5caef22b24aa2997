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

use crate::lint::context::{EntryContext, RuleContext};
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::lint::missing_paths::field_names;
use crate::schema_paths::{has_key, through_lists};

pub(super) const LINT: Lint = Lint::error("unknown-key-field", Topic::Paths, 2);

pub(super) fn check(_: &RuleContext<'_>, site: &EntryContext<'_>, report: &mut Report<'_>) {
    let Some(field) = site.entry.key_field else {
        return;
    };
    if site
        .schemas
        .iter()
        .any(|schema| has_key(through_lists(*schema), field))
    {
        return;
    }
    let fields = field_names(&site.schemas);
    let fix = match nearest(field, fields.iter().map(String::as_str)) {
        Some(suggestion) => format!("did you mean {suggestion}?"),
        None => format!("use one of their fields: {}", fields.join(", ")),
    };
    report.at(
        site.location.clone().key("keyField"),
        format!("the escape hatch's items have no field {field}"),
        fix,
    );
}
