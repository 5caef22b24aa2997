//! Finds a path with a field or a list key that none of the rule's kinds has, or with `[=text]` on a
//! list of maps. Such a path selects nothing, so it protects nothing.
//!
//! ```yaml
//! apiGroups: [apps]
//! kinds: [Deployment]
//! createOnly: [spec.selecter]
//! ```
//!
//! **Fix:** Use the path that the finding suggests, here `spec.selector`.

use field_guard_policy::settings::EntryInfo;

use crate::lint::missing_paths::{MissingPath, PathStart};
use crate::lint::prelude::*;
use crate::schema_paths::SelectedSchema;

pub(super) const LINT: Lint = Lint::error("unknown-path");

/// Checks the paths of the rule's entries.
pub(super) fn check_entry_paths(context: &RuleContext<'_>) {
    for entry in context.rule.paths() {
        if let Some(missing) = MissingPath::find(&context.schemas, entry.path) {
            report(context, entry.location(), missing, &kind_names(context));
        }
    }
}

/// Checks the paths that a condition reads in the request's own object.
pub(super) fn check_condition(context: &RuleContext<'_>, site: ConditionContext<'_>) {
    let entry_paths = site.entry_paths();
    for (location, operand) in site.own_object_operands() {
        if let Some(missing) = MissingPath::find_operand(operand, entry_paths, &context.schemas) {
            report(context, location, missing, &kind_names(context));
        }
    }
}

/// Checks the path of an operand that is read in another object or in the request, which has this name
/// and schema.
pub(super) fn check_outside_object(
    context: &RuleContext<'_>,
    location: Location,
    operand: &Operand,
    name: &str,
    schema: Schema<'_>,
) {
    if let Some(missing) = MissingPath::find(&[schema], &operand.path) {
        report(context, location, missing, name);
    }
}

/// Checks the paths in the `defaultFrom` and `shadows` of an entry whose paths select these values.
pub(super) fn check_options(
    context: &RuleContext<'_>,
    location: &Location,
    entry: &EntryInfo<'_>,
    selected: &[SelectedSchema<'_>],
) {
    if let Some(operand) = entry.default_from
        && let Some(missing) = MissingPath::find_operand(operand, entry.paths, &context.schemas)
    {
        let location = location.clone().key("defaultFrom");
        report(context, location, missing, &kind_names(context));
    }
    let maps: Vec<_> = selected.iter().filter_map(|value| value.parent).collect();
    for (name, path) in entry.shadows.into_iter().flatten() {
        if let Some(missing) = MissingPath::find_from(PathStart::EscapeHatchParent, &maps, path) {
            let location = location.clone().key("shadows").key(name);
            report(context, location, missing, &kind_names(context));
        }
    }
}

fn report(context: &RuleContext<'_>, location: Location, missing: MissingPath, kinds: &str) {
    let MissingPath { path, reason, fix } = missing;
    let message = format!("{path} is not in the schema of {kinds}: {reason}");
    context.report(LINT).at(location, message, fix);
}

/// The names of the rule's kinds, each once for all of its versions.
fn kind_names(context: &RuleContext<'_>) -> String {
    let mut names: Vec<&String> = context.kinds.iter().map(|kind| &kind.name).collect();
    names.dedup();
    join(names, ", ")
}
