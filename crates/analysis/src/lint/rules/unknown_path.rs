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

use field_guard_policy::settings::Location;

use crate::lint::conditions::operand_location;
use crate::lint::context::{ConditionContext, EntryContext, RuleContext};
use crate::lint::diagnostic::{Lint, Report, Topic};
use crate::lint::missing_paths::{MissingPath, PathStart};

pub(super) const LINT: Lint = Lint::error("unknown-path", Topic::Paths, 1);

/// Checks the paths of the rule's entries.
pub(super) fn check_entry_paths(context: &RuleContext<'_>, report: &mut Report<'_>) {
    if !context.names.all_have_schemas {
        return;
    }
    for entry in context.rule.paths() {
        if let Some(missing) = MissingPath::find(&context.schemas, entry.path) {
            report_missing(report, entry.location(), &missing, &kind_names(context));
        }
    }
}

/// Checks the paths that a condition reads in the request's own object.
pub(super) fn check_condition(
    context: &RuleContext<'_>,
    site: &ConditionContext<'_>,
    report: &mut Report<'_>,
) {
    for (keys, operand) in site.condition.own_object_operands() {
        if let Some(missing) =
            MissingPath::find_operand(operand, site.entry_paths(), &context.schemas)
        {
            let location = operand_location(site.location.clone(), &keys);
            report_missing(report, location, &missing, &kind_names(context));
        }
    }
}

/// Checks the path that a condition reads in a looked-up object.
pub(super) fn check_lookup(
    _: &RuleContext<'_>,
    site: &ConditionContext<'_>,
    report: &mut Report<'_>,
) {
    if let Some(object) = &site.condition.object
        && let Some(missing) = MissingPath::find(&site.start_schemas, &site.condition.subject.path)
    {
        report_missing(report, site.location.clone(), &missing, &object.target.kind);
    }
}

/// Checks the paths in an entry's `defaultFrom` and `shadows`.
pub(super) fn check_options(
    context: &RuleContext<'_>,
    site: &EntryContext<'_>,
    report: &mut Report<'_>,
) {
    if let Some(operand) = site.entry.default_from
        && let Some(missing) =
            MissingPath::find_operand(operand, site.entry.paths, &context.schemas)
    {
        let location = site.location.clone().key("defaultFrom");
        report_missing(report, location, &missing, &kind_names(context));
    }
    for (name, path) in site.entry.shadows.into_iter().flatten() {
        if let Some(mut missing) = MissingPath::find(&site.parent_schemas, path) {
            missing.start = PathStart::EscapeHatchParent;
            let location = site.location.clone().key("shadows").key(name);
            report_missing(report, location, &missing, &kind_names(context));
        }
    }
}

fn report_missing(report: &mut Report<'_>, location: Location, missing: &MissingPath, kinds: &str) {
    let message = format!(
        "{} is not in the schema of {kinds}: {}",
        missing.path,
        missing.reason()
    );
    report.at(location, message, missing.fix());
}

fn kind_names(context: &RuleContext<'_>) -> String {
    let mut names: Vec<&str> = context
        .kinds
        .iter()
        .map(|kind| kind.name.as_str())
        .collect();
    names.dedup();
    names.join(", ")
}
