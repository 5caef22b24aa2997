//! Finds a kind that has none of the rule's paths, although another of the rule's kinds has them. The
//! rule seems to protect that kind, but does not.
//!
//! ```yaml
//! apiGroups: [batch]
//! kinds: [Job, CronJob]
//! createOnly: [spec.template]
//! ```
//!
//! **Fix:** Give the kind a rule with its own paths, here `spec.jobTemplate.spec.template`.

use crate::lint::context::schemas_of;
use crate::lint::missing_paths::{MissingPath, exists_in};
use crate::lint::prelude::*;

pub(super) const LINT: Lint = Lint::error("untouched-kind");

pub(super) fn check(context: &RuleContext<'_>) {
    let rule = context.rule;
    if !checks_anything_in(rule, &context.schemas) {
        return;
    }
    for (index, name) in rule.kinds.iter().enumerate() {
        let mut versions = context.kinds.clone();
        versions.retain(|kind| name.literal() == Some(&kind.name));
        let schemas = schemas_of(&versions);
        if schemas.is_empty() || checks_anything_in(rule, &schemas) {
            continue;
        }
        let entries = rule.paths();
        let mut checked = entries.iter().filter(|entry| entry.check.is_some());
        if let Some(missing) = checked.find_map(|entry| MissingPath::find(&schemas, entry.path)) {
            let MissingPath { path, fix, .. } = missing;
            let message = format!("{name} has none of the rule's paths, such as {path}");
            let location = key("kinds").index(index);
            context.report(LINT).at(location, message, fix);
        }
    }
}

/// Whether one of a rule's entries selects something in one of some schemas.
fn checks_anything_in(rule: &Rule, schemas: &[Schema<'_>]) -> bool {
    let exists = |path: &Path| exists_in(schemas, path);
    // An entry with no paths is about the object as a whole.
    rule.checks()
        .flat_map(|check| check.entries())
        .any(|entry| entry.paths.is_empty() || entry.paths.iter().any(exists))
}
