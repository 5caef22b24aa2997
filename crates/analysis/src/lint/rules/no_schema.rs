//! Finds a kind whose schema is not known. The rule's paths and values cannot be checked.
//!
//! **Fix:** Give the kind's CRD with `--crd`.

use crate::lint::names::UnknownName;
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::warning("no-schema");

/// Checks an unknown group that does not look like a mistake.
pub(super) fn check_group(context: &RuleContext<'_>, group: &UnknownName) {
    if group.fix.is_none() {
        let kinds = join(context.rule.kinds.iter(), ", ");
        report(context, &format!("{kinds} in {}", group.name));
    }
}

/// Checks an unknown kind that does not look like a mistake.
pub(super) fn check_kind(context: &RuleContext<'_>, kind: &UnknownName) {
    match (&kind.fix, &context.rule.api_versions) {
        (None, Some(_)) => report(context, &format!("{} in these versions", kind.name)),
        (None, None) => report(context, &kind.name),
        (Some(_), _) => {}
    }
}

fn report(context: &RuleContext<'_>, kinds: &str) {
    let rule = &context.rule.name;
    let message = format!("no schema for {kinds}, so the paths of rule {rule} are not checked");
    let fix = "--crd adds schemas";
    context.report(LINT).at(key("kinds"), message, fix);
}
