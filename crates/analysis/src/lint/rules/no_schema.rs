//! Finds a kind whose schema is not known. The rule's paths and values cannot be checked.
//!
//! **Fix:** Give the kind's CRD with `--crd`.

use crate::lint::context::RuleContext;
use crate::lint::diagnostic::{Lint, Report, Topic, key};
use crate::lint::names::UnresolvedName;
use crate::lint::wording::join;

pub(super) const LINT: Lint = Lint::warning("no-schema", Topic::Names, 8);

pub(super) fn check(context: &RuleContext<'_>, name: &UnresolvedName, report: &mut Report<'_>) {
    let rule = context.rule;
    let kinds = match name {
        UnresolvedName::Group {
            group,
            suggestion: None,
            ..
        } => format!("{} in {group}", join(rule.kinds.iter(), ", ")),
        UnresolvedName::Kind {
            kind, fix: None, ..
        } if rule.api_versions.is_some() => format!("{kind} in these versions"),
        UnresolvedName::Kind {
            kind, fix: None, ..
        } => kind.clone(),
        _ => return,
    };
    let message = format!(
        "no schema for {kinds}, so the paths of rule {} are not checked",
        rule.name
    );
    report.at(key("kinds"), message, "--crd adds schemas");
}
